"""Tables with a row a frame and a 0/1 column a behaviour, as SimBA and DeepEthogram write them."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from jointwise.data.errors import listed, warn
from jointwise.io.parsing.cells import Row, is_number, iter_rows, top_rows
from jointwise.io.parsing.frame_rows import BACKGROUND, FrameRows, Shown, may_be_header
from jointwise.io.parsing.intervals import Interval
from jointwise.io.parsing.label_tables import LOOSE_LABEL, column, without_totals

_UNLABELLED = -1  # DeepEthogram's mark
_FLAGS = {"": 0, "false": 0, "true": 1} | {
    f"{flag}{decimals}": flag for flag in (0, 1, _UNLABELLED) for decimals in ("", ".0", ",0", ".00", ",00")
}
# SimBA's columns that may hold only 0 and 1 by chance: a body part's, its last features, and a classifier's scores.
_MEASURED = re.compile(r".*_([xyzp]|likelihood)|low_prob_detections.*", re.IGNORECASE)
_SCORE = re.compile(r"probability_.*", re.IGNORECASE)


def read(path: Path) -> list[Interval] | None:
    top = top_rows(path)
    titles = list(takewhile(lambda row: not _has_flags(row), top))
    if not titles or not may_be_header(header := titles[-1]) or column(header, *LOOSE_LABEL) is not None:
        return None
    table, body = (
        FrameRows(path, header),
        without_totals([row for row in top[len(titles) :] if row.cells != header.cells]),
    )
    if not body or not (columns := _flag_columns(header, body, table)):
        return None
    behaviours = {at: header.cells[at] for at in columns if header.keys[at] not in BACKGROUND}
    # DeepEthogram fills the column of a behaviour that was added to the project later with -1.
    unused = set(behaviours)
    for row in _rows(path, header):
        unused = {at for at in unused if _FLAGS.get(row.cell(at).lower()) == _UNLABELLED}
        if not unused:
            break
    if unused and len(unused) < len(behaviours):
        names = [behaviours.pop(at) for at in sorted(unused)]
        warn(f"{path}: {listed(names)} is -1 in every row, so it counts as absent; label it, or leave the file out")

    def shown_in(row: Row) -> Shown:
        flags = {name: _flag(row.cell(at), name) for at, name in behaviours.items()}
        return None if _UNLABELLED in flags.values() else frozenset((name, name) for name in flags if flags[name])

    return table.intervals(_rows(path, header), shown_in, list(behaviours.values())) if behaviours else None


def _has_flags(row: Row) -> bool:
    return any(cell and cell.lower() in _FLAGS for cell in row.cells)


def _flag_columns(header: Row, body: Sequence[Row], table: FrameRows) -> list[int]:
    """Those after the last measurement, since SimBA appends the behaviours to the poses and features."""
    columns: list[int] = []
    for at, name in enumerate(header.cells):
        cells = {row.cell(at).lower() for row in body} - {""}
        if at in table.described or not name or not cells or _SCORE.fullmatch(name):
            continue
        flags = sum(row.cell(at).lower() in _FLAGS for row in body)
        # One slip among the flags is named by its line later, rather than hiding the column.
        if not _MEASURED.fullmatch(name) and cells & _FLAGS.keys() and flags >= 0.9 * len(body):
            columns.append(at)
        elif all(map(is_number, cells)):
            columns.clear()
    return columns


def _rows(path: Path, header: Row) -> Iterator[Row]:
    """One at a time, since SimBA's tables have hundreds of columns. Only the last few may be totals."""
    last: list[Row] = []
    for row in iter_rows(path):
        if row.line > header.line and row.cells != header.cells:
            last.append(row)
            if len(last) > 5:
                yield last.pop(0)
    yield from without_totals(last)


def _flag(text: str, name: str) -> int:
    if text.lower() not in _FLAGS:
        raise ValueError(f"{text!r} under {name} is not a flag; write 1, 0, or -1 for a frame that is not labelled")
    return _FLAGS[text.lower()]
