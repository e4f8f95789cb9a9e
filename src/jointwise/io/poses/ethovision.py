"""EthoVision XT's raw data: lines about the trial, the columns' names and units, then a row a sample."""

import re
from itertools import islice
from pathlib import Path

from jointwise.data import Clip, JointwiseError
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.cells import Row, column_key, is_number, iter_rows
from jointwise.io.parsing.reader import Format
from jointwise.io.parsing.tables.clips import table_clips, table_top
from jointwise.io.parsing.tables.coordinates import Coordinate
from jointwise.io.parsing.tables.schema import Schema

_POINT = re.compile(r"([xyz])(cent(?:er|re)|nose|tail)")
_NAMES = {"centre": "center", "tail": "tail_base"}
_MOST_HEADER_ROWS = 1_000


def _is_header(row: Row) -> bool:
    return column_key(row.cells[0]) == "trialtime" and any(map(_POINT.fullmatch, row.keys))


def _recognises(path: Path) -> bool:
    return any(column_key(row.cells[0]) == "numberofheaderlines" or _is_header(row) for row in table_top(path))


def _read(path: Path, options: ReadOptions) -> list[Clip]:
    rows = iter_rows(path)
    header = next(filter(_is_header, islice(rows, _MOST_HEADER_ROWS)), None)
    below = next(rows, None)
    if header is None or below is None:
        raise JointwiseError(f"{path}: it has no Trial time, X center and Y center; export the raw data of a track")
    coordinates = {
        at: Coordinate("", _NAMES.get(point[2], point[2]), point[1])
        for at, key in enumerate(header.keys)
        if (point := _POINT.fullmatch(key))
    }
    has_units = not is_number(below.cells[0])
    names = ["seconds", *header.cells[1:]]
    return table_clips(
        path,
        Schema(below.line + has_units, names, list(coordinates), list(coordinates.values()), {"time": 0}),
        options,
        format=FORMAT.name,
        units=below.cell(min(coordinates)) or None if has_units else None,
        up="z" if any(point.channel == "z" for point in coordinates.values()) else "none",  # arenas are seen from above
        placeholders=False,  # the origin is in the arena, and a missing sample is a dash
    )


FORMAT = Format("ethovision", _recognises, _read)
