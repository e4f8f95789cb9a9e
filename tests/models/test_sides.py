"""Classes that are each other's mirror image."""

import pytest

import jointwise as jw

WAVES = ["wave left", "wave right"]


@pytest.mark.parametrize("estimator", [jw.ActionClassifier, jw.JKRFClassifier])
@pytest.mark.parametrize("seed", range(3))
def test_twins_are_told_apart_from_three_clips_of_one_person(estimator, seed):
    few = jw.synthetic_dataset(subjects=1, repeats=3, seed=seed)
    others = jw.synthetic_dataset(subjects=10, repeats=1, movements=WAVES, seed=100 + seed)
    assert estimator().fit(few.clips, few.labels, groups=few.subjects).score(others.clips, others.labels) == 1


def test_a_one_sided_class_with_no_twin_is_mirrored_in_full():
    few = jw.synthetic_dataset(subjects=1, repeats=3, movements=["wave left", "punch", "march"])
    assert jw.ActionClassifier().fit(few.clips, few.labels).settings_.mirror == 0.9
