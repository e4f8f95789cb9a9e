from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import loadmat
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from jointwise.data import PRESETS, Skeleton
from jointwise.features.histograms import FEATURES
from jointwise.features.hlpf import HLPF
from jointwise.features.jkrf import JKRF
from jointwise.features.joint_groups import MAX_PAIRS, MAX_TRIPLETS, JointGroups
from jointwise.features.motion import Motion, lagged, step_frames
from tests.features.oracle import Oracle

BODY = PRESETS["jhmdb15"]
NAMES = [feature.name for feature in JKRF]


def values(name, poses, joint_groups, step=3):
    """(frames, columns)"""
    return FEATURES[name](Motion(lagged(poses, np.arange(len(poses)), step), joint_groups)).T


def wandering(seed, joints=15, dims=2):
    rng = np.random.default_rng(seed)
    return (rng.normal(0, 2, (joints, dims)) + rng.normal(0, 0.15, (12, joints, dims)).cumsum(0)).astype(np.float32)


# Neck, belly and hand, a step apart. They start as a 3-4-5 triangle with its right angle at the neck.
TRIANGLE = np.array([[(0, 3), (0, 0), (4, 3)], [(1, 3), (0, 0), (7, 7)], [(3, 3), (0, 0), (13, 15)]], dtype=np.float32)
THREE = Skeleton("named", ("neck", "belly", "hand"), (-1, 0, 0), roles={"neck": (0,), "pelvis": (1,)})
BY_HAND = {
    "NP(hand).x": 4,
    "NP(hand).y": 1.5,
    "V(hand).x": 3,
    "V(hand).y": 4,
    "A(hand).y": 4,
    "S(hand)": 5,
    "ACCR(hand)": 5,
    "AV(hand).x": 3 / 4,
    "AV(neck).x": 1 / 3.5,
    "AA(hand).y": 1,
    "KE(hand)": 12.5,
    "KEC(hand)": 37.5,
    "PE(hand)": 30,
    "PEC(hand)": 40,
    "TE(hand)": 42.5,
    "TEC(hand)": 77.5,
    "VCR(neck, hand)": 0.6,
    "VCR(neck, belly)": 0,
    "ACR(neck, hand)": 0.6,
    "AVCR(neck, hand)": 0.6,
    "AACR(neck, hand)": 0.6,
    "EF(neck, hand)": 20,
    "HDR(neck, hand)": 4,
    "VDR(neck, belly)": -3,
    "OSR(neck, hand)": 1,
    "OSR(belly, hand)": 0.8,
    "OCR(belly, hand)": -0.6,
    "EVDR(neck, hand)": 3,
    "LDR(belly, hand)": 7,
    "HDRT(neck, hand).1": 2,
    "HDRT(neck, hand).2": 4,
    "VDRT(neck, hand).2": 8,
    "OSRT(belly, hand).1": 1 / 5**0.5 - 0.8,
    "OCRT(belly, hand).1": 0.6 - 2 / 5**0.5,
    "EVDRT(neck, hand).1": 3,
    "LDRT(neck, belly).1": 10**0.5 - 3,
    "JVIP(hand, neck, belly)": 16,
    "JVIP(neck, belly, hand)": 0,
    "JVCS(belly, neck, hand)": 0.6,
    "APR(neck, belly, hand)": 0.5,
    "JVIPT(neck, belly, hand).1": -18,
    "JVCST(belly, neck, hand).1": 2 / 5**0.5 - 0.6,
    "APRT(neck, belly, hand).1": 7 / (10**0.5 + 98**0.5 + 52**0.5) - 0.5,
}


@pytest.mark.parametrize("name", NAMES)
def test_values_worked_out_by_hand(name):
    joint_groups = replace(
        JointGroups.learn(TRIANGLE, THREE), axes=np.array([(1, 0), (1, 0), (0, 1)], dtype=np.float32)
    )
    row = dict(zip(FEATURES[name].columns(joint_groups), values(name, TRIANGLE, joint_groups, step=1)[0], strict=True))
    expected = {column: value for column, value in BY_HAND.items() if column.startswith(f"{name}(")}
    assert expected
    assert {column: row[column] for column in expected} == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_kernels_agree_with_the_equations(name):
    poses = wandering(0)
    fast, oracle = values(name, poses, JointGroups.learn(poses, BODY)), Oracle(poses, BODY)
    for frame in (0, 5):
        np.testing.assert_allclose(fast[frame], oracle.row(name, frame), rtol=1e-3, atol=1e-4)


def test_published_dimensions():
    joint_groups, widths = JointGroups.learn(wandering(0), BODY), Counter()
    for feature in JKRF:
        widths[feature.family] += values(feature.name, wandering(0), joint_groups).shape[1]
    assert len(JKRF) == 36
    assert widths == {"kinetic": 270, "correlation": 525, "distance": 1890, "geometric": 9555}


