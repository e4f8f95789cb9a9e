"""Figures that are built from known joint rotations."""

import numpy as np
from scipy.spatial.transform import Rotation

import jointwise as jw
from jointwise.data import PRESETS

DOWN, AHEAD = np.array([0.0, -1, 0]), np.array([0.0, 0, 1])


def forward(degrees):
    return Rotation.from_euler("x", -degrees, degrees=True)


def pose(trunk_lean=0, **angles):
    """Points by name, with x to the figure's left and z forward. Angles are named as jointwise names them."""
    trunk, points = forward(-trunk_lean), {}
    for side, sign in (("left", 1), ("right", -1)):

        def of(name, side=side):
            return angles.get(f"{side}_{name}", 0)

        def ball(joint, sign=sign, of=of):
            outward = Rotation.from_euler("z", sign * of(f"{joint}_abduction"), degrees=True)
            return trunk * forward(of(f"{joint}_flexion")) * outward

        arm, thigh = ball("shoulder"), ball("hip")
        shank = thigh * forward(-of("knee_flexion"))
        foot = shank * forward(of("ankle_flexion"))
        own = {"hip": np.array([0.1 * sign, 0, 0]), "shoulder": trunk.apply([0.19 * sign, 0.5, 0])}
        own["ear"] = trunk.apply([0.07 * sign, 0.7, 0])
        own["elbow"] = own["shoulder"] + 0.3 * arm.apply(DOWN)
        own["wrist"] = own["hand"] = own["elbow"] + 0.27 * (arm * forward(of("elbow_flexion"))).apply(DOWN)
        own["knee"] = own["hip"] + 0.43 * thigh.apply(DOWN)
        own["ankle"] = own["foot"] = own["knee"] + 0.42 * shank.apply(DOWN)
        own["heel"] = own["ankle"] + foot.apply([0, -0.07, -0.05])
        own["big_toe"] = own["heel"] + 0.22 * foot.apply(AHEAD)
        points |= {f"{side}_{name}": point for name, point in own.items()}
    return points | {"nose": trunk.apply([0, 0.7, 0.1]), "head": trunk.apply([0, 0.72, 0])}


def film(poses, preset="halpe26", heading=0, dims=3, noise=0.0):
    """Joints that a figure lacks are unseen."""
    skeleton = PRESETS[preset]
    points = np.array([[each.get(name, [np.nan] * 3) for name in skeleton.canonical] for each in poses])
    points = points @ Rotation.from_euler("y", heading, degrees=True).as_matrix().T
    points += np.random.default_rng(0).normal(0, noise, points.shape)
    if dims == 2:
        return jw.Clip(500 + 300 * points[:, None, :, :2] * (1, -1), skeleton, up="-y", fps=30)
    return jw.Clip(points[:, None], skeleton, fps=30)


def exercise(repetitions, frames=45, pause=10):
    """Poses that go from standing to each mapping's angles and back."""
    shares = np.concatenate([np.zeros(pause), np.sin(np.linspace(0, np.pi, frames)) ** 2])
    poses = [pose(**{name: share * top for name, top in each.items()}) for each in repetitions for share in shares]
    return poses + [pose()] * pause


def both(**angles):
    return {f"{side}_{name}": degrees for name, degrees in angles.items() for side in ("left", "right")}


SQUAT = both(knee_flexion=100, hip_flexion=95, ankle_flexion=20) | {"trunk_lean": 25}
