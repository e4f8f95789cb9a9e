"""What each scorer finds in the training recordings that it did not see, with settings chosen on other ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jointwise.data import Recording, Segment
from jointwise.detect.events import segments_of
from jointwise.detect.frames.search import Narrator
from jointwise.detect.frames.states import UNLABELLED, bouts_of, by_moment
from jointwise.detect.frames.training import Learned
from jointwise.detect.frames.tuning import Trial, Tuner
from jointwise.detect.scores import Found, behaviour_scores, scored_part
from jointwise.detect.windows.thresholds import best_threshold, candidates
from jointwise.detect.windows.training import HeldOut


class Portion(NamedTuple):
    """The part of one individual's recording that lies in one half of the folds, with what was found there."""

    owner: tuple[int, str | None]
    half: int
    recording: Recording
    found: list[Segment]


def found_in(portions: Sequence[Portion], where: Callable[[Portion], bool] = bool) -> Found:
    return [(portion.recording, portion.found) for portion in portions if where(portion)]


def merit(found: Found) -> float:
    figures = behaviour_scores(found, 1)
    return (figures["frame_f1"] + figures["segment_f1"]) / 2


def by_frames(learned: Learned, recordings: Sequence[Recording], classes: np.ndarray) -> list[Portion]:
    """Each half is decoded with the settings that the other half chose."""
    model, whole, halves = learned.model, Trial.joined(learned.trials), np.concatenate(learned.folds) % 2
    portions = []
    for half in range(2 if len(set(halves)) > 1 else 0):
        decoder = Tuner(whole[halves != half], model.states, model.prior).best()
        for excerpt, trial, folds in zip(learned.excerpts, learned.trials, learned.folds, strict=True):
            if (tested := (folds % 2 == half) & (trial.truth != UNLABELLED)).any():
                recording, frames = recordings[excerpt.recording], excerpt.moments.frames
                edges = np.append(frames, min(frames[-1] + np.diff(frames).max(initial=1), recording.clip.end_frame))
                bouts, narrator = (
                    decoder.bouts(trial.evidence, model.prior),
                    Narrator(model.states, classes, excerpt.person),
                )
                events = narrator.push(*by_moment(bouts), frames, np.ones((len(frames), len(classes))))
                found = segments_of(events + narrator.close(edges[-1]))
                portions.append(_portion((excerpt.recording, excerpt.person), half, recording, edges, tested, found))
    return portions


def by_windows(
    held_out: Sequence[HeldOut], recordings: Sequence[Recording], can_overlap: np.ndarray, labels: Sequence[str]
) -> tuple[list[Portion], float]:
    """Each half's actions above the threshold that the other half chose, and the threshold that both choose."""
    portions = [
        _portion(held.track.owner, half, recordings[held.track.owner[0]], held.track.edges, tested, found)
        for held in held_out
        for found in [candidates(held, can_overlap, labels)]
        for half in range(2)
        if (tested := held.track.folds % 2 == half).any()
    ]
    least = [best_threshold(found_in([each for each in portions if each.half != half])) for half in range(2)]
    kept = [each._replace(found=[one for one in each.found if one.score >= least[each.half]]) for each in portions]
    return kept, best_threshold(found_in(portions))


def _portion(
    owner: tuple[int, str | None],
    half: int,
    recording: Recording,
    edges: np.ndarray,
    tested: np.ndarray,
    found: list[Segment],
) -> Portion:
    runs = bouts_of(tested, np.diff(tested, prepend=~tested[0]))
    part = replace(recording, span=np.rint(edges[runs[runs[:, 0] == 1, 1:]]).astype(int).tolist())
    own = (each for each in recording.segments if owner[1] is None or each.person in (None, owner[1]))
    part = replace(part, segments=tuple(part.within_spans(own)))
    return Portion(owner, half, part, scored_part(part, found))
