"""Columns that each hold one coordinate of one joint, gathered into poses."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from jointwise.data import JointwiseError
from jointwise.data.errors import listed
from jointwise.io.parsing.assembly import check_size


class Coordinate(NamedTuple):
    """What a column holds. The channel is ``x``, ``y``, ``z`` or ``c`` for confidence."""

    person: str
    joint: str
    channel: str


class Poses(NamedTuple):
    """``values`` is ``(rows, people, joints, channels)``, and the other fields name the last three axes."""

    values: np.ndarray
    people: list[str]
    joints: list[str]
    channels: str


def gather(source: object, coordinates: Sequence[Coordinate], numbers: np.ndarray) -> Poses:
    """Poses from ``(rows, coordinates)`` numbers, with people and joints in order of appearance."""
    if repeated := [coordinate for coordinate, count in Counter(coordinates).items() if count > 1]:
        raise JointwiseError(f"{source}: several columns hold {_named(repeated)}; give each joint its own name")
    people = _numbered(coordinate.person for coordinate in coordinates)
    joints = _numbered(coordinate.joint for coordinate in coordinates)
    present = {"x", "y", *(coordinate.channel for coordinate in coordinates)}
    channels = "".join(channel for channel in "xyzc" if channel in present)
    expected = {coordinate._replace(channel=axis) for coordinate in coordinates for axis in channels.rstrip("c")}
    if absent := sorted(expected - set(coordinates)):
        raise JointwiseError(f"{source}: no column holds {_named(absent)}; give every joint the same axes")
    shape = len(numbers), len(people), len(joints), len(channels)
    check_size(source, *shape)
    values = np.full(shape, np.nan, dtype=np.float32)
    places = [(people[person], joints[joint], channels.index(channel)) for person, joint, channel in coordinates]
    values[:, *np.transpose(places)] = numbers
    return Poses(values, list(people), list(joints), channels)


def stated_confidence(positions: np.ndarray, scores: np.ndarray | None) -> np.ndarray | None:
    """Scores for every joint, or None if there are none. Points without one, placed by hand, are certain."""
    if scores is None:
        return None
    seen = np.isfinite(positions[..., 0])
    # MediaPipe's hands and face have a visibility that it never sets.
    never_scored = ~(np.abs(scores) > 0).any(axis=(0, 1))
    return None if never_scored.all() else np.where(np.isnan(scores) | never_scored, seen, scores)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _named(coordinates: Sequence[Coordinate]) -> str:
    return listed([" ".join(filter(None, coordinate)) for coordinate in coordinates])
