"""ELAN's tab-delimited exports: a row an annotation with no header, or a column a tier under one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jointwise.data.errors import warn
from jointwise.io.labels.elan import labelled_by_value_or_tier
from jointwise.io.labels.plain import recording_names
from jointwise.io.parsing.cells import Row, find_header
from jointwise.io.parsing.intervals import Interval
from jointwise.io.parsing.label_tables import Table, parse_rows, without_titles
from jointwise.io.parsing.label_times import TimeColumns, in_order, is_time, parse_time

_BEGIN_COLUMNS = {"begintimehhmmssms", "begintimessmsec", "begintimemsec"}
_NOT_TIERS = ("begintime", "endtime", "duration")


def read_tier_columns(path: Path, rows: Sequence[Row]) -> list[Interval] | None:
    header = find_header(rows, lambda row: bool(_BEGIN_COLUMNS.intersection(row.keys)))
    if header is None:
        return None
    times, described = TimeColumns(header), {"", "tier", "participant", *recording_names(header, header)}
    tiers = [at for at, key in enumerate(header.keys) if key not in described and not key.startswith(_NOT_TIERS)]

    def intervals(row: Row) -> list[Interval]:
        seconds, _ = times.read(row)
        if seconds is None:
            raise ValueError("it has no begin and end time; export it again with both")
        names, place = recording_names(header, row), f"line {row.line}"
        return [Interval(label, seconds, recording=names, place=place) for label in map(row.cell, tiers) if label]

    return [interval for of_row in Table(path, rows, header).parse(intervals) for interval in of_row]


@dataclass(frozen=True)
class _Layout:
    """The user chooses which columns ELAN writes, and in how many notations it writes each time."""

    has_participant: bool
    notations: int
    has_duration: bool

    def column(self, group: int) -> int:
        """The first column of the begin (0), the end (1) and what follows."""
        return 1 + self.has_participant + group * self.notations

    @property
    def value(self) -> int:
        return self.column(2 + self.has_duration)

    def fits(self, row: Row) -> bool:
        times = [row.cell(at) for at in range(self.column(0), self.value)]
        if not all(map(is_time, times)) or not all(_is_file(cell) for cell in row.cells[self.value + 1 :] if cell):
            return False
        groups = [list(map(parse_time, times[at : at + self.notations])) for at in range(0, len(times), self.notations)]
        begin, end, *duration = (group[0] for group in groups)
        return all(_same_time(group[0], other) for group in groups for other in group[1:]) and all(
            _same_time(end - begin, stated) for stated in duration
        )


_LAYOUTS = [
    _Layout(has_participant, notations, has_duration)
    for notations in (3, 2, 1)
    for has_duration in (True, False)
    for has_participant in (True, False)
]


def read_annotation_rows(path: Path, rows: Sequence[Row]) -> list[Interval] | None:
    rows = without_titles(rows)
    layout = next((layout for layout in _LAYOUTS if all(map(layout.fits, rows))), None)
    if layout is None or all(len(row.cells) <= layout.value for row in rows):
        return None
    begin, end = layout.column(0), layout.column(1)
    in_milliseconds = layout.notations == 1 and all(row.cell(at).isdigit() for row in rows for at in (begin, end))
    if in_milliseconds:
        warn(f"{path}: its whole numbers are taken for ELAN's milliseconds; if they are not, add a header")
    unit = 0.001 if in_milliseconds else 1.0

    def annotation(row: Row) -> tuple[str, Interval]:
        return row.cell(0), Interval(
            row.cell(layout.value),
            in_order(parse_time(row.cell(begin), unit), parse_time(row.cell(end), unit)),
            person=row.cell(1) or None if layout.has_participant else None,
            recording={"file": row.cell(layout.value + 1)},
            place=f"line {row.line}",
        )

    return labelled_by_value_or_tier(parse_rows(path, rows, annotation))


def _is_file(cell: str) -> bool:
    return cell.lower().endswith(".eaf")


def _same_time(seconds: float, other: float) -> bool:
    """Whether the other is the same, in seconds or in milliseconds."""
    return any(math.isclose(seconds, other * unit, abs_tol=0.002) for unit in (1, 0.001))
