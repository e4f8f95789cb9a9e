"""TRC marker files, as Motion Analysis, OpenSim and Pose2Sim write them."""

from functools import partial
from itertools import dropwhile
from pathlib import Path

import numpy as np

from jointwise.data import Clip, JointwiseError
from jointwise.data.errors import warn
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.assembly import make_clip
from jointwise.io.parsing.cells import TABLE_SUFFIXES, Row, find_header, is_number, iter_rows, parse_number, top_rows
from jointwise.io.parsing.reader import Format
from jointwise.io.parsing.tables.columns import read_columns
from jointwise.io.parsing.tables.rows import place_rows
from jointwise.io.parsing.tables.times import frame_seconds
from jointwise.io.parsing.text import has_suffix


def _recognises(path: Path) -> bool:
    if has_suffix(path, *TABLE_SUFFIXES):
        return any(row.keys[0] == "pathfiletype" for row in top_rows(path)[:1])
    return has_suffix(path, ".trc")


def _read(path: Path, options: ReadOptions) -> list[Clip]:
    rows = iter_rows(path)
    keys = find_header(rows, lambda row: "datarate" in row.keys)
    stated = next(rows, None)
    header = find_header(rows, lambda row: "time" in row.keys)
    if keys is None or stated is None or header is None:
        raise JointwiseError(f"{path}: it lacks TRC's rows that start with DataRate and Frame#; export it again")
    facts = {key: parse_number(cell) for key, cell in zip(keys.keys, stated.cells, strict=False) if is_number(cell)}
    frame_column = header.keys.index("time") - 1
    # Nokov's files have a Timestamp column after the time.
    first = frame_column + (3 if "timestamp" in header.keys else 2)
    markers = _markers(header, first)
    if not markers:
        raise JointwiseError(f"{path}: it names no markers; label them, and export it again")
    width = first + 3 * len(markers)
    frames = dropwhile(lambda row: not is_number(row.cell(frame_column)), rows)
    # Unlabelled markers may follow in columns that the header does not name.
    body = (Row(line, cells[:width]) for line, cells in frames)
    columns = read_columns(path, body, width, range(first, width), {"frame": frame_column, "time": frame_column + 1})
    places = place_rows(columns)
    if places.people > 1:
        raise columns.error(np.argmax(places.slot), "an earlier row has the same frame; number the frames again")
    if len(columns.lines) < facts.get("numframes", 0):
        warn(f"{path}: its header promises {facts['numframes']:.0f} frames, but it holds {len(columns.lines)}")
    # The stated rate is exact where the times are rounded.
    fps = max(facts.get("datarate", 0), 0) or None
    positions = places.spread(path, columns.numbers.reshape(len(columns.lines), 1, -1, 3))
    clip = make_clip(
        positions,
        options,
        source=path,
        format=FORMAT.name,
        joints=markers,
        units=stated.cell(keys.keys.index("units")) or None if "units" in keys.keys else None,
        fps=fps,
        timestamps=None if fps else partial(frame_seconds, columns, "seconds", places.frame),
    )
    return [clip]


def _markers(header: Row, first: int) -> list[str]:
    """Each name stands over the first of its three columns; some writers leave out the cells between."""
    cells = header.cells[first:]
    if any(cells[1::3]) or any(cells[2::3]):
        return [cell for cell in cells if cell]
    names = list(dropwhile(lambda name: not name, reversed(cells[::3])))[::-1]
    return [name or f"marker_{number}" for number, name in enumerate(names, start=1)]


FORMAT = Format("trc", _recognises, _read)
