"""The one way in which work is spread: threads by default, or whatever backend joblib is configured with."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import cache
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  It brings a BLAS of its own, and only libraries that are loaded can be limited.

    return ThreadpoolController()


def parallel_map(
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None, here: bool = False
) -> list[Result]:
    """``work`` on each item, in order. ``n_jobs`` of None means every core. Small work stays ``here``."""
    items = list(items)
    # Each job has a core to itself; BLAS's own threads would only fight them.
    with _thread_pools().limit(limits=1, user_api="blas"):
        if len(items) == 1 or (here and n_jobs == 1):
            return [work(item) for item in items]
        return Parallel(n_jobs or -1, prefer="threads", require="sharedmem" if here else None)(
            delayed(work)(item) for item in items
        )


def limited_to(n_jobs: int | None) -> nullcontext[None]:
    """A context in which BLAS uses at most ``n_jobs`` cores."""
    return _thread_pools().limit(limits=n_jobs, user_api="blas") if n_jobs and n_jobs > 0 else nullcontext()


def blocks(count: int, size: int) -> Iterator[slice]:
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def symmetric(
    strip: Callable[[slice, slice], np.ndarray], count: int, n_jobs: int | None, height: int = 0
) -> np.ndarray:
    """A symmetric ``(..., count, count)`` matrix from the strips of its lower triangle, the longest first."""
    parts = list(blocks(count, height or 32 * min(max(count // 192, 2), 8)))[::-1]
    strips = parallel_map(lambda rows: strip(rows, slice(rows.stop)), parts, n_jobs)
    matrix = np.empty((*strips[0].shape[:-2], count, count), dtype=strips[0].dtype)
    for rows, values in zip(parts, strips, strict=True):
        matrix[..., rows, : rows.stop], matrix[..., : rows.stop, rows] = values, values.swapaxes(-1, -2)
    return matrix


def cluster_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For large jobs that use all cores themselves: one after another on this machine, side by side on a cluster."""
    return Parallel()(delayed(work)(item) for item in items)
