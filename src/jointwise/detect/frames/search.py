"""Searching with the frame scorer. A recording and a live stream differ only in how long decisions wait."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from jointwise.detect.events import Event
from jointwise.detect.frames.decoding import decode
from jointwise.detect.frames.model import CERTAIN, FrameModel
from jointwise.detect.frames.states import States, by_moment
from jointwise.features.frames.signals import Moments, SignalStream
from jointwise.models.base import Recogniser
from jointwise.prepare.streaming import Steps

DELAY_SECONDS, BEAT_SECONDS = 2.0, 0.5
"""Live, a moment is decided once this much has come after it, which is checked this often."""
_MOMENTS_AT_ONCE = 6000


class Narrator:
    """Turns the successive states of one individual into the starts and ends of behaviours."""

    def __init__(self, states: States, classes: np.ndarray, person: str | None) -> None:
        self._states, self._classes, self._person = states, classes, person
        self._state, self._sums = 0, np.zeros((2, len(classes)))

    def push(self, states: np.ndarray, starts: np.ndarray, frames: np.ndarray, shares: np.ndarray) -> list[Event]:
        """The events in the next moments, given their ``(moments, classes)`` probabilities."""
        events, edges = [], np.union1d(np.flatnonzero(starts), (0, len(states)))
        for first, end in pairwise(edges):
            if starts[first]:
                events += self._change(states[first], frames[first], shares[first:end].mean(axis=0))
            self._sums += shares[first:end].sum(axis=0), np.full(len(self._classes), end - first)
        return events

    def close(self, frame: float) -> list[Event]:
        return self._change(0, frame, self._sums[0])

    def _change(self, state: int, frame: float, shares: np.ndarray) -> list[Event]:
        ended, started = self._states.changes(self._state, state)
        means = self._sums[0] / np.maximum(self._sums[1], 1)
        self._state, self._sums[:, started] = state, 0
        return [
            Event(kind, round(frame), self._person, str(self._classes[code]), min(float(scores[code]), 1.0))
            for kind, codes, scores in (("end", ended, means), ("start", started, shares))
            for code in codes
        ]


@dataclass
class _Individual:
    """Recent moments, of which the first are decided: their states and starts of bouts are kept."""

    narrator: Narrator
    pieces: list[Moments] = field(default_factory=list)
    states: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    starts: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=bool))

    @property
    def undecided(self) -> int:
        return sum(map(len, self.pieces)) - len(self.states)


class FrameSearch:
    """Decodes recent moments again and again, and decides those that have enough time after them.

    Args:
        model: Lends its preparation and classes.
        frames: The scorer.
        live: Whether decisions are wanted soon.
        sensitivities: ``(classes,)`` factors on the odds of each behaviour.
    """

    def __init__(self, model: Recogniser, frames: FrameModel, live: bool, sensitivities: np.ndarray) -> None:
        self._classes, self._model = model.classes_, frames
        self._signals = SignalStream(frames.signals, model.preparation_)
        decoder, rate = frames.decoder, model.preparation_.rate / frames.signals.stride
        self._decoder = replace(decoder, biases=decoder.biases + frames.states.members @ np.log(sensitivities))
        self._delay = round(DELAY_SECONDS * rate) if live else 2 * frames.reach
        self._beat = max(round(BEAT_SECONDS * rate), 1) if live else _MOMENTS_AT_ONCE
        self._context = (1 if live else 2) * frames.reach
        self._individuals: dict[str | None, _Individual] = {}
        self._end = 0.0
        self.probabilities: list[tuple[str | None, np.ndarray, np.ndarray]] | None = None
        """Set it to a list to collect the person, frames and ``(moments, classes)`` probabilities."""

    def push(self, steps: Steps) -> list[Event]:
        self._end = steps.frames[-1] + 1 if len(steps.frames) else self._end
        events = []
        for person, moments in self._signals.push(steps).items():
            if person not in self._individuals:
                self._individuals[person] = _Individual(Narrator(self._model.states, self._classes, person))
            self._individuals[person].pieces.append(moments)
            if self._individuals[person].undecided >= self._delay + self._beat:
                events += self._decide(person, self._delay)
        return events

    def close(self) -> list[Event]:
        events = []
        for person, individual in self._individuals.items():
            events += (self._decide(person, 0) if individual.undecided else []) + individual.narrator.close(self._end)
        self._individuals = {}
        return events

    def _decide(self, person: str | None, delay: int) -> list[Event]:
        individual, model, decoder = self._individuals[person], self._model, self._decoder
        moments, known = Moments.joined(individual.pieces), len(individual.states)
        evidence = model.evidence(moments.signals)
        scores, boundaries = decoder.scores(evidence), decoder.boundaries(evidence)
        shares = softmax(scores, axis=1) @ model.states.members
        scores[:known] = np.where(individual.states[:, None] == np.arange(len(model.states)), 0, -CERTAIN)
        boundaries[:known] = np.where(individual.starts, CERTAIN, -CERTAIN)
        bouts, until = decode(decoder.gain * scores, boundaries, model.prior), len(moments) - delay
        (states, starts), new = (each[:until] for each in by_moment(bouts)), slice(known, until)
        if self.probabilities is not None:
            self.probabilities.append((person, moments.frames[new], shares[new]))
        kept = slice(max(until - self._context, 0), None)
        individual.pieces, individual.states, individual.starts = [moments[kept]], states[kept], starts[kept]
        return individual.narrator.push(states[new], starts[new], moments.frames[new], shares[new])