@pytest.mark.parametrize("dims", [2, 3])
def test_every_column_has_its_own_name(dims):
    poses = wandering(1, dims=dims)
    joint_groups = JointGroups.learn(poses, BODY)
    for feature in JKRF + HLPF:
        assert len(set(feature.columns(joint_groups))) == values(feature.name, poses, joint_groups).shape[1]


def test_flat_3d_gives_the_2d_values():
    flat = wandering(2)
    solid = np.pad(flat, ((0, 0), (0, 0), (0, 1)))
    for name in NAMES:
        joint_groups = JointGroups.learn(solid, BODY)
        used = [".z" in c if name[:3] == "OSR" else ".z" not in c for c in FEATURES[name].columns(joint_groups)]
        expected = values(name, flat, JointGroups.learn(flat, BODY))
        np.testing.assert_allclose(values(name, solid, joint_groups)[:, used], expected, atol=1e-3, err_msg=name)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("dims", [2, 3])
def test_invariances(seed, dims):
    poses, rng = wandering(seed, dims=dims), np.random.default_rng(seed)
    joint_groups = JointGroups.learn(poses, BODY)
    rotation = Rotation.from_rotvec(rng.normal(size=3) * (dims == 3, dims == 3, 1)).as_matrix()[:dims, :dims]
    cosines = ["VCR", "ACR", "AVCR", "AACR", "OCR", "OCRT", "JVCS", "JVCST"]
    for changed, names in (
        (poses + rng.normal(0, 3, dims), set(NAMES) - {"PE", "TE", "EVDR"}),
        (poses * rng.uniform(0.5, 9), [*cosines, "AV", "AA", "OSR", "OSRT"]),
        (poses @ rotation, [*cosines, "S", "ACCR", "KE", "KEC", "EF", "LDR", "LDRT", "JVIP", "JVIPT", "APR", "APRT"]),
    ):
        for name in names:
            np.testing.assert_allclose(
                values(name, changed, joint_groups), values(name, poses, joint_groups), atol=2e-3
            )


@pytest.mark.parametrize(
    "poses",
    [wandering(0)[:1], wandering(0)[:1].repeat(9, axis=0), np.ones((9, 15, 3), dtype=np.float32)],
    ids=["one frame", "motionless", "coinciding"],
)
def test_degenerate_clips_give_finite_features(poses):
    for name in FEATURES:
        assert np.isfinite(values(name, poses, JointGroups.learn(poses, BODY))).all(), name


@pytest.mark.parametrize("preset", ["mediapipe33", "wholebody133"])
def test_large_skeletons_stay_within_budget_and_use_every_joint(preset):
    skeleton = PRESETS[preset]
    joint_groups = JointGroups.learn(wandering(0, len(skeleton)), skeleton)
    assert len(joint_groups.pairs) <= MAX_PAIRS + len(skeleton)
    assert len(joint_groups.triplets) <= MAX_TRIPLETS + len(skeleton)
    assert set(joint_groups.pairs.flat) == set(range(len(skeleton)))


def test_the_step_is_a_tenth_of_a_second():
    assert [step_frames(rate) for rate in (30, 15, 4)] == [3, 2, 1]


def test_hlpf_matches_its_matlab_reference(real_data):
    reference = loadmat(real_data / "hlpf_reference" / "rel-pose-test-data.mat")
    (file,) = real_data.glob("jhmdb/joint_positions/brush_hair/April_09_brush_hair_u_nm_np1_ba_goo_0/*.mat")
    poses = loadmat(file)["pos_world"].T * (1, -1)
    joint_groups = JointGroups.learn(poses, BODY)
    # Theirs list the corners in another order, have y down, and take each change as earlier less later.
    _, corners = linear_sum_assignment(cdist(reference["angle_rel"], values("angle_rel", poses, joint_groups).T))
    for feature in HLPF:
        theirs = reference[feature.name].T
        ours = values(feature.name, poses, joint_groups)[: len(theirs)].reshape(theirs.shape)
        ours = ours[:, corners] if feature.group == "corner" else ours
        if feature.name in ("norm_pos", "cart_traj"):
            ours[:, 1::2] *= -1
        if feature.name == "radial_traj":
            moving = np.hypot(reference["cart_traj"][:, ::2], reference["cart_traj"][:, 1::2]).T > 1e-4
            ours, theirs = np.exp(1j * ours[moving]), np.exp(1j * theirs[moving])
        sign = -1 if feature.name.endswith("_traj") else 1
        np.testing.assert_allclose(sign * ours, theirs, atol=2e-3, err_msg=feature.name)
