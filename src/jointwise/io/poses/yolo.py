"""Ultralytics YOLO's pose text: a row a person of class, box, keypoints, and perhaps a score and a track."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from jointwise.data import Clip, JointwiseError
from jointwise.data.errors import warn
from jointwise.data.presets import ESTIMATOR_LAYOUTS
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.frame_folders import FrameFiles
from jointwise.io.parsing.frames import Frame, Person, points, stack
from jointwise.io.parsing.reader import Format
from jointwise.io.parsing.text import opening, text_of

_KEYPOINTS_START = 5  # after the class and the box's centre and size
_USUAL_JOINTS = (17, 21)
_SHARE = r"[ \t]+(?:0(?:\.\d+)?|1(?:\.0+)?|\d(?:\.\d+)?e-\d+)"
_ROW = re.compile(rf"\s*(\d{{1,3}})(?:{_SHARE}){{4}}(?:[ \t]+[-+.\de]+){{4,}}\s*")
_ROWS_SAMPLED = 20
_SAME_BOX = 0.75  # YOLO suppresses boxes that overlap by more than 0.7, so these are not of one image


def _first_rows(path: Path) -> list[str]:
    """The first rows, if they are YOLO's."""
    lines = [line for line in opening(path, ".txt").splitlines() if line.strip()][:_ROWS_SAMPLED]
    classes = [row[1] for line in lines if (row := _ROW.fullmatch(line))]
    # A table whose first column counts frames has a new "class" in every row.
    return lines if len(classes) == len(lines) and (len(lines) < 3 or len(set(classes)) < len(lines)) else []


def _is_one_image(path: Path) -> bool:
    try:
        rows = _rows(_first_rows(path))
    except ValueError:
        return False
    return bool(rows) and not _repeats_boxes(rows)


def _recognises(path: Path) -> bool:
    return bool(_first_rows(path)) or _FILES.is_folder(path)


def _read(path: Path, options: ReadOptions) -> list[Clip]:
    def image(file: Path) -> Frame:
        return Frame([_person(row, options) for row in _rows(text_of(file).splitlines())])

    videos = _FILES.read(path, image) if path.is_dir() else [(str(path), _appended_frames(path, options))]
    clips = []
    for source, frames in videos:
        # A video's frames count from 1, and those without people get no file.
        found = stack(frames, options, source, usual=(17, 3), first=1)
        channels, joints = "xyc"[: found.values.shape[3]], ESTIMATOR_LAYOUTS.get(found.joint_count)
        clips.append(found.clip(options, source=source, format=FORMAT.name, channels=channels, joints=joints))
    return clips


def _rows(lines: Iterable[str]) -> list[np.ndarray]:
    return [np.array(cells, dtype=np.float32) for line in lines if (cells := line.split())]


def _person(row: np.ndarray, options: ReadOptions) -> Person:
    joints, channels = _layout(len(row), options)
    keypoints, extras = np.split(row[_KEYPOINTS_START:], [joints * channels])
    is_tracked = len(extras) == 2 or (len(extras) == 1 and extras[0] >= 1)  # a score is below 1
    return Person(points(keypoints, channels), str(int(extras[-1])) if is_tracked else None)


def _layout(columns: int, options: ReadOptions) -> tuple[int, int]:
    trained = options.trained and options.trained.skeleton
    counts = [len(options.skeleton)] if options.skeleton else [*_USUAL_JOINTS, *([len(trained)] if trained else [])]
    for joints in counts:
        for channels in (len(options.channels),) if options.channels in ("xy", "xyc") else (3, 2):
            if 0 <= columns - _KEYPOINTS_START - joints * channels <= 2:
                return joints, channels
    raise JointwiseError(
        f"a row has {columns} columns, which do not fit {' or '.join(map(str, counts))} keypoints; "
        "give the model's keypoints with `skeleton`, or export it again if it is cut short"
    )


def _appended_frames(path: Path, options: ReadOptions) -> list[Frame]:
    """One file is one image, unless YOLO kept appending a stream's frames to it."""
    rows = _rows(text_of(path).splitlines())
    people = [_person(row, options) for row in rows]
    if all(person.track for person in people):
        frames = _split_at_repeated_tracks(people)
    elif not _repeats_boxes(rows):
        frames = [people]
    elif _is_one_person(rows):
        frames = [[person] for person in people]
    else:
        raise JointwiseError(
            f"{path}: it holds several people over many frames, and nothing marks where a frame ends; "
            "run YOLO on a video file, which gives a text file a frame, or with tracking"
        )
    if len(frames) > 1:
        warn(f"{path}: its rows are read as {len(frames):,} successive frames; any without people are lost")
    return [Frame(people) for people in frames]


def _split_at_repeated_tracks(people: list[Person]) -> list[list[Person]]:
    frames: list[dict[str | None, Person]] = []
    for person in people:
        if not frames or person.track in frames[-1]:
            frames.append({})
        frames[-1][person.track] = person
    return [list(frame.values()) for frame in frames]


def _repeats_boxes(rows: list[np.ndarray]) -> bool:
    boxes = _boxes(rows[:200])
    return bool(np.triu(_overlap(boxes[:, np.newaxis], boxes) > _SAME_BOX, k=1).any())


def _is_one_person(rows: list[np.ndarray]) -> bool:
    boxes = _boxes(rows)
    return bool((_overlap(boxes[:-1], boxes[1:]) > 0.5).mean() >= 0.9)


def _boxes(rows: list[np.ndarray]) -> np.ndarray:
    return np.array([row[1:_KEYPOINTS_START] for row in rows]).reshape(-1, 2, 2)


def _overlap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union of ``(..., centre and size, xy)`` boxes."""
    (a_centre, a_size), (b_centre, b_size) = np.moveaxis(a, -2, 0), np.moveaxis(b, -2, 0)
    shared = np.clip((a_size + b_size) / 2 - abs(a_centre - b_centre), 0, np.minimum(a_size, b_size)).prod(axis=-1)
    return shared / np.maximum(a_size.prod(axis=-1) + b_size.prod(axis=-1) - shared, 1e-12)


_FILES = FrameFiles(".txt", _is_one_image)
FORMAT = Format("yolo", _recognises, _read)
