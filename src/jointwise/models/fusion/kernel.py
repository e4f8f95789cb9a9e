"""A sum of Gaussian kernels, one a descriptor, in which a clip may also stand for its mirror image.

A clip's values are split into the part that a mirror keeps (even) and the part that it reverses (odd). The distance
to another clip and to that clip's mirror image then come from the same two matrix products.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jointwise.parallel import symmetric
from jointwise.store.parts import stored

_LEAST_VARIANCE = 0.01  # so that a descriptor which is constant in training does not magnify noise


@dataclass(frozen=True)
class Points:
    """Clips in the kernel's space.

    Attributes:
        values: For each descriptor, ``(2, clips, values)``: the even and the odd part.
    """

    values: Sequence[np.ndarray]

    def __len__(self) -> int:
        return self.values[0].shape[1]

    def __getitem__(self, index: slice | np.ndarray) -> Points:
        return Points([descriptor[:, index] for descriptor in self.values])

    @cached_property
    def half_squares(self) -> list[np.ndarray]:
        return [np.einsum("pnv,pnv->n", descriptor, descriptor) / 2 for descriptor in self.values]

    def kernels(self, others: Points) -> Iterator[np.ndarray]:
        """For each descriptor, ``(2, clips, others)`` kernel values: with the others, and with their mirror images."""
        for at, (own, theirs) in enumerate(zip(self.values, others.values, strict=True)):
            both = own @ theirs.transpose(0, 2, 1)
            even, odd = both
            even -= self.half_squares[at][:, None]
            even -= others.half_squares[at]
            even[...], odd[...] = even + odd, even - odd
            yield np.exp(np.clip(both, -50, 0, out=both), out=both)

    def kernel(self, others: Points, weights: np.ndarray, mirror: float) -> np.ndarray:
        """``(clips, others)``: the descriptors' weighted sum."""
        total = np.zeros((2, len(self), len(others)), dtype=np.float32)
        for weight, both in zip(weights.astype(np.float32), self.kernels(others), strict=True):
            both *= weight
            total += both
        return total[0] + np.float32(mirror) * total[1]

    def gram(self, weights: np.ndarray, mirror: float, n_jobs: int | None) -> np.ndarray:
        """``kernel`` with themselves."""
        return symmetric(lambda rows, columns: self[rows].kernel(self[columns], weights, mirror), len(self), n_jobs)

    def kernels_among(self, n_jobs: int | None) -> np.ndarray:
        """``(descriptors, 2, clips, clips)``: ``kernels`` with themselves."""
        return symmetric(lambda rows, columns: np.stack([*self[rows].kernels(self[columns])]), len(self), n_jobs)


@stored("support", "values clips steps")
@dataclass(frozen=True)
class Support:
    """The training clips that a model keeps.

    Attributes:
        values: Their points, in whole ``steps`` or else in half precision.
        clips: Their indices.
        steps: For each descriptor.
    """

    values: tuple[np.ndarray, ...]
    clips: np.ndarray
    steps: tuple[float, ...] | None = None

    @classmethod
    def rounded(cls, points: Iterable[np.ndarray], clips: np.ndarray) -> Support:
        """A byte a value. Steps of a sixth of the usual value add a quarter of a per cent to a squared distance."""
        values, steps = [], []
        for each in points:
            steps.append(max(float(np.sqrt(np.vdot(each, each) / each.size)) / 6, float(abs(each).max()) / 127, 1e-9))
            values.append(np.rint(each / np.float32(steps[-1])).astype(np.int8))
        return cls(tuple(values), clips, tuple(steps))

    @cached_property
    def points(self) -> Points:
        pairs = zip(self.values, self.steps or [1] * len(self.values), strict=True)
        return Points([descriptor.astype(np.float32) * np.float32(step) for descriptor, step in pairs])


@stored("scaling", "means factors")
@dataclass(frozen=True)
class Scaling:
    """Centres each descriptor and gives all descriptors the same spread. Columns keep their own proportions."""

    means: tuple[np.ndarray, ...]
    factors: tuple[float, ...]

    @classmethod
    def learn(cls, described: Sequence[np.ndarray], exponent: float = 0.5) -> Scaling:
        """The kernel between two of these clips will be about ``exp(-exponent)``."""
        means = tuple(descriptor.mean(axis=(0, 1)) for descriptor in described)
        variances = (float(descriptor.var(axis=(0, 1)).sum()) for descriptor in described)
        return cls(means, tuple((exponent / max(variance, _LEAST_VARIANCE)) ** 0.5 / 2 for variance in variances))

    def __call__(self, described: Sequence[np.ndarray]) -> Points:
        """From ``(2, clips, values)`` of each descriptor, as ``DescriptorBank.describe`` gives them."""
        return Points(
            [
                np.array([plain + mirrored - 2 * mean, plain - mirrored]) * np.float32(factor)
                for (plain, mirrored), mean, factor in zip(described, self.means, self.factors, strict=True)
            ]
        )
