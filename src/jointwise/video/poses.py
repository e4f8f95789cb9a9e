"""The poses of a whole video, in no more memory than the people who are in it need."""

from dataclasses import dataclass

import numpy as np

_SHORTEST_VISIT = 0.5  # seconds; whoever is seen for less, beside somebody who stays, is a false find
_MOST_SLOTS = 100
_MOST_JOINT_SAMPLES = 30_000_000  # in a clip with a slot for each visitor: 360 MB


@dataclass(frozen=True)
class Poses:
    """A row for each person in each frame that shows them.

    Attributes:
        times: ``(frames,)`` seconds.
        frames: ``(rows,)`` each row's frame, never falling.
        people: ``(rows,)`` each row's person, numbered in order of appearance.
        joints: float32 ``(rows, joints, 4)``: x, y and depth in upright pixels, and confidence.
        fps: The video's stated frame rate.
        damage: Why frames are missing; empty if none are.
    """

    times: np.ndarray
    frames: np.ndarray
    people: np.ndarray
    joints: np.ndarray
    fps: float
    damage: str = ""

    def slots(self) -> dict[int, int]:
        """Each person's slot in a clip. Where a slot each would take too much memory, later people share them."""
        visits = {}
        for person in np.unique(self.people).tolist():
            frames = self.frames[self.people == person]
            visits[person] = frames[0], frames[-1], len(frames) / self.fps
        shortest = min(_SHORTEST_VISIT, max((seconds for *_, seconds in visits.values()), default=0) / 2)
        most = min(_MOST_SLOTS, _MOST_JOINT_SAMPLES // (len(self.times) * self.joints.shape[1]))
        slots: dict[int, int] = {}
        ends: list[int] = []
        for person, (first, last, seconds) in visits.items():
            if seconds < shortest:
                continue
            if len(ends) < most or min(ends, default=first) >= first:
                slots[person] = len(ends)
                ends.append(last)
            else:
                slots[person] = ends.index(min(ends))
                ends[slots[person]] = last
        return slots

    def arrays(self, slots: dict[int, int], dims: int) -> tuple[np.ndarray, np.ndarray]:
        """``(frames, slots, joints, dims)`` positions, NaN where a slot is empty, and their confidence."""
        shape = len(self.times), max(slots.values()) + 1, self.joints.shape[1]
        positions, confidence = np.full((*shape, dims), np.nan, np.float32), np.zeros(shape, np.float32)
        for person, slot in slots.items():
            rows = self.people == person
            positions[self.frames[rows], slot] = self.joints[rows, :, :dims]
            confidence[self.frames[rows], slot] = self.joints[rows, :, 3]
        return positions, confidence
