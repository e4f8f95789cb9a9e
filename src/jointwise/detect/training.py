"""Learning a detector's scorers, weighing them on held-out recordings, and estimating how well they will do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from jointwise.data import Recording
from jointwise.detect.events import segments_of
from jointwise.detect.folds import recording_folds
from jointwise.detect.frames.model import FrameModel
from jointwise.detect.frames.search import Narrator
from jointwise.detect.frames.states import UNLABELLED, bouts_of
from jointwise.detect.frames.training import Learned, learn_frames
from jointwise.detect.frames.tuning import Trial, Tuner
from jointwise.detect.scores import Found, behaviour_scores, scored_part
from jointwise.detect.windows.decoding import Rules
from jointwise.detect.windows.evidence import Rated, by_moment
from jointwise.detect.windows.scanners import WindowModel
from jointwise.detect.windows.thresholds import choose_rules
from jointwise.detect.windows.tracks import tracks_of
from jointwise.detect.windows.training import LONGEST_WINDOW_SECONDS, HeldOut, learn_windows
from jointwise.models.base import ClipClassifier

_LIVE_ALLOWANCE = 0.1  # the segment F1 that a stream gives up for the windows' shorter delay


@dataclass(frozen=True)
class Scorers:
    """What a detector has learned. ``ActionDetector`` describes each."""

    frames: FrameModel
    windows: WindowModel | None
    rules: Rules | None
    streams_windows: bool
    estimate: dict[str, Any] | None


def has_separate_actions(recordings: Sequence[Recording], usual_fps: float) -> bool:
    """Whether most bouts are short, and come after a pause or as a repetition. Windows suit only those."""
    separate = []
    for recording in recordings:
        fps, ends = recording.clip.fps or usual_fps, {}
        for segment in sorted(recording.segments, key=lambda segment: segment.start_frame):
            end, label = ends.get(segment.person, (-np.inf, ""))
            runs_on = abs(segment.start_frame - end) < 0.1 * fps and label != segment.label
            separate.append(segment.frames < LONGEST_WINDOW_SECONDS * fps and not runs_on)
            ends[segment.person] = segment.end_frame, segment.label
    return bool(np.mean(separate) > 0.5)


def learn_scorers(recordings: Sequence[Recording], classifier: ClipClassifier, with_windows: bool) -> Scorers:
    preparation, classes, n_jobs = classifier.preparation_, classifier.classes_.tolist(), classifier.n_jobs
    rng = classifier.random_generator()
    folds = recording_folds(recordings, int(rng.integers(2**30)))
    learned = learn_frames(recordings, folds, preparation, classes, rng, n_jobs)
    model, windows, rules, window_f1 = learned.model, None, None, 0.0
    live_tuner = Tuner(Trial.joined(learned.trials), model.states, model.prior)
    live = decoder = live_tuner.best(with_windows=False)

    tracks = [
        track
        for at, recording in enumerate(recordings if with_windows else ())
        for track in tracks_of(at, recording, preparation, classes, None if folds is None else int(folds[at]))
    ]
    if any(len(track.codes) for track in tracks):
        windows, held_out = learn_windows(tracks, preparation, len(classes), rng, n_jobs)
        rules, window_f1 = choose_rules(tracks, held_out, windows.grid, len(classes), preparation.rate)
        both = _with_windows(learned, held_out, len(classes))
        tuner = Tuner(Trial.joined(both.trials), model.states, model.prior)
        if (joint := tuner.best(with_windows=True)).window_weight:
            learned, decoder = both, joint
    streams_windows = rules is not None and window_f1 >= live_tuner.merit(live)[1] - _LIVE_ALLOWANCE
    if not (streams_windows or decoder.window_weight):
        windows = rules = None
    found = _cross_fitted(learned, recordings, classifier.classes_)
    estimate = None
    if any(recording.segments for recording, _ in found):
        estimate = behaviour_scores(found, preparation.fps) | {"by_recording": folds is not None}
        del estimate["totals"]
    return Scorers(replace(model, decoder=decoder, live_decoder=live), windows, rules, streams_windows, estimate)


def _with_windows(learned: Learned, held_out: Sequence[HeldOut], classes: int) -> Learned:
    """Only the moments for which windows were held out too, with their evidence."""
    excerpts, trials, folds = [], [], []
    for excerpt, trial, own_folds in zip(learned.excerpts, learned.trials, learned.folds, strict=True):
        held = [each for each in held_out if each.track.owner == (excerpt.recording, excerpt.person)]
        frames = excerpt.moments.frames
        first = min((each.track.frames[0] for each in held), default=np.inf)
        last = max((each.track.frames[-1] for each in held), default=0)
        if (covered := (first <= frames) & (frames <= last)).any():
            rated = [Rated.of(each.windows, each.track.frames, each.scores) for each in held]
            trials.append(
                replace(trial, evidence=replace(trial.evidence, windows=by_moment(rated, frames, classes)))[covered]
            )
            excerpts.append(
                replace(excerpt, moments=excerpt.moments[slice(*np.flatnonzero(covered)[[0, -1]] + (0, 1))])
            )
            folds.append(own_folds[covered])
    return Learned(learned.model, excerpts, trials, folds) if trials else learned


def _cross_fitted(learned: Learned, recordings: Sequence[Recording], classes: np.ndarray) -> Found:
    """What is found in each half of the held-out moments by a decoder that was chosen on the other half."""
    model, whole, halves = learned.model, Trial.joined(learned.trials), np.concatenate(learned.folds) % 2
    found = []
    for half in range(2 if len(set(halves)) > 1 else 0):
        decoder = Tuner(whole[halves != half], model.states, model.prior).best(with_windows=True)
        for excerpt, trial, folds in zip(learned.excerpts, learned.trials, learned.folds, strict=True):
            tested = (folds % 2 == half) & (trial.truth != UNLABELLED)
            if not tested.any():
                continue
            recording, bouts = recordings[excerpt.recording], decoder.bouts(trial.evidence, model.states, model.prior)
            frames = excerpt.moments.frames
            edges = np.rint(
                np.append(
                    frames, min(frames[-1] + np.diff(frames[-2:]).sum() + (len(frames) < 2), recording.clip.end_frame)
                )
            ).astype(int)
            narrator, states = (
                Narrator(model.states, classes, excerpt.person),
                np.repeat(bouts[:, 0], np.diff(bouts[:, 1:])[:, 0]),
            )
            starts, shares = np.isin(np.arange(len(frames)), bouts[:, 1]), np.ones((len(frames), len(classes)))
            segments = segments_of(narrator.push(states, starts, frames, shares) + narrator.close(edges[-1]))
            runs = bouts_of(tested, np.diff(tested, prepend=~tested[0]))
            part = replace(recording, span=edges[runs[runs[:, 0] == 1, 1:]].tolist())
            own = (
                each for each in recording.segments if each.person in (None, excerpt.person) or excerpt.person is None
            )
            part = replace(part, segments=tuple(part.within_spans(own)))
            found.append((part, scored_part(part, segments)))
    return found
