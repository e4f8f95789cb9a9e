"""How unlike its best class a clip is. That is taken off every class's score, so labels and probabilities stay."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from jointwise.store.parts import stored

_NEIGHBOURS, _STEEPNESS = 3, 4


@stored("novelty", "codes usual")
@dataclass(frozen=True)
class Novelty:
    """Classes differ in how tight they are, so nearness to one is judged by that of its own clips.

    Attributes:
        codes: ``(kept,)`` the classes of the clips that the model keeps.
        usual: ``(classes,)`` the median nearness of a class's clips to its clips of other groups.
    """

    codes: np.ndarray
    usual: np.ndarray

    @classmethod
    def learn(cls, similarities: np.ndarray, codes: np.ndarray, classes: int) -> Novelty:
        """From ``(kept, kept)`` kernel values from 0 to 1, which are 0 within a group."""
        nearness = _nearness(similarities, codes[:, None] == codes)
        has_fellow = ((codes[:, None] == codes) & (similarities > 0)).any(axis=1)
        overall = np.median(nearness[has_fellow]) if has_fellow.any() else 0
        own = [nearness[has_fellow & (codes == code)] for code in range(classes)]
        return cls(codes, np.array([np.median([*each, overall]) for each in own]))

    def penalty(self, similarities: np.ndarray, best: np.ndarray) -> np.ndarray:
        """``(clips, 1)`` for ``(clips, kept)`` kernel values, and the class that each clip is taken for."""
        return _STEEPNESS * (self.usual[best] - _nearness(similarities, best[:, None] == self.codes))[:, None]

    def of_strangers(self, similarities: np.ndarray) -> np.ndarray:
        """The penalty that each kept clip would get if its own class were not known."""
        others = np.where(self.codes[:, None] == self.codes, 0, similarities)
        return self.penalty(others, self.codes[others.argmax(axis=1)])[:, 0]


def _nearness(similarities: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    top = np.sort(np.where(eligible, similarities, 0), axis=1)[:, -_NEIGHBOURS:]
    return np.log(top.sum(axis=1) / np.maximum((top > 0).sum(axis=1), 1) + 1e-6)
