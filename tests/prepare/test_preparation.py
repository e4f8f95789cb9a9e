from dataclasses import replace

import numpy as np
import pytest

import jointwise as jw
from jointwise.data import PRESETS
from jointwise.datasets import load_splits
from jointwise.prepare.cleaning import Cleaner, Cleaning
from jointwise.prepare.mapping import gather, joint_sources
from jointwise.prepare.orientation import mirror
from jointwise.prepare.resampling import resample
from tests.helpers import changed


def clean(positions, fps, pairs=()):
    return Cleaner(Cleaning(), pairs, fps, fps).push(positions, last=True)


def walking_pair_of_joints(frames):
    return (np.arange(frames)[:, None, None, None] * 0.01 + np.array([(0, 0), (0, 1)])).astype(np.float32)


def test_short_gaps_are_filled_and_long_ones_stay_masked():
    whole = walking_pair_of_joints(90)
    gappy = whole.copy()
    gappy[10:20, :, 0] = gappy[40:80, :, 1] = np.nan
    mended = clean(gappy, fps=30)
    np.testing.assert_allclose(mended[:40], whole[:40], atol=1e-6)
    assert np.isnan(mended[40:80, :, 1]).all()


def test_a_brief_jump_goes_and_a_real_step_stays():
    whole = walking_pair_of_joints(30)
    whole[20:] += 2
    jumpy = whole.copy()
    jumpy[[5, 10, 11, 12], :, 0] += 2
    np.testing.assert_allclose(clean(jumpy, fps=30), whole, atol=1e-6)


def test_a_jump_in_the_first_or_last_frames_goes_too():
    whole = walking_pair_of_joints(30)
    jumpy, held = whole.copy(), whole.copy()
    jumpy[[0, 1, 29], :, 0] += 2
    held[[0, 1, 29], :, 0] = whole[[2, 2, 28], :, 0]
    np.testing.assert_allclose(clean(jumpy, fps=30), held, atol=1e-6)
    fast = np.float32(2) * np.arange(30, dtype=np.float32)[:, None, None, None] + whole
    np.testing.assert_array_equal(clean(fast, fps=30), fast)


def test_a_brief_swap_of_sides_is_undone_and_a_real_crossing_stays():
    swing = np.sin(np.arange(60, dtype=np.float32) / 6 + 1)
    whole = np.stack([swing, -swing], axis=1)[:, None, :, None] * np.float32([1, 0]) + np.float32([(0, 0), (0, 0.01)])
    swapped = whole.copy()
    swapped[[3, 22, 23]] = swapped[[3, 22, 23], :, ::-1]
    np.testing.assert_array_equal(clean(swapped, fps=30, pairs=[(0, 1)]), whole)


@pytest.mark.filterwarnings("error::jointwise.JointwiseWarning")
def test_a_wild_joint_is_no_wrong_layout(model, unseen):
    neck, hand = (changed(unseen.clips, lambda p, at=at: p + 4 * (np.arange(15) == at)[:, None]) for at in (1, 5))
    assert np.isfinite(model.predict_proba(neck)).all()
    assert None not in model.predict(hand).tolist()


def test_irregular_timestamps_are_resampled():
    seconds = np.array([0, 0.05, 0.3, 0.32, 0.5])
    np.testing.assert_allclose(resample(seconds[:, None], 10, seconds + 99, 10)[:, 0], np.arange(6) / 10, atol=1e-6)


def test_joints_map_by_name_and_by_role():
    coco, jhmdb = PRESETS["coco17"], PRESETS["jhmdb15"]
    positions = np.random.default_rng(0).normal(size=(1, 1, 17, 2))
    given = dict(zip(coco.joints, positions[0, 0], strict=True))
    mapped = dict(zip(jhmdb.joints, gather(positions, joint_sources(coco, jhmdb))[0, 0], strict=True))
    np.testing.assert_allclose(mapped["left_wrist"], given["left_wrist"])
    np.testing.assert_allclose(mapped["neck"], (given["left_shoulder"] + given["right_shoulder"]) / 2)
    assert joint_sources(PRESETS["hand21"], coco) is None


def test_a_model_labels_the_same_joints_in_another_order_and_spelling(model, unseen):
    names = [name.title().replace("_", "") for name in reversed(unseen.clips[0].skeleton.joints)]
    other = changed(unseen.clips, lambda p: p[:, :, ::-1], skeleton=jw.Skeleton.from_names(names))
    np.testing.assert_allclose(model.predict_proba(other), model.predict_proba(unseen.clips), atol=1e-5)


def test_joints_in_a_wrong_order_are_noticed(model, unseen):
    shuffled = changed(unseen.clips[:1], lambda p: p[:, :, np.random.default_rng(0).permutation(15)])
    with pytest.warns(jw.JointwiseWarning, match="not in the order"):
        assert model.unfamiliar(shuffled).all()


