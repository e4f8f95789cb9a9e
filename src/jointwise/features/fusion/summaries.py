"""Summaries of signals over a clip. Each takes ``(columns, clips, samples)`` signals and gives ``(clips, values)``."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from jointwise.compiled import compiled
from jointwise.features.codebooks import Codebook
from jointwise.store.parts import stored

Signals = Sequence[np.ndarray]


def _rows(values: np.ndarray) -> np.ndarray:
    """``(clips, values)`` from ``(columns, clips, values a column)``."""
    return values.transpose(1, 0, 2).reshape(values.shape[1], -1)


def _frames(signal: np.ndarray) -> np.ndarray:
    return signal.reshape(len(signal), -1)


@cache
def _parts(samples: int, count: int) -> np.ndarray:
    """``(samples, count)`` weights that average over overlapping parts of a clip."""
    place = (np.arange(samples)[:, None] + 0.5) / samples * (count - 1)
    weights = np.maximum(1 - np.abs(place - np.arange(count)), 0)
    return (weights / weights.sum(axis=0)).astype(np.float32)


def _pooled(signal: np.ndarray, count: int) -> np.ndarray:
    return (signal.reshape(-1, signal.shape[2]) @ _parts(signal.shape[2], count)).reshape(*signal.shape[:2], count)


class _Fixed:
    """A summary with nothing to learn."""

    @classmethod
    def learn(cls, signals: Signals, rng: np.random.Generator) -> _Fixed:
        return cls()


@stored("quantiles")
@dataclass(frozen=True)
class Quantiles(_Fixed):
    """The least, the quartiles and the most of each column."""

    def __call__(self, signals: Signals) -> np.ndarray:
        samples = signals[0].shape[2]
        ranks = [0, samples // 4, samples // 2, -1 - samples // 4, -1]
        return _rows(np.sort(np.concatenate(signals), axis=2)[..., ranks])


@stored("deviation")
@dataclass(frozen=True)
class Deviation(_Fixed):
    """The root of each column's standard deviation."""

    def __call__(self, signals: Signals) -> np.ndarray:
        signal = np.concatenate(signals)
        deviations = signal - _pooled(signal, 1)
        return (np.einsum("cns,cns->nc", deviations, deviations) / signal.shape[2] + np.float32(1e-6)) ** 0.25


@stored("course", "parts")
@dataclass(frozen=True)
class Course(_Fixed):
    """Each column's mean in each of some overlapping parts of the clip."""

    parts: int = 6

    def __call__(self, signals: Signals) -> np.ndarray:
        return _rows(_pooled(np.concatenate(signals), self.parts))


@stored("words", "codebooks parts")
@dataclass(frozen=True)
class Words:
    """JKRF's histograms, one for each signal and part of the clip. Their roots make distances Hellinger's."""

    codebooks: tuple[Codebook, ...]
    parts: int = 3

    @classmethod
    def learn(cls, signals: Signals, rng: np.random.Generator) -> Words:
        chosen = rng.permutation(signals[0][0].size)[:1024]
        words = 20 if len(signals) > 3 else 48
        return cls(tuple(Codebook.learn([_frames(signal)[:, chosen]], words, 2, True, rng) for signal in signals))

    def __call__(self, signals: Signals) -> np.ndarray:
        shares = [book.shares(_frames(signal), None) for book, signal in zip(self.codebooks, signals, strict=True)]
        return np.sqrt(_rows(_pooled(np.concatenate(shares).reshape(-1, *signals[0].shape[1:]), self.parts)))


@stored("projection", "axes origin")
@dataclass(frozen=True)
class Projection:
    """A signal's principal components, scaled to a total variance of 1."""

    axes: np.ndarray
    origin: np.ndarray

    @classmethod
    def learn(cls, signal: np.ndarray, count: int) -> Projection:
        frames = _frames(signal)
        mean = frames.mean(axis=1, keepdims=True)
        deviations = frames - mean
        variances, axes = np.linalg.eigh(deviations @ deviations.T / frames.shape[1])
        axes = axes[:, ::-1][:, :count].T / np.sqrt(variances[-count:].sum() + np.float32(1e-6))
        return cls(np.ascontiguousarray(axes), axes @ mean)

    def __call__(self, signal: np.ndarray) -> np.ndarray:
        return (self.axes @ _frames(signal) - self.origin).reshape(-1, *signal.shape[1:])


