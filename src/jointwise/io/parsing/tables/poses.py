"""The numbers of a wide or long table as poses, and the names of their joints."""

import math
import re
from dataclasses import replace

import numpy as np

from jointwise.io.options import ReadOptions
from jointwise.io.parsing.channels import channel_count, channels_of
from jointwise.io.parsing.places import Places
from jointwise.io.parsing.tables.columns import Columns, is_missing
from jointwise.io.parsing.tables.coordinates import Poses, gather
from jointwise.io.parsing.tables.holistic import without_face, without_unnamed_face
from jointwise.io.parsing.tables.schema import Schema

_NUMBERED_JOINT = re.compile(r"(\D*)(\d{1,6})(?:\.0)?")


def poses_of(columns: Columns, schema: Schema, places: Places, options: ReadOptions) -> Poses:
    """Poses with a row for each frame, and with names for the people only if they are tracked."""
    source, people = columns.source, places.person_ids or []
    if not schema.coordinates:
        flat = columns.numbers if any(schema.names) else _without_trailing_separators(columns.numbers, options)
        values = flat.reshape(len(flat), 1, -1, channel_count(flat, options, source))
        joints = [str(number) for number in range(values.shape[2])]
        poses = Poses(places.spread(source, values), people, joints, channels_of(values, options, source))
        return poses if options.skeleton and len(options.skeleton) == len(joints) else without_unnamed_face(poses)
    in_row, side_by_side, joints, channels = gather(source, schema.coordinates, columns.numbers)
    if named_in_rows := columns.texts.get("joint"):
        values, joints = places.spread(source, in_row, named_in_rows.codes), named_in_rows.distinct
        # A row that names no joint stands for a frame with nobody in it.
        named = [joint for joint, name in enumerate(joints) if not is_missing(name)]
        values, joints = values[:, :, named], [joints[joint] for joint in named]
    else:
        values = places.spread(source, in_row)
        if in_row.shape[1] > 1:
            people = side_by_side if schema.is_exact and places.people == 1 else []
    if schema.is_exact:
        return Poses(values, people, joints, channels)
    if numbers := _joint_numbers(joints):
        order = np.argsort(numbers, kind="stable")
        values, joints = values[:, :, order], [joints[joint] for joint in order]
    poses = Poses(values, people, joints, channels)
    if options.skeleton and len(options.skeleton) == len(joints):
        return poses
    return without_unnamed_face(poses) if numbers else without_face(poses)


def joint_names(joints: list[str], options: ReadOptions) -> tuple[list[str] | None, ReadOptions]:
    """No names for joints that are merely counted. If numbers are left out, they pick from the given skeleton."""
    numbers, given = _joint_numbers(joints), options.skeleton
    if numbers is None:
        return joints, options
    if numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return None, options
    if given is not None and len(numbers) < len(given) > numbers[-1]:
        return None, replace(options, skeleton=given.subset(numbers))
    return joints, options


def _without_trailing_separators(numbers: np.ndarray, options: ReadOptions) -> np.ndarray:
    """Without the empty columns at the end, except those that a given skeleton needs."""
    filled = np.flatnonzero(~np.isnan(numbers).all(axis=0)).max(initial=0) + 1
    joints = len(options.skeleton) if options.skeleton else 1
    return numbers[:, : math.ceil(filled / joints) * joints]


def _joint_numbers(joints: list[str]) -> list[int] | None:
    """The numbers of joints that are called only ``0, 1, 2`` or ``landmark_0, landmark_1`` and the like."""
    matches = [match for joint in joints if (match := _NUMBERED_JOINT.fullmatch(joint or "0"))]
    if len(matches) < len(joints) or len({match[1] for match in matches}) > 1:
        return None
    return [int(match[2]) for match in matches]
