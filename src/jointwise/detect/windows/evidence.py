"""The scores of windows as evidence about each moment, to be joined with the frame scorer's."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from jointwise.compiled import compiled
from jointwise.detect.windows.features import Recent
from jointwise.detect.windows.presence import Presence
from jointwise.detect.windows.scanners import LearnedScanner, WindowModel
from jointwise.models.base import ClipClassifier
from jointwise.prepare.streaming import Steps


class Rated(NamedTuple):
    """Windows as ``(windows, 2)`` first and end frames, with their ``(windows, 2, classes)`` fits and covers."""

    frames: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, spans: np.ndarray, frames: np.ndarray, scores: np.ndarray) -> Rated:
        """From windows in steps, and the frames at which the steps fall."""
        return cls(np.append(frames, frames[-1] + 1)[spans], scores)


def by_moment(rated: list[Rated], frames: np.ndarray, classes: int) -> np.ndarray:
    """``(moments, classes + 1)`` as ``Evidence.windows`` holds it, for moments that begin at these frames."""
    sums, weights = np.zeros((len(frames), classes), np.float32), np.full((len(frames), 1), 1e-12, np.float32)
    best = np.zeros((len(frames) + 1, classes + 1), dtype=np.float32)
    middles = frames + np.diff(frames, append=frames[-1] + 1) / 2
    for windows, scores in rated:
        _gather(np.searchsorted(middles, windows), scores.astype(np.float32), best, sums, weights)
    best[:-1, :-1] = (best[:-1, :-1] + sums / weights) / 2
    return best[:-1]


@compiled
def _gather(spans: np.ndarray, scores: np.ndarray, best: np.ndarray, sums: np.ndarray, weights: np.ndarray) -> None:
    for window in range(len(spans)):
        start, end = spans[window, 0], spans[window, 1]
        weight = np.float32(1 / max(end - start, 1) ** 2)  # a short window's cover says most about one moment
        for moment in range(start, end):
            weights[moment, 0] += weight
            for code in range(scores.shape[2]):
                best[moment, code] = max(best[moment, code], scores[window, 0, code])
                sums[moment, code] += weight * scores[window, 1, code]
        for edge in (start, end):
            best[edge, -1] = max(best[edge, -1], scores[window, 0].max())


class WindowRater:
    """Scores all windows of everybody in a stream of poses."""

    def __init__(self, model: WindowModel, classifier: ClipClassifier) -> None:
        self._model, self._classifier, self._presence = model, classifier, Presence(classifier.preparation_)
        self._scanners: dict[str | None, tuple[LearnedScanner, Recent, int]] = {}
        self.rated: dict[str | None, list[Rated]] = {}

    def push(self, steps: Steps) -> None:
        for piece in self._presence.push(steps):
            if piece.person not in self._scanners:
                scanner = LearnedScanner(self._model, self._classifier)
                self._scanners[piece.person] = scanner, Recent(scanner.grid.reach + scanner.lookahead + 1), 0
            scanner, frames, _ = self._scanners[piece.person]
            if len(piece.frames):
                scanner.push(piece.positions)
                frames.extend(piece.frames)
            self._score(piece.person, last=not len(piece.frames))

    def close(self) -> None:
        for person in list(self._scanners):
            self._score(person, last=True)

    def _score(self, person: str | None, last: bool) -> None:
        scanner, frames, scored = self._scanners.pop(person)
        now = max(frames.end - (0 if last else scanner.lookahead), 0)
        if len(spans := scanner.grid.ending(scored, now, last)):
            self.rated.setdefault(person, []).append(Rated.of(spans - frames.first, frames.rows, scanner.score(spans)))
        if not last:
            self._scanners[person] = scanner, frames, now
