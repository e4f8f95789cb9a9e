"""The real networks on real videos. The waving person is 64 pixels tall."""

import numpy as np
import pytest

import jointwise as jw
from jointwise.data import Facts
from jointwise.data.clip import MIN_CONFIDENCE
from jointwise.data.tracking import Tracking
from tests.video.filming import film, images_of

pytestmark = pytest.mark.filterwarnings("error::jointwise.JointwiseWarning")

# What MediaPipe 0.10.33 gives in three frames, for the nose, both shoulders, both wrists, the left hip and ankle.
JOINTS = [0, 11, 12, 15, 16, 23, 27]
MEDIAPIPE = {
    10: [[78.4, 40.2], [85.8, 47.0], [71.9, 46.6], [102.7, 42.0], [55.1, 41.3], [82.8, 69.2], [82.5, 99.5]],
    50: [[78.4, 40.5], [86.3, 47.2], [72.3, 48.0], [89.1, 69.3], [68.7, 69.1], [83.2, 69.8], [82.6, 98.7]],
    100: [[79.2, 42.8], [87.2, 49.5], [73.7, 50.2], [95.7, 66.9], [64.2, 67.0], [83.7, 70.4], [83.5, 100.0]],
}


@pytest.fixture(scope="module")
def whole(real_data, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JOINTWISE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("JOINTWISE_POSE_MODELS", str(real_data / "video/models"))
        return jw.read(real_data / "video/kth_handwaving.avi")


@pytest.fixture
def wave(whole):
    """The poses in the images of ``waving``."""
    return whole.positions[80:120]


def assert_close(positions, expected):
    distances = np.linalg.norm(positions - expected, axis=-1)
    assert np.median(distances) < 1
    assert np.quantile(distances, 0.95) < 3


def test_the_wrists_rise_and_fall(whole):
    assert (whole.positions.shape, whole.fps, whole.up, whole.channels) == ((581, 1, 33, 2), 25, "-y", "xyc")
    assert whole.seen.all(axis=2).mean() >= 0.95
    y = dict(zip(whole.skeleton.joints, whole.positions[:, 0, :, 1].T, strict=True))
    for side in ("left", "right"):
        is_high, is_low = y[f"{side}_wrist"] < y["nose"], y[f"{side}_wrist"] > y[f"{side}_shoulder"] + 10
        assert np.count_nonzero(np.diff(is_high[is_high | is_low])) >= 20


def test_joints_are_where_mediapipe_puts_them(whole):
    assert_close(whole.positions[list(MEDIAPIPE), 0][:, JOINTS], np.array(list(MEDIAPIPE.values())))


@pytest.mark.parametrize(
    ("name", "stored", "options"),
    [
        ("h264.mp4", np.copy, {}),
        ("hevc.mov", np.copy, {"codec": "libx265"}),
        ("vp9.webm", np.copy, {"codec": "libvpx-vp9"}),
        ("turned.mp4", np.rot90, {"rotation": -90}),
        ("narrow.mp4", lambda image: image.repeat(2, axis=1), {"pixel_aspect": 0.5}),
    ],
)
def test_the_same_video_in_another_form_gives_the_same_poses(name, stored, options, wave, waving, samples, tmp_path):
    clip = jw.read(film(tmp_path / name, list(map(stored, waving)), **options))
    assert clip.fps == 25
    assert clip.timestamps == pytest.approx(np.arange(40) / 25, abs=1e-3)
    assert_close(clip.positions, wave)


def test_a_variable_rate_keeps_the_times(wave, waving, samples, tmp_path):
    kept = [*range(10), *range(10, 28, 3), 28, 29, 31, 32, 36, 37, 39]
    clip = jw.read(film(tmp_path / "a.mp4", [waving[at] for at in kept], times=np.divide(kept, 25)))
    assert clip.frame_edges()[:-1] == pytest.approx(np.divide(kept, 25), abs=1e-3)
    assert_close(clip.positions, wave[kept])


def test_a_large_video_has_its_own_pixels(wave, waving, samples, tmp_path):
    from PIL import Image

    large = [np.asarray(Image.fromarray(image).resize((1280, 960))) for image in waving[:6]]
    assert_close(jw.read(film(tmp_path / "a.mp4", large)).positions / 8, wave[:6])


def test_people_in_turn_are_kept_apart(samples):
    clip = jw.read(samples / "people_in_turn.mp4")
    present = clip.seen.any(axis=2)
    assert clip.person_ids == ("0", "1", "2", "3", "4", "5")
    visits = [(80, 185), (240, 435), (520, 685), (765, 855), (945, 1185), (1255, 1345)]
    for person, (start, end) in enumerate(visits):
        assert present[start:end, person].mean() >= 0.95
        assert present[start:end].sum() == present[start:end, person].sum()
    for start, end in [(0, 58), (200, 222), (450, 500), (700, 740), (870, 920), (1200, 1230), (1365, 1394)]:
        assert not present[start:end].any()
    outside = ((clip.positions < 0) | (clip.positions > [768, 432])).any(axis=3)
    assert outside.sum() > 50
    assert clip.confidence[outside].max() < MIN_CONFIDENCE


def test_people_side_by_side_keep_their_slots(wave, waving, samples, tmp_path):
    path = film(tmp_path / "a.mp4", [np.hstack(pair) for pair in zip(waving[:15], waving[20:35], strict=True)])
    left, right = sorted(jw.read(path).positions.swapaxes(0, 1), key=np.mean)
    assert_close(left, wave[:15, 0])
    assert_close(right - [160, 0], wave[20:35, 0])
    assert jw.read(path, people=1).people == 1


def test_somebody_who_is_hidden_for_a_moment_stays_the_same_person(waving, samples, tmp_path):
    clip = jw.read(film(tmp_path / "a.mp4", waving[:10] + [waving[0] * 0] * 10 + waving[20:]))
    assert clip.people == 1
    assert clip.seen[[0, 8, 30, 39]].all()
    assert not clip.seen[10:20].any()


def test_hands(samples, tmp_path):
    (image,) = images_of(samples / "people_in_turn.mp4", 660, 661)
    # The wrist, thumb, index and little finger, from MediaPipe 0.10.33.
    expected = np.array([[57.6, 82.3], [45.3, 72.6], [47.3, 74.6], [49.7, 85.5]])
    hand = jw.read(film(tmp_path / "hand.mp4", [image[50:150, 340:440]] * 5), track="hands")
    assert (hand.skeleton.name, hand.people) == ("hand21", 1)
    assert np.linalg.norm(hand.positions[-1, 0, [0, 4, 8, 20]] - expected, axis=1).max() < 3

    both = jw.read(film(tmp_path / "both.mp4", [image] * 5), track="both", channels="xyzc")
    joints = dict(zip(both.skeleton.joints, both.positions[-1, 0], strict=True))
    assert np.linalg.norm(joints["left_hand_root"][:2] - [340, 50] - expected[0]) < 6
    assert joints["left_hand_root"][2] == pytest.approx(joints["left_wrist"][2], abs=1e-3)
    assert np.isnan(joints["right_index_4"]).all()  # behind the body

    like_it = jw.read(tmp_path / "both.mp4", like=Facts.of([both]))
    assert (like_it.tracking, like_it.channels) == (Tracking("both"), "xyzc")


def test_depth_is_in_proportion(short, estimated):
    path = short("a.mp4")
    flat, deep = jw.read(path), jw.read(path, channels="xyzc")
    assert estimated == ["a.mp4"]
    assert np.array_equal(deep.positions[..., :2], flat.positions)
    nose, hip, knee = deep.positions[0, 0, [0, 23, 25]]
    assert nose[2] < hip[2]  # The person faces the camera.
    assert 1 < np.linalg.norm(knee - hip) / np.linalg.norm((knee - hip)[:2]) < 1.2


def test_a_video_with_nobody_in_it_is_named(samples, tmp_path):
    with pytest.raises(jw.JointwiseError, match=r"room\.mp4: nobody was found"):
        jw.read(film(tmp_path / "room.mp4", images_of(samples / "people_in_turn.mp4", 40, 50), fps=10))


def test_a_truncated_video_warns_each_time(whole, samples, tmp_path):
    (tmp_path / "cut.avi").write_bytes((samples / "kth_handwaving.avi").read_bytes()[:100_000])
    for _ in range(2):
        with pytest.warns(jw.JointwiseWarning, match=r"cut\.avi: it is cut short, so only 1\.0 s of 23\.2 s"):
            clip = jw.read(tmp_path / "cut.avi")
    assert_close(clip.positions[:15], whole.positions[:15])
