import numpy as np
import pytest

import jointwise as jw
from jointwise.datasets import load_splits
from tests.helpers import changed, without

LIMBS = {"left arm": [4, 5], "right arm": [7, 8], "left leg": [10, 11], "right leg": [13, 14]}


def shaking(joints, third=None):
    def shake(positions):
        time = np.linspace(0, 1, len(positions))
        wobble = 0.2 * np.sin(40 * time) * (True if third is None else (3 * time).astype(int) == third)
        positions[:, :, joints, 2] += wobble[:, None, None] * (0.6, 1)
        return positions

    return shake


def explained(estimator, change):
    clips = jw.synthetic_dataset(8, 4, movements=["bow"]).clips
    clips[1::2] = changed(clips[1::2], change)
    model = estimator().fit(clips[:24], ["plain", "shaking"] * 12)
    return jw.explain(model, clips[25::2]), jw.explain(model, clips[25])


@pytest.mark.parametrize("estimator", [jw.ActionClassifier, jw.JKRFClassifier])
@pytest.mark.parametrize("limb", LIMBS)
def test_the_limb_that_differs_ranks_first(estimator, limb):
    for explanation in explained(estimator, shaking(LIMBS[limb])):
        assert explanation.label == "shaking"
        assert explanation.skeleton.joints.index(next(iter(explanation.joints))) in LIMBS[limb]
        assert [label for _, label in explanation.nearest] == ["shaking"] * 3


@pytest.mark.parametrize(("third", "part"), [(0, "start"), (1, "middle"), (2, "end")])
def test_the_part_that_differs_ranks_first(third, part):
    of_class, _ = explained(jw.ActionClassifier, shaking(LIMBS["left arm"], third))
    assert f"above all at the {part}" in str(of_class)


def test_the_kinds_of_feature_add_up_to_the_scores(model, unseen):
    poses = [model.prepared(clip) for clip in unseen.clips]
    np.testing.assert_allclose(
        np.diff(sum(model.evidence(poses).values())), np.diff(model.score_poses(poses)), atol=1e-3
    )


def test_hiding_the_top_joints_costs_more_than_hiding_random_ones(real_data):
    (split,) = load_splits("utd-mhad", real_data / "utd_mhad")
    model = jw.ActionClassifier().fit(split.train.clips, split.train.labels)
    rng, right = np.random.default_rng(0), {"top": [], "random": []}
    for label in model.classes_:
        train, test = (
            side.subset(np.flatnonzero(np.isin(side.labels, label))).clips for side in (split.train, split.test)
        )
        explanation = jw.explain(model, train[::4], label)
        top = [explanation.skeleton.joints.index(name) for name in list(explanation.joints)[:4]]
        for kind, joints in (("top", top), ("random", rng.choice(20, 4, replace=False))):
            right[kind].extend(model.predict(changed(test, without(joints))) == label)
    assert np.mean(right["top"]) < np.mean(right["random"]) - 0.2
