"""Which pairs and triplets of joints the relational features look at."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np

from jointwise.data import Skeleton
from jointwise.store.parts import stored

MAX_PAIRS = 528
"""All pairs of 33 joints."""
MAX_TRIPLETS = 455
"""All triplets of 15 joints."""


@stored("joint-groups", "skeleton pairs triplets axes ranking")
@dataclass(frozen=True)
class JointGroups:
    """A skeleton with the joint groups that features relate.

    Attributes:
        skeleton: The joints and their tree.
        pairs: ``(pairs, 2)`` joint indices, rising.
        triplets: ``(triplets, 3)`` joint indices, rising.
        axes: ``(joints, dims)``, the direction in which each joint varies most in training.
        ranking: Indices of joints, the key joints first.
    """

    skeleton: Skeleton
    pairs: np.ndarray
    triplets: np.ndarray
    axes: np.ndarray
    ranking: np.ndarray

    @classmethod
    def learn(
        cls, poses: np.ndarray, skeleton: Skeleton, max_pairs: int = MAX_PAIRS, max_triplets: int = MAX_TRIPLETS
    ) -> JointGroups:
        """Learn from ``(frames, joints, dims)`` training poses.

        Within its budget, every pair or triplet is used. Above it, the groups are all those among the key
        joints, as many as the budget holds, and every bone or every two bones in a row. Each next key joint
        is the one farthest from those before it, and brings its mirror image.
        """
        some = poses[:: 1 + len(poses) // 200]
        ranking = key_joints_first(np.linalg.norm(some[:, :, None] - some[:, None], axis=3).mean(axis=0), skeleton)
        deviations = (poses - poses.mean(axis=0)).astype(np.float64)
        axes = np.linalg.eigh(np.einsum("tja,tjb->jab", deviations, deviations))[1][..., -1]
        axes *= np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))
        pairs, triplets = _groups(skeleton, ranking, 2, max_pairs), _groups(skeleton, ranking, 3, max_triplets)
        return cls(skeleton, pairs, triplets, axes.astype(np.float32), np.array(ranking))

    def symmetric(self, key_joints: int) -> JointGroups:
        """With the mirror image of each pair, and with up to so many key joints, each with its twin."""
        key = self.ranking[:key_joints]
        return replace(self, pairs=self._with_twins(self.pairs), ranking=key[np.isin(self.skeleton.mirrored[key], key)])

    def _with_twins(self, links: np.ndarray) -> np.ndarray:
        return np.unique(np.sort(np.concatenate([links, self.skeleton.mirrored[links]]), axis=1), axis=0)

    @cached_property
    def limbs(self) -> np.ndarray:
        """``(limbs, 2)`` joint indices, rising: the bones and their mirror images, which a learned tree may lack."""
        return self._with_twins(self.skeleton.bones)

    @property
    def dims(self) -> int:
        return self.axes.shape[1]

    @cached_property
    def paths(self) -> np.ndarray:
        """``(pairs, bones)``: 1 where a bone lies on the path between a pair's joints."""
        above = np.zeros((len(self.skeleton),) * 2, dtype=bool)
        for joint in range(len(self.skeleton)):
            above[joint, self.skeleton.path_to_root(joint)] = True
        return (above[self.pairs[:, 0]] ^ above[self.pairs[:, 1]])[:, self.skeleton.bones[:, 0]].astype(np.float32)

    @cached_property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        """The ``(sides, 2)`` pairs in any triangle, and each triplet's ``(triplets, 3)`` sides i-j, i-k and j-k."""
        links, index = np.unique(self.triplets[:, [0, 1, 0, 2, 1, 2]].reshape(-1, 2), axis=0, return_inverse=True)
        return links, index.reshape(-1, 3)

    @cached_property
    def corners(self) -> np.ndarray:
        """``(3 * triplets, 3)``: each triplet three times, with each joint first in turn."""
        return self.triplets[:, [0, 1, 2, 1, 0, 2, 2, 0, 1]].reshape(-1, 3)

    @cached_property
    def axis(self) -> tuple[list[int], list[int]]:
        """The joints whose means are the neck and the belly. Without those roles: the root, and all joints."""
        roles, everything = self.skeleton.roles, list(range(len(self.skeleton)))
        if {"neck", "pelvis"} <= set(roles):
            return list(roles["neck"]), list(roles["pelvis"])
        return self.skeleton.path_to_root(0)[-1:], everything


def key_joints_first(distances: np.ndarray, skeleton: Skeleton) -> list[int]:
    """All joints, each next the farthest from those before it by ``(joints, joints)`` distances, with its twin."""
    ranking: list[int] = []
    remoteness = distances.mean(axis=1) + distances.max()
    while len(ranking) < len(skeleton):
        farthest = int(np.argmax(remoteness))
        for joint in dict.fromkeys((farthest, int(skeleton.mirrored[farthest]))):
            ranking.append(joint)
            remoteness = np.minimum(remoteness, distances[joint])
            remoteness[joint] = -1
    return ranking


def _groups(skeleton: Skeleton, ranking: Sequence[int], size: int, budget: int) -> np.ndarray:
    count = max(count for count in range(len(skeleton) + 1) if comb(count, size) <= budget)
    chains = (skeleton.path_to_root(joint)[:size] for joint in range(len(skeleton)))
    groups = {*combinations(sorted(ranking[:count]), size), *(tuple(sorted(c)) for c in chains if len(c) == size)}
    return np.array(sorted(groups), dtype=np.int64).reshape(-1, size)
