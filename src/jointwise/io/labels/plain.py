"""Plain interval tables: a row an interval, under a header with a start, an end and a label."""

import re
from collections.abc import Sequence
from pathlib import Path

from jointwise.data import Clip, JointwiseError, Segment
from jointwise.data.errors import listed
from jointwise.io.parsing.cells import Row, find_header, write_table
from jointwise.io.parsing.intervals import Interval
from jointwise.io.parsing.label_tables import ANNOTATOR, LOOSE_LABEL, PERSON, Table
from jointwise.io.parsing.label_times import TimeColumns

_NAMES_A_RECORDING = re.compile(r"(?!profile).*(file|filename|path)|(video|recording|clip|media|csv)(name|id)?")
_HEADER = ("path", "person", "label", "score", "start_frame", "end_frame", "start", "end")


def read(path: Path, rows: Sequence[Row]) -> list[Interval] | None:
    header = find_header(rows, lambda row: len(TimeColumns(row).indices) > 1)
    if header is None:
        return None
    table, times = Table(path, rows, header), TimeColumns(header)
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
            recording=recording_names(header, row),
            place=f"line {row.line}",
        )

    return table.parse(interval)


def recording_names(header: Row, row: Row) -> dict[str, str]:
    return {key: row.cell(at) for at, key in enumerate(header.keys) if _NAMES_A_RECORDING.fullmatch(key)}


def write(path: Path, found: Sequence[tuple[Clip, Sequence[Segment]]]) -> None:
    """Seconds stay blank where the frame rate is unknown."""
    rows: list[Sequence[object]] = []
    for clip, segments in found:
        edges = clip.frame_edges()
        for segment in segments:
            frames = segment.start_frame, segment.end_frame
            seconds = ("", "") if edges is None else (round(float(edges[frame]), 6) for frame in frames)
            rows.append((clip.source, segment.person, segment.label, round(segment.score, 4), *frames, *seconds))
    write_table(path, _HEADER, rows)
