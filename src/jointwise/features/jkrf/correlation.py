"""Correlation relational features of pairs of joints: equations 14 to 22. Every value is ``(pairs, 1, samples)``."""

import numpy as np

from jointwise.features.jkrf.kinetic import acceleration, velocity
from jointwise.features.motion import Feature, Motion
from jointwise.features.vectors import directions, dots, offsets

_UNSIGNED = np.ones(1, dtype=np.float32)


def _now(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values[:, :, 0])


def _cosines(motion: Motion, vectors: np.ndarray) -> np.ndarray:
    return dots(directions(_now(vectors)), motion.joint_groups.pairs, _UNSIGNED)[:, None]


def velocity_correlation(motion: Motion) -> np.ndarray:
    """The cosine between two joints' velocities (VCR), equation 14.

    It is also AVCR, equation 16: AV is V over a positive length, which a cosine ignores.
    """
    return _cosines(motion, motion[velocity])


def acceleration_correlation(motion: Motion) -> np.ndarray:
    """The cosine between two joints' accelerations (ACR), equation 15, and likewise AACR, equation 17."""
    return _cosines(motion, motion[acceleration])


def energy_flow(motion: Motion) -> np.ndarray:
    """Energy flow (EF), equations 18 to 22: relative acceleration dotted with relative velocity."""
    pairs = motion.joint_groups.pairs
    return (offsets(_now(motion[acceleration]), pairs) * offsets(_now(motion[velocity]), pairs)).sum(axis=1)[:, None]


FEATURES = (
    Feature("VCR", "moving together", "correlation", "pair", velocity_correlation, reach=1),
    Feature("ACR", "accelerating together", "correlation", "pair", acceleration_correlation, reach=2),
    Feature("AVCR", "turning together", "correlation", "pair", velocity_correlation, reach=1),
    Feature("AACR", "speeding up a turn together", "correlation", "pair", acceleration_correlation, reach=2),
    Feature("EF", "energy flow", "correlation", "pair", energy_flow, reach=2),
)
