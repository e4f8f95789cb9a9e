"""HDF5 files, read without trusting the sizes that they state."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from jointwise.data import JointwiseError
from jointwise.io.parsing.text import has_suffix

_SUFFIXES = (".h5", ".hdf5", ".hdf")
_BEST_COMPRESSION = 2_000  # gzip reaches 1,032
_SMALL_BYTES = 1 << 20


def open_hdf5(path: Path) -> Any:
    import h5py

    return h5py.File(path, "r", locking=False)  # read-only and network drives refuse locks


def is_hdf5_with(path: Path, test: Callable[[Any], bool]) -> bool:
    """Whether it is an HDF5 file that passes a test. A damaged one passes, so that reading names its fault."""
    if not has_suffix(path, *_SUFFIXES):
        return False
    try:
        with open_hdf5(path) as file:
            return test(file)
    except (OSError, KeyError, RuntimeError, ValueError, TypeError):
        return True


def checked(dataset: Any) -> Any:
    """The data set, if the file holds what its shape promises and it can be decompressed."""
    import h5py

    source, creation = dataset.file.filename, dataset.id.get_create_plist()
    if dataset.external or dataset.nbytes > _SMALL_BYTES + _BEST_COMPRESSION * dataset.id.get_storage_size():
        raise JointwiseError(f"{source}: it promises {dataset.shape} values that it does not hold; export it again")
    for code, *_, name in map(creation.get_filter, range(creation.get_nfilters())):
        if not h5py.h5z.filter_avail(code):
            raise JointwiseError(f"{source}: it is compressed with {text(name)}; save it with zlib, or as CSV")
    return dataset


def text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def texts(dataset: Any) -> list[str]:
    return [text(value).strip() for value in np.ravel(checked(dataset)[()])]
