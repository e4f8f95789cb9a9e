"""A bare ``.npy`` array of a whole clip."""

from pathlib import Path

from jointwise.data import Clip
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.arrays import clip_from_array, load_array
from jointwise.io.parsing.reader import Format
from jointwise.io.parsing.text import has_suffix


def _read(path: Path, options: ReadOptions) -> list[Clip]:
    return [clip_from_array(load_array(path), options, str(path), FORMAT.name)]


FORMAT = Format("npy", lambda path: has_suffix(path, ".npy"), _read)
