"""The signals that descriptors summarise. Each is ``(columns, clips, samples)``.

Most are JKRF features with their dynamic range tamed: a root keeps one fast limb from drowning the rest, and
dividing by a frame's or a clip's own size keeps the pattern of a movement but not how broadly it was done.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from jointwise.features.fusion.sampling import Scene
from jointwise.features.jkrf import geometric, kinetic
from jointwise.features.motion import Feature
from jointwise.features.vectors import lengths, offsets

_STILL = np.float32(0.02)  # body sizes in two steps: slower than this is mostly jitter
_PARTNER_JOINTS = 10


def _root(values: np.ndarray) -> np.ndarray:
    return values / np.sqrt(np.abs(values) + _STILL / 2)


def _shortened(vectors: np.ndarray) -> np.ndarray:
    """``(rows, dims, samples)`` vectors with the root of their length."""
    return vectors / np.sqrt(lengths(vectors) + _STILL)[:, None]


def _centred(series: np.ndarray) -> np.ndarray:
    return series - series @ np.full((series.shape[2], 1), 1 / series.shape[2], dtype=np.float32)


def _per_clip_size(series: np.ndarray) -> np.ndarray:
    return series / np.sqrt(np.einsum("cns,cns->n", series, series) / series.shape[2] + np.float32(1e-3))[:, None]


def _travel(scene: Scene) -> np.ndarray:
    return scene.positions[:, :, 2] - scene.positions[:, :, 0]


def _travel_on_body(scene: Scene) -> np.ndarray:
    return scene[_travel] - scene[_travel].mean(axis=0)


def pose(scene: Scene) -> np.ndarray:
    """Posture (NP in the JKRF paper): each joint's position about the middle of the trunk."""
    return scene.series(scene[kinetic.normalised_position][:, :, 1])


def height(scene: Scene) -> np.ndarray:
    """Each joint's height (PE in the JKRF paper), about the clip's mean place."""
    return scene.series(scene.positions[:, 1, 1])


def sway(scene: Scene) -> np.ndarray:
    """Posture about its mean over the clip, at a standard size."""
    return _per_clip_size(_centred(scene[pose]))


def bearing(scene: Scene) -> np.ndarray:
    """The direction of each pair of joints (ORT in the JKRF paper); shorter where they nearly coincide."""
    vectors = offsets(np.ascontiguousarray(scene.positions[:, :, 1]), scene.joint_groups.pairs)
    return scene.series(vectors / (lengths(vectors) + np.float32(0.05))[:, None])


def bearing_change(scene: Scene) -> np.ndarray:
    """Each pair's direction about its mean over the clip."""
    return _centred(scene[bearing])


def separation(scene: Scene) -> np.ndarray:
    """The logarithm of the distance between the joints of each pair (DST in the JKRF paper)."""
    return scene.series(
        np.log(lengths(offsets(np.ascontiguousarray(scene.positions[:, :, 1]), scene.joint_groups.pairs)) + 0.2)
    )


def velocity(scene: Scene) -> np.ndarray:
    """Velocity (V in the JKRF paper): how far each joint moves in two steps."""
    return scene.series(_shortened(scene[_travel]))


def velocity_on_body(scene: Scene) -> np.ndarray:
    """Velocity less the whole body's."""
    return scene.series(_shortened(scene[_travel_on_body]))


def velocity_pattern(scene: Scene) -> np.ndarray:
    """The velocity of all joints, at length 1 in each frame."""
    series = scene.series(scene[_travel])
    return series / (np.sqrt(np.einsum("cns,cns->ns", series, series)) + np.float32(1e-2))


def effort_pattern(scene: Scene) -> np.ndarray:
    """Velocity less the whole body's, at a standard size over the clip."""
    return _per_clip_size(scene.series(scene[_travel_on_body]))


def course(scene: Scene) -> np.ndarray:
    """The direction of each joint's velocity."""
    return scene.series(scene[_travel] / (lengths(scene[_travel]) + 1.5 * _STILL)[:, None])


def acceleration(scene: Scene) -> np.ndarray:
    """Acceleration (A in the JKRF paper): the change of each joint's velocity."""
    return scene.series(_root(scene[kinetic.acceleration]))


def bending(scene: Scene) -> np.ndarray:
    """The change of the cosine at each corner of three joints (JVCST in the JKRF paper)."""
    cosines = scene[geometric.cosine_similarity]
    return scene.series(_root(cosines[:, 1] - cosines[:, 0]))


def duration(scene: Scene) -> np.ndarray:
    return scene.series(np.repeat(np.log(scene.seconds), scene.positions.shape[3] // len(scene.seconds)))


def _gaps(scene: Scene) -> np.ndarray:
    """The distance from each key joint to each of the partner's: ``(pairs, lags, samples)``."""
    assert scene.partner is not None
    key = scene.joint_groups.ranking[:_PARTNER_JOINTS]
    both = np.concatenate([scene.positions[key], scene.partner[key]]).reshape(2 * len(key), scene.joint_groups.dims, -1)
    links = np.array([(own, len(key) + other) for own in range(len(key)) for other in range(len(key))])
    return scene.by_lag(lengths(offsets(both, links)))


def nearness(scene: Scene) -> np.ndarray:
    return scene.series(np.log(scene[_gaps][:, 1] + np.float32(0.3)))


def approach(scene: Scene) -> np.ndarray:
    return scene.series(_root(scene[_gaps][:, 2] - scene[_gaps][:, 0]))


def partner_velocity(scene: Scene) -> np.ndarray:
    assert scene.partner is not None
    return scene.series(_shortened(scene.partner[:, :, 2] - scene.partner[:, :, 0]))


def _as_signal(feature: Feature) -> Callable[[Scene], np.ndarray]:
    return lambda scene: scene.series(feature(scene))


# Model files name signals by these keys.
SIGNALS: dict[str, Callable[[Any], np.ndarray]] = {
    "pose": pose,
    "height": height,
    "sway": sway,
    "bearing": bearing,
    "bearing_change": bearing_change,
    "separation": separation,
    "bending": bending,
    "duration": duration,
    "velocity": velocity,
    "velocity_on_body": velocity_on_body,
    "velocity_pattern": velocity_pattern,
    "effort_pattern": effort_pattern,
    "course": course,
    "acceleration": acceleration,
    "nearness": nearness,
    "approach": approach,
    "partner_velocity": partner_velocity,
    **{feature.name: _as_signal(feature) for feature in kinetic.FEATURES},
}
