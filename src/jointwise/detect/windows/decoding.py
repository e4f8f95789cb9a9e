"""From the scores of windows to actions that do not flicker, decided as the windows arrive."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jointwise.detect.matching import intersections, iou
from jointwise.store.parts import stored

_TOLERATED_OVERLAP = 0.25  # of the shorter of two actions that exclude each other
_PLATEAU = 0.9  # live, an action goes on while the latest windows over it reach this share of its score
_HYSTERESIS = 0.1


class Mark(NamedTuple):
    """The start or the end of an action, in steps of its track. ``end`` is None at the start."""

    code: int
    start: int
    end: int | None
    score: float


@stored("window-rules", "threshold is_state state_threshold state_window state_patience can_overlap")
@dataclass(frozen=True)
class Rules:
    """How scores become actions.

    Attributes:
        threshold: The least score of a counted action, such as a gesture or a repetition.
        is_state: ``(classes,)``. A state lasts while the class covers the moment, however long that is.
        state_threshold: The cover at which a state holds.
        state_window: The length of the windows whose cover is read.
        state_patience: ``(classes,)`` steps that a state, or a break in it, must last to count.
        can_overlap: ``(classes, classes)``, whether two classes happen at once.
    """

    threshold: float
    is_state: np.ndarray
    state_threshold: float
    state_window: int
    state_patience: np.ndarray
    can_overlap: np.ndarray

    @classmethod
    def counting(cls, threshold: float, can_overlap: np.ndarray) -> Rules:
        """Rules without states. Only detectors of format 1 have any; later ones leave them to the frame scorer."""
        none = np.zeros(len(can_overlap), dtype=bool)
        return cls(threshold, none, 0.5, 0, none, can_overlap)


class IntervalDecoder:
    """Keeps the best of overlapping windows. One is final once ``patience`` steps bring no better rival."""

    def __init__(self, rules: Rules, patience: int, longest: int) -> None:
        self._rules, self._patience, self._longest = rules, patience, longest
        self._pool = np.empty((0, 4))  # start, end, class, score
        self._decided = np.empty((0, 4))
        self.leader: Mark | None = None
        """The best window that is not final yet."""

    def push(self, spans: np.ndarray, fits: np.ndarray, now: int, last: bool = False) -> list[Mark]:
        """The actions that are final, given ``(windows, classes)`` fits of the windows that end by ``now``."""
        fits = np.where(self._rules.is_state, 0, np.maximum(fits, 0))
        if not self._rules.can_overlap.any():
            # Classes that look alike share a window's score, but the action is no less there.
            best = fits.max(axis=1, keepdims=True)
            fits = np.where(fits == best, (best + fits.sum(axis=1, keepdims=True)) / 2, 0)
        windows, codes = np.nonzero(fits >= self._rules.threshold)
        fresh = np.column_stack([spans[windows], codes, fits[windows, codes]])
        pool = np.concatenate([self._pool, fresh[~self._conflicts(fresh, self._decided).any(axis=1)]])
        pool = pool[np.argsort(-pool[:, 3], kind="stable")]

        marks, self.leader = [], None
        undecided, kept = np.ones(len(pool), dtype=bool), np.ones(len(pool), dtype=bool)
        while undecided.any():
            winner = pool[undecided.argmax()]
            rivals = self._conflicts(pool, winner[None])[:, 0]
            voters = pool[undecided & (pool[:, 2] == winner[2]) & (iou(pool[:, :2], winner[None, :2])[:, 0] > 0.6)]
            votes = (voters[:, 3] - self._rules.threshold + 1e-6) ** 2
            start, end = np.rint(votes @ voters[:, :2] / votes.sum()).astype(int)
            mark = Mark(int(winner[2]), int(start), int(end), min(float(winner[3]), 1.0))
            latest_rival = pool[rivals & kept & (pool[:, 3] >= _PLATEAU * winner[3]), 1].max()
            if last or now - latest_rival >= self._patience or now - winner[1] >= self._longest:
                marks.append(mark)
                kept &= ~rivals
                self._decided = np.vstack([self._decided, winner])
            elif self.leader is None:
                self.leader = mark
            undecided &= ~rivals
        self._pool = pool[kept & (pool[:, 1] > now - 2 * self._longest)]
        self._decided = self._decided[self._decided[:, 1] > now - 2 * self._longest]
        return sorted(marks, key=lambda mark: mark.start)

    def _conflicts(self, windows: np.ndarray, others: np.ndarray) -> np.ndarray:
        shorter = np.minimum(np.diff(windows[:, :2]), np.diff(others[:, :2]).T)
        together = self._rules.can_overlap[windows[:, 2:3].astype(int), others[:, 2].astype(int)]
        return (intersections(windows[:, :2], others[:, :2]) > _TOLERATED_OVERLAP * shorter) & ~together


class StateDecoder:
    """Switches a state on or off once its cover has been past the threshold for long enough."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._codes = np.flatnonzero(rules.is_state).tolist()
        self._started: dict[int, int] = {}
        self._changing_since: dict[int, int] = {}
        self._covers: dict[int, tuple[float, int]] = {}
        self._begun = False

    def push(self, spans: np.ndarray, covers: np.ndarray, now: int, last: bool = False) -> list[Mark]:
        """The starts and ends that are certain, given ``(windows, classes)`` covers of windows that end by ``now``."""
        if not self._codes:
            return []
        rules, marks = self._rules, []
        read = spans[:, 1] - spans[:, 0] == rules.state_window
        exclusive = ~rules.can_overlap & ~np.eye(len(rules.is_state), dtype=bool)
        for moment, cover in zip(spans[read].sum(axis=1) // 2, covers[read], strict=True):
            lead = np.minimum(cover - rules.state_threshold, cover - (cover * exclusive).max(axis=1))
            for code in self._codes:
                marks += self._step(code, int(moment) if self._begun else 0, float(lead[code]), float(cover[code]))
            self._begun = True
        if last:
            marks += [self._end(code, self._changing_since.get(code, now)) for code in list(self._started)]
        return marks

    def _step(self, code: int, moment: int, lead: float, cover: float) -> list[Mark]:
        is_on = code in self._started
        if is_on:
            total, count = self._covers[code]
            self._covers[code] = total + cover, count + 1
        if (lead > 0) == is_on:
            self._changing_since.pop(code, None)
            return []
        since = self._changing_since.setdefault(code, moment)
        if moment - since < self._rules.state_patience[code] or abs(lead) < _HYSTERESIS:
            return []
        del self._changing_since[code]
        if is_on:
            return [self._end(code, since)]
        self._started[code], self._covers[code] = since, (cover, 1)
        return [Mark(code, since, None, min(cover, 1.0))]

    def _end(self, code: int, end: int) -> Mark:
        total, count = self._covers.pop(code)
        return Mark(code, self._started.pop(code), end, min(max(total / count, 0.0), 1.0))
