"""The skeletons of common estimators, sensors and data sets."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from jointwise.data.joint_names import canonical_names
from jointwise.data.skeleton import Skeleton


def _side(side: str, parts: str) -> list[str]:
    return [f"{side}_{part}" for part in parts.split()]


def _left_then_right(parts: str) -> list[str]:
    return _side("left", parts) + _side("right", parts)


def _alternating(parts: str, sides: tuple[str, str] = ("left", "right")) -> list[str]:
    return [f"{side}_{part}" for part in parts.split() for side in sides]


def _preset(name: str, joints: list[str], parents: Sequence[int] | None = None) -> Skeleton:
    return Skeleton.from_names(joints, parents, name)


_RIGHT_FIRST = ("right", "left")
_COCO = ["nose", *_alternating("eye ear shoulder elbow wrist hip knee ankle")]
_KINECT_LIMBS = _left_then_right("shoulder elbow wrist hand") + _left_then_right("hip knee ankle foot")
_KINECT_FINGERS = _left_then_right("hand_tip thumb")
_OPENPOSE_TOP = ["nose", "neck", *_side("right", "shoulder elbow wrist"), *_side("left", "shoulder elbow wrist")]
_OPENPOSE_LEGS = _side("right", "hip knee ankle") + _side("left", "hip knee ankle")
_FEET = _left_then_right("big_toe small_toe heel")
_HAND = ["wrist"] + [f"{finger}_{n}" for finger in ("thumb", "index", "middle", "ring", "pinky") for n in (1, 2, 3, 4)]
_HAND_PARENTS = [-1] + [0 if joint % 4 == 1 else joint - 1 for joint in range(1, 21)]

# The 68 points of the face, as (the person's left, the person's right).
_FACE_PAIRS = (
    *((16 - point, point) for point in range(8)),
    *((26 - point, 17 + point) for point in range(5)),
    *zip((35, 34, 45, 44, 43, 42, 47, 46), (31, 32, 36, 37, 38, 39, 40, 41), strict=True),
    *zip((54, 53, 52, 55, 56, 64, 63, 65), (48, 49, 50, 59, 58, 60, 61, 67), strict=True),
)


def with_hands(body: Skeleton) -> Skeleton:
    """The body, then the 21 joints of its left hand and of its right, as whole-body estimators list them."""
    joints, parents = list(body.joints), list(body.parents or ())
    for side in ("left", "right"):
        parents += [joints.index(f"{side}_wrist"), *(len(joints) + parent for parent in _HAND_PARENTS[1:])]
        joints += [f"{side}_hand_root", *(f"{side}_{joint}" for joint in _HAND[1:])]
    return _preset(f"{body.name}+hands", joints, parents)


def _with_face_and_hands(name: str, body: Skeleton) -> Skeleton:
    joints = [*body.joints, *(f"face_{point}" for point in range(68))]
    whole = with_hands(_preset(name, joints, [*(body.parents or ()), *[joints.index("nose")] * 68]))
    face_pairs = tuple((len(body) + left, len(body) + right) for left, right in _FACE_PAIRS)
    return replace(whole, name=name, pairs=whole.pairs + face_pairs)


def _mediapipe() -> Skeleton:
    joints = ["nose", *_left_then_right("eye_inner eye eye_outer"), *_alternating("ear"), "mouth_left", "mouth_right"]
    joints += _alternating("shoulder elbow wrist pinky index thumb hip knee ankle heel foot_index")
    face = [11, 0, 1, 2, 0, 4, 5, 3, 6, 0, 0]
    arms = [23, 24, 11, 12, 13, 14, 15, 16, 15, 16, 15, 16]
    return _preset("mediapipe33", joints, [*face, *arms, -1, 23, 23, 24, 25, 26, 27, 28, 27, 28])


PRESETS: dict[str, Skeleton] = {
    skeleton.name: skeleton
    for skeleton in (
        _preset(
            "jhmdb15",
            ["neck", "belly", "face", *_alternating("shoulder hip elbow knee wrist ankle", _RIGHT_FIRST)],
            [2, 0, -1, 0, 0, 1, 1, 3, 4, 5, 6, 7, 8, 9, 10],
        ),
        _preset("penn13", ["head", *_alternating("shoulder elbow wrist hip knee ankle", _RIGHT_FIRST)]),
        _preset("kinect20", ["hip_center", "spine", "shoulder_center", "head", *_KINECT_LIMBS]),
        _preset(
            "kinect25",
            ["spine_base", "spine_mid", "neck", "head", *_KINECT_LIMBS, "spine_shoulder", *_KINECT_FINGERS],
        ),
        _preset("utd20", ["head", "shoulder_center", "spine", "hip_center", *_KINECT_LIMBS]),
        _preset(
            "sbu15",
            ["head", "neck", "torso", *_left_then_right("shoulder elbow hand"), *_left_then_right("hip knee foot")],
        ),
        _preset("coco17", _COCO),
        _preset(
            "coco18",
            _OPENPOSE_TOP + _OPENPOSE_LEGS + _alternating("eye ear", _RIGHT_FIRST),
            [1, -1, 1, 2, 3, 1, 5, 6, 1, 8, 9, 1, 11, 12, 0, 0, 14, 15],
        ),
        _preset("body25", [*_OPENPOSE_TOP, "mid_hip", *_OPENPOSE_LEGS, *_alternating("eye ear", _RIGHT_FIRST), *_FEET]),
        _preset(
            "body25b",
            [*_COCO, "neck", "head_top", *_FEET],
            [17, 0, 0, 1, 2, 17, 17, 5, 6, 7, 8, 5, 6, 11, 12, 13, 14, -1, 17, 15, 19, 15, 16, 22, 16],
        ),
        _preset(
            "h36m17",
            ["pelvis", *_OPENPOSE_LEGS, "spine", "thorax", "neck", "head", *_left_then_right("shoulder elbow wrist")],
        ),
        _preset("halpe26", [*_COCO, "head", "neck", "hip", *_alternating("big_toe small_toe heel")]),
        _with_face_and_hands("wholebody133", Skeleton.from_names(_COCO + _FEET)),
        _mediapipe(),
        replace(_preset("hand21", _HAND, _HAND_PARENTS), roles={"neck": (9,), "pelvis": (0,)}),
    )
}

OPENPOSE_MPI = _preset("mpi15", ["head", *_OPENPOSE_TOP[1:], *_OPENPOSE_LEGS, "torso"])

_MPII = [*_side("right", "ankle knee hip"), *_side("left", "hip knee ankle"), "pelvis", "thorax", "neck", "head_top"]
_MPII += _side("right", "wrist elbow shoulder") + _side("left", "shoulder elbow wrist")

ESTIMATOR_LAYOUTS: dict[int, Skeleton] = {
    len(skeleton): skeleton
    for skeleton in (
        *(PRESETS[name] for name in ("coco17", "coco18", "hand21", "body25", "halpe26", "wholebody133")),
        _preset("mpii16", _MPII),
        _with_face_and_hands("halpe136", PRESETS["halpe26"]),
    )
}
"""What a count of joints means in the output of a 2D pose estimator."""

_NAMED_LAYOUTS = (*PRESETS.values(), with_hands(PRESETS["mediapipe33"]))


@lru_cache(maxsize=64)
def _skeleton_for_names(names: tuple[str, ...]) -> Skeleton:
    canonical = canonical_names(names)
    preset = next((preset for preset in _NAMED_LAYOUTS if preset.canonical == canonical), None)
    return replace(preset, joints=names) if preset else Skeleton.from_names(names)


def skeleton_for_names(names: Sequence[str]) -> Skeleton:
    """The preset with these joints in this order, however they are spelled; else a skeleton built from the names."""
    return _skeleton_for_names(tuple(name.strip() for name in names))


@lru_cache(maxsize=64)
def skeleton_for_count(count: int) -> Skeleton:
    """The only preset with this many joints; else an unnamed skeleton."""
    matches = [preset for preset in PRESETS.values() if len(preset) == count]
    return replace(matches[0], guessed=True) if len(matches) == 1 else Skeleton.unnamed(count)
