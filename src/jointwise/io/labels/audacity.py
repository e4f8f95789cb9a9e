"""Audacity's label tracks: start, end and label between tabs, in seconds, with no header."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from jointwise.data import Clip, Segment
from jointwise.data.errors import warn
from jointwise.io.output import replacing
from jointwise.io.parsing.cells import Row
from jointwise.io.parsing.intervals import Interval, of_one_recording
from jointwise.io.parsing.label_tables import parse_rows, without_titles
from jointwise.io.parsing.label_times import in_order, is_time, parse_time

_FREQUENCY_MARK = "\\"
# The format has no field for a person, so one follows the label.
_WITH_PERSON = re.compile(r"(.*) \(person (.+)\)", re.DOTALL)


def read(path: Path, rows: Sequence[Row]) -> list[Interval] | None:
    labelled = [row for row in without_titles(rows) if row.cell(0) != _FREQUENCY_MARK]
    if labelled and not any(is_time(row.cell(0)) and is_time(row.cell(1)) for row in labelled):
        return None
    if labelled and all(cell.isdigit() for row in labelled for cell in row.cells[:2]):
        warn(f"{path}: its whole numbers are taken for seconds; for frames, add the header start_frame,end_frame,label")
    return parse_rows(path, labelled, _interval)


def _interval(row: Row) -> Interval:
    if any(row.cells[3:]):
        raise ValueError("it has more than a start, an end and a label; add a header that names the columns")
    named = _WITH_PERSON.fullmatch(row.cell(2))
    label, person = named.groups() if named else (row.cell(2), None)
    seconds = in_order(parse_time(row.cell(0)), parse_time(row.cell(1)))
    return Interval(label, seconds, person=person, place=f"line {row.line}")


def write(path: Path, found: Sequence[tuple[Clip, Sequence[Segment]]]) -> None:
    timed = of_one_recording(path, found)
    alone = found[0][0].people == 1 and len({segment.person for _, _, segment in timed}) == 1
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        for start, end, segment in timed:
            text = segment.label if alone or segment.person is None else f"{segment.label} (person {segment.person})"
            writer.writerow((f"{start:.6f}", f"{end:.6f}", text))
