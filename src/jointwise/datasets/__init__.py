"""Public benchmarks with their protocols, and the demo's synthetic movements."""

from jointwise.datasets.catalogue import BENCHMARKS, Benchmark, benchmark_named, load_splits
from jointwise.datasets.downloads import download

__all__ = ["BENCHMARKS", "Benchmark", "benchmark_named", "download", "load_splits"]
