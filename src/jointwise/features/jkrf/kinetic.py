"""Kinetic features of single joints: equations 1 to 13. Every value is ``(joints, [dims,] lags, samples)``."""

import numpy as np

from jointwise.features.motion import Feature, Motion, change
from jointwise.features.vectors import TINY, lengths, offsets

GRAVITY = 10
_SHORTEST_BONE = 0.1  # of the frame's mean bone; a bone seen end-on would otherwise blow up AV and AA


def normalised_position(motion: Motion) -> np.ndarray:
    """NP: position about the midpoint of neck and belly."""
    neck, belly = (motion.positions[joints].mean(axis=0) for joints in motion.joint_groups.axis)
    return motion.positions - (neck + belly) / 2


def velocity(motion: Motion) -> np.ndarray:
    """Velocity (V), equation 1."""
    return change(motion.positions)


def acceleration(motion: Motion) -> np.ndarray:
    """Acceleration (A), equation 2."""
    return change(motion[velocity])


def speed(motion: Motion) -> np.ndarray:
    """Speed (S), equation 3."""
    return np.sqrt((motion[velocity] ** 2).sum(axis=1))


def acceleration_rate(motion: Motion) -> np.ndarray:
    """The size of the acceleration (ACCR), equation 4."""
    return np.sqrt((motion[acceleration] ** 2).sum(axis=1))


def bone_length(motion: Motion) -> np.ndarray:
    """DST between each joint and its parent, equations 5 and 30: ``(bones, lags, samples)``."""
    return motion.by_lag(lengths(offsets(motion.points, motion.joint_groups.skeleton.bones)))


def radius(motion: Motion) -> np.ndarray:
    """The length that a joint turns on: its bone, and for the root the frame's mean bone."""
    bones = motion[bone_length][:, :1]
    mean = bones.sum(axis=0) / max(len(bones), 1)
    mean = np.where(mean > TINY, mean, np.float32(1))
    radii = np.repeat(mean[None], len(motion.positions), axis=0)
    radii[motion.joint_groups.skeleton.bones[:, 0]] = np.maximum(bones, _SHORTEST_BONE * mean)
    return radii[:, None]


def angular_velocity(motion: Motion) -> np.ndarray:
    """Angular velocity (AV), equation 6."""
    return motion[velocity][:, :, :1] / motion[radius]


def angular_acceleration(motion: Motion) -> np.ndarray:
    """Angular acceleration (AA), equation 7."""
    return motion[acceleration] / motion[radius]


def kinetic_energy(motion: Motion) -> np.ndarray:
    """Kinetic energy (KE), equation 8."""
    return motion[speed] ** 2 / 2


def kinetic_energy_change(motion: Motion) -> np.ndarray:
    """The change of kinetic energy (KEC), equation 9."""
    return change(motion[kinetic_energy])


def potential_energy(motion: Motion) -> np.ndarray:
    """Potential energy (PE), equation 10, with height along the up axis."""
    return GRAVITY * motion.positions[:, 1]


def potential_energy_change(motion: Motion) -> np.ndarray:
    """The change of potential energy (PEC), equation 11."""
    return change(motion[potential_energy])


def total_energy(motion: Motion) -> np.ndarray:
    """Total energy (TE), equation 12."""
    return motion[kinetic_energy] + motion[potential_energy][:, :-1]


def total_energy_change(motion: Motion) -> np.ndarray:
    """The change of total energy (TEC), equation 13."""
    return change(motion[total_energy])


AXES = ("xy", "xyz")
FEATURES = (
    Feature("NP", "position", "kinetic", "joint", normalised_position, parts=AXES),
    Feature("V", "velocity", "kinetic", "joint", velocity, reach=1, parts=AXES),
    Feature("A", "acceleration", "kinetic", "joint", acceleration, reach=2, parts=AXES),
    Feature("S", "speed", "kinetic", "joint", speed, reach=1),
    Feature("ACCR", "size of acceleration", "kinetic", "joint", acceleration_rate, reach=2),
    Feature("AV", "angular velocity", "kinetic", "joint", angular_velocity, reach=1, parts=AXES),
    Feature("AA", "angular acceleration", "kinetic", "joint", angular_acceleration, reach=2, parts=AXES),
    Feature("KE", "kinetic energy", "kinetic", "joint", kinetic_energy, reach=1),
    Feature("KEC", "change of kinetic energy", "kinetic", "joint", kinetic_energy_change, reach=2),
    Feature("PE", "height", "kinetic", "joint", potential_energy),
    Feature("PEC", "rise and fall", "kinetic", "joint", potential_energy_change, reach=1),
    Feature("TE", "total energy", "kinetic", "joint", total_energy, reach=1),
    Feature("TEC", "change of total energy", "kinetic", "joint", total_energy_change, reach=2),
)
