"""Vicon Nexus's ASCII export: sections of a title, a rate, three rows of header and the frames."""

from itertools import dropwhile, islice, takewhile
from pathlib import Path

from jointwise.data import Clip, JointwiseError
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.cells import TOP_ROWS, Row, column_key, is_number, iter_rows, rate_in
from jointwise.io.parsing.markers import marker_schema
from jointwise.io.parsing.numbering import Numbering
from jointwise.io.parsing.reader import Format
from jointwise.io.parsing.tables.clips import table_clips, table_top

_LENGTHS = ("mm", "cm", "m")


def _recognises(path: Path) -> bool:
    return any(_is_axes(row) for row in table_top(path))


def _is_axes(row: Row) -> bool:
    return "subframe" in map(column_key, row.cells[1:3])


def _title(row: Row) -> str:
    """The name of the section that starts with this row, if one does."""
    return "" if is_number(row.cells[0]) or any(row.cells[1:]) else column_key(row.cells[0])


def _read(path: Path, options: ReadOptions) -> list[Clip]:
    rows = dropwhile(lambda row: _title(row) != "trajectories", iter_rows(path))
    above = list(islice(rows, 2))
    while above and len(above) < TOP_ROWS and not _is_axes(above[-1]):
        above.append(next(rows, Row(0, [])))
    units = next(rows, None)
    if len(above) < 4 or units is None or not _is_axes(above[-1]):
        raise JointwiseError(f"{path}: it has no Trajectories section; export it from Nexus with the markers selected")
    _, rate, *_, names, axes = above
    # Angles and speeds stand among the positions, and only their units tell them apart.
    columns = [at for at, axis in enumerate(axes.keys) if axis == "x" and units.cell(at).lower() in _LENGTHS]
    labels = {at: names.cell(at) for at in columns if names.cell(at)}
    return table_clips(
        path,
        marker_schema(units.line + 1, len(axes.cells), labels, {"frame": 0}),
        options,
        rows=takewhile(lambda row: not _title(row), rows),
        numbering=Numbering(1),
        format=FORMAT.name,
        fps=rate_in(rate.cell(0)),
        units=units.cell(next(iter(labels), None)).lower(),
        usual_up="z",
    )


FORMAT = Format("nexus", _recognises, _read)
