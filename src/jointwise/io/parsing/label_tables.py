"""The named columns of manifests and label tables."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from jointwise.data import JointwiseError
from jointwise.io.parsing.cells import Row
from jointwise.io.parsing.errors import Faults
from jointwise.io.parsing.label_times import is_time
from jointwise.io.parsing.totals import without_totals

# Names as `column_key` folds them, the preferred first.
LABEL = ("label", "class", "action", "behavior", "behaviour", "activity", "gesture", "exercise", "classname")
LOOSE_LABEL = (*LABEL, "annotation", "category", "event", "type")
PERSON = ("person", "personid", "individual", "actor", "track", "trackid")
ANNOTATOR = ("annotator", "experimenter", "rater", "observer", "coder", "scorer", "labeller", "labeler")

_Parsed = TypeVar("_Parsed")


def clean_label(text: str) -> str:
    """One spelling for text that looks the same: a Mac stores the ``ü`` of a folder's name as two characters."""
    return unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " ").strip())


def name_key(name: str) -> str:
    """The same for all spellings of one person's name or number: ``Anna`` and ``anna``, or ``1`` and ``1.0``."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".0")


def one_spelling(names: Iterable[str | None]) -> dict[str, str]:
    """For each name, the first that has its `name_key`."""
    first: dict[str, str] = {}
    return {name: first.setdefault(name_key(name), name) for name in names if name}


def column(header: Row, *names: str) -> int | None:
    """The index of the first of these names that the header has."""
    keys = header.keys
    return next((keys.index(name) for name in names if name in keys), None)


class Table:
    """The rows under a header.

    Args:
        path: The file, for messages.
        rows: All its rows, titles included.
        header: The one that names the columns.
    """

    def __init__(self, path: Path, rows: Sequence[Row], header: Row) -> None:
        self.path, self.header = path, header
        # Files that were pasted together repeat their header.
        self.rows = without_totals([row for row in rows if row.line > header.line and row.cells != header.cells])

    def column(self, *names: str) -> int | None:
        index, keys = column(self.header, *names), self.header.keys
        if index is not None and keys.count(keys[index]) > 1:
            raise JointwiseError(f"{self.path}: several columns are named {self.header.cells[index]!r}; keep one")
        return index

    def parse(self, parse_row: Callable[[Row], _Parsed]) -> list[_Parsed]:
        return parse_rows(self.path, self.rows, lambda row: parse_row(self.fitting(row)))

    def fitting(self, row: Row) -> Row:
        if any(row.cells[len(self.header.cells) :]):
            raise ValueError("it has more cells than the header; put quotes round text that holds the separator")
        return row


def parse_rows(path: Path, rows: Sequence[Row], parse_row: Callable[[Row], _Parsed]) -> list[_Parsed]:
    """Parse every row, and refuse the bad ones together, by their lines."""
    parsed, faults = [], Faults()
    for row in rows:
        with faults.noting(f"{path}, line {row.line}"):
            parsed.append(parse_row(row))
    faults.raise_any(path)
    return parsed


def without_titles(rows: Sequence[Row]) -> Sequence[Row]:
    """The rows of a table that has no header: from the first that holds a time, and without totals."""
    first = next((at for at, row in enumerate(rows) if any(map(is_time, row.cells))), 0)
    return without_totals(rows[first:])
