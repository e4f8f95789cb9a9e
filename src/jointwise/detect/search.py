"""The one interface of all scorers, and the choice of one for a model."""

from typing import Protocol

from sklearn.utils.validation import check_is_fitted

from jointwise.detect.events import Event
from jointwise.detect.windows.search import Finder, WindowSearch
from jointwise.models.base import Recogniser
from jointwise.prepare.streaming import Steps


class Search(Protocol):
    """Finds actions in one recording or stream. Events count the recording's rows from 0."""

    def push(self, steps: Steps) -> list[Event]:
        """The events that the next poses make certain."""

    def close(self) -> list[Event]:
        """The remaining events, at the end of the recording."""


def start_search(model: Recogniser, live: bool) -> Search:
    check_is_fitted(model)
    if hasattr(model, "windows_"):
        return WindowSearch(Finder(model.labeller, model.windows_, model.rules_), live)  # type: ignore[attr-defined]
    return WindowSearch(Finder.from_clips(model.labeller), live)
