"""What a module of this package provides to read one file format."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from jointwise.data import Clip
from jointwise.io.options import ReadOptions


@dataclass(frozen=True)
class Format:
    """A reader of pose files.

    Attributes:
        name: Its name for ``--format``.
        recognises: Whether a file or folder looks like this format, judged from names and first bytes.
        read: The clips in a file or folder. Most hold one.
    """

    name: str
    recognises: Callable[[Path], bool]
    read: Callable[[Path, ReadOptions], list[Clip]]