@pytest.mark.parametrize("dims", [2, 3])
def test_bare_arrays_in_another_presets_order_are_noticed(dims):
    data = jw.synthetic_dataset(2, 1, dims)
    model = jw.ActionClassifier().fit([clip.positions for clip in data.clips], data.labels)
    other = gather(data.clips[0].positions, [(joint,) for joint in (1, 2, 0, 6, 3, 12, 9, 7, 4, 13, 10, 8, 5, 14, 11)])
    with pytest.raises(jw.JointwiseError, match="`skeleton='jhmdb15'`"):
        model.predict([other])


def test_training_with_the_wrong_preset_names_the_right_one(training):
    with pytest.raises(jw.JointwiseError, match="`skeleton='sbu15'`"):
        jw.ActionClassifier().fit(changed(training.clips, np.copy, skeleton=PRESETS["jhmdb15"]), training.labels)


def test_a_mirrored_camera_is_undone_by_swapping_sides(model, unseen, tmp_path):
    wave = unseen.clips[0]
    np.save(tmp_path / "selfie.npy", mirror(wave.positions, wave.skeleton))
    clips = [jw.read(tmp_path / "selfie.npy", skeleton="sbu15", swap_sides=swap) for swap in (False, True)]
    assert model.predict(clips).tolist() == ["wave right", "wave left"]


def test_a_tree_is_learned_for_joints_without_names(training, unseen):
    model = jw.ActionClassifier().fit([clip.positions for clip in training.clips], training.labels)
    bones = {frozenset(bone) for bone in model.preparation_.skeleton.bones.tolist()}
    assert bones >= {frozenset(limb) for limb in [(3, 4), (4, 5), (6, 7), (7, 8), (9, 10), (10, 11), (13, 14)]}
    assert model.score([clip.positions for clip in unseen.clips], unseen.labels) >= 0.85


def in_an_arena(clips, size):
    corners = size * np.array([(1, 0, 1), (1, 0, -1), (-1, 0, 1), (-1, 0, -1)])
    names = [f"point{at}" for at in range(15)] + [f"corner{at}" for at in range(4)]
    return changed(
        clips,
        lambda p: np.concatenate([p, np.broadcast_to(corners, (len(p), 1, 4, 3))], axis=2),
        skeleton=jw.Skeleton.from_names(names),
    )


def test_landmarks_are_left_out(training, unseen):
    with pytest.warns(jw.JointwiseWarning, match="corner0, corner1, corner2, corner3 stand still"):
        model = jw.ActionClassifier().fit(in_an_arena(training.clips, 5), training.labels)
    np.testing.assert_array_equal(*(model.predict_proba(in_an_arena(unseen.clips, size)) for size in (5, 9)))


def test_landmarks_that_are_asked_for_never_set_the_scale(training):
    model = jw.ActionClassifier(joints=["point*", "corner*"]).fit(in_an_arena(training.clips, 5), training.labels)
    small, large = (model.prepared(in_an_arena(training.clips[:1], size)[0]) for size in (5, 6))
    assert small.shape[2] == 19
    np.testing.assert_allclose(small[:, :, :15], large[:, :, :15], atol=1e-3)


def test_chosen_joints_are_stored_and_the_others_ignored(training, unseen, tmp_path):
    def without_feet(positions):
        positions[:, :, [11, 14]] = 9
        return positions

    jw.ActionClassifier(exclude=["*_foot"]).fit(training.clips, training.labels).save(tmp_path / "m.jw")
    model = jw.load_model(tmp_path / "m.jw")
    np.testing.assert_array_equal(*map(model.predict_proba, (changed(unseen.clips, without_feet), unseen.clips)))
    with pytest.raises(jw.JointwiseError, match="no joint is called 'tail'"):
        jw.ActionClassifier(joints=["tail"]).fit(training.clips, training.labels)


@pytest.mark.parametrize("estimator", [jw.ActionClassifier, jw.JKRFClassifier, jw.HLPFClassifier])
@pytest.mark.parametrize("joints", [["left_hand"], ["left_hand", "left_elbow"]], ids=len)
def test_one_or_two_joints_are_enough(estimator, joints):
    data = jw.synthetic_dataset(4, 2, movements=["wave left", "squat"])
    model = estimator(joints=joints).fit(data.clips[:8], data.labels[:8])
    assert model.score(data.clips[8:], data.labels[8:]) >= 0.85


def test_shares_of_an_image_are_not_mixed_with_pixels(model, unseen):
    with pytest.raises(jw.JointwiseError, match="`image_size`"):
        model.predict([replace(unseen.clips[0], normalised=True)])


def test_a_model_of_cocos_limbs_labels_whole_kinect_clips(real_data):
    (split,) = load_splits("utd-mhad", real_data / "utd_mhad")
    limbs = PRESETS["coco17"].joints[5:]
    kept = [PRESETS["utd20"].canonical.index(name) for name in limbs]

    def cut(clips):
        return changed(clips, lambda p: p[:, :, kept], skeleton=jw.Skeleton.from_names(limbs))

    model = jw.ActionClassifier().fit(cut(split.train.clips), split.train.labels)
    assert model.predict(split.test.clips).tolist() == model.predict(cut(split.test.clips)).tolist()
    assert model.score(split.test.clips, split.test.labels) > 0.9
