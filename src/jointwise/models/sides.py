"""Whether labels depend on the side of the body, as "wave left" and "wave right" do."""

from __future__ import annotations

import numpy as np

MIRROR_WITH_TWINS = 0.5
"""The most that a clip may count for its mirror image. More would blur twin classes."""
# With two clips a class, twins are over 3. Different movements of opposite arms reach about 2.
_TWIN_RATIO = 3


def has_twins(plain: np.ndarray, mirrored: np.ndarray, codes: np.ndarray) -> bool:
    """Whether two classes differ mainly by what a mirror reverses, from ``(clips, clips)`` kernels.

    Held-out scores cannot show this with few clips, or with one subject.
    """
    members = (codes[:, None] == np.unique(codes)).astype(np.float32)
    members /= members.sum(axis=0)
    plain, mirrored = members.T @ plain @ members, members.T @ mirrored @ members
    reversed_part, kept_part = _squared_distances(plain - mirrored), _squared_distances(plain + mirrored)
    return bool((reversed_part > _TWIN_RATIO * kept_part + 1e-5 * plain.max()).any())


def _squared_distances(gram: np.ndarray) -> np.ndarray:
    return np.add.outer(gram.diagonal(), gram.diagonal()) - gram - gram.T