@stored("covariance", "projections faint")
@dataclass(frozen=True)
class Covariance:
    """What varies with what, and with time: the logarithm of the second moments of the signals' main components.

    The logarithm weighs each mode of movement by its presence more than by its size, which differs between people.
    """

    projections: tuple[Projection, ...]
    faint: float = 0.02  # the variance, of a signal's total of 1, below which a mode of movement fades out

    @classmethod
    def learn(cls, signals: Signals, rng: np.random.Generator) -> Covariance:
        return cls(tuple(Projection.learn(signal, 16) for signal in signals))

    def __call__(self, signals: Signals) -> np.ndarray:
        samples = signals[0].shape[2]
        time = np.linspace(-1, 1, samples, dtype=np.float32)
        clock = np.stack([0.5 * time, 0.35 * np.cos(np.pi * time)])[:, None].repeat(signals[0].shape[1], axis=1)
        parts = [project(signal) for project, signal in zip(self.projections, signals, strict=True)]
        series = np.ascontiguousarray(np.concatenate([*parts, clock]).transpose(1, 0, 2))
        series /= np.float32(np.sqrt(samples * self.faint))
        # With Z the series, log(I + Z Z') = Z f(Z' Z) Z' for f(x) = log(1 + x) / x, and Z' Z is the smaller matrix.
        sizes, modes = np.linalg.eigh(series.transpose(0, 2, 1) @ series)
        sizes, turned = np.maximum(sizes, 1e-6), series @ modes
        moments = (turned * (np.log1p(sizes) / sizes)[:, None]) @ turned.transpose(0, 2, 1)
        rows, columns = np.triu_indices(moments.shape[1])
        return moments[:, rows, columns]


@compiled
def _shares_above(responses: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """``(clips, mixtures * filters)`` from ``(mixtures, clips, samples, filters)`` and ``(mixtures, filters)``."""
    mixtures, clips, samples, filters = responses.shape
    shares = np.zeros((clips, mixtures, filters), dtype=np.float32)
    for mixture in range(mixtures):
        for clip in range(clips):
            share, level = shares[clip, mixture], levels[mixture]
            for sample in range(samples):
                response = responses[mixture, clip, sample]
                for at in range(filters):
                    share[at] += np.float32(1 / samples) if response[at] > level[at] else np.float32(0)
    return shares.reshape(clips, -1)


@stored("convolutions", "mixtures filters levels")
@dataclass(frozen=True)
class Convolutions:
    """Random temporal convolutions, pooled as the share of time above a level (after Dempster et al., 2021).

    Attributes:
        mixtures: ``(mixtures, columns)``, each a signed sum of up to three columns.
        filters: ``(samples, samples * filters)``: dilated nine-tap kernels with held ends, as one matrix.
        levels: ``(mixtures, filters)``, drawn from the responses to training clips.
    """

    mixtures: np.ndarray
    filters: np.ndarray
    levels: np.ndarray

    @classmethod
    def learn(cls, signals: Signals, rng: np.random.Generator, mixtures: int = 48, filters: int = 16) -> Convolutions:
        signal = np.concatenate(signals)[:, :64]
        samples = signal.shape[2]
        mixing = np.zeros((mixtures, len(signal)), dtype=np.float32)
        signs = rng.choice([-1, 1], (mixtures, 3))
        np.put_along_axis(mixing, rng.integers(len(signal), size=signs.shape), signs, axis=1)
        bank, times = np.zeros((samples, samples, filters), dtype=np.float32), np.arange(samples)[:, None]
        for at in range(filters):
            taps = np.clip(times + (1 + at % 3) * np.arange(-4, 5), 0, samples - 1)
            np.add.at(bank[..., at], (taps, times), rng.permutation([2, 2, 2, -1, -1, -1, -1, -1, -1]))
        blank = cls(mixing, bank.reshape(samples, -1), np.empty(0))
        responses = blank._responses(signal).reshape(mixtures, -1, filters)
        drawn = np.take_along_axis(responses, rng.integers(responses.shape[1], size=(mixtures, 1, filters)), axis=1)
        # Off the drawn value, so that rounding cannot decide a tie with it.
        return cls(blank.mixtures, blank.filters, drawn[:, 0] + np.float32(1e-3))

    def _responses(self, signal: np.ndarray) -> np.ndarray:
        samples = signal.shape[2]
        mixed = (self.mixtures @ _frames(signal)).reshape(-1, samples)
        return (mixed @ self.filters).reshape(len(self.mixtures), signal.shape[1], samples, -1)

    def __call__(self, signals: Signals) -> np.ndarray:
        return _shares_above(self._responses(np.concatenate(signals)), self.levels)
