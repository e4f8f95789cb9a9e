"""Each loader on a miniature of its set's layout."""

import numpy as np
import pytest
from scipy.io import savemat

from jointwise.data import PRESETS, JointwiseError, JointwiseWarning
from jointwise.datasets import BENCHMARKS, jhmdb, load_splits, msrc12
from jointwise.datasets.penn_action import to_paper_scale


def values(*shape):
    return np.random.default_rng(0).uniform(10, 200, shape)


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def bounds(recording):
    return [(segment.start_frame, segment.end_frame) for segment in recording.segments]


def write_jhmdb(folder):
    names = ["Go_(1)!_run_f_cm_np1_le_med_0", "Go_(1)!_run_u_nm_np2_fr_goo_1", "Other_run_f_cm_np1_le_med_0"]
    for name in names:
        positions = {"pos_img": values(2, 15, 4), "pos_world": values(2, 15, 4) / 100}
        savemat(made(folder / "joint_positions/run" / name / "joint_positions.mat"), positions)
    made(folder / "__MACOSX/splits/._run_test_split1.txt").write_bytes(b"\0\5")
    for number in (1, 2, 3):
        lines = [f"{name}.avi {side}\n" for name, side in zip(names, "112", strict=True)]
        made(folder / f"splits/run_test_split{number}.txt").write_text("".join(lines))
        made(folder / f"sub_splits/run_test_split_{number}.txt").write_text("".join(lines[1:]))


def write_penn(folder):
    for number, train in ((1, 1), (2, -1)):
        x, y = values(2, 4, 13).astype(np.uint8)
        x[:, 5] = y[:, 5] = 1
        stored = {"x": x, "y": y, "action": "squat", "train": train, "dimensions": [360, 480, 4]}
        savemat(made(folder / f"Penn_Action/labels/000{number}.mat"), stored)


def write_utd(folder):
    for subject in (1, 2):
        savemat(made(folder / f"Skeleton/a27_s{subject}_t1_skeleton.mat"), {"d_skel": values(20, 3, 4)})


def write_msrc(folder, with_bounds=True):
    for name in ("P1_1_2_p01", "P1_1_12A_p02"):
        rows = np.column_stack([1e9 + np.arange(200) * 33_333, values(200, 80)])
        rows[:10, 1:] = 0
        np.savetxt(made(folder / f"data/{name}.csv"), rows, fmt="%d")
        ticks = "".join(f"{round(rows[frame, 0] * 49.875)};G2  Duck\n" for frame in (60, 100))
        (folder / f"data/{name.replace('P', 'p')}.tagstream").write_text(f"XQPCTick;Tag\n{ticks}")
        if with_bounds:
            made(folder / f"data/sepinst/{name}.sep").write_text("1 30\n41 100\n")


def write_utkinect(folder):
    labels = "".join(f"s0{n}_e01\npush: 21 30 \npull: 10 20\ncarry: NaN NaN\n" for n in (1, 2))
    made(folder / "actionLabel.txt").write_text(labels)
    for subject in (1, 2):
        rows = np.column_stack([[8, 10, 10, 14, 20, 24, 28, 32], values(8, 60)])
        np.savetxt(made(folder / f"joints/joints_s0{subject}_e01.txt"), rows)


def write_sbu(folder):
    for pair in ("s01s02", "s02s03", "s01s03", "s02s01", "s04s02"):
        rows = np.column_stack([range(3), np.tile([0.25, 0.75, 2], (3, 30))])
        np.savetxt(made(folder / pair / "03/001/skeleton_pos.txt"), rows, delimiter=",")


def write_g3d_cut(folder):
    for subject in (4, 5, 6):
        np.save(made(folder / f"Run/{subject}.npy"), values(4, 20, 3))
    (folder / "clips.csv").write_text("path,label,subject\n" + "".join(f"Run/{n}.npy,Run,{n}\n" for n in (4, 5, 6)))


