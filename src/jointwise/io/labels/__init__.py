"""Label files: a module a format, and the choice among them."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jointwise.data import Clip, JointwiseError, JointwiseWarning, Segment
from jointwise.data.errors import listed
from jointwise.io.labels import audacity, boris, elan, elan_text, plain
from jointwise.io.parsing.cells import is_number, read_rows
from jointwise.io.parsing.intervals import Interval
from jointwise.io.parsing.label_tables import clean_label

# Each gives None for a table that is not its own. The particular come before the general.
_TABLE_READERS = (boris.read, elan_text.read_tier_columns, plain.read, audacity.read, elan_text.read_annotation_rows)
_WRITERS = {".csv": plain.write, ".eaf": elan.write, ".txt": audacity.write}


def read_intervals(path: str | os.PathLike[str]) -> list[Interval]:
    """Every interval in a BORIS export, an ELAN file or export, an Audacity label track or a plain table."""
    file = Path(path)
    if not file.is_file():
        raise JointwiseError(f"{file}: no such label file; check the path")
    if file.suffix.lower() == ".boris":
        raise JointwiseError(f"{file}: this is a BORIS project; export its aggregated events as CSV, and give that")
    intervals = elan.read(file) if file.suffix.lower() == ".eaf" else _read_table(file)
    return [replace(interval, label=clean_label(interval.label)) for interval in intervals]


def is_label_file(path: Path) -> bool:
    """Whether it holds intervals labelled in words, which no table of bare coordinates does."""
    try:
        with warnings.catch_warnings(action="ignore", category=JointwiseWarning):
            return not all(is_number(interval.label or "0") for interval in read_intervals(path))
    except JointwiseError:
        return False


def _read_table(path: Path) -> list[Interval]:
    rows = read_rows(path)
    for reader in _TABLE_READERS:
        if (intervals := reader(path, rows)) is not None:
            return intervals
    raise JointwiseError(
        f"{path}: not a known label file (it starts with {listed([cell[:30] for cell in rows[0].cells])}); "
        "give a BORIS, ELAN or Audacity export, or a table with the columns start, end and label"
    )


def check_label_path(path: str | os.PathLike[str]) -> None:
    """Refuse a path that `write_labels` has no format for, before the work is done."""
    if Path(path).suffix.lower() not in _WRITERS:
        raise JointwiseError(f"{path}: a label file ends in .csv (a table), .eaf (ELAN) or .txt (Audacity)")


def write_labels(path: str | os.PathLike[str], found: Sequence[tuple[Clip, Sequence[Segment]]]) -> None:
    """Write the segments of recordings, whole or not at all, in the format that the suffix names.

    Args:
        path: A ``.csv`` table, or for one recording of known frame rate, ELAN's ``.eaf`` or Audacity's ``.txt``.
        found: Each recording with its segments.
    """
    check_label_path(path)
    _WRITERS[Path(path).suffix.lower()](Path(path), found)
