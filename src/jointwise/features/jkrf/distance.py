"""Distance relational features of pairs of joints: equations 23 to 31. Every value is ``(columns, lags, samples)``."""

import numpy as np

from jointwise.features.jkrf.kinetic import bone_length
from jointwise.features.motion import Feature, Motion
from jointwise.features.vectors import directions, offsets


def pair_offset(motion: Motion) -> np.ndarray:
    """The vector from joint i to joint j: ``(pairs, dims, lags * samples)``."""
    return offsets(motion.points, motion.joint_groups.pairs)


def pair_direction(motion: Motion) -> np.ndarray:
    """The direction of a pair (ORT), equation 25, as a unit vector."""
    return directions(motion[pair_offset])


def principal_direction(motion: Motion) -> np.ndarray:
    """ORT(neck, belly) as a ``(dims, lags * samples)`` unit vector."""
    neck, belly = (motion.points[joints].mean(axis=0) for joints in motion.joint_groups.axis)
    return directions((belly - neck)[None])[0]


def horizontal_distance(motion: Motion) -> np.ndarray:
    """The horizontal distance of a pair (HDR), equation 23. In 3D, both horizontal axes."""
    return motion.by_lag(motion[pair_offset][:, ::2])


def vertical_distance(motion: Motion) -> np.ndarray:
    """The vertical distance of a pair (VDR), equation 24."""
    return motion.by_lag(motion[pair_offset][:, 1])


def orientation_sine(motion: Motion) -> np.ndarray:
    """The sine with the trunk (OSR), equations 26 and 27: a cross product, which has three parts in 3D."""
    a, b = motion[principal_direction], motion[pair_direction]
    planes = ((0, 1),) if len(a) == 2 else ((1, 2), (2, 0), (0, 1))
    return motion.by_lag(np.stack([a[u] * b[:, v] - a[v] * b[:, u] for u, v in planes], axis=1))


def orientation_cosine(motion: Motion) -> np.ndarray:
    """The cosine between a pair's direction and the trunk's (OCR), equations 26 and 28."""
    return motion.by_lag(np.einsum("pds,ds->ps", motion[pair_direction], motion[principal_direction]))


def eigenvector_distance(motion: Motion) -> np.ndarray:
    """Eigenvector distance (EVDR), equation 29: each joint is first projected on its own principal axis."""
    projected = np.einsum("jds,jd->js", motion.points, motion.joint_groups.axes)
    return motion.by_lag(offsets(projected[:, None].copy(), motion.joint_groups.pairs))


def link_distance(motion: Motion) -> np.ndarray:
    """Link distance (LDR), equation 31: the summed bones on the path between two joints."""
    bones = motion[bone_length]
    return motion.by_lag(motion.joint_groups.paths @ bones.reshape(len(bones), motion.points.shape[2]))


_RELATIONS = (
    Feature("HDR", "horizontal distance", "distance", "pair", horizontal_distance, parts=("", "xz")),
    Feature("VDR", "vertical distance", "distance", "pair", vertical_distance),
    Feature("OSR", "direction across the trunk", "distance", "pair", orientation_sine, parts=("", "xyz")),
    Feature("OCR", "direction along the trunk", "distance", "pair", orientation_cosine),
    Feature("EVDR", "distance along the usual movement", "distance", "pair", eigenvector_distance),
    Feature("LDR", "length along the limbs", "distance", "pair", link_distance),
)
FEATURES = _RELATIONS + tuple(feature.over_time(f"{feature.name}T") for feature in _RELATIONS)
