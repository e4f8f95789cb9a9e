"""A signal's principal components."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from jointwise.features.fusion.reflection import Reflection
from jointwise.store.parts import stored


@stored("projection", "axes origin")
@dataclass(frozen=True)
class Projection:
    """The main components of a ``(columns, ...)`` signal, scaled to a total variance of 1."""

    axes: np.ndarray
    origin: np.ndarray

    @classmethod
    def learn(cls, signal: np.ndarray, count: int) -> Projection:
        frames = signal.reshape(len(signal), -1)
        mean = frames.mean(axis=1, keepdims=True)
        return cls._strongest(*_components(frames - mean), mean, count)[0]

    @classmethod
    def learn_mirrored(cls, signal: np.ndarray, count: int, reflection: Reflection) -> tuple[Projection, Reflection]:
        """From the signal and its mirror image alike. A mirror then keeps or negates each component."""
        frames = signal.reshape(len(signal), -1)
        mean = frames.mean(axis=1, keepdims=True)
        mean = (mean + reflection(mean)) / 2
        bases = reflection.halves(np.eye(len(frames), dtype=np.float32))
        (even_variances, even), (odd_variances, odd) = (
            _components(half.T) for half in reflection.halves(frames - mean)
        )
        axes = np.concatenate([even @ bases[0].T, odd @ bases[1].T])
        projection, chosen = cls._strongest(np.concatenate([even_variances, odd_variances]), axes, mean, count)
        return projection, Reflection.of(np.arange(len(chosen)), np.where(chosen < len(even), 1, -1))

    @classmethod
    def _strongest(
        cls, variances: np.ndarray, axes: np.ndarray, mean: np.ndarray, count: int
    ) -> tuple[Projection, np.ndarray]:
        chosen = np.argsort(variances, kind="stable")[::-1][:count]
        scaled = axes[chosen] / np.sqrt(variances[chosen].sum() + np.float32(1e-6))
        return cls(scaled, scaled @ mean), chosen

    def __call__(self, signal: np.ndarray) -> np.ndarray:
        return (self.axes @ signal.reshape(len(signal), -1) - self.origin).reshape(-1, *signal.shape[1:])


def _components(deviations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variances, and the axes as rows, of ``(columns, frames)``."""
    variances, axes = np.linalg.eigh(deviations @ deviations.T / deviations.shape[1])
    return variances, axes.T
