"""Learning from labelled recordings, and segmenting new ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from jointwise.data import Clip, Dataset, JointwiseError, Recording, Segment
from jointwise.data.dataset import take
from jointwise.data.errors import listed, warn
from jointwise.detect.actors import with_people_tracked
from jointwise.detect.events import segments_of
from jointwise.detect.matching import spans_of
from jointwise.detect.search import start_search
from jointwise.detect.windows.search import BACKGROUND
from jointwise.detect.windows.thresholds import choose_rules
from jointwise.detect.windows.tracks import tracks_of
from jointwise.detect.windows.training import learn_windows
from jointwise.models.base import ClipClassifier, Recogniser
from jointwise.models.fusion import ActionClassifier
from jointwise.parallel import limited_to, parallel_map
from jointwise.prepare.streaming import steps_of
from jointwise.store.parts import stored


@stored("detector", "classifier classifier_ windows_ rules_ held_out_f1_")
@dataclass(repr=False, eq=False)
class ActionDetector(Recogniser, BaseEstimator):
    """Finds actions in long recordings, and labels cut clips too. Unlabelled time in training is background.

    Attributes:
        classifier: Labels the actions that are found, and lends its choice of joints and people, its seed and
            its cores. By default an ``ActionClassifier``.
    """

    classifier: ClipClassifier | None = None

    def fit(self, recordings: Sequence[Recording]) -> Self:
        """Learn from recordings with labelled segments, such as ``load_dataset(manifest).recordings``."""
        if empty := [recording.clip.name for recording in recordings if recording.clip.is_empty]:
            warn(f"left out, since nobody is in them: {listed(empty, 20)}")
        recordings = [with_people_tracked(recording) for recording in recordings if not recording.clip.is_empty]
        cuts = Dataset.from_recordings(recordings)
        if not len(cuts):
            raise JointwiseError("no recording has both a person and a labelled interval; check the manifest")
        classifier = clone(self.classifier or ActionClassifier())
        self.classifier_ = classifier.fit(*_training_clips(cuts, recordings))

        preparation, classes = classifier.preparation_, classifier.classes_.tolist()
        owners = [recording.subject or f"recording {at}" for at, recording in enumerate(recordings)]
        groups = np.unique(owners, return_inverse=True)[1].tolist()
        tracks = [
            track
            for recording, group in zip(recordings, groups, strict=True)
            for track in tracks_of(recording, preparation, classes, group)
        ]
        rng = np.random.default_rng(classifier.random_state)
        with limited_to(classifier.n_jobs):
            self.windows_, held_out = learn_windows(tracks, preparation, len(classes), rng, classifier.n_jobs)
        self.rules_, self.held_out_f1_ = choose_rules(
            tracks, held_out, self.windows_.grid, len(classes), preparation.rate
        )
        return self

    def segment(self, recording: Clip | np.ndarray) -> list[Segment]:
        """The actions in a recording, in order of their start."""
        return segment(self, recording)

    classes_ = property(lambda self: self.classifier_.classes_)
    preparation_ = property(lambda self: self.classifier_.preparation_)
    calibration_ = property(lambda self: self.classifier_.calibration_)

    @property
    def labeller(self) -> ClipClassifier:
        return self.classifier_


def _training_clips(cuts: Dataset, recordings: Sequence[Recording]) -> tuple[list[Clip], list[str], list[str] | None]:
    """The cut clips, their labels and their groups. One behaviour alone is learned against cuts of background."""
    clips, labels, groups = list(cuts.clips), list(cuts.labels), list(cuts.subjects or cuts.origins or ())
    if len(set(labels)) == 1:
        length = int(np.median([clip.frames for clip in clips]))
        for recording in recordings:
            for clip in _background_cuts(recording, length):
                clips.append(clip)
                labels.append(BACKGROUND)
                groups.append(recording.subject if cuts.subjects and recording.subject else recording.clip.source)
    return clips, labels, groups


def _background_cuts(recording: Recording, length: int) -> Iterator[Clip]:
    """Up to ``length`` frames from the middle of each pause between actions."""
    first, last = recording.spans[0]
    for start, end in [*sorted(spans_of(recording.segments).tolist()), (last, last)]:
        if start - first >= max(2, length // 4):
            spare = max(start - first - length, 0) // 2
            yield recording.clip.between(first + spare, start - spare)
        first = max(first, end)


def segment(model: Recogniser, recording: Clip | np.ndarray) -> list[Segment]:
    """The actions that any model finds in a recording, in order of their start.

    A classifier that saw only cut clips scores windows as clips, and rejects those like none of its classes.
    """
    search, clip = start_search(model, live=False), model.as_clips([recording])[0]  # type: ignore[arg-type]
    events, anybody = [], False
    for steps in steps_of(clip, model.preparation_):
        anybody |= bool(steps.seen.any())
        events += search.push(steps)
    if not anybody:
        warn(f"{clip.name}: nobody is in it with enough confidence, so it has no segments")
    return segments_of(replace(event, frame=event.frame + clip.first_frame) for event in events + search.close())


def segment_each(model: Recogniser, recordings: Sequence[Clip]) -> list[list[Segment]]:
    """``segment`` for many recordings side by side. Lazy ones are read where they are segmented."""
    singles = [take(recordings, [at]) for at in range(len(recordings))]
    return parallel_map(partial(_segment_first, model), singles, model.labeller.n_jobs)


def _segment_first(model: Recogniser, recordings: Sequence[Clip]) -> list[Segment]:
    return segment(model, recordings[0])
