"""Which axis points up in a set of clips, from how the bodies stand, lie and turn."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from jointwise.data import Clip, JointwiseError
from jointwise.data.errors import listed, warn
from jointwise.data.joint_names import canonical_names

# Joints' names, then the markers of Plug-in Gait and of the CAST set.
_UPPER = re.compile(r"head|neck|shoulder|^[lr](fhd|bhd|sho)$|^(c7|clav|cv7)$|_(hd[fb]|saj)$")
_PELVIS = re.compile(r"pelvis|hip$|^[lr]?(asi|psi)|_(ias|ips|asis|psis)$")
_FEET = re.compile(r"ankle|foot|heel|toe|^[lr](ank|hee)$|_(fal|fcc)$")
_ANIMAL = re.compile(r"tail|paw|wing|hoof|beak|fore_?leg|hind|withers|abdomen")
_AXES = {
    prefix + letter: sign * np.eye(3)[at] for at, letter in enumerate("xyz") for prefix, sign in (("", 1), ("-", -1))
}
_UPRIGHT_COSINE = 0.85
_SAMPLED_CLIPS, _SAMPLED_FRAMES = 64, 300
_FLOOR = (-0.06, 0.25)  # the lowest joint's height, in body lengths, of somebody who is on the floor
_LEAST_HEADING_SHARE = 0.06  # of frames in each of four directions; seen from the side, heads seldom point down


class Stance(NamedTuple):
    """How one body lies in space.

    Attributes:
        axis: The axis along which it stands in most frames, if there is one.
        lowest: For each axis, the usual height of the lowest joint, in body lengths.
        is_human: Whether its joints are named like a person's.
    """

    axis: str | None
    lowest: dict[str, float]
    is_human: bool

    @classmethod
    def of(cls, positions: np.ndarray, names: Sequence[str]) -> Stance | None:
        """From ``(frames, joints, dims)``; None if the names show no top and bottom, or those are never seen."""
        upper, pelvis, feet, is_human = _parts(tuple(names))
        points = np.pad(_sampled(positions, _SAMPLED_FRAMES), [(0, 0), (0, 0), (0, 3 - positions.shape[2])])
        for top, bottom in ((upper, feet), (pelvis, feet), (upper, pelvis)):
            rises = _centres(points[:, top]) - _centres(points[:, bottom])
            lengths = np.linalg.norm(rises, axis=1)
            if (seen := lengths > 0).any():
                break
        else:
            return None
        directions, length = rises[seen] / lengths[seen, None], np.median(lengths[seen])
        axis = next((name for name, up in _AXES.items() if (directions @ up > _UPRIGHT_COSINE).mean() > 0.5), None)
        lows = np.median(np.fmin.reduce(points[seen] @ np.transpose([*_AXES.values()]), axis=1), axis=0) / length
        return cls(axis, dict(zip(_AXES, lows.tolist(), strict=True)), is_human)

    def rests_on(self, axis: str) -> bool:
        return _FLOOR[0] <= self.lowest[axis] <= _FLOOR[1]


def infer_up(clips: Sequence[Clip], usual: str) -> str | None:
    """The one up axis of clips that do not state it; None if the bodies show nothing.

    Args:
        clips: All of one format, and all 2D or all 3D.
        usual: The axis that their format, or a model, leads one to expect. It holds unless the bodies contradict it.
    """
    some = _sampled(clips, _SAMPLED_CLIPS)
    if some[0].dims == 2 and _turn_all_round(some):
        return "none"
    found = {clip.name: Stance.of(clip.positions[:, 0], clip.skeleton.joints) for clip in some}
    stances = {name: stance for name, stance in found.items() if stance}
    if not stances:
        return None
    if some[0].dims == 3 and (axis := _floor_axis(stances, usual)):
        return axis
    standing = Counter(stance.axis for stance in stances.values() if stance.is_human and stance.axis)
    if standing[usual] or not standing:
        return usual if standing else None
    axis, count = standing.most_common(1)[0]
    lies_on_floor = some[0].dims == 3 and all(stance.rests_on(usual) for stance in stances.values())
    if axis not in ("y", "-y", "z") or 2 * count <= len(stances) or (lies_on_floor and axis[-1] != usual[-1]):
        return None
    posture = "upside down" if axis[-1] == usual[-1] else "lying down"
    warn(
        f"{listed(list(stances), 2)}: up is taken to be {axis}, or the person would be {posture}; "
        "give `up` to settle it"
    )
    return axis


def _floor_axis(stances: dict[str, Stance], usual: str) -> str | None:
    """The axis on whose zero bodies stand, with no body below it. Those who lie down then do not matter."""
    floors = {}
    for axis in _AXES if usual == "z" else ("y", "-y", "z", usual):
        standing = {name: stance for name, stance in stances.items() if stance.axis == axis}
        if standing and np.mean([stance.rests_on(axis) for stance in standing.values()]) >= 0.75:
            floors[axis] = list(standing)
    above = {axis: np.mean([stance.lowest[axis] >= _FLOOR[0] for stance in stances.values()]) for axis in floors}
    fitting = sorted((axis for axis in floors if above[axis] >= 0.9), key=lambda axis: -len(floors[axis]))
    rivals = fitting or [axis for axis in floors if len(floors[axis]) >= len(stances) / 4]
    if len(rivals) > 1 and not (fitting and len(floors[rivals[0]]) >= 3 * len(floors[rivals[1]])):
        examples = " and ".join(f"{axis} in {floors[axis][0]}" for axis in rivals)
        raise JointwiseError(
            f"the files do not agree on which way is up: bodies stand along {examples}; give `up` if they share "
            "their axes, or convert each kind of file with its own"
        )
    # A few who lie with their feet at an axis's zero do not outvote the many who stand along the usual one.
    stand_as_usual = sum(stance.axis == usual for stance in stances.values())
    return fitting[0] if fitting and 3 * len(floors[fitting[0]]) >= stand_as_usual else None


def _turn_all_round(clips: Sequence[Clip]) -> bool:
    """Whether bodies point every way in the image, as they do under an overhead camera."""
    quarters = np.zeros(4)
    for clip in clips:
        points, roles = _sampled(clip.positions, _SAMPLED_FRAMES).reshape(-1, clip.joints, 2), clip.skeleton.roles
        ends = [list(roles[role]) for role in ("neck", "pelvis") if role in roles]
        if len(ends) < 2 and clip.skeleton.name == "unnamed":
            continue
        front, back = ends if len(ends) == 2 else ([0], [-1])  # labelling tools list an animal from nose to tail
        x, y = (_centres(points[:, front]) - _centres(points[:, back])).T
        angles = np.arctan2(y, x)[np.hypot(x, y) > 0]
        quarters += np.bincount(np.rint(angles / (np.pi / 2)).astype(int) % 4, minlength=4)
    is_human = _parts(clips[0].skeleton.joints)[3] and {"left_knee", "left_elbow"} <= set(clips[0].skeleton.canonical)
    return bool(quarters.min() > (3 if is_human else 1) * _LEAST_HEADING_SHARE * quarters.sum() > 0)


@lru_cache(maxsize=64)
def _parts(names: tuple[str, ...]) -> tuple[list[bool], list[bool], list[bool], bool]:
    spelled = [name.rsplit(":", 1)[-1].lower() for name in canonical_names(names)]
    upper, pelvis, feet = ([bool(part.search(name)) for name in spelled] for part in (_UPPER, _PELVIS, _FEET))
    return upper, pelvis, feet, not any(map(_ANIMAL.search, spelled))


def _centres(points: np.ndarray) -> np.ndarray:
    """``(frames, dims)`` means of the joints that are seen; NaN where none is."""
    counts = (~np.isnan(points)).sum(axis=1)
    return np.nansum(points, axis=1, dtype=np.float64) / np.where(counts > 0, counts, np.nan)


def _sampled(items: Any, most: int) -> Any:
    return items[:: 1 + (len(items) - 1) // most]
