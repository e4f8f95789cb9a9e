"""FreeMoCap's tables of MediaPipe's joints in millimetres: wide for the body, or long in ``by_frame.csv``."""

import re
from dataclasses import replace
from pathlib import Path

from jointwise.data import Clip
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.cells import column_key
from jointwise.io.parsing.reader import Format
from jointwise.io.parsing.tables.clips import plain_schema, table_clips, table_top

_TELLING = ("timestampbycamera", "bodyleftfootindexz")


def _recognises(path: Path) -> bool:
    return any(column_key(cell) in _TELLING for row in table_top(path) for cell in row.cells if cell[:1].isalpha())


def _read(path: Path, options: ReadOptions) -> list[Clip]:
    schema = plain_schema(path)
    coordinates = [each._replace(joint=re.sub(r"(?i)^body[\W_]", "", each.joint)) for each in schema.coordinates]
    return table_clips(
        path, replace(schema, coordinates=coordinates), options, format=FORMAT.name, units="mm", usual_up="z"
    )


FORMAT = Format("freemocap", _recognises, _read)
