"""From frames that list their people to arrays: frames in order, skipped ones kept, a slot a person."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jointwise.data import Clip, JointwiseError, Skeleton
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.assembly import check_size, make_clip
from jointwise.io.parsing.channels import channel_count, channels_of, looks_normalised, split_channels
from jointwise.io.parsing.frame_names import Place

MAX_SKIPPED_FRAMES = 200_000
"""How many frames a file's numbering may skip, beside a hundred for each frame that it holds."""
MAX_TRACKS = 32
"""A slot for each of more tracks, most of them brief, would make memory grow with the square of the length."""
_LONGEST_STEP_SECONDS = 5


class Person(NamedTuple):
    """Somebody in one frame.

    Attributes:
        values: ``(joints, channels)``, or ``(values, 1)`` where a flat list does not show how they divide.
        track: Who it is, where the file says.
        joints: The joints' names, where each frame states them. They may differ between frames.
        channels: What the values are, such as ``xyc``, where each frame states it.
    """

    values: np.ndarray
    track: str | None = None
    joints: tuple[str, ...] | None = None
    channels: str | None = None


class Frame(NamedTuple):
    """The people in a frame, with its number and time where the file states them."""

    people: Sequence[Person]
    number: int | None = None
    seconds: float | None = None

    def at(self, place: Place) -> "Frame":
        """This frame where its name puts it."""
        return Frame(self.people, place.number, place.seconds if self.seconds is None else self.seconds)


class Stack(NamedTuple):
    """Frames as arrays. ``values`` is ``(frames, people, joints, channels)``, NaN where nobody is."""

    values: np.ndarray
    timestamps: np.ndarray | None = None
    person_ids: list[str] | None = None
    joints: tuple[str, ...] | None = None
    channels: str | None = None

    @property
    def joint_count(self) -> int:
        return self.values.shape[2]

    def unflattened(self, options: ReadOptions, source: object) -> "Stack":
        """With flat lists of values divided into joints and channels."""
        frames, people, width, channels = self.values.shape
        if channels > 1:
            return self
        channels = channel_count(self.values.reshape(-1, width), options, source)
        return self._replace(values=self.values.reshape(frames, people, -1, channels))

    def clip(
        self,
        options: ReadOptions,
        *,
        source: object,
        format: str,
        channels: str | None = None,
        joints: Skeleton | Sequence[str] | None = None,
        in_image: bool = False,
        **stated: Any,
    ) -> Clip:
        """The clip, through `make_clip`. With ``in_image``, x and y from 0 to 1 are shares of an image."""
        values = self.unflattened(options, source).values
        guessed = None if channels or self.channels else channels_of(values, options, source)
        positions, confidence = split_channels(values, channels or self.channels or guessed or "")
        return make_clip(
            positions,
            options,
            source=source,
            format=format,
            joints=joints or self.joints,
            confidence=confidence,
            guessed_channels=guessed,
            timestamps=self.timestamps,
            person_ids=self.person_ids,
            normalised=(in_image or positions.shape[3] == 2) and looks_normalised(positions),
            **stated,
        )


def points(values: Any, channels: int) -> np.ndarray:
    """``(joints, channels)`` from flat or nested numbers, with NaN for null."""
    return np.array(values, dtype=np.float32).reshape(-1, channels)


def stack(
    frames: Sequence[Frame], options: ReadOptions, source: object, usual: tuple[int, int], first: int | None = None
) -> Stack:
    """Frames as arrays.

    Args:
        frames: In any order, if they are numbered or timed.
        options: What the user said.
        source: The file, for messages.
        usual: The format's usual joints and channels, for a clip with nobody in it.
        first: The number of a video's first frame, for formats that write nothing while nobody is seen.
    """
    if not frames:
        raise JointwiseError(f"{source}: it holds no frames; export it again")
    rows, timestamps = _rows(frames, source, first)
    present: dict[int, list[Person]] = {}
    for row, frame in zip(rows, frames, strict=True):
        present.setdefault(row, []).extend(frame.people)
    everybody = [person for row in sorted(present) for person in present[row]]
    if not everybody:
        skeleton = options.skeleton or (options.trained and options.trained.skeleton)
        shape = (max(rows) + 1, 1, len(skeleton) if skeleton else usual[0], usual[1])
        return Stack(np.full(shape, np.nan, dtype=np.float32), timestamps)

    joints, columns = _joint_columns(everybody, source)
    slots = _track_slots(everybody, list(present.values()))
    people = len(slots) if slots else max(map(len, present.values()))
    shape = (max(rows) + 1, people, len(joints or everybody[0].values), everybody[0].values.shape[1])
    check_size(source, *shape)
    values = np.full(shape, np.nan, dtype=np.float32)
    for row, listed in present.items():
        for place, person in enumerate(listed):
            values[row, slots.get(person.track, place)][columns[person.joints]] = person.values
    if joints and set(joints) == set(counted := [str(joint) for joint in range(len(joints))]):
        values, joints = values[:, :, [joints.index(joint) for joint in counted]], None  # numbers are no names
    return Stack(values, timestamps, [str(track) for track in slots] or None, joints, everybody[0].channels)


