"""Rows that each belong to a frame and a person, put in their places in a clip."""

import re
from dataclasses import dataclass

import numpy as np

from jointwise.data import JointwiseError
from jointwise.io.parsing.assembly import check_size
from jointwise.io.parsing.cells import parse_number
from jointwise.io.parsing.frames import MAX_SKIPPED_FRAMES, MAX_TRACKS
from jointwise.io.parsing.tables.columns import TextColumn, is_missing

_LARGEST_FRAME_NUMBER = 2**53
_FRAME_FILE = re.compile(r"(?:.*[/\\])?[^\W\d]\D*(\d+)(?:\.[A-Za-z]+)?|(\d+)\.[A-Za-z]+")


@dataclass(frozen=True)
class Places:
    """``(rows,)`` indices on the axes of frames and people, and the people's names if the file tracks them."""

    frame: np.ndarray
    slot: np.ndarray
    person_ids: list[str] | None

    @property
    def frames(self) -> int:
        return int(self.frame.max()) + 1

    @property
    def people(self) -> int:
        return int(self.slot.max()) + 1

    def spread(self, source: object, values: np.ndarray, joint: np.ndarray | None = None) -> np.ndarray:
        """``(frames, people, joints, channels)``, NaN where there is no row.

        Args:
            source: The file, for messages.
            values: ``(rows, people, joints, channels)``; people side by side in a row get slots side by side.
            joint: ``(rows,)`` index of each row's joint, where a row holds only one.
        """
        _, in_row, joints, channels = values.shape
        joints = joints if joint is None else int(joint.max()) + 1
        check_size(source, self.frames, self.people * in_row, joints, channels)
        spread = np.full((self.frames, self.people, in_row, joints, channels), np.nan, dtype=np.float32)
        if joint is None:
            spread[self.frame, self.slot] = values
        else:
            spread[self.frame, self.slot, :, joint] = values[:, :, 0]
        return spread.reshape(self.frames, -1, joints, channels)


def frame_number(cell: str) -> float:
    """A whole number, or the one in a name such as ``frame_0012.png``; ValueError for anything else."""
    named = _FRAME_FILE.fullmatch(cell)
    number = parse_number(named[1] or named[2] if named else cell)
    if not number.is_integer() or abs(number) > _LARGEST_FRAME_NUMBER:
        raise ValueError(f"{cell!r} is no frame number")
    return number


def frames_from_numbers(source: object, numbers: np.ndarray, first: int | None = None) -> np.ndarray:
    """Frames counted from ``first``, by default the lowest number. Numbers that are skipped stay as empty frames."""
    lowest, highest = int(numbers.min()), int(numbers.max())
    longest = MAX_SKIPPED_FRAMES + 100 * len(numbers)
    start = lowest if first is None or highest > longest else min(first, lowest)
    if highest - start > longest:
        raise JointwiseError(
            f"{source}: its {len(numbers):,} rows are spread over frames {start:,} to {highest:,}; "
            "correct the frame numbers, or name the column time if it holds times"
        )
    return (numbers - start).astype(np.int64)


def place(frame: np.ndarray, people: TextColumn | None, rows_are_people: bool = True) -> Places:
    """A slot for each row.

    Args:
        frame: ``(rows,)`` index of each row's frame.
        people: Whose each row is, where the file says; a cell is empty for somebody who was not tracked.
        rows_are_people: Whether a row is a whole pose, so that untracked rows of one frame are different people.
    """
    people = people or TextColumn([""], np.zeros(len(frame), dtype=np.int64))
    names = [name for name in people.distinct if not is_missing(name)]
    numbers = {name: number for number, name in enumerate(names)}
    person = np.array([numbers.get(name, len(names)) for name in people.distinct])[people.codes]
    if rows_are_people:
        untracked = person == len(names)
        person[untracked] += repeats_before(frame[untracked])
    count = int(person.max()) + 1
    if count > MAX_TRACKS:
        pairs, pair = np.unique(frame * count + person, return_inverse=True)
        place_in_frame = repeats_before(pairs // count)
        if count > 2 * (place_in_frame.max() + 1):  # not a crowd, but the fragments of a few people's tracks
            return Places(frame, place_in_frame[pair], None)
    others = [f"untracked {number + 1}" for number in range(count - len(names))]
    return Places(frame, person, names + others if names else None)


def repeats_before(*keys: np.ndarray) -> np.ndarray:
    """``(rows,)``: how many earlier rows have the same values in all of these ``(rows,)`` keys."""
    order = np.lexsort(keys)
    rank = np.arange(len(order))
    starts_group = rank == 0
    for key in keys:
        starts_group[1:] |= np.diff(key[order]) != 0
    repeats = np.empty_like(order)
    repeats[order] = rank - np.maximum.accumulate(rank * starts_group)
    return repeats
