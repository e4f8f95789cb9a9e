"""A model's answer for each clip, by name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from jointwise.data import Clip
from jointwise.evaluation.explaining import Explanation, explain
from jointwise.models.base import ClipClassifier, Recogniser
from jointwise.models.training import map_blocks


@dataclass(frozen=True)
class Prediction:
    """``label`` and ``probability`` are None, and ``probabilities`` is empty, where nobody is in the clip."""

    path: str
    label: str | None
    probability: float | None
    probabilities: dict[str, float]
    explanation: Explanation | None = None

    def summary(self) -> dict[str, Any]:
        """As ``predict --json`` prints it."""
        summary = {name: getattr(self, name) for name in ("path", "label", "probability", "probabilities")}
        return summary | ({"explanation": self.explanation.summary()} if self.explanation else {})


def predictions(
    model: Recogniser, clips: Sequence[Clip], unknown: str | None = None, explained: bool = False
) -> list[Prediction]:
    """In the order of the clips. Lazy clips are read where they are labelled."""
    classifier = model.labeller
    blocks = map_blocks(partial(_predict, classifier, unknown, explained), clips, classifier.n_jobs)
    return [prediction for block in blocks for prediction in block]


def _predict(
    classifier: ClipClassifier, unknown: str | None, explained: bool, clips: Sequence[Clip]
) -> list[Prediction]:
    clips, classes, found = list(clips), [str(label) for label in classifier.classes_], []
    scores = classifier.score_clips(clips)
    rows = classifier.calibration_.probabilities(scores).tolist()
    for clip, label, row in zip(clips, classifier.labels_of(scores, unknown), rows, strict=True):
        if label is None:
            found.append(Prediction(clip.name, None, None, {}))
        else:
            why = explain(classifier, clip) if explained else None
            found.append(Prediction(clip.name, str(label), max(row), dict(zip(classes, row, strict=True)), why))
    return found
