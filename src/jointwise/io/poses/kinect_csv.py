"""Kinect rows without a header: a time if any, then x, y, z and a tracking state for each joint in SDK order."""

from dataclasses import replace
from functools import partial
from itertools import dropwhile
from pathlib import Path

import numpy as np

from jointwise.data import PRESETS, Clip, JointwiseError
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.assembly import make_clip
from jointwise.io.parsing.cells import TABLE_SUFFIXES, Row, is_number, iter_rows, parse_number, top_rows
from jointwise.io.parsing.places import place
from jointwise.io.parsing.reader import Format
from jointwise.io.parsing.tables.columns import is_missing, read_columns
from jointwise.io.parsing.tables.times import frame_times
from jointwise.io.parsing.text import has_suffix

_SKELETONS = {len(PRESETS[name]): PRESETS[name] for name in ("kinect20", "kinect25")}
_STATES = {0, 1, 2}  # not tracked, inferred, tracked


def _width(top: list[Row]) -> int | None:
    """How many cells a frame has before any trailing separators; None if the first rows are not Kinect frames."""
    # A header is as wide as a frame, and its names say more than a count does.
    first = next((row for row in top if sum(map(bool, row.cells)) >= 3 * min(_SKELETONS)), None)
    if first is None or not all(is_number(cell) or is_missing(cell) for cell in first.cells):
        return None
    width = max(column for column, cell in enumerate(first.cells, start=1) if cell)
    joints, leading = divmod(width, 4)
    states = {parse_number(cell) for cell in first.cells[leading + 3 :: 4] if is_number(cell)}
    return width if joints in _SKELETONS and leading <= 1 and states <= _STATES else None


def _recognises(path: Path) -> bool:
    return has_suffix(path, *TABLE_SUFFIXES) and _width(top_rows(path)) is not None


def _read(path: Path, options: ReadOptions) -> list[Clip]:
    width = _width(top_rows(path))
    if width is None:
        raise JointwiseError(f"{path}: its rows are not x, y, z and a state for 20 or 25 joints; try `format='table'`")
    joints, has_time = divmod(width, 4)
    rows = dropwhile(lambda row: not is_number(row.cells[0]), iter_rows(path))
    columns = read_columns(path, rows, width, range(has_time, width), {"time": 0} if has_time else {})
    values = columns.numbers.reshape(-1, 1, joints, 4)
    states = values[..., 3]
    clip = make_clip(
        values[..., :3],
        options,
        source=path,
        format=FORMAT.name,
        joints=_SKELETONS[joints],
        # Some recorders write only 0 and 1, for whether the joint was tracked.
        confidence=np.nan_to_num(states / 2 if (states == 2).any() else states),
        times=partial(frame_times, columns, "", place(np.arange(len(values)))) if has_time else None,
    )
    return [replace(clip, start_time=None)]  # the times are the sensor's


FORMAT = Format("kinect-csv", _recognises, _read)
