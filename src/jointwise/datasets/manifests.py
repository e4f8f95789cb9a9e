"""Public sets of uncut recordings whose split is given by two manifests, ``train.csv`` and ``test.csv``."""

from pathlib import Path
from typing import Any

from jointwise.data.dataset import Split
from jointwise.datasets.files import require
from jointwise.io.collections.datasets import load_dataset


def load(folder: Path, ending: str = "", **reading: Any) -> list[Split]:
    train, test = (load_dataset(require(folder, f"{side}{ending}.csv")[0], **reading) for side in ("train", "test"))
    return [Split("test", train, test)]
