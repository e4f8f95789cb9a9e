"""How far a clip lies outside the training clips, judged by its poses alone, and so alike for every method."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jointwise.data import Skeleton
from jointwise.prepare.anatomy import masked_mean
from jointwise.store.parts import stored

FAR = -100.0
"""The score of an unfamiliar clip, for every class."""
# How many times a measure must pass the edge of training for a clip to be unfamiliar, in the order of ``_measures``.
_FACTORS = (3.0, 4.0, 2.5, 2.0, 1.7)
_FLOORS = (0.0, 0.0, 0.02, 0.05, 0.1)  # so that an edge near 0, as of synthetic clips, lets sensor noise pass
_MOST_CLIPS, _MOST_POSES, _FRAMES = 400, 400, 4
_FEW_CLIPS = 10


@stored("familiarity", "bones lengths postures edges")
@dataclass(frozen=True)
class Familiarity:
    """The range of the training clips.

    Attributes:
        bones: ``(bones, 2)`` joints.
        lengths: ``(bones,)`` their usual lengths.
        postures: ``(poses, bones, dims)`` bones of some training frames.
        edges: ``(2, measures)`` where each measure leaves the training clips, and where it is far outside.
    """

    bones: np.ndarray
    lengths: np.ndarray
    postures: np.ndarray
    edges: np.ndarray

    @classmethod
    def learn(cls, poses: Sequence[np.ndarray], skeleton: Skeleton, rng: np.random.Generator) -> Familiarity | None:
        """None for a body without bones."""
        if not len(skeleton.bones):
            return None
        some, bones = [poses[at] for at in rng.permutation(len(poses))[:_MOST_CLIPS]], skeleton.bones
        vectors = np.stack([_bone_vectors(each, bones) for each in some])
        lengths = np.median(np.linalg.norm(vectors, axis=3), axis=(0, 1))
        owners, frames = np.divmod(rng.permutation(_FRAMES * len(some))[:_MOST_POSES], _FRAMES)
        postures = vectors[owners, frames].astype(np.float16)
        measures = [_measures(each, bones, lengths, postures[owners != at]) for at, each in enumerate(some)]
        edge = np.maximum(np.quantile(measures, 0.99, axis=0, method="higher"), _FLOORS)
        # A few clips show little of how much clips vary.
        far = edge * np.array(_FACTORS) ** (1 + 1 / (1 + len(some) / _FEW_CLIPS))
        # One frame has no movement, however short the training clips are.
        far[0] = min(far[0], 0.99) if edge[0] < 0.5 else far[0]
        return cls(bones, lengths, postures, np.log([edge, far]))

    def of(self, poses: np.ndarray) -> float:
        """1 for prepared poses within the range of training, falling to 0 for those far outside it."""
        measures = np.log(_measures(poses, self.bones, self.lengths, self.postures) + 1e-12)
        return max(1 - float(np.maximum((measures - self.edges[0]) / np.diff(self.edges, axis=0), 0).sum()), 0)


def faded(scores: np.ndarray, familiarity: np.ndarray) -> np.ndarray:
    """``(clips, classes)`` scores drawn toward each clip's lowest. At a familiarity of 0, all are ``FAR``."""
    lowest = scores.min(axis=1, keepdims=True)
    drawn = np.where(familiarity[:, None] < 1, lowest + (scores - lowest) * familiarity[:, None], scores)
    return np.where(familiarity[:, None] > 0, drawn, FAR)


def is_unfamiliar(scores: np.ndarray) -> np.ndarray:
    return (scores == FAR).all(axis=1)


def _bone_vectors(poses: np.ndarray, bones: np.ndarray) -> np.ndarray:
    body = poses[np.linspace(0, len(poses) - 1, _FRAMES + 2)[1:-1].round().astype(int), 0]
    return np.nan_to_num(body[:, bones[:, 0]] - body[:, bones[:, 1]])


def _measures(poses: np.ndarray, bones: np.ndarray, lengths: np.ndarray, postures: np.ndarray) -> np.ndarray:
    """Shortness, stillness, roughness, the error of the bones' lengths, and the distance to the nearest posture."""
    size = max(float(lengths.sum()) / 6, 1e-9)  # about a torso
    body, vectors = poses[:, 0] / size, _bone_vectors(poses, bones)
    limbs = body[:, bones[:, 0]] - body[:, bones[:, 1]]
    # Means over a few frames, so that the jitter of a frozen pose is not taken for movement.
    steady = (limbs[:-2] + limbs[1:-1] + limbs[2:]) / 3 if len(body) > 8 else limbs
    movement = np.sqrt(np.nan_to_num(masked_mean((steady - masked_mean(steady, 0)) ** 2, (0, 1, 2))))
    jerks = np.nan_to_num(masked_mean(np.abs(np.diff(body, 2, axis=0)), (1, 2))) if len(body) > 2 else [0]
    # One wild joint must not make a whole clip unfamiliar.
    vectors *= np.minimum((2 * lengths + size / 2) / (np.linalg.norm(vectors, axis=2) + 1e-12), 1)[..., None]
    misfit = np.abs(np.linalg.norm(vectors, axis=2) - lengths).sum(axis=1).min() / (6 * size)
    own, known = vectors.reshape(len(vectors), -1), postures.reshape(len(postures), vectors[0].size).astype(np.float32)
    squares = (own**2).sum(axis=1)[:, None] + (known**2).sum(axis=1) - 2 * own @ known.T
    nearest = np.sqrt(max(squares.min() if squares.size else 0, 0) / max(float(lengths @ lengths), 1e-18))
    return np.array([1 / len(poses), 1 / (movement + 1e-4), np.median(jerks), misfit, nearest])
