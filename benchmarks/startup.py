"""`jointwise predict` on one clip, as a whole process, and the model file's size, beside release 0.1.0.

python -m benchmarks.startup
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measuring import folder_of, header, row, timed

RELEASE, RUNS = "eda37df", 7
TRAIN = """
import sys, numpy as np, jointwise as jw
from jointwise.datasets import load_splits
(split,) = load_splits("utd-mhad", sys.argv[1])
jw.ActionClassifier().fit(split.train.clips, split.train.labels, groups=split.train.subjects).save("model.jw")
np.save("clip.npy", split.test.clips[0].positions[:, 0])
"""


class Installation:
    """A source tree, with a model of UTD-MHAD's training clips and caches of its own."""

    def __init__(self, source: Path, folder: Path) -> None:
        folder.mkdir()
        self.folder, self.source = folder, source
        self.python("trained", "-c", TRAIN, str(folder_of("utd-mhad").resolve()))

    def python(self, cache: str, *arguments: str) -> None:
        caches = {"NUMBA_CACHE_DIR": str(self.folder / cache), "PYTHONPYCACHEPREFIX": str(self.folder / "bytecode")}
        variables = os.environ | caches | {"PYTHONPATH": str(self.source), "PYTHONDONTWRITEBYTECODE": ""}
        subprocess.run([sys.executable, *arguments], cwd=self.folder, env=variables, check=True, capture_output=True)

    def predict_seconds(self, cache: str) -> float:
        return timed(self.python, cache, "-m", "jointwise", "predict", "model.jw", "clip.npy")[1]


def main() -> None:
    root = Path(__file__).resolve().parents[1]
    with TemporaryDirectory() as name:
        scratch = Path(name)
        subprocess.run(["git", "archive", "-o", scratch / "release.tar", RELEASE, "src"], cwd=root, check=True)
        subprocess.run(["tar", "xf", "release.tar"], cwd=scratch, check=True)
        both = (
            Installation(root / "src", scratch / "now"),
            Installation(scratch / "src", scratch / "then"),
        )
        figures = {
            "`predict`, seconds": np.median(
                [[each.predict_seconds("trained") for each in both] for _ in range(RUNS)], 0
            ),
            "the same, with nothing compiled yet": [each.predict_seconds("empty") for each in both],
            "UTD-MHAD's model, MB": [(each.folder / "model.jw").stat().st_size / 1e6 for each in both],
        }
    header("", "Now", "Release 0.1.0", "Ratio")
    for title, (now, then) in figures.items():
        row(title, *(f"{value:.2f}" for value in (now, then, now / then)))


if __name__ == "__main__":
    main()
