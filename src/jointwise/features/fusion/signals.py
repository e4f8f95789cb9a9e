"""The signals that descriptors summarise. Each is ``(columns, clips, samples)``.

Most are JKRF features with their dynamic range tamed: a root keeps one fast limb from drowning the rest, and
dividing by a frame's or a clip's own size keeps the pattern of a movement but not how broadly it was done.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from jointwise.features.fusion.sampling import Samples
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


def _travel(sampled: Samples) -> np.ndarray:
    return sampled.positions[:, :, 2] - sampled.positions[:, :, 0]


def _travel_on_body(sampled: Samples) -> np.ndarray:
    return sampled[_travel] - sampled[_travel].mean(axis=0)


def pose(sampled: Samples) -> np.ndarray:
    """Posture (NP in the JKRF paper): each joint's position about the middle of the trunk."""
    return sampled.series(sampled[kinetic.normalised_position][:, :, 1])


def height(sampled: Samples) -> np.ndarray:
    """Each joint's height (PE in the JKRF paper), about the clip's mean place."""
    return sampled.series(sampled.positions[:, 1, 1])


def sway(sampled: Samples) -> np.ndarray:
    """Posture about its mean over the clip, at a standard size."""
    return _per_clip_size(_centred(sampled[pose]))


def bearing(sampled: Samples) -> np.ndarray:
    """The direction of each pair of joints (ORT in the JKRF paper); shorter where they nearly coincide."""
    vectors = offsets(np.ascontiguousarray(sampled.positions[:, :, 1]), sampled.joint_groups.pairs)
    return sampled.series(vectors / (lengths(vectors) + np.float32(0.05))[:, None])


def bearing_change(sampled: Samples) -> np.ndarray:
    """Each pair's direction about its mean over the clip."""
    return _centred(sampled[bearing])


def separation(sampled: Samples) -> np.ndarray:
    """The logarithm of the distance between the joints of each pair (DST in the JKRF paper)."""
    return sampled.series(
        np.log(lengths(offsets(np.ascontiguousarray(sampled.positions[:, :, 1]), sampled.joint_groups.pairs)) + 0.2)
    )


def velocity(sampled: Samples) -> np.ndarray:
    """Velocity (V in the JKRF paper): how far each joint moves in two steps."""
    return sampled.series(_shortened(sampled[_travel]))


def velocity_on_body(sampled: Samples) -> np.ndarray:
    """Velocity less the whole body's."""
    return sampled.series(_shortened(sampled[_travel_on_body]))


def velocity_pattern(sampled: Samples) -> np.ndarray:
    """The velocity of all joints, at length 1 in each frame."""
    series = sampled.series(sampled[_travel])
    return series / (np.sqrt(np.einsum("cns,cns->ns", series, series)) + np.float32(1e-2))


def effort_pattern(sampled: Samples) -> np.ndarray:
    """Velocity less the whole body's, at a standard size over the clip."""
    return _per_clip_size(sampled.series(sampled[_travel_on_body]))


def course(sampled: Samples) -> np.ndarray:
    """The direction of each joint's velocity."""
    return sampled.series(sampled[_travel] / (lengths(sampled[_travel]) + 1.5 * _STILL)[:, None])


def acceleration(sampled: Samples) -> np.ndarray:
    """Acceleration (A in the JKRF paper): the change of each joint's velocity."""
    return sampled.series(_root(sampled[kinetic.acceleration]))


def bending(sampled: Samples) -> np.ndarray:
    """The change of the cosine at each corner of three joints (JVCST in the JKRF paper)."""
    cosines = sampled[geometric.cosine_similarity]
    return sampled.series(_root(cosines[:, 1] - cosines[:, 0]))


def duration(sampled: Samples) -> np.ndarray:
    return sampled.series(np.repeat(np.log(sampled.seconds), sampled.positions.shape[3] // len(sampled.seconds)))


def _gaps(sampled: Samples) -> np.ndarray:
    """The distance from each key joint to each of the partner's: ``(pairs, lags, samples)``."""
    assert sampled.partner is not None
    key = sampled.joint_groups.ranking[:_PARTNER_JOINTS]
    both = np.concatenate([sampled.positions[key], sampled.partner[key]]).reshape(
        2 * len(key), sampled.joint_groups.dims, -1
    )
    links = np.array([(own, len(key) + other) for own in range(len(key)) for other in range(len(key))])
    return sampled.by_lag(lengths(offsets(both, links)))


def nearness(sampled: Samples) -> np.ndarray:
    return sampled.series(np.log(sampled[_gaps][:, 1] + np.float32(0.3)))


def approach(sampled: Samples) -> np.ndarray:
    return sampled.series(_root(sampled[_gaps][:, 2] - sampled[_gaps][:, 0]))


def partner_velocity(sampled: Samples) -> np.ndarray:
    assert sampled.partner is not None
    return sampled.series(_shortened(sampled.partner[:, :, 2] - sampled.partner[:, :, 0]))


def _as_signal(feature: Feature) -> Callable[[Samples], np.ndarray]:
    return lambda sampled: sampled.series(feature(sampled))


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
