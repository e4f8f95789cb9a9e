"""The one interface of all scorers, and the choice of one for a model."""

from collections.abc import Mapping
from functools import partial
from typing import Protocol

import numpy as np

from jointwise.data import JointwiseError
from jointwise.data.errors import listed
from jointwise.detect.events import Event
from jointwise.detect.frames.search import FrameSearch
from jointwise.detect.joint import JointSearch
from jointwise.detect.presence import EachPerson
from jointwise.detect.templates.search import TemplateBank, TemplateWatch
from jointwise.detect.windows.search import Finder, window_search
from jointwise.models.base import Recogniser
from jointwise.prepare.streaming import Steps

ByLabel = float | Mapping[str, float]
"""One value for all behaviours, or values for some by name."""


class Search(Protocol):
    """Finds actions in one recording or stream. Events count the recording's rows from 0."""

    def push(self, steps: Steps) -> list[Event]:
        """The events that the next poses make certain."""

    def close(self) -> list[Event]:
        """The remaining events, at the end of the recording."""


def start_search(model: Recogniser, live: bool, sensitivity: ByLabel = 1.0) -> Search:
    """A detector runs the scorers that earned their place in training. A classifier matches its few examples.

    With more, or with people who act together, or from a model file of format 1, it scores windows as clips.
    """
    model.check_fitted()
    factors = np.maximum(for_each_label(model, sensitivity, 1.0, "sensitivity"), 1e-30)
    frames, windows, rules, joint = (getattr(model, name, None) for name in ("frames_", "windows_", "rules_", "joint_"))
    if frames and not (live and rules):
        search = FrameSearch(model, frames, live, factors)
        return (
            JointSearch(search, Finder(model.labeller, windows, joint.rules), joint.weight, factors)
            if joint and not live
            else search
        )
    if not rules and (examples := model.labeller.examples_) and examples.preferred:
        return EachPerson(model.preparation_, partial(TemplateWatch, TemplateBank(model.labeller, live, factors)))
    finder = Finder(model.labeller, windows, rules) if rules else Finder.from_clips(model.labeller)
    return window_search(finder, live, factors)


def for_each_label(model: Recogniser, given: ByLabel, default: float, name: str) -> np.ndarray:
    """``(classes,)`` values of the parameter ``name``."""
    labels = [str(label) for label in model.classes_]
    values = given if isinstance(given, Mapping) else dict.fromkeys(labels, given)
    if unknown := sorted(map(str, set(values) - set(labels))):
        raise JointwiseError(f"`{name}` names {listed(unknown)}, but the model's labels are {listed(labels, 40)}")
    each = np.array([values.get(label, default) for label in labels], dtype=float)
    if not (np.isfinite(each) & (each >= 0)).all():
        raise JointwiseError(f"`{name}` must be a number from 0 up")
    return each
