"""Predicted labels of which some are missing."""

from collections.abc import Iterator
from typing import Any

import numpy as np


class Labels(np.ndarray):
    """An array that gives None for a clip without a label.

    scikit-learn's metrics cannot sort None among labels, and would turn a whole fold's score into NaN. So the array
    itself holds ``blank``, a value of the labels' own type that is no class, and which they count as wrong.
    """

    blank: Any = None

    @classmethod
    def of(cls, labels: np.ndarray, missing: np.ndarray, classes: np.ndarray) -> np.ndarray:
        if not missing.any():
            return labels
        blank = int(classes.min()) - 1 if classes.dtype.kind in "biuf" else ""
        filled = np.where(missing, blank, labels.astype(np.int64) if labels.dtype.kind in "bu" else labels).view(cls)
        filled.blank = blank
        return filled

    def __array_finalize__(self, source: Any) -> None:
        self.blank = getattr(source, "blank", None)

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(result)[()]

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function is np.unique:
            return np.unique(np.asarray(self), *args[1:], **kwargs)
        return super().__array_function__(function, types, args, kwargs)

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return None if not isinstance(item, np.ndarray) and item == self.blank else item

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __eq__(self, other: Any) -> Any:
        return np.asarray(self) == (self.blank if other is None else other)

    def __reduce__(self) -> Any:
        return np.array, (self.tolist(), object)

    def __repr__(self) -> str:
        return repr(np.array(self.tolist(), dtype=object))

    def __str__(self) -> str:
        return str(np.array(self.tolist(), dtype=object))

    def tolist(self) -> Any:
        return np.where(np.asarray(self) == self.blank, None, np.asarray(self, dtype=object)).tolist()  # type: ignore[call-overload]
