import struct

import numpy as np
import pytest

from jointwise.data import JointwiseError, JointwiseWarning
from jointwise.io.read import read
from tests.io import pose_writers as write

ANN, BOB = (write.moving_joints(3, 25, 3, seed) for seed in (1, 2))


def test_ntu_bodies_keep_their_slots(tmp_path):
    frames = [{}, {1: ANN[1], 2: BOB[1]}, {2: BOB[2]}]
    clip = read(write.save_lines(tmp_path / "walk.skeleton", write.ntu_lines(frames)))
    assert clip.person_ids == ("1", "2")
    assert clip.seen.all(axis=2).tolist() == [[False, False], [True, True], [False, True]]


@pytest.mark.parametrize("text", ["999999999999\n0", "1\n999999999999", "1\n1\n7\n999999999999"])
def test_ntu_counts_are_not_trusted(text, tmp_path):
    with pytest.raises(JointwiseError, match="promises"):
        read(write.save_lines(tmp_path / "walk.skeleton", [text]))


def test_kinect_ticks_give_the_rate(tmp_path):
    clip = read(write.kinect_json(tmp_path, ANN))
    assert (clip.skeleton.name, clip.up, round(clip.fps)) == ("kinect25", "y", 30)


def test_azure_kinect_has_y_down(tmp_path):
    names = [f"JOINT_{joint}" for joint in range(32)]
    body = {"body_id": 1, "joint_positions": (write.moving_joints(1, 32, 3)[0] * 1000).tolist()}
    frames = [{"bodies": [body], "frame_id": n, "timestamp_usec": n * 200_000} for n in range(3)]
    clip = read(write.save_json(tmp_path / "walk.json", {"frames": frames, "joint_names": names}))
    assert (clip.skeleton.joints, clip.up, clip.person_ids, round(clip.fps)) == (tuple(names), "-y", ("1",), 5)


def rig(tmp_path, rows, head="0 2 0", foot="0 -3 0", frames=None):
    text = f"""HIERARCHY
        ROOT Bip01 Pelvis {{
            OFFSET 9 9 9
            CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
            JOINT Head
            {{
                OFFSET {head}
                CHANNELS 0
                End Site {{ OFFSET 0 1 0 }}
            }}
            JOINT LeftFoot {{ OFFSET {foot} CHANNELS 0 }}
        }}
        MOTION
        Frames: {frames or len(rows)}
        Frame Time: 0.008333"""
    return read(write.save_lines(tmp_path / "walk.bvh", [text, *rows]))


def test_bvh_by_hand(tmp_path):
    clip = rig(tmp_path, ["0 0 0 0 0 0", "1 2 3 90 0 0", "0 0 0 90 90 0"])
    assert (clip.skeleton.joints, clip.skeleton.parents, clip.fps) == (
        ("Bip01 Pelvis", "Head", "LeftFoot"),
        (-1, 0, 0),
        120,
    )
    np.testing.assert_allclose(clip.positions[:, 0, 0], [[0, 0, 0], [1, 2, 3], [0, 0, 0]])
    np.testing.assert_allclose(clip.positions[:, 0, 1], [[0, 2, 0], [-1, 2, 3], [0, 0, 2]], atol=1e-6)


def test_bvh_up_axis(tmp_path):
    assert rig(tmp_path, ["0 3 0 0 0 0"]).up == "y"
    assert rig(tmp_path, ["0 0 0 0 0 0"], head="0 0 2", foot="0 0 -3").up == "z"
    assert rig(tmp_path, ["0 0 3 0 90 0"]).up == "z"  # a rig with y up, stood on a floor with z up
    assert rig(tmp_path, ["0 0.5 0 0 90 0"]).up == "y"  # lying down


def test_bvh_that_promises_more_gives_what_it_holds(tmp_path):
    with pytest.warns(JointwiseWarning, match="promises 999,999,999,999 frames but holds 1"):
        assert rig(tmp_path, ["1 2 3 0 0 0", "1 2"], frames=999_999_999_999).frames == 1


def test_c3d_gaps_are_missing(tmp_path):
    positions = ANN.copy()
    positions[1, 4] = np.nan
    assert np.argwhere(~read(write.c3d(tmp_path, positions)).seen).tolist() == [[1, 0, 4]]


def test_c3d_up_axis(tmp_path):
    standing = np.tile([[500, 500, 1700], [500, 500, 80.0]], (3, 1, 1))
    assert read(write.c3d(tmp_path, standing, ["LFHD", "LANK"], screen=("+X", "+Y"))).up == "z"
    assert read(write.c3d(tmp_path, standing, screen=("+X", "+Y"))).up == "y"
    assert read(write.c3d(tmp_path, standing, screen=("-X", "-Z"))).up == "z"


def test_c3d_subjects_are_people(tmp_path):
    clip = read(write.c3d(tmp_path, ANN[:, :4], ["Ann:LASI", "Ann:RASI", "Bob:RASI", "Bob:LASI"]))
    assert (clip.person_ids, clip.skeleton.joints) == (("Ann", "Bob"), ("LASI", "RASI"))
    np.testing.assert_allclose(clip.positions[:, 1], ANN[:, [3, 2]], atol=1e-6)


def test_c3d_strays_and_props_do_not_merge_subjects(tmp_path):
    labels = ["Ann:LASI", "Ann:RASI", "Ann:C7", "Bob:RASI", "Bob:LASI", "*5", "Box:M1"]
    clip = read(write.c3d(tmp_path, ANN[:, :7], labels))
    assert (clip.person_ids, clip.skeleton.joints) == (("Ann", "Bob"), ("LASI", "RASI", "C7"))
    assert clip.seen[0].tolist() == [[True, True, True], [True, True, False]]


def bare_c3d(path, first, last, frames, parameters=()):
    """Two markers in floats, with only the header's count of frames. The last block is padded."""

    def entry(name, group, content):
        return struct.pack("bb", len(name), group) + name + struct.pack("<h", len(content) + 3) + content + b"\0"

    used = [(b"USED", 1, struct.pack("<bbh", 2, 0, 2)), (b"FRAMES", 1, struct.pack("<bbH", 2, 0, min(frames, 65535)))]
    entries = [(b"POINT", -1, b""), (b"ANALOG", -2, b""), *used, *parameters]
    header = struct.pack("<BBHHHHHfHHf", 2, 0x50, 2, 0, first, last, 0, -1, 3, 0, 100)
    section = bytes([1, 0x50, 1, 84]) + b"".join(entry(*each) for each in entries)
    data = np.tile(np.array([1, 2, 3, 0], dtype="<f4"), 2 * frames).tobytes()
    path.write_bytes(header.ljust(512, b"\0") + section.ljust(512, b"\0") + data + bytes(-len(data) % 512))
    return path


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("first", "last", "frames", "first_frame"),
    [(0, 5, 6, 0), (1, 6, 6, 0), (705, 710, 6, 704), (65530, 65535, 6, 65529), (65500, 65535, 96, 65499)],
)
def test_c3d_frames_count_from_one_and_padding_is_no_frame(tmp_path, first, last, frames, first_frame):
    clip = read(bare_c3d(tmp_path / "a.c3d", first, last, frames))
    assert (clip.frames, clip.first_frame, clip.fps) == (frames, first_frame, 100)


def test_c3d_with_a_malformed_analog_scale(tmp_path):
    assert read(bare_c3d(tmp_path / "a.c3d", 1, 6, 6, [(b"SCALE", 2, struct.pack("<bbf", 4, 0, 1))])).frames == 6
