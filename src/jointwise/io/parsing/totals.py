"""Rows at the foot of a table that sum up the others, as people add them in a spreadsheet."""

import re
from collections.abc import Iterable, Iterator, Sequence

from jointwise.io.parsing.cells import Row, column_key
from jointwise.io.parsing.label_times import is_time

_TOTAL = re.compile(r"(grand|sub)?totals?(time|duration|count|seconds|frames)?|gesamt")
_STATISTIC = re.compile(r"sum|summe|mean|average|median|count")
_OF_POSITIONS = re.compile(rf"{_TOTAL.pattern}|{_STATISTIC.pattern}|avg|mittelwert|sd|std(d?ev)?|(min|max)(imum)?")


def without_totals(rows: Sequence[Row]) -> Sequence[Row]:
    """Without the rows at the foot that sum up the others: a word such as ``Total``, and then only numbers."""
    end = len(rows)
    while end > 1 and _is_total(rows[end - 1], above=rows[end - 2]):
        end -= 1
    # A tier, a person or a behaviour that has such a name has it further up too.
    used = {cell for row in rows[:end] for cell in row.cells} if end < len(rows) else set()
    return [*rows[:end], *(row for row in rows[end:] if next(filter(None, row.cells)) in used)]


def _is_total(row: Row, above: Row) -> bool:
    word, *others = [cell for cell in row.cells if cell] or [""]
    if not all(is_time(cell) or cell.startswith("=") for cell in others):
        return False
    has_gaps = len(others) + 1 < max(len(row.cells), len(above.cells))
    return bool(_TOTAL.fullmatch(column_key(word)) or (has_gaps and _STATISTIC.fullmatch(column_key(word))))


def without_pose_totals(rows: Iterable[Row]) -> Iterator[Row]:
    """`without_totals` for a table of poses, which is too long to hold, and whose totals may fill every cell."""
    used: set[str] = set()
    waiting: list[Row] = []
    for row in rows:
        word = statistic_in(row.cells)
        # A person or a label that has such a name has it in more than one row.
        if (word and word not in used) or (waiting and not any(row.cells)):
            used.add(word)
            waiting.append(row)
        else:
            yield from (*waiting, row)
            waiting = []


def statistic_in(cells: Iterable[str]) -> str:
    """The word, such as ``total`` or ``mean``, that a row of a pose table starts with; empty for any other row."""
    first = next(filter(None, cells), "")
    return word if first[:1].isalpha() and _OF_POSITIONS.fullmatch(word := column_key(first)) else ""
