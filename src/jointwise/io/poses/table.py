"""Plain tables of poses, wide or long, whose columns are understood from their names."""

from functools import partial
from itertools import islice
from pathlib import Path

from jointwise.data import Clip, JointwiseError, Segment
from jointwise.data.errors import listed, warn
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.assembly import make_clip
from jointwise.io.parsing.cells import TABLE_SUFFIXES, TOP_ROWS, iter_rows, top_rows
from jointwise.io.parsing.channels import looks_normalised, split_channels
from jointwise.io.parsing.reader import Format
from jointwise.io.parsing.tables.axes import has_image_axes
from jointwise.io.parsing.tables.columns import Columns
from jointwise.io.parsing.tables.coordinates import stated_confidence
from jointwise.io.parsing.tables.labels import label_runs
from jointwise.io.parsing.tables.names import unpaired_axes
from jointwise.io.parsing.tables.places import Places
from jointwise.io.parsing.tables.poses import joint_names, poses_of
from jointwise.io.parsing.tables.rows import place_rows, read_body, split_clips
from jointwise.io.parsing.tables.schema import Schema, find_schema
from jointwise.io.parsing.tables.times import frame_seconds
from jointwise.io.parsing.text import has_suffix


def read_table(path: Path, options: ReadOptions, format: str = "table", first_frame: int | None = None) -> list[Clip]:
    """The clips in a table. Frames count from ``first_frame``, by default the lowest number."""
    schema = _schema(path)
    if unpaired := unpaired_axes(schema.names):
        warn(f"{path}: {listed(unpaired)} left out, as a joint needs a column for x and one for y")
    parts = split_clips(read_body(path, schema))
    return [_clip(columns, schema, place_rows(columns, first_frame), options, format) for columns in parts]


def label_segments(path: Path, options: ReadOptions) -> list[Segment] | None:
    """The runs in a pose table's own ``label`` column, in the frames of its clip; None if it has no such column.

    In a table of several clips, ``path#name`` picks one.
    """
    file = path if path.exists() else Path(str(path).rpartition("#")[0])
    is_table = options.format == FORMAT.name if options.format else has_suffix(file, *TABLE_SUFFIXES)
    schema = find_schema(top_rows(file)) if is_table else None
    if schema is None or "label" not in schema.roles:
        return None
    parts = split_clips(read_body(file, schema))
    for columns in parts:
        if Path(columns.source) == path:
            return label_runs(columns.texts["label"], place_rows(columns))
    raise JointwiseError(f"{path}: its labels belong to {len(parts)} clips; pick one, as in '{parts[0].source}'")


def _recognises(path: Path) -> bool:
    if not has_suffix(path, *TABLE_SUFFIXES):
        return False
    top = top_rows(path)
    # A spreadsheet that cannot be read at all is taken, so that its fault is named and it is not passed over.
    return find_schema(top) is not None if top else not has_suffix(path, ".txt")


def _schema(path: Path) -> Schema:
    top = list(islice(iter_rows(path), TOP_ROWS))
    if schema := find_schema(top):
        return schema
    found = listed([cell[:30] for cell in top[0].cells if cell]) if top else "nothing"
    raise JointwiseError(
        f"{path}: no columns of joints were found (it starts with {found}); name them like nose_x and nose_y, "
        "or give each joint a row with the columns frame, joint, x and y"
    )


def _clip(columns: Columns, schema: Schema, places: Places, options: ReadOptions, format: str) -> Clip:
    poses = poses_of(columns, schema, places, options)
    joints, options = joint_names(poses.joints, options)
    positions, scores = split_channels(poses.values, poses.channels)
    in_image = has_image_axes(positions, schema.names, joints is not None)
    time = schema.roles.get("time")
    return make_clip(
        positions,
        options,
        source=columns.source,
        format=format,
        joints=joints,
        confidence=stated_confidence(positions, scores),
        guessed_channels=None if schema.coordinates else poses.channels,
        usual_up="-y" if in_image else None,
        timestamps=None if time is None else partial(frame_seconds, columns, schema.names[time], places.frame),
        person_ids=poses.people or None,
        normalised=(in_image or options.image_size is not None) and looks_normalised(positions),
    )


FORMAT = Format("table", _recognises, read_table)
