"""Finding the parts of a human body among the joints of any skeleton."""

import numpy as np

from jointwise.data import Skeleton

SIDES = ("left", "right")
LIMB_JOINTS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
# Skeletons without a wrist or an ankle call the limb's end a hand or a foot.
_STAND_INS = {"wrist": "hand", "ankle": "foot", "hip": "asis"}


def joint_of(skeleton: Skeleton, side: str, part: str) -> int | None:
    names = (f"{side}_{each}" for each in (part, _STAND_INS.get(part)))
    return next((skeleton.canonical.index(name) for name in names if name in skeleton.canonical), None)


def main_joints(skeleton: Skeleton) -> np.ndarray:
    """A person's head and limbs, without the many points of face and fingers; of any other body, all joints."""
    limbs = [at for side in SIDES for part in LIMB_JOINTS if (at := joint_of(skeleton, side, part)) is not None]
    head = [skeleton.canonical.index(name) for name in ("head", "nose") if name in skeleton.canonical][:1]
    return np.array(sorted(limbs + head) if len(limbs) >= 6 else range(len(skeleton)))
