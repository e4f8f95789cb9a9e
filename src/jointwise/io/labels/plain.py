"""Plain interval tables: a row an interval, under a header with a start, an end and a label."""

from collections.abc import Sequence
from pathlib import Path

from jointwise.data import JointwiseError
from jointwise.data.errors import listed
from jointwise.io.parsing.cells import Row, find_header, write_table
from jointwise.io.parsing.intervals import Found, Interval, seconds_of
from jointwise.io.parsing.label_tables import ANNOTATOR, LOOSE_LABEL, PERSON, Table
from jointwise.io.parsing.label_times import TimeColumns
from jointwise.io.parsing.recording_names import as_seen_from, recording_columns

_HEADER = ("path", "person", "label", "score", "start_frame", "end_frame", "start", "end")


def read(path: Path, rows: Sequence[Row]) -> list[Interval] | None:
    header = find_header(rows, lambda row: len(TimeColumns(row).indices) > 1)
    if header is None:
        return None
    table, times, names = Table(path, rows, header), TimeColumns(header), recording_columns(header)
    label, person, annotator = table.column(*LOOSE_LABEL, "labels"), table.column(*PERSON), table.column(*ANNOTATOR)
    if label is None:
        raise JointwiseError(f"{path}: none of its columns ({listed(header.cells)}) holds labels; name one 'label'")

    def interval(row: Row) -> Interval:
        seconds, frames = times.read(row)
        if not (seconds or frames):
            raise ValueError("it has no start and end; give them, or delete the row")
        return Interval(
            row.cell(label),
            seconds,
            frames,
            person=row.cell(person) or None,
            annotator=row.cell(annotator) or None,
            recording={key: row.cell(at) for key, at in names.items()},
            place=f"line {row.line}",
        )

    return table.parse(interval)


def write(path: Path, found: Found, behaviours: Sequence[str]) -> None:
    """Paths lead from the file's folder, as in any manifest. Seconds stay blank where the frame rate is unknown."""
    rows: list[Sequence[object]] = []
    for clip, segments in found:
        source = clip.source and as_seen_from(path, clip.source)
        times = seconds_of(clip, segments) if clip.fps else [()] * len(segments)
        for segment, bounds in zip(segments, times, strict=True):
            frames = segment.start_frame, segment.end_frame
            seconds = (round(time, 6) for time in bounds) if bounds else ("", "")
            rows.append((source, segment.person, segment.label, round(segment.score, 4), *frames, *seconds))
    write_table(path, _HEADER, rows)
