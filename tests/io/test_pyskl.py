import pickle
from pathlib import Path

import numpy as np
import pytest

from jointwise.data import JointwiseError
from jointwise.io.options import ReadOptions
from jointwise.io.parsing import safe_pickle
from jointwise.io.poses.pyskl import read_labelled
from jointwise.io.read import read
from tests.io import pose_writers as write

PIXELS = write.moving_joints(5, 17, 2) * 640


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_arrays_and_plain_containers_are_built(protocol):
    content = {
        "arrays": [PIXELS, PIXELS.T, PIXELS.swapaxes(0, 1), PIXELS.astype(">f2"), np.zeros(0), np.array(["ü"])],
        "others": (np.int64(3), np.str_("a"), {1}, None, b""),
    }
    np.testing.assert_equal(safe_pickle.loads(pickle.dumps(content, protocol)), content)


def test_reading_runs_no_code(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    with pytest.raises(JointwiseError, match="only arrays and plain containers"):
        read(write.save_pickle(tmp_path / "walk.pkl", [Touch()]))
    assert not (tmp_path / "touched").exists()


def test_labels_stay_as_numbered_and_splits_can_be_picked(tmp_path):
    names = {"S001C001P001R001A001": 1, "S001C001P002R001A007": 7}
    annotations = [write.pyskl_annotation(PIXELS, name, np.int64(label)) for name, label in names.items()]
    path = write.save_pickle(tmp_path / "set.pkl", {"split": {"val": list(names)[1:]}, "annotations": annotations}, 2)
    dataset = read_labelled(path, ReadOptions())
    assert (dataset.labels, dataset.subjects) == (["1", "7"], ["P001", "P002"])
    assert read(dataset.clips[1].source).frames == 5
    assert read_labelled(f"{path}#val", ReadOptions()).labels == ["7"]
    with pytest.raises(JointwiseError, match="no split 'test'; choose from val"):
        read_labelled(f"{path}#test", ReadOptions())


@pytest.mark.parametrize(
    ("annotation", "skeleton", "shape"),
    [
        ({"keypoint": write.moving_joints(5, 25, 3)[np.newaxis]}, "kinect25", (5, 1, 25, 3)),
        ({"keypoint": np.zeros((0, 5, 17, 2))}, "coco17", (5, 1, 17, 2)),
        ({"keypoint": write.scored(PIXELS[:3]), "frame_inds": [1, 1, 2], "total_frames": 5}, "coco17", (5, 2, 17, 2)),
    ],
)
def test_kinds_of_annotation(annotation, skeleton, shape, tmp_path):
    clip = read(write.save_pickle(tmp_path / "walk.pkl", annotation))
    assert (clip.skeleton.name, clip.positions.shape) == (skeleton, shape)
