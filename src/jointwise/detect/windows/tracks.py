"""Labelled recordings as tracks of one person's frames, with the labels in steps of the model's rate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from jointwise.data import Clip, Recording
from jointwise.detect.actors import labels_by_actor
from jointwise.detect.folds import FOLDS
from jointwise.detect.matching import iou, spans_of
from jointwise.detect.presence import Piece, Presence
from jointwise.prepare import Preparation
from jointwise.prepare.streaming import steps_of

_LONGEST_TRACK = 10_000


@dataclass(frozen=True)
class Track:
    """An unbroken, labelled time of one person.

    Attributes:
        positions: ``(steps, people, joints, dims)``.
        spans: ``(actions, 2)`` starts and ends.
        codes: ``(actions,)`` classes.
        fold: That of its recording; None if each recording is cut into folds.
        frames: ``(steps,)`` in the file's numbering.
        owner: The number of its recording, and its person.
    """

    positions: np.ndarray
    spans: np.ndarray
    codes: np.ndarray
    fold: int | None
    frames: np.ndarray
    owner: tuple[int, str | None]

    def ious(self, windows: np.ndarray, classes: int) -> np.ndarray:
        """``(windows, classes)``: each window's best IoU with a bout of each class."""
        best = np.zeros((len(windows), classes), dtype=np.float32)
        for span, code in zip(self.spans[:, None], self.codes, strict=True):
            near = np.flatnonzero((windows[:, 1] > span[0, 0]) & (windows[:, 0] < span[0, 1]))
            best[near, code] = np.maximum(best[near, code], iou(windows[near], span)[:, 0])
        return best

    @property
    def folds(self) -> np.ndarray:
        """``(steps,)``."""
        steps = len(self.positions)
        return np.arange(steps) * FOLDS // steps if self.fold is None else np.full(steps, self.fold)

    @property
    def edges(self) -> np.ndarray:
        """``(steps + 1,)`` the frame at which each step begins, and the end."""
        return np.append(self.frames, self.frames[-1] + 1)

    def background(self) -> np.ndarray:
        """The steps that no label covers."""
        free = np.ones(len(self.positions), dtype=bool)
        for start, end in self.spans:
            free[start:end] = False
        return np.flatnonzero(free)


def tracks_of(
    number: int, recording: Recording, preparation: Preparation, classes: Sequence[str], fold: int | None
) -> Iterator[Track]:
    """The tracks in the labelled time of a tracked recording. Long ones are cut, so that each fits in memory."""
    owned = labels_by_actor(recording, preparation)
    for first, end in recording.spans:
        for person, positions, frames in _presences(recording.clip.between(first, end), preparation):
            segments = [segment for segment in owned.get(person, ()) if segment.label in classes]
            codes = np.array([classes.index(segment.label) for segment in segments], dtype=np.int64)
            parts = np.array_split(np.arange(len(frames)), 1 + len(frames) // _LONGEST_TRACK)
            for part in (slice(steps[0], steps[-1] + 1) for steps in parts if person in owned):
                spans = np.searchsorted(frames[part] + first, spans_of(segments) - 0.5)
                seen = spans[:, 1] > spans[:, 0]
                yield Track(positions[part], spans[seen], codes[seen], fold, frames[part] + first, (number, person))


def _presences(clip: Clip, preparation: Preparation) -> Iterator[tuple[str | None, np.ndarray, np.ndarray]]:
    """The person, positions and frames of each unbroken presence of two steps or more."""
    presence, finished = Presence(preparation), []
    going: dict[str | None, list[Piece]] = {}
    for piece in (piece for steps in steps_of(clip, preparation) for piece in presence.push(steps)):
        if len(piece.frames):
            going.setdefault(piece.person, []).append(piece)
        else:
            finished.append(going.pop(piece.person))
    for pieces in (*finished, *going.values()):
        if len(frames := np.concatenate([piece.frames for piece in pieces])) > 1:
            yield pieces[0].person, np.concatenate([piece.positions for piece in pieces]), frames
