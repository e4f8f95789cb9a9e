import contextlib

import numpy as np
import pytest

from jointwise.data import JointwiseError
from jointwise.io.read import is_clip, make_options, read, read_clips
from tests.io.pose_writers import WRITERS, moving_joints

every_format = pytest.mark.parametrize("name", WRITERS)


def written(name, folder, frames, seed=0):
    write, joints, dims = WRITERS[name]
    positions = moving_joints(frames, joints, dims, seed)
    return write(folder, positions), positions


@every_format
@pytest.mark.parametrize("seed", range(3))
def test_write_then_read_gives_the_clip_back(name, seed, tmp_path):
    path, positions = written(name, tmp_path, frames=3 + 5 * seed, seed=seed)
    clip = read(path)
    assert is_clip(path)
    assert clip.format == name
    np.testing.assert_allclose(clip.positions[:, 0], positions, atol=1e-6)
    np.testing.assert_array_equal(read(path, format=name).positions, clip.positions)


def damaged(data, rng):
    start = rng.integers(len(data))
    end = start + rng.integers(1, 40)
    yield data[:start]
    yield data[:start] + rng.permutation(bytearray(data[start:end])).tobytes() + data[end:]
    yield data[:start] + rng.bytes(4) + data[start + 4 :]
    yield rng.permutation(bytearray(data)).tobytes()


@every_format
@pytest.mark.filterwarnings("ignore")
def test_damaged_bytes_give_only_the_projects_error(name, tmp_path):
    path, _ = written(name, tmp_path, frames=3)
    file = min(path.iterdir()) if path.is_dir() else path
    data, rng = file.read_bytes(), np.random.default_rng(0)
    for _ in range(15):
        for variant in damaged(data, rng):
            file.write_bytes(variant)
            is_clip(path)
            for options in (make_options(), make_options(format=name)):
                try:
                    read_clips(path, options)
                except JointwiseError as error:
                    assert str(tmp_path) in str(error)


@every_format
def test_a_folder_of_whole_clips_is_not_a_clip(name, tmp_path):
    for take in range(3):
        (tmp_path / "new").mkdir()
        path, _ = written(name, tmp_path / "new", frames=6)
        path.rename(tmp_path / f"take{take}{path.suffix}")
        with contextlib.suppress(FileNotFoundError):
            (tmp_path / "new").rmdir()
    assert not is_clip(tmp_path)


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"c3d", "matlab", "pyskl", "npy", "npz", "npy-frames"}))
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_saved_on_windows_reads_the_same(name, encoding, tmp_path):
    path, positions = written(name, tmp_path, frames=3)
    for file in tmp_path.iterdir():
        file.write_text(file.read_text(), encoding=encoding, newline="\r\n")
    np.testing.assert_allclose(read(path).positions[:, 0], positions, atol=1e-6)