def _rows(frames: Sequence[Frame], source: object, first: int | None) -> tuple[list[int], np.ndarray | None]:
    """Each frame's place in the clip, and the clip's timestamps."""
    numbers = [frame.number for frame in frames if frame.number is not None]
    seconds = np.array([frame.seconds for frame in frames], dtype=np.float64)
    timed = len(frames) > 1 and np.isfinite(seconds).all() and np.ptp(seconds) > 0
    if len(numbers) == len(frames):
        rows = _numbered_rows(numbers, first, source)
    else:
        rows = np.argsort(np.argsort(seconds, kind="stable")).tolist() if timed else list(range(len(frames)))
    if not timed:
        return rows, None
    order = np.argsort(rows, kind="stable")
    timestamps = np.interp(np.arange(max(rows) + 1), np.take(rows, order), seconds[order] - seconds.min())
    if (step := np.median(np.diff(timestamps)) if len(timestamps) > 1 else 0) > _LONGEST_STEP_SECONDS:
        raise JointwiseError(
            f"{source}: its frames are {step:,.0f} s apart, which is no sequence; give a video's frames"
        )
    return rows, timestamps


def _numbered_rows(numbers: list[int], first: int | None, source: object) -> list[int]:
    runs = [number for at, number in enumerate(numbers) if not at or number != numbers[at - 1]]
    if len(set(runs)) < len(runs):
        raise JointwiseError(f"{source}: its frame numbers start over, as if of several videos; save a file a video")
    most = MAX_SKIPPED_FRAMES + 100 * len(numbers)
    start = min(numbers) if first is None or max(numbers) > most else min(first, *numbers)
    if max(numbers) - start > most:
        raise JointwiseError(
            f"{source}: its {len(runs):,} frames are numbered from {start:,} to {max(numbers):,}, which is no "
            "sequence; number them as in the video"
        )
    return [number - start for number in numbers]


def _joint_columns(
    everybody: list[Person], source: object
) -> tuple[tuple[str, ...] | None, dict[tuple[str, ...] | None, slice | list[int]]]:
    """All joints' names, and where each list of names goes among them."""
    name_lists = list(dict.fromkeys(person.joints for person in everybody))
    shapes = {person.values.shape[1:] if None not in name_lists else person.values.shape for person in everybody}
    if len(shapes) > 1:
        one, other, *_ = sorted(shapes)
        raise JointwiseError(
            f"{source}: its people differ in their joints or values, {one} and {other}; export it again with one model"
        )
    if None in name_lists:
        return None, dict.fromkeys(name_lists, slice(None))
    longest_first = sorted(filter(None, name_lists), key=len, reverse=True)
    if any(len(set(names)) < len(names) for names in longest_first):
        raise JointwiseError(f"{source}: a joint is named twice for one person; give each joint its own name")
    column = {name: at for at, name in enumerate(dict.fromkeys(name for names in longest_first for name in names))}
    return tuple(column), {names: [column[name] for name in names] for names in longest_first}


def _track_slots(everybody: list[Person], frames: list[list[Person]]) -> dict[str | None, int]:
    """A slot for each track, or none if the file does not tell people apart."""
    tracks = dict.fromkeys(person.track for person in everybody)
    if None in tracks or len(tracks) > max(MAX_TRACKS, 2 * max(map(len, frames))):
        return {}
    if any(len({person.track for person in people}) < len(people) for people in frames):
        return {}
    return {track: slot for slot, track in enumerate(tracks)}
