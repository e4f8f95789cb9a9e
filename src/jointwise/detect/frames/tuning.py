"""Choosing how evidence is decoded, on moments that the trees and windows were not trained on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jointwise.detect.frames.decoding import BoutPrior
from jointwise.detect.frames.model import Decoder, Evidence
from jointwise.detect.frames.states import UNLABELLED, States, bouts_of
from jointwise.detect.matching import f1

_WINDOW_WEIGHTS = (0.5, 0.75)
_CHOICES = {"gain": (0.3, 1.0), "split": (-1.0, 2.0), "boundary_weight": (0.0, 1.4)}
_BOUTS_TO_TRUST = 15  # at which a state's own bias counts as much as that of all behaviours together


@dataclass(frozen=True)
class Trial:
    """Held-out evidence of some excerpts, joined end to end, with each moment's true state and starts of bouts."""

    evidence: Evidence
    truth: np.ndarray
    starts: np.ndarray

    @classmethod
    def joined(cls, trials: Sequence[Trial]) -> Trial:
        parts = [trial.evidence for trial in trials]
        windows = [each.windows for each in parts if each.windows is not None]
        columns = (
            np.concatenate([getattr(each, name) for each in parts]) for name in ("states", "boundaries", "absent")
        )
        evidence = Evidence(*columns, np.concatenate(windows) if len(windows) == len(parts) else None)  # type: ignore[misc]
        return cls(
            evidence, *(np.concatenate([getattr(each, name) for each in trials]) for name in ("truth", "starts"))
        )

    def __getitem__(self, chosen: np.ndarray) -> Trial:
        """The moments where ``chosen`` is true."""
        resumes = np.diff(chosen, prepend=False) & chosen
        return Trial(self.evidence[chosen], self.truth[chosen], (self.starts | resumes)[chosen])


class Tuner:
    """Compares decoders by the mean of frame F1 and segment F1. A choice must win by more than chance would give."""

    def __init__(self, trial: Trial, states: States, prior: BoutPrior) -> None:
        self._trial, self._states, self._prior = trial, states, prior
        bouts = bouts_of(trial.truth, trial.starts)
        self._true = bouts[bouts[:, 0] > 0]
        self._totals = np.bincount(trial.truth + 1, minlength=len(states) + 1)[1:]
        self._bouts = np.bincount(self._true[:, 0], minlength=len(states))
        self._margin = 0.1 / np.sqrt(len(self._true) + 1)

    def best(self, with_windows: bool) -> Decoder:
        plain = Decoder(np.zeros(len(self._states)))
        weights = _WINDOW_WEIGHTS if with_windows and self._trial.evidence.windows is not None else ()
        # Two kinds of evidence seldom do worse than one, so the windows need not prove themselves; they must not lose.
        chosen = self._winner([self._balanced(replace(plain, window_weight=weight)) for weight in (*weights, 0.0)])
        for name, values in _CHOICES.items():
            chosen = self._winner([chosen, *(replace(chosen, **{name: value}) for value in values)])  # type: ignore[arg-type]
        return self._balanced(chosen)

    def merit(self, decoder: Decoder) -> tuple[float, float]:
        """Frame F1 as the mean over states, and segment F1 at IoU 0.5."""
        (said, found), truth, true = self._decoded(decoder), self._trial.truth, self._true
        count = len(self._states)
        shared, claimed = (np.bincount(said[mask], minlength=count) for mask in (said == truth, truth != UNLABELLED))
        frames = f1(shared, claimed, self._totals)[self._bouts > 0]
        # A bout that shares half of their union with a true one holds its middle.
        match = found[np.searchsorted(found[:, 2], true[:, 1:].sum(axis=1) // 2, side="right")]
        overlap = np.minimum(match[:, 2], true[:, 2]) - np.maximum(match[:, 1], true[:, 1])
        union = np.maximum(match[:, 2], true[:, 2]) - np.minimum(match[:, 1], true[:, 1])
        right = ((match[:, 0] == true[:, 0]) & (2 * overlap >= union)).sum()
        inside = (found[:, 0] > 0) & (truth[found[:, 1:].sum(axis=1) // 2] != UNLABELLED)
        return float(frames.mean()) if len(frames) else 0.0, float(f1(right, inside.sum(), len(true)))

    def _decoded(self, decoder: Decoder) -> tuple[np.ndarray, np.ndarray]:
        found = decoder.bouts(self._trial.evidence, self._states, self._prior)
        return np.repeat(found[:, 0], found[:, 2] - found[:, 1]), found

    def _winner(self, decoders: Sequence[Decoder]) -> Decoder:
        merits = np.array([np.mean(self.merit(decoder)) for decoder in decoders])
        return decoders[int(np.argmax(merits - self._margin * (np.arange(len(decoders)) > 0)))]

    def _balanced(self, decoder: Decoder) -> Decoder:
        """With biases under which each state is found for about as long as it truly lasts."""
        labelled, trust = self._trial.truth != UNLABELLED, self._bouts / (self._bouts + _BOUTS_TO_TRUST)
        own = np.zeros(len(self._states))
        for step in (1.5, 1.5, 1.2, 1.0):
            totals = np.bincount(self._decoded(decoder)[0][labelled], minlength=len(self._states))
            wanted, got = (np.log(each[1:].sum() + 20) - np.log(each[0] + 20) for each in (self._totals, totals))
            shared = float(np.clip(wanted - got, -1, 1)) * step
            shares = np.log((self._totals + 20) / (totals + 20)) - np.log(
                (self._totals[1:].sum() + 20) / (totals[1:].sum() + 20)
            )
            change = step * trust * np.clip(shares, -1, 1) - 0.5 * (1 - trust) * own
            own += change
            decoder = replace(decoder, biases=decoder.biases + change + shared * (np.arange(len(own)) > 0))
        return decoder
