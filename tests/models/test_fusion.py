"""What the default model ignores, and what it keeps."""

from dataclasses import replace

import numpy as np
import pytest

import jointwise as jw
from jointwise.evaluation.metrics import calibration_error
from jointwise.models.fusion import classifier
from jointwise.prepare.orientation import mirror
from tests.helpers import beside, changed, turned, with_gaps


def tells_apart(change, dims=3, movement="march", **parameters):
    """The accuracy on new subjects at telling changed clips from unchanged ones."""
    clips = jw.synthetic_dataset(subjects=8, repeats=4, dims=dims, movements=[movement]).clips
    clips = [change(clip) if at % 2 else clip for at, clip in enumerate(clips)]
    labels = ["plain", "changed"] * 16
    return jw.ActionClassifier(**parameters).fit(clips[:20], labels[:20]).score(clips[20:], labels[20:])


def moved(change):
    return lambda clip: changed([clip], change)[0]


def travelling(speed):
    return lambda positions: (
        positions + speed * np.arange(len(positions))[:, None, None, None] * np.eye(positions.shape[3])[0]
    )


@pytest.mark.parametrize(
    ("change", "facts"),
    [
        (lambda p: p[::2], {"fps": 15}),
        (lambda p: p.repeat(4, axis=0), {"fps": 120}),
        (with_gaps(0.1), {}),
        (lambda p: p + np.random.default_rng(0).normal(0, 0.01, p.shape), {}),
        (lambda p: p + 3.0 * (np.random.default_rng(0).random((*p.shape[:3], 1)) < 0.01), {}),
        (lambda p: p[..., [0, 2, 1]] * (1, -1, 1), {"up": "z"}),
        (lambda p: np.pad(p, [(20, 20), (0, 0), (0, 0), (0, 0)], constant_values=np.nan), {}),
    ],
    ids=["half the rate", "four times the rate", "gaps", "jitter", "jumps", "z up", "empty ends"],
)
def test_labels_stay(model, unseen, change, facts):
    same = model.predict(changed(unseen.clips, change, **facts)) == model.predict(unseen.clips)
    assert same.mean() >= 0.9


def test_it_keeps_left_and_right(model, unseen):
    waves = [clip for clip, label in zip(unseen.clips, unseen.labels, strict=True) if label == "wave left"]
    assert set(model.predict(waves)) == {"wave left"}
    assert set(model.predict(changed(waves, lambda p: mirror(p, waves[0].skeleton)))) == {"wave right"}


def test_it_learns_one_side_from_the_other_where_labels_allow():
    data = jw.synthetic_dataset(5, 2, movements=["wave left", "punch", "march"])
    other_side = changed(data.clips, lambda p: mirror(p, data.clips[0].skeleton))
    assert jw.ActionClassifier().fit(data.clips, data.labels).score(other_side, data.labels) == 1


def test_it_keeps_tempo():
    assert tells_apart(lambda clip: replace(clip, fps=60)) == 1


@pytest.mark.parametrize("dims", [2, 3])
def test_it_keeps_lying_against_standing(dims):
    assert tells_apart(moved(turned(90, "x") if dims == 3 else lambda p: p[..., ::-1] * (1, -1)), dims) == 1


def test_it_keeps_the_direction_of_travel():
    clips = jw.synthetic_dataset(subjects=8, repeats=4, dims=2, movements=["march"]).clips
    clips, labels = [moved(travelling(5 if at % 2 else -5))(c) for at, c in enumerate(clips)], ["left", "right"] * 16
    assert jw.ActionClassifier().fit(clips[:20], labels[:20]).score(clips[20:], labels[20:]) == 1


def test_an_overhead_camera_makes_heading_meaningless():
    data = jw.synthetic_dataset(3, 1, dims=2)
    clips = changed(data.clips, np.copy, up="none")
    overhead = jw.ActionClassifier().fit(clips, data.labels)
    spun = changed(clips, lambda p: p @ np.array([[0.6, 0.8], [-0.8, 0.6]]))
    np.testing.assert_allclose(overhead.predict_proba(spun), overhead.predict_proba(clips), atol=0.01)


def test_guessed_joints_count_as_missing(model, unseen):
    def with_legs(value):
        clips = []
        for clip in unseen.clips:
            positions, confidence = clip.positions.copy(), np.ones(clip.positions.shape[:3], dtype=np.float32)
            positions[:, :, [11, 14]], confidence[:, :, [11, 14]] = value, 0.03
            clips.append(replace(clip, positions=positions, confidence=confidence))
        return model.predict_proba(clips)

    np.testing.assert_array_equal(with_legs(7.0), with_legs(np.nan))


def test_distance_between_people_counts_and_their_order_does_not():
    clips = jw.synthetic_dataset(subjects=8, repeats=4, movements=["reach"]).clips
    pairs = [beside(clip, clips[at - 1], 2.5 if at % 2 else 0.8) for at, clip in enumerate(clips)]
    labels = ["near", "far"] * 16
    model = jw.ActionClassifier().fit(pairs[:20], labels[:20])
    assert model.preparation_.people == 2
    assert model.score(pairs[20:], labels[20:]) == 1
    swapped = changed(pairs, lambda p: p[:, ::-1])
    np.testing.assert_allclose(model.predict_proba(swapped), model.predict_proba(pairs), atol=1e-3)
    assert np.isfinite(model.predict_proba(clips[:1])).all()


def test_a_movement_that_was_never_shown_is_unknown():
    data = jw.synthetic_dataset(6, 2, movements=["wave left", "punch", "bow"])
    model = jw.ActionClassifier().fit(data.clips, data.labels, groups=data.subjects)
    known, strange = (jw.synthetic_dataset(5, 2, movements=[name], seed=1).clips for name in ("bow", "jog"))
    assert (model.predict(known, unknown="?") == "bow").mean() >= 0.8
    assert (model.predict(strange, unknown="?") == "?").mean() >= 0.4
    assert (model.predict(changed(strange, turned(90, "x")), unknown="?") == "?").all()


def test_estimate_and_probabilities_hold_for_new_subjects(model):
    new = jw.synthetic_dataset(subjects=15, repeats=1, seed=2)
    right = model.predict(new.clips) == new.labels
    assert model.estimate_.by_group
    assert model.estimate_.balanced_accuracy == pytest.approx(right.mean(), abs=0.1)
    assert calibration_error(model.predict_proba(new.clips).max(axis=1), right) < 0.08


def test_the_estimate_does_not_flatter_random_labels_on_duplicates(training):
    labels = np.random.default_rng(0).permutation(training.labels)
    assert jw.ActionClassifier().fit(training.clips * 2, [*labels] * 2).estimate_.balanced_accuracy < 0.3


def test_many_clips_keep_only_landmarks(training, unseen, monkeypatch):
    monkeypatch.setattr(classifier, "MOST_EXACT_CLIPS", 50)
    monkeypatch.setattr(classifier, "INDUCING_CLIPS", 40)
    model = jw.ActionClassifier().fit(training.clips, training.labels, groups=training.subjects)
    assert len(model.support_.clips) == 40
    assert model.score(unseen.clips, unseen.labels) >= 0.85
    # Each estimate is from one subject's 16 clips.
    others = (jw.synthetic_dataset(5, 2, seed=seed) for seed in (2, 3, 4))
    models = [model, *(jw.ActionClassifier().fit(each.clips, each.labels, groups=each.subjects) for each in others)]
    assert np.mean([each.estimate_.balanced_accuracy for each in models]) >= 0.8