def write_g3d(folder):
    names = ["HipCenter", "Spine", "ShoulderCenter", "Head"]
    for parts in ("Shoulder Elbow Wrist Hand", "Hip Knee Ankle Foot"):
        names += [part + side for side in ("Left", "Right") for part in parts.split()]
    for take in (105, 106, 127):
        for frame in (*range(100, 105), *range(195, 200)):
            joints = "".join(
                f"<Joint><Position><X>{frame}</X><Y>{at}</Y><Z>2</Z></Position><JointType>{name}</JointType>"
                "<TrackingState>Tracked</TrackingState></Joint>"
                for at, name in enumerate(names)
            )
            made(folder / f"Driving/KinectOutput{take}/Skeleton/Skeleton {frame}.xml").write_text(
                "<ArrayOfSkeleton><Skeleton><TrackingState>Tracked</TrackingState><TrackingId>3</TrackingId>"
                f"<Joints>{joints}</Joints></Skeleton></ArrayOfSkeleton>"
            )
        points = "".join(
            f"<ActionPoint><Action>{action}</Action><Frame>{frame}</Frame></ActionPoint>"
            for action, frame in (("SteerLeft", 122), ("SteerRight", 130), ("Clap", 190))
        )
        made(folder / f"ActionPoints/ActionPoints{take}.xml").write_text(f"<Points>{points}</Points>")


WRITERS = {
    "jhmdb": write_jhmdb,
    "sub-jhmdb": write_jhmdb,
    "penn-action": write_penn,
    "utd-mhad": write_utd,
    "msrc12": write_msrc,
    "g3d": write_g3d,
    "g3d-cut": write_g3d_cut,
    "sbu": write_sbu,
    "utkinect": write_utkinect,
}


@pytest.fixture
def load(tmp_path):
    def load(name, **keywords):
        WRITERS[name](tmp_path)
        return load_splits(name, tmp_path, **keywords)

    return load


@pytest.mark.parametrize("name", WRITERS)
def test_every_clip_has_a_preset_a_rate_and_its_own_source(load, name):
    for split in load(name):
        clips = [*split.train.clips, *split.test.clips]
        assert len({clip.source for clip in clips}) == len(clips)
        assert all(clip.skeleton.name in PRESETS and clip.fps in (15, 30) for clip in clips)


@pytest.mark.parametrize("name", BENCHMARKS)
def test_an_absent_or_foreign_folder_is_refused(tmp_path, name):
    with pytest.raises(JointwiseError, match="no such folder"):
        load_splits(name, tmp_path / "absent")
    with pytest.raises(JointwiseError, match="it holds no"):
        load_splits(name, tmp_path)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("kept", [0, 0.4])
def test_truncated_files_give_our_error(tmp_path, name, kept):
    WRITERS[name](tmp_path)
    for path in tmp_path.rglob("*.*"):
        path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(JointwiseError, match=tmp_path.name):
        load_splits(name, tmp_path)


def test_unknown_names_and_scales_are_refused(tmp_path):
    with pytest.raises(JointwiseError, match="choose from jhmdb"):
        load_splits("ntu", tmp_path)
    with pytest.raises(JointwiseError, match="no published scale"):
        load_splits("sbu", tmp_path, paper_scale=True)


def test_jhmdb_groups_the_clips_of_a_video(load):
    train = load("jhmdb")[0].train
    assert list(train.origins) == ["Go_(1)!", "Go_(1)!"]
    np.testing.assert_allclose(train.clips[0].positions[:, 0], values(2, 15, 4).T, rtol=1e-6)
    assert jhmdb.source_video("A_brush_hair_u_nm_np1_ba_goo_0", "brush_hair") == "A"


def test_sub_jhmdb_has_its_own_lists_and_the_papers_scale(load):
    train = load("sub-jhmdb", paper_scale=True)[0].train
    assert len(train) == 1
    assert train.clips[0].positions.max() < 2


def test_penn_placeholders_are_missing(load):
    clip = load("penn-action")[0].train.clips[0]
    assert np.flatnonzero(~clip.seen.all(axis=(0, 1))).tolist() == [5]
    assert clip.confidence is None


def upright_penn_body(frames=1):
    pixels = np.full((frames, 13, 2), 60.0)
    pixels[:, [1, 2, 7, 8]] = [[230, 100], [250, 100], [235, 150], [245, 150]]
    return pixels


