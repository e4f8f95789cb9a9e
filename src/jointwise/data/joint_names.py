"""One spelling for the joint names that estimators, sensors and rigs write in many ways."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

_SIDES = {"l": "left", "left": "left", "lt": "left", "r": "right", "right": "right", "rt": "right"}
_TWINS = {"l": "r", "r": "l"}
_LIMBS = "shoulder elbow wrist hand hip knee ankle foot heel toe eye ear thumb"
# Parts whose side may be one letter written straight onto them, as in "lwrist" or "earr".
_SIDED_PARTS = {*_LIMBS.split(), "bc", "paw", "sho", "elb", "wri", "kne", "ank"}

_SYNONYMS = {
    alias: name
    for name, aliases in {
        "pelvis": "hips hip hip_center center_hip mid_hip midhip c_hip spine_base spinebase hipcenter root",
        "spine": "spine_mid spinemid mid_spine torso belly",
        "neck": "shoulder_center center_shoulder shouldercenter neck_base base_neck",
        "thorax": "spine_shoulder spineshoulder",
        "head": "face",
        "head_top": "top_head headtop",
        "nose": "snout",
        "tail_base": "tailbase tail_root tailroot base_of_tail base_tail tti",
        "big_toe": "bigtoe foot_index toe toe_base toe_tip fm1",
        "small_toe": "smalltoe",
        "hand_tip": "handtip",
        # Joints, then the markers of Plug-in Gait, CAST and IOR, Helen Hayes, OpenSim and Motive that lie on them.
        "shoulder": "sho sae saj acr acromion acromium shoulder_top",
        "elbow": "elb hle elbow_lat lat_elbow elbow_out lelbow",
        "wrist": "wri wra rsp wrist_lat wrist_out lwrist",
        "knee": "kne fle knee_lat lat_knee lateral_knee knee_out",
        "ankle": "ank fal ankle_lat lat_ankle lateral_ankle ankle_out",
        "heel": "hee fcc calc",
        "asis": "asi ias waist_front",
        "psis": "psi ips waist_back",
        "sacrum": "sacr sacral v_sacral",
        "c7": "cv7",
    }.items()
    for alias in aliases.split()
}
# Animation rigs name a joint after the bone that starts at it.
_RIG_PARTS = {
    alias: name
    for name, aliases in {
        "collar": "shoulder clavicle",
        "shoulder": "arm upper_arm up_arm upperarm u_arm",
        "elbow": "fore_arm forearm lower_arm low_arm lowerarm f_arm",
        "hip": "up_leg upper_leg upleg thigh",
        "knee": "leg lower_leg low_leg shin calf",
    }.items()
    for alias in aliases.split()
}

# For each part, the parts it may hang from, nearest first.
_HANGS_FROM = {
    part: tuple(ancestors.split())
    for part, ancestors in {
        "spine": "pelvis",
        "thorax": "spine pelvis",
        "neck": "thorax spine pelvis",
        "head": "neck thorax shoulder",
        "head_top": "head neck",
        "nose": "head neck thorax shoulder",
        "eye": "nose head",
        "ear": "eye nose head",
        "collar": "thorax neck",
        "shoulder": "collar thorax neck hip",
        "elbow": "shoulder",
        "wrist": "elbow",
        "hand": "wrist",
        "hand_tip": "hand wrist",
        "thumb": "wrist",
        "index": "wrist",
        "pinky": "wrist",
        "hip": "pelvis spine",
        "knee": "hip",
        "ankle": "knee",
        "foot": "ankle",
        "heel": "ankle",
        "big_toe": "ankle",
        "small_toe": "big_toe ankle",
    }.items()
}


def _words(name: str) -> list[str]:
    bare = unicodedata.normalize("NFC", name).rsplit(":", 1)[-1].removesuffix("_study")  # as Pose2Sim's markers end
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", bare)
    return re.findall(r"[^\W_]+", spaced.lower().replace("centre", "center"))


def _side_and_part(words: list[str], everyone: set[str]) -> tuple[str, str]:
    """``everyone`` holds all names of the skeleton. One letter is a side if a twin has the other: LASI and RASI."""
    for at in (0, len(words) - 1, *range(1, len(words) - 1)):
        if len(words) > 1 and words[at] in _SIDES:
            return _SIDES[words[at]], "_".join(words[:at] + words[at + 1 :])
    joined = "_".join(words)
    for mark, side in _SIDES.items():
        for rest in (joined.removeprefix(mark), joined.removesuffix(mark)):
            twin = _TWINS.get(mark, "")
            has_twin = len(rest) > 2 and (twin + rest if joined.startswith(mark + rest) else rest + twin) in everyone
            if rest and rest != joined and (mark == side or rest in _SIDED_PARTS or (twin and has_twin)):
                return side, rest
    return "", joined


def canonical_names(names: Sequence[str]) -> tuple[str, ...]:
    """Names in one spelling: ``LWrist``, ``WristLeft`` and a rig's ``mixamorig:LeftHand`` all give ``left_wrist``."""
    worded = [_words(name) for name in names]
    everyone = {"_".join(words) for words in worded}
    split = [_side_and_part(words, everyone) for words in worded]
    parts = {part for _, part in split}
    renamed = dict(_SYNONYMS)
    if "elbow" not in parts and any(_RIG_PARTS.get(part) == "elbow" for part in parts):
        renamed |= _RIG_PARTS
    renamed |= {tip: joint for tip, joint in (("hand", "wrist"), ("foot", "ankle")) if joint not in parts}
    spelled = [
        f"{side}_{part if part == 'hip' else renamed.get(part, part)}" if side else renamed.get(part, part)
        for side, part in split
    ]
    # Two joints never merge: where spellings collide, each keeps its own part, or failing that its own name.
    for own in ([f"{side}_{part}" if side else part for side, part in split], names):
        uses = Counter(spelled)
        spelled = [new if uses[new] == 1 else old for new, old in zip(spelled, own, strict=True)]
    return tuple(spelled)


def side_of(canonical: str) -> str:
    """``left``, ``right`` or an empty string."""
    side = canonical.partition("_")[0]
    return side if side in ("left", "right") and side != canonical else ""


def mirror_pairs(canonical: Sequence[str]) -> tuple[tuple[int, int], ...]:
    """Indices of each left joint and its right twin."""
    index = {name: at for at, name in enumerate(canonical)}
    twins = ((at, index.get("right" + name[4:])) for at, name in enumerate(canonical) if side_of(name) == "left")
    return tuple((left, right) for left, right in twins if right is not None)


def anatomical_parents(canonical: Sequence[str]) -> tuple[int, ...] | None:
    """The tree of a human body with these joints, or None where the names do not settle it."""
    index = {name: at for at, name in enumerate(canonical)}
    parents = []
    for name in canonical:
        side = side_of(name)
        ancestors = _HANGS_FROM.get(name.removeprefix(f"{side}_"), ())
        candidates = [known for part in ancestors for known in (f"{side or 'left'}_{part}", part)]
        if name in ("right_hip", "right_shoulder"):
            candidates.append(name.replace("right", "left"))
        parents.append(next((index[known] for known in candidates if known in index), -1))
    return tuple(parents) if parents.count(-1) == 1 else None
