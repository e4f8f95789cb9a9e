"""Real tabular files, against values that independent readers gave."""

from collections import Counter

import numpy as np
import pytest

from jointwise.data import JointwiseWarning
from jointwise.io.options import ReadOptions
from jointwise.io.poses.table import label_segments
from jointwise.io.read import is_clip, read

pytestmark = pytest.mark.filterwarnings("ignore::jointwise.data.JointwiseWarning")

OPEN_FIELD = "deeplabcut/m3v1mp4DLC_resnet50_openfieldAug20shuffle1_30000.h5"
KINECT = "kinect/v2_labanotation_Ges01_wavehand.csv"
CLIMB = "mediapipe/long_Frame_LandmarkID_cut.csv"
KICK = "mediapipe/wide_landmark_N_presence.csv"
SQUAT = "mediapipe/wide_named_subset_label_squat.csv"
SWING = "mediapipe/wide_numbered_columns_BODYSWING.txt"


@pytest.fixture
def sample(real_data):
    return lambda name: read(real_data / "formats" / name)


@pytest.mark.parametrize(
    ("name", "shape", "frame", "joint", "position", "confidence"),
    [
        ("deeplabcut/deepof_madlc.csv", (97, 2, 14), 0, "Nose", (188.547, 379.996), 0.991),
        ("deeplabcut/deepof_madlc.h5", (100, 2, 14), 0, "Nose", (188.547, 379.996), 0.991),
        ("deeplabcut/deepof_single.csv", (97, 1, 14), 0, "Nose", (280.45084, 328.91183), 0.999996),
        ("deeplabcut/deepof_single.h5", (100, 1, 14), 0, "Nose", (321.78641, 279.99442), 0.9999995),
        (OPEN_FIELD, (2330, 1, 4), 0, "snout", (77.297806, 88.87558), 0.995445),
        (KINECT, (154, 1, 25), 0, "left_wrist", (-0.228949, -0.319949, 2.59288), None),
        (CLIMB, (200, 1, 33), 0, "left_wrist", (196.99503, 179.91108, 98.022614), None),
        (KICK, (58, 1, 33), 1, "left_wrist", (0.04820969, 0.65703398, 0.00181119), 0.987112),
        (SQUAT, (853, 1, 9), 0, "left_hip", (0.55966103, 0.44954503, -0.00366163), None),
        (SWING, (58, 1, 33), 0, "left_wrist", (0.61851406, 1.7406603, -0.60577881), 0.02056539),
        ("sleap/deepof_single.analysis.h5", (101, 1, 14), 0, "Nose", (319.14166, 277.00745), None),
        ("sleap/minimal_instance.analysis.csv", (1, 1, 2), 0, "A", (205.93005, 187.88964), None),
        ("sleap/social_mice.analysis.h5", (21690, 1, 11), 0, "nose", (176.16988, 391.77704), None),
        ("trc/Pose2Sim_markers.trc", (100, 1, 21), 0, "LWrist", (0.35463254, 0.93773773, -1.4579501), None),
        ("trc/pyomeca_markers.trc", (93, 1, 51), 0, "ASISl", (733.7041, 80.9832, 191.8668), None),
    ],
)
def test_stated_values(sample, name, shape, frame, joint, position, confidence):
    clip = sample(name)
    at = frame, 0, clip.skeleton.joints.index(joint)
    assert clip.positions.shape[:3] == shape
    assert clip.positions[at] == pytest.approx(position, rel=1e-6)
    assert confidence is None or clip.confidence[at] == pytest.approx(confidence, rel=1e-6)


def test_deeplabcut(sample):
    pair = sample("deeplabcut/deepof_madlc.csv")
    assert pair.person_ids == ("mouse_black_tail", "mouse_white_tail")
    assert (pair.confidence < 0.1).sum() == 679
    assert sample("deeplabcut/deepof_single.csv").seen.all()
    assert sample(OPEN_FIELD).skeleton.joints == ("snout", "leftear", "rightear", "tailbase")


def test_kinect(sample):
    clip = sample(KINECT)
    assert (clip.skeleton.name, clip.fps) == ("kinect25", pytest.approx(30, abs=0.5))
    assert Counter(clip.confidence.ravel().tolist()) == {1: 3837, 0.5: 13}


def test_mediapipe(sample):
    climb, kick, squat, swing = clips = [sample(name) for name in (CLIMB, KICK, SQUAT, SWING)]
    assert [(clip.up, clip.normalised) for clip in clips] == [("y", False), *[("-y", True)] * 3]
    assert climb.confidence is None
    assert kick.fps == pytest.approx(1000 / 32.79, rel=1e-3)
    assert not kick.seen[0].any()
    assert squat.fps is None
    assert swing.positions[..., 1].max() == pytest.approx(3.52, abs=0.01)


def test_label_column(real_data):
    segments = label_segments(real_data / "formats" / SQUAT, ReadOptions())
    assert (len(segments), segments[0].label) == (10, "up")
    assert Counter(segment.label for segment in segments for _ in range(segment.frames)) == {"down": 430, "up": 423}


def test_sleap(sample):
    one = sample("sleap/deepof_single.analysis.h5")
    assert one.seen.all()
    assert one.confidence.max() == pytest.approx(1.049, abs=1e-3)
    assert sample("sleap/minimal_instance.analysis.csv").seen.all()
    mouse = sample("sleap/social_mice.analysis.h5")
    assert (mouse.person_ids, mouse.skeleton.joints[2], len(mouse.skeleton.bones)) == (None, "Left ear", 10)
    assert ((~mouse.seen).sum(), (~mouse.seen.any(axis=(1, 2))).sum()) == (14914, 36)
    assert mouse.confidence.max() == pytest.approx(1.41, abs=0.01)


def test_trc(sample):
    clip = sample("trc/Pose2Sim_markers.trc")
    assert (clip.fps, clip.seen.all()) == (60, True)
    with pytest.warns(JointwiseWarning, match="promises 652 frames"):
        assert sample("trc/pyomeca_markers.trc").fps == 100


def test_mouse_recordings(real_data):
    recordings = sorted((real_data / "mouse_open_field").glob("*DeepCut*.csv"))
    assert len(recordings) == 2
    for path in recordings:
        clip = read(path)
        assert (clip.format, clip.positions.shape) == ("deeplabcut", (1998, 1, 18, 2))
        first_row = np.loadtxt(path, delimiter=",", skiprows=3, max_rows=1, dtype=np.float32)
        assert (clip.positions[0, 0] == first_row[2:].reshape(18, 3)[:, :2]).all()


def test_label_files_and_manifests_are_no_poses(real_data):
    others = [
        *(real_data / "formats/labels").glob("*/*"),
        *(real_data / "mouse_open_field").glob("*_*_A_" + "?" * 12 + ".csv"),
    ]
    assert not [path for path in [*others, real_data / "g3d_cut/clips.csv"] if is_clip(path)]
