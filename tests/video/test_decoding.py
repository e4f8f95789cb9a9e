import numpy as np
import pytest

from jointwise import JointwiseError
from jointwise.video.decoding import Video
from tests.video.filming import film

UPRIGHT = np.zeros((32, 64, 3), np.uint8)
UPRIGHT[:16, :16] = 255, 0, 0
NOISE = list(np.random.default_rng(0).integers(0, 255, (75, 32, 32, 3), np.uint8))


def rgb_frames(path):
    with Video.open(path) as video:
        return [(frame.time, frame.rgb()) for frame in video]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_frames_are_upright(rotation, mirrored, tmp_path):
    stored = np.rot90(UPRIGHT[:, ::-1] if mirrored else UPRIGHT, -rotation // 90)
    ((_, image),) = rgb_frames(film(tmp_path / "a.mp4", [stored], rotation=rotation, mirrored=mirrored))
    assert image.shape == UPRIGHT.shape
    assert abs(image.astype(int) - UPRIGHT).mean() < 3


def test_pixels_are_made_square_before_they_are_turned(tmp_path):
    ((_, image),) = rgb_frames(film(tmp_path / "a.mp4", [np.rot90(UPRIGHT)[:, ::2]], rotation=-90, pixel_aspect=2))
    assert image.shape == UPRIGHT.shape
    assert abs(image.astype(int) - UPRIGHT).mean() < 5


@pytest.mark.parametrize("name", ["a.mov", "a.mkv", "a.avi", "a.mts", "a.flv", "http:50%d #1.mp4"])
def test_containers_give_every_frame_at_its_time(name, tmp_path):
    with Video.open(film(tmp_path / name, NOISE[:20])) as video:
        times = [frame.time for frame in video]
    assert times == pytest.approx(np.arange(20) / 25, abs=1e-3)
    assert video.damage is None


def test_joined_recordings_keep_time(tmp_path):
    part = film(tmp_path / "part.mts", NOISE).read_bytes()
    (tmp_path / "joined.mts").write_bytes(part * 2)
    assert [time for time, _ in rgb_frames(tmp_path / "joined.mts")] == pytest.approx(np.arange(150) / 25, abs=1e-3)


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})])
def test_a_truncated_video_is_read_as_far_as_it_goes(name, options, tmp_path):
    path = film(tmp_path / name, NOISE, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with Video.open(path) as video:
        assert 25 < len(list(video)) < 45
    assert "cut short" in video.damage


def test_what_is_no_video_is_named(tmp_path):
    import av

    silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
    silence.rate = 8000
    with av.open(str(tmp_path / "sound.mov"), "w") as sound:
        sound.mux(sound.add_stream("pcm_s16le", rate=8000, layout="mono").encode(silence))
    with pytest.raises(JointwiseError, match=r"sound\.mov: it has no video stream"):
        Video.open(tmp_path / "sound.mov")
    (tmp_path / "text.mp4").write_text("hello")
    with pytest.raises(JointwiseError, match=r"text\.mp4: cannot be read as a video"):
        Video.open(tmp_path / "text.mp4")


def test_a_file_cannot_lead_to_another_or_to_the_network(server, tmp_path):
    film(server.folder / "a.mts", NOISE[:5]).rename(server.folder / "a.ts")
    film(tmp_path / "other.mp4", NOISE[:5])
    playlists = {
        "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{server.url}/a.ts\n#EXT-X-ENDLIST\n",
        "list.mp4": "ffconcat version 1.0\nfile other.mp4\n",
    }
    for name, text in playlists.items():
        (tmp_path / name).write_text(text)
    for path in (*(tmp_path / name for name in playlists), f"{server.url}/a.ts"):
        with pytest.raises(JointwiseError):
            Video.open(path)
    assert not server.requests
