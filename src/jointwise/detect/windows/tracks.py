"""Labelled recordings as tracks of one person's frames, with the labels in steps of the model's rate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from jointwise.data import Clip, Recording
from jointwise.detect.matching import intersections, iou, spans_of
from jointwise.detect.windows.presence import Piece, Presence
from jointwise.prepare import Preparation
from jointwise.prepare.people import choose_actors, person_names
from jointwise.prepare.streaming import steps_of


@dataclass(frozen=True)
class Track:
    """An unbroken, labelled time of one person.

    Attributes:
        positions: ``(steps, people, joints, dims)``.
        spans: ``(actions, 2)`` starts and ends.
        codes: ``(actions,)`` classes.
        group: The number of its subject or recording.
    """

    positions: np.ndarray
    spans: np.ndarray
    codes: np.ndarray
    group: int

    def targets(self, windows: np.ndarray, classes: int) -> np.ndarray:
        """``(windows, 2, classes)``: each window's best IoU with a class, and the share of it that the class covers."""
        targets = np.zeros((len(windows), 2, classes), dtype=np.float32)
        for span, code in zip(self.spans[:, None], self.codes, strict=True):
            near = np.flatnonzero((windows[:, 1] > span[0, 0]) & (windows[:, 0] < span[0, 1]))
            targets[near, 0, code] = np.maximum(targets[near, 0, code], iou(windows[near], span)[:, 0])
            targets[near, 1, code] += (intersections(windows[near], span) / np.diff(windows[near]))[:, 0]
        return np.minimum(targets, 1)

    def background(self) -> np.ndarray:
        """The steps that no label covers."""
        free = np.ones(len(self.positions), dtype=bool)
        for start, end in self.spans:
            free[start:end] = False
        return np.flatnonzero(free)


def tracks_of(recording: Recording, preparation: Preparation, classes: Sequence[str], group: int) -> Iterator[Track]:
    """The tracks in the labelled span of a tracked recording. A label without a person goes to its actor."""
    clip, rule = recording.clip, preparation.selection.actor
    owned = []
    for segment in (segment for segment in recording.segments if segment.label in classes):
        owner = segment.person or person_names(choose_actors(recording.cut(segment), 1, rule))[0]
        owned.append((None if preparation.people > 1 else owner, segment))

    for first, end in recording.spans:
        for person, positions, frames in _presences(clip.between(first, end), preparation):
            segments = [segment for owner, segment in owned if owner == person]
            spans = np.searchsorted(frames + first, spans_of(segments) - 0.5)
            codes = np.array([classes.index(segment.label) for segment in segments], dtype=np.int64)
            seen = spans[:, 1] > spans[:, 0]
            yield Track(positions, spans[seen], codes[seen], group)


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
