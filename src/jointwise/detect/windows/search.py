"""Searching with windows. A recording and a live stream differ only in how long decisions wait."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from jointwise.detect.events import Event
from jointwise.detect.idleness import least_changes, shape_change
from jointwise.detect.presence import EachPerson, Piece
from jointwise.detect.windows.announcements import Announcer
from jointwise.detect.windows.decoding import IntervalDecoder, Mark, Rules, StateDecoder
from jointwise.detect.windows.features import Recent
from jointwise.detect.windows.scanners import ClipScanner, LearnedScanner, Scanner, WindowModel, classify
from jointwise.models.base import ClipClassifier

BACKGROUND = "(background)"
"""The second class of a detector that was shown one behaviour alone."""
PATIENCE_SECONDS = 0.2
"""Live, how long an action must have had no better rival before its end is announced."""
_ANNOUNCE_SECONDS, _ANNOUNCE_PROBABILITY = 0.5, 0.95

Adjust = Callable[[str | None, np.ndarray, Callable[[np.ndarray], np.ndarray]], np.ndarray]
"""Gives fits for a person's ``(windows, 2)`` frames. It may ask for the scanner's own fits of some of the windows."""


@dataclass(frozen=True)
class Finder:
    """What is needed to find actions. Without a window model, the classifier itself scores the windows."""

    classifier: ClipClassifier
    windows: WindowModel | None
    rules: Rules

    @classmethod
    def from_clips(cls, classifier: ClipClassifier) -> Finder:
        return cls(classifier, None, Rules.counting(0.5, np.zeros((len(classifier.classes_),) * 2, dtype=bool)))

    @cached_property
    def least_changes(self) -> np.ndarray | None:
        """For each class, how much a bout's shape must change. Cut clips never show a classifier a still person."""
        if self.windows:
            return self.windows.least_changes
        if not (examples := self.classifier.examples_):
            return None
        bouts = (poses[:, None].astype(np.float32) for poses in examples.poses)
        return least_changes(bouts, examples.codes, len(self.rules.is_state))

    def scanner(self) -> Scanner:
        return LearnedScanner(self.windows, self.classifier) if self.windows else ClipScanner(self.classifier)


class _Watch:
    """Scores and decodes the windows of one person, for as long as they stay."""

    def __init__(
        self, finder: Finder, person: str | None, live: bool, sensitivities: np.ndarray, adjust: Adjust | None
    ) -> None:
        self._finder, self._person, self._live, self._adjust = finder, person, live, adjust
        self._factors = sensitivities**0.25
        self._scanner, rate = finder.scanner(), finder.classifier.preparation_.rate
        longest, strides = max(self._scanner.grid.lengths), self._scanner.grid.strides
        patience = max(round(PATIENCE_SECONDS * rate), max(strides)) if live else longest
        self._intervals, self._states = IntervalDecoder(finder.rules, patience, longest), StateDecoder(finder.rules)
        self._announcer = Announcer(finder.rules.can_overlap, round(_ANNOUNCE_SECONDS * rate))
        # Scoring a few windows costs little more than scoring one, so they are scored together.
        self._beat = min(max(strides), max(round(PATIENCE_SECONDS * rate), 1))
        keep = 4 * longest + round(10 * rate)
        self._positions, self._frames = Recent(keep), Recent(keep)
        self._scored = 0

    def push(self, piece: Piece) -> list[Event]:
        self._scanner.push(piece.positions)
        self._positions.extend(piece.positions)
        self._frames.extend(piece.frames)
        known = self._frames.end - self._scanner.lookahead
        return self._decide(known - known % self._beat, last=False)

    def close(self) -> list[Event]:
        return self._decide(self._frames.end, last=True)

    def _decide(self, now: int, last: bool) -> list[Event]:
        spans = self._scanner.grid.ending(self._scored, now, last)
        self._scored = max(now, 0)
        if not (len(spans) or last):
            return []
        if not len(spans):
            scores = np.empty((0, 1, len(self._finder.rules.is_state)))
        elif self._adjust:
            frames = np.append(self._frames.rows, self._frames.rows[-1] + 1)[spans - self._frames.first]
            scores = self._adjust(self._person, frames, lambda chosen: self._scanner.score(spans[chosen])[:, 0])[
                :, None
            ]
        else:
            scores = self._scanner.score(spans)
        scores = scores * self._factors
        marks = self._states.push(spans, scores[:, -1], now, last)
        final = self._relabelled([*filter(self._moves, self._intervals.push(spans, scores[:, 0], now, last))])
        leader = self._intervals.leader
        marks += self._announcer.finish(final, leader)
        if self._live and leader and self._announcer.is_due(now) and self._moves(leader) and self._is_certain(leader):
            marks.append(self._announcer.start(leader))
        return [self._event(mark) for mark in marks]

    def _moves(self, mark: Mark) -> bool:
        least = self._finder.least_changes
        return least is None or shape_change(self._positions.between(mark.start, mark.end or 0)) >= least[mark.code]

    def _is_certain(self, mark: Mark) -> bool:
        return bool(self._probabilities([mark])[0, mark.code] >= _ANNOUNCE_PROBABILITY)

    def _relabelled(self, marks: list[Mark]) -> list[Mark]:
        """The window model finds an action; the classifier, which sees it in full detail, labels it."""
        rules, codes = self._finder.rules, [mark.code for mark in marks]
        if not marks or self._finder.windows is None:
            return marks
        # Classes that happen at once share their frames, so the classifier cannot tell them apart.
        alone = rules.can_overlap.sum(axis=1) == 0
        votes = self._probabilities(marks) * (
            alone & ~rules.is_state & (self._finder.classifier.classes_ != BACKGROUND)
        )
        votes[np.arange(len(marks)), codes] *= 3
        chosen = np.where(alone[codes], votes.argmax(axis=1), codes)
        return [mark._replace(code=int(code)) for mark, code in zip(marks, chosen, strict=True)]

    def _probabilities(self, marks: list[Mark]) -> np.ndarray:
        classifier, spans = self._finder.classifier, np.array([(mark.start, mark.end) for mark in marks])
        return classifier.calibration_.probabilities(classify(classifier, self._positions, spans))

    def _event(self, mark: Mark) -> Event:
        step, frames = mark.start if mark.end is None else mark.end, self._frames
        frame = frames.rows[-1] + 1 if step >= frames.end else frames.rows[max(step - frames.first, 0)]
        label = str(self._finder.classifier.classes_[mark.code])
        return Event("start" if mark.end is None else "end", round(frame), self._person, label, mark.score)


def window_search(finder: Finder, live: bool, sensitivities: np.ndarray, adjust: Adjust | None = None) -> EachPerson:
    return EachPerson(
        finder.classifier.preparation_, partial(_Watch, finder, live=live, sensitivities=sensitivities, adjust=adjust)
    )
