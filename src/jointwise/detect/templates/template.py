"""One example as a template, and how well a part of a stream matches it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist, cosine

from jointwise.detect.templates.signals import SignalFollower, Signals, is_body, stride_of
from jointwise.kinematics.alignment import warp
from jointwise.models.examples import IGNORED, Examples
from jointwise.prepare import Preparation

POSTURE_COST = 0.4
_IDLE = 0.2  # of an example's top speed: its slower ends are cut off
_HELD_REACH, _HELD_STEPS = 0.3, 8  # an example in which no joint moves this many radii is a held pose
_LONGEST_STEPS = 300
NO_MATCH = -20.0


def costs_between(stream: Signals, template: Signals) -> np.ndarray:
    """``(stream's steps, template's steps)``."""
    directions = cdist(stream.directions, template.directions, "sqeuclidean")
    return directions / 2 + POSTURE_COST * cdist(stream.postures, template.postures)


@dataclass(frozen=True)
class Template:
    """An example without its idle ends.

    Attributes:
        signals: Its steps.
        code: Its class.
        threshold: The least score of a match. It rises with the number of examples, as the best of more is luckier.
        is_held: Whether it is a pose that is held still.
        is_body: Whether it is of a body, and not of a hand.
        dims: Of a joint.
        boldness: From 0 up, as the trunk and legs move. People gesture with their arms all day, but seldom duck.
    """

    signals: Signals
    code: int
    threshold: float
    is_held: bool
    is_body: bool
    dims: int
    boldness: float

    def __len__(self) -> int:
        return len(self.signals.moves)

    @cached_property
    def _extent(self) -> np.ndarray:
        return _extents(self.signals)

    def score(self, stream: Signals) -> float:
        """How far the match of these steps is above the threshold, as a logarithm of odds."""
        own = self.signals
        if self.is_held:
            apart = self._apart(
                stream.postures.mean(axis=0, keepdims=True), own.postures.mean(axis=0, keepdims=True), not self.is_body
            )
            return (
                -5 * float(np.log(apart.mean() / 0.12)) if _reach(stream, self.dims) < 1.5 * _HELD_REACH else NO_MATCH
            )
        travel, change = _extents(stream) / self._extent
        # Stillness, half a gesture, walking and a moving camera may all resemble a gesture, but not in size.
        if not (0.4 < travel < 2.5 and change > 0.4):
            return NO_MATCH
        matched = stream.part(warp(costs_between(stream, own), 0.15)[0].round().astype(int))
        if (directions := _likeness(matched.directions, own.directions, 0.1)) < 0.25:
            return NO_MATCH
        pace = 1.7 * abs(np.log(len(stream.moves) / len(self)))
        apart = self._apart(matched.postures, own.postures, self.is_body)
        if self.is_body:
            # What is left at the closest moment is the person's build. Which joints travel is alike in everybody.
            ways = [abs(each.moves).sum(axis=0) for each in (stream, own)]
            odds = 2.4 * np.log(apart.min()) - (7.3 + 1.7 * self.boldness) * np.log(apart.mean())
            return float(odds - 1.5 * np.log(0.02 + cosine(*ways)) - pace - 10.8 - self.threshold)
        # A hand's posture is tracked less surely than the way in which it changes.
        theirs, ours = (each.postures - each.postures.mean(axis=0) for each in (matched, own))
        odds = 5.1 * directions + 2.8 * _likeness(theirs, ours, 0.002) - 1.1 * np.log(apart.mean())
        return float(odds - pace - 6.45 - self.threshold)

    def _apart(self, postures: np.ndarray, own: np.ndarray, turned: bool) -> np.ndarray:
        """Each step's distance, with a floor for the tracker's error; if ``turned``, after the best rotation."""
        if turned:
            points = postures.reshape(-1, self.dims)
            left, _, right = np.linalg.svd(points.T @ own.reshape(-1, self.dims))
            left[:, -1] *= np.linalg.det(left @ right)
            postures = (points @ left @ right).reshape(postures.shape)
        return np.linalg.norm(postures - own, axis=1) + 0.03


def templates_of(examples: Examples, preparation: Preparation) -> list[Template]:
    templates, stride = [], stride_of(preparation)
    names = [preparation.skeleton.canonical[joint] for joint in SignalFollower(preparation).joints]
    in_arms = np.array([name.endswith(("_elbow", "_wrist", "_hand")) for name in names])
    for poses, code in zip(examples.poses, examples.codes.tolist(), strict=True):
        padded = np.pad(poses.astype(np.float32), ((0, max(3 * stride - len(poses), 0)), (0, 0), (0, 0)), "edge")
        signals = SignalFollower(preparation).push(padded)
        assert signals is not None
        if is_held := _reach(signals, preparation.dims) < _HELD_REACH:
            steps = np.linspace(0, len(signals.moves) - 1, _HELD_STEPS).astype(int)
            signals = signals.part(steps)._replace(directions=0 * signals.directions[steps])
        else:
            speeds = np.convolve(np.linalg.norm(signals.moves, axis=1), np.ones(3) / 3, "same")
            moving = np.flatnonzero(speeds > _IDLE * np.quantile(speeds, 0.95))
            signals = signals.part(slice(moving[0], moving[-1] + 1) if len(moving) > 3 else slice(None))
        fellows = (
            (examples.codes == code).sum()
            if code != IGNORED
            else np.median(np.bincount(examples.codes[examples.codes >= 0]))
        )
        threshold = -0.75 + 0.5 * float(np.log(fellows))
        places = np.cumsum(signals.moves, axis=0).reshape(len(signals.moves), len(in_arms), -1)[:, ~in_arms]
        boldness = float(np.log1p(np.sqrt(places.var(axis=0).sum()) / 0.1)) if in_arms.any() else 0.5
        templates.append(
            Template(
                signals.part(slice(_LONGEST_STEPS)),
                code,
                threshold,
                is_held,
                is_body(preparation),
                preparation.dims,
                boldness,
            )
        )
    return templates


def _reach(signals: Signals, dims: int) -> float:
    """The furthest that any joint strays, in radii."""
    places = np.cumsum(signals.moves, axis=0).reshape(len(signals.moves), -1, dims)
    steady = (places[:-2] + places[1:-1] + places[2:]) / 3 if len(places) > 4 else places
    return float(np.linalg.norm(np.ptp(steady, axis=0), axis=1).max() * places.shape[1] ** 0.5)


def _extents(signals: Signals) -> np.ndarray:
    """How far the joints move in all, and how far the posture changes."""
    return np.sqrt([each.var(axis=0).sum() for each in (np.cumsum(signals.moves, axis=0), signals.postures)]) + 0.03


def _likeness(first: np.ndarray, second: np.ndarray, floor: float) -> float:
    """1 for equal ``(steps, values)``, and 0 for unrelated ones. Two that are both under the floor are alike."""
    return float(
        (2 * np.vdot(first, second) + floor * len(first))
        / (np.vdot(first, first) + np.vdot(second, second) + floor * len(first))
    )
