"""Cheap looks at a path and its file, by which readers recognise their format."""

import json
import os
from pathlib import Path

_OPENING_BYTES = 1 << 16


def is_hidden(path: Path) -> bool:
    """Whether a system or an editor left it there: ``.DS_Store``, ``._walk.json``, ``~$walk.xlsx``, ``__MACOSX``."""
    return path.name not in ("", "..") and path.name.startswith((".", "~$", "__MACOSX"))


def has_suffix(path: Path, *suffixes: str) -> bool:
    return path.suffix.lower() in suffixes and path.is_file()


def text_of(path: Path, size: int = -1) -> str:
    """A file's text, in whichever Unicode encoding it was saved."""
    with path.open("rb") as file:
        data = file.read(size)
    return data.decode(json.detect_encoding(data), errors="replace")


def opening(path: Path, *suffixes: str) -> str:
    """The first text of a file with one of these suffixes; nothing for any other path."""
    return text_of(path, _OPENING_BYTES) if has_suffix(path, *suffixes) else ""


def split_name(path: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """The file and the clip's name in ``path#name``. A ``#`` in a real path is no separator."""
    text = os.fspath(path)
    if not os.path.lexists(text):
        for at in reversed([at for at, letter in enumerate(text) if letter == "#" and at]):
            if os.path.lexists(text[:at]):
                return Path(text[:at]), text[at + 1 :]
    return Path(text), None
