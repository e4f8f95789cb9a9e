"""Opening a model file."""

import os

import jointwise.detect.detector
import jointwise.models.methods  # noqa: F401  Importing a class registers it as a part of the file.
from jointwise.data import JointwiseError
from jointwise.models.base import Recogniser
from jointwise.store.archive import read_model


def load_model(path: str | os.PathLike[str]) -> Recogniser:
    """Read a classifier or a detector that ``save`` or ``jointwise train`` wrote. No code from the file is run."""
    model = read_model(path)
    if not isinstance(model, Recogniser):
        raise JointwiseError(f"{path}: not a jointwise model; make one with jointwise train")
    return model
