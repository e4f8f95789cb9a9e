"""People and animals with plausible bodies, for tests of what is inferred from them."""

import numpy as np

from jointwise.data import PRESETS

# Metres to the person's left, forwards and up.
_MIDDLE = {"nose": (0, 0.09, 1.62), "neck": (0, 0, 1.48), "head_top": (0, 0, 1.75), "mid_hip": (0, 0, 0.95)}
_MIDDLE |= {"pelvis": (0, 0, 0.95), "spine": (0, 0, 1.2), "thorax": (0, 0, 1.42), "head": (0, 0, 1.68)}
_LEFT = {
    "eye": (0.03, 0.08, 1.66),
    "ear": (0.08, 0, 1.64),
    "shoulder": (0.19, 0, 1.43),
    "elbow": (0.23, 0, 1.15),
    "wrist": (0.24, 0.04, 0.9),
    "hip": (0.1, 0, 0.95),
    "knee": (0.1, 0.02, 0.51),
    "ankle": (0.11, 0, 0.09),
    "heel": (0.11, -0.06, 0.03),
    "big_toe": (0.1, 0.17, 0.02),
    "small_toe": (0.15, 0.15, 0.02),
}
_PLACES = _MIDDLE | {
    f"{side}_{part}": (sign * x, y, z)
    for part, (x, y, z) in _LEFT.items()
    for side, sign in (("left", 1), ("right", -1))
}
BODY = PRESETS["coco17"].joints
MOUSE = ("nose", "left_ear", "right_ear", "center", "tail_base")


def standing(joints=BODY, at=(0.3, 0.5, 0), frames=12):
    """``(frames, 1, joints, 3)`` in metres with z up, swaying a little."""
    sway = np.linspace(0, 0.05, frames)[:, None, None, None] * [1, 0, 0]
    return np.array([_PLACES[joint] for joint in joints]) + at + sway


def lying(height=0.1):
    """On the back along y, with the feet near the origin."""
    return standing(at=(0.3, height, 0))[..., [0, 2, 1]]


def in_image(joints=BODY):
    """``(frames, joints, 2)`` pixels of somebody who faces the camera."""
    return (standing(joints)[:, 0, :, [0, 2]].transpose(1, 2, 0) * [350, -350] + [200, 700]).round(2)


def mouse(headings, width=8.0):
    """``(frames, 1, 5, 2)`` pixels of a mouse that points at these angles, with its ears this far from its axis."""
    body = np.array([30, 18 + 1j * width, 18 - 1j * width, 0, -30])
    points = 300 + 200j + np.exp(1j * np.radians(headings))[:, None] * body
    return np.stack([points.real, points.imag], axis=-1)[:, None]
