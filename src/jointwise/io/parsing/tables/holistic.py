"""Tables of MediaPipe Holistic, which numbers the joints of the body, the face and each hand apart."""

import re

import numpy as np

from jointwise.data import PRESETS
from jointwise.data.presets import with_hands
from jointwise.io.parsing.cells import spelling_key
from jointwise.io.parsing.tables.columns import Columns, TextColumn
from jointwise.io.parsing.tables.coordinates import Poses

BODY = PRESETS["mediapipe33"]
WHOLE = with_hands(BODY)

_HAND_JOINTS, _FACE_POINTS = 21, (468, 478)
_BODY_PARTS = ("pose", "body")
_JOINTS_OF = {
    **dict.fromkeys(_BODY_PARTS, BODY.joints),
    "left_hand": WHOLE.joints[len(BODY) : -_HAND_JOINTS],
    "right_hand": WHOLE.joints[-_HAND_JOINTS:],
}
_PART = r"(?:mediapipe_)?(pose|body|face|(?:left_|right_)?hand)"
_NUMBERED = re.compile(rf"{_PART}_(?:landmark_)?(\d{{1,4}})", re.IGNORECASE)


def with_parts_in_joints(columns: Columns) -> Columns:
    """A long table in which ``left_hand`` in one column and ``4`` in another have become the joint ``left_hand_4``."""
    parts, joints = columns.texts.pop("part", None), columns.texts.get("joint")
    if parts is None or joints is None or len(parts.distinct) == 1:
        return columns
    known = [re.fullmatch(_PART, spelling_key(part)) for part in parts.distinct]
    if not any(known):
        return columns
    prefixes = [match[1] if match else part for match, part in zip(known, parts.distinct, strict=True)]
    pairs, codes = np.unique(parts.codes.astype(np.int64) * len(joints.distinct) + joints.codes, return_inverse=True)
    named = [
        (prefixes[pair // len(joints.distinct)], joints.distinct[pair % len(joints.distinct)].removesuffix(".0"))
        for pair in pairs
    ]
    names = [joint if part in joint or _is_named_body(part, joint) else f"{part}_{joint}" for part, joint in named]
    columns.texts["joint"] = TextColumn(names, codes).merged()
    return columns


def _is_named_body(part: str, joint: str) -> bool:
    return part in _BODY_PARTS and not joint.isdecimal()


def without_face(poses: Poses) -> Poses:
    """Holistic's body and hands under their usual names and in their usual order. Other poses stay as they are."""
    numbered = [_NUMBERED.fullmatch(joint) for joint in poses.joints]
    if not any(match and match[1].lower() != "hand" for match in numbered):
        return poses
    body = {int(match[2]) for match in numbered if match and match[1].lower() in _BODY_PARTS}
    has_named_body = not body and set(poses.joints) & {"left_foot_index", "body_left_foot_index"}
    if body != set(range(len(BODY))) and not has_named_body:
        return poses
    columns = {name: at for at, match in enumerate(numbered) if (name := _name(poses.joints[at], match))}
    names = [name for name in WHOLE.joints if name in columns]
    names += [name for name in columns if name not in WHOLE.joints]
    return poses._replace(values=poses.values[:, :, [columns[name] for name in names]], joints=names)


def without_unnamed_face(poses: Poses) -> Poses:
    """The same for joints that are only counted: the body, the face, and perhaps both hands."""
    count, hands = len(poses.joints), 2 * _HAND_JOINTS
    if count - len(BODY) in _FACE_POINTS:
        kept = BODY
    elif count - len(BODY) - hands in _FACE_POINTS and _only_body_is_scored(poses):
        kept = WHOLE
    else:
        return poses
    columns = [*range(len(BODY)), *range(count - len(kept) + len(BODY), count)]
    return poses._replace(values=poses.values[:, :, columns], joints=list(kept.joints))


def _only_body_is_scored(poses: Poses) -> bool:
    """Some tables start with the face. Only the body has a visibility, which shows where it is."""
    scored = np.count_nonzero(poses.values[..., -1] > 0, axis=(0, 1))
    return poses.channels.endswith("c") and bool(scored[: len(BODY)].all() and not scored[len(BODY) :].any())


def _name(joint: str, numbered: re.Match[str] | None) -> str | None:
    if numbered is None:
        return None if joint.startswith("face_") else joint.removeprefix("body_")
    part, number = numbered[1].lower(), int(numbered[2])
    if part == "face":
        return None
    joints = _JOINTS_OF.get(part, ())
    return joints[number] if number < len(joints) else joint