def test_penn_scale_follows_equations_37_and_38():
    neck, belly, face, right_shoulder = to_paper_scale(upright_penn_body(), width=480, height=360)[0, :4]
    scale = 50 / 100
    np.testing.assert_allclose(neck, [0, (100 / 360 - 0.5) / scale])
    np.testing.assert_allclose(belly, [0, (150 / 360 - 0.5) / scale])
    np.testing.assert_allclose(face, [(60 / 480 - 0.5) * 480 / (360 * scale), (60 / 360 - 0.5) / scale])
    assert right_shoulder[0] < 0


@pytest.mark.parametrize("hips", [np.nan, [240, 100]])
def test_penn_scale_survives_a_missing_or_vanishing_trunk(hips):
    pixels = upright_penn_body(frames=3)
    pixels[1, [7, 8]] = hips
    faces = to_paper_scale(pixels, 480, 360)[:, 2]
    np.testing.assert_allclose(faces[1], faces[0])
    assert np.abs(to_paper_scale(pixels[1:2], 480, 360)[:, 2]).max() < 2


def test_odd_subjects_train(load):
    (split,) = load("utd-mhad")
    assert (split.train.subjects, split.test.subjects, split.train.labels) == (["1"], ["2"], ["squat"])
    np.testing.assert_allclose(split.train.clips[0].positions[1, 0], values(20, 3, 4)[..., 1], rtol=1e-6)


def test_msrc_segments_count_from_the_first_frame_with_somebody(tmp_path):
    write_msrc(tmp_path)
    (recording,) = msrc12.load_recordings(tmp_path).train.recordings
    assert bounds(recording) == [(10, 40), (50, 110)]
    assert msrc12.action_points(recording.clip) == [60, 100]
    (split,) = load_splits("msrc12", tmp_path)
    assert (split.test.labels, split.test.recordings) == (["kick", "kick"], [])


def test_msrc_is_cut_round_action_points_without_sep_files(tmp_path):
    write_msrc(tmp_path, with_bounds=False)
    with pytest.warns(JointwiseWarning, match="action points"):
        (recording,) = msrc12.load_recordings(tmp_path).train.recordings
    assert bounds(recording) == [(20, 78), (78, 133)]


def test_utkinect_labels_are_frame_numbers_not_rows(load):
    (recording,) = load("utkinect")[0].train.recordings
    assert [segment.label for segment in recording.segments] == ["pull", "push"]
    assert bounds(recording) == [(1, 4), (4, 6)]
    np.testing.assert_allclose(recording.clip.timestamps * 60, [8, 10, 14, 20, 24, 28, 32])


def test_sbu_is_in_metres_and_tests_each_pair_once(load):
    splits = load("sbu")
    assert [split.test.subjects for split in splits] == [["s01s02"], ["s02s03"], ["s01s03"], ["s02s01"], ["s04s02"]]
    np.testing.assert_allclose(splits[0].test.clips[0].positions[0, 1, 0], [0.64, -0.48, 2.56], rtol=1e-6)


@pytest.mark.parametrize("name", ["g3d", "g3d-cut"])
def test_g3d_leaves_out_the_fifth_subject(load, name):
    (split,) = load(name)
    assert (set(split.train.subjects), set(split.test.subjects)) == ({"4"}, {"6"})


def test_g3d_cuts_a_clip_round_each_run_of_action_points(load):
    train = load("g3d")[0].train
    assert train.labels == ["Steer", "Clap"]
    assert [clip.frames for clip in train.clips] == [53, 30]
    assert train.clips[0].positions[0, 0, 0, 0] == 102


@pytest.mark.parametrize(("name", "recordings", "classes"), [("uw-iom", (15, 5), 17), ("shrec21", (108, 72), 17)])
def test_sets_that_are_given_as_manifests(real_data, name, recordings, classes):
    (split,) = load_splits(name, real_data / name.replace("-", "_"))
    assert (len(split.train.recordings), len(split.test.recordings)) == recordings
    assert len(set(split.train.labels)) == classes
