"""Learning a detector's scorers, weighing them on held-out recordings, and estimating how well they will do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from jointwise.data import Recording
from jointwise.detect.folds import recording_folds
from jointwise.detect.frames.model import FrameModel
from jointwise.detect.frames.training import Learned, learn_frames
from jointwise.detect.frames.tuning import Trial, Tuner
from jointwise.detect.held_out import Portion, by_frames, by_windows, found_in, merit
from jointwise.detect.joint import Joint, expected_iou, joined_fits
from jointwise.detect.scores import behaviour_scores
from jointwise.detect.windows.decoding import Rules
from jointwise.detect.windows.scanners import WindowModel
from jointwise.detect.windows.tracks import tracks_of
from jointwise.detect.windows.training import LONGEST_WINDOW_SECONDS, HeldOut, learn_windows
from jointwise.models.base import ClipClassifier

_FRAME_SHARE = 0.4  # of a window's joined score
_LIVE_ALLOWANCE = 0.1  # the merit that a stream gives up for the windows' shorter delay
# On held-out recordings the windows go without the classifier, which in use mends some of their labels.
_JOINT_ALLOWANCE = 0.015


@dataclass(frozen=True)
class Scorers:
    """What a detector has learned. ``ActionDetector`` describes each."""

    frames: FrameModel
    windows: WindowModel | None = None
    rules: Rules | None = None
    joint: Joint | None = None
    estimate: dict[str, Any] | None = None


def has_separate_actions(recordings: Sequence[Recording], usual_fps: float) -> bool:
    """Whether no behaviour lasts long, and most bouts come after a pause or as a repetition. Windows suit those."""
    separate, seconds = [], defaultdict(list)
    for recording in recordings:
        fps = recording.clip.fps or usual_fps
        ends: dict[str | None, tuple[float, str]] = {}
        for segment in sorted(recording.segments, key=lambda segment: segment.start_frame):
            end, label = ends.get(segment.person, (-np.inf, ""))
            separate.append(abs(segment.start_frame - end) >= 0.1 * fps or label == segment.label)
            seconds[segment.label].append(segment.frames / fps)
            ends[segment.person] = segment.end_frame, segment.label
    longest = max(np.quantile(each, 0.9) for each in seconds.values())
    return bool(np.mean(separate) > 0.5 and longest < 1.3 * LONGEST_WINDOW_SECONDS)


def learn_scorers(recordings: Sequence[Recording], classifier: ClipClassifier, with_windows: bool) -> Scorers:
    preparation, classes, n_jobs = classifier.preparation_, classifier.classes_.tolist(), classifier.n_jobs
    rng = classifier.random_generator()
    folds = recording_folds(recordings, int(rng.integers(2**30)))
    learned = learn_frames(recordings, folds, preparation, classes, rng, n_jobs)
    model = learned.model
    model = replace(model, decoder=Tuner(Trial.joined(learned.trials), model.states, model.prior).best())
    scorers, portions = Scorers(model), by_frames(learned, recordings, classifier.classes_)
    tracks = [
        track
        for at, recording in enumerate(recordings if with_windows else ())
        for track in tracks_of(at, recording, preparation, classes, None if folds is None else int(folds[at]))
    ]
    if any(len(track.codes) for track in tracks):
        windows, held_out = learn_windows(tracks, preparation, len(classes), rng, n_jobs)
        scorers, portions = _weighed(windows, held_out, replace(learned, model=model), portions, recordings, classes)
    if not any(portion.recording.segments for portion in portions):
        return scorers
    estimate = behaviour_scores(found_in(portions), preparation.fps) | {"by_recording": folds is not None}
    del estimate["totals"]
    return replace(scorers, estimate=estimate)


def _weighed(
    windows: WindowModel,
    held_out: Sequence[HeldOut],
    learned: Learned,
    portions: list[Portion],
    recordings: Sequence[Recording],
    classes: Sequence[str],
) -> tuple[Scorers, list[Portion]]:
    """The scorers that earn their place, and what they find on held-out recordings."""
    together = learned.model.states.can_overlap
    alone, threshold = by_windows(held_out, recordings, together, classes)
    joined, joint_threshold = by_windows([_joined(each, learned) for each in held_out], recordings, together, classes)
    owners = {portion.owner for portion in joined}
    rival = [portion for portion in portions if portion.owner in owners]

    def lead(challenger: list[Portion], halves: Sequence[int] = (0, 1)) -> float:
        ours, theirs = (merit(found_in([each for each in side if each.half in halves])) for side in (challenger, rival))
        return ours - theirs

    rules = Rules.counting(threshold, together) if lead(alone) >= -_LIVE_ALLOWANCE else None
    joint = (
        Joint(_FRAME_SHARE, Rules.counting(joint_threshold, together)) if lead(joined) >= -_JOINT_ALLOWANCE else None
    )
    # For the estimate, each half is searched in the way that the other half prefers.
    prefers_joint = [lead(joined, [1 - half]) >= -_JOINT_ALLOWANCE for half in range(2)]
    portions = [each for each in joined if prefers_joint[each.half]] + [
        each for each in (rival if any(prefers_joint) else portions) if not prefers_joint[each.half]
    ]
    return Scorers(learned.model, windows if rules or joint else None, rules, joint), portions


def _joined(held: HeldOut, learned: Learned) -> HeldOut:
    model, track = learned.model, held.track
    for excerpt, trial in zip(learned.excerpts, learned.trials, strict=True):
        frames = excerpt.moments.frames
        if (excerpt.recording, excerpt.person) == track.owner and frames[0] <= track.frames.mean() <= frames[-1]:
            shares = softmax(model.decoder.scores(trial.evidence), axis=1) @ model.states.members
            support = expected_iou(track.edges[held.windows], frames, shares)
            return replace(held, scores=joined_fits(support, held.scores.__getitem__, _FRAME_SHARE))
    return held
