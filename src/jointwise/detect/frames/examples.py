"""Labelled recordings as moments with states, and more of the same made by varying them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jointwise.data import Recording, Skeleton
from jointwise.detect.actors import labels_by_actor
from jointwise.detect.frames.states import UNLABELLED, bouts_of
from jointwise.detect.idleness import idle
from jointwise.detect.matching import spans_of
from jointwise.features.frames.signals import Moments, SignalSet, SignalStream
from jointwise.prepare import Preparation
from jointwise.prepare.orientation import mirror
from jointwise.prepare.people import person_names
from jointwise.prepare.streaming import Steps, steps_of

FRAMES_A_PIECE = 8192
_MARGIN_SECONDS = 20  # of unlabelled time around a span, as context
_IDLE_POSES, _IDLE_SECONDS = 24, 12
_PACE, _GAIN, _DRIFT_MOMENTS = 0.25, 0.3, 60


@dataclass(frozen=True)
class Excerpt:
    """The labelled time of one individual or group in one recording, with some context around it.

    Attributes:
        recording: Its number.
        person: Whose moments they are.
        moments: With frames in the file's numbering.
        labelled: ``(moments,)`` whether each lies in a labelled span.
        bouts: ``(bouts, 3)`` classes, and starts and ends in moments.
        mirrored: ``(moments, signals)`` of the mirror image, if they were asked for.
    """

    recording: int
    person: str | None
    moments: Moments
    labelled: np.ndarray
    bouts: np.ndarray
    mirrored: np.ndarray | None


@dataclass(frozen=True)
class Example:
    """Moments to learn from, with the state, the start of a bout and the fold of each."""

    signals: np.ndarray
    states: np.ndarray
    starts: np.ndarray
    folds: np.ndarray
    is_mirrored: bool = False


def excerpts_of(
    number: int,
    recording: Recording,
    preparation: Preparation,
    signals: SignalSet,
    classes: Sequence[str],
    with_mirror: bool,
) -> list[Excerpt]:
    clip, owned, excerpts = recording.clip, labels_by_actor(recording, preparation), []
    margin = round(_MARGIN_SECONDS * (clip.fps or preparation.fps))
    padded = [
        (max(start - margin, clip.first_frame), min(end + margin, clip.end_frame)) for start, end in recording.spans
    ]
    for first, last in replace(recording, span=padded).spans:
        plain, reflected = SignalStream(signals, preparation), SignalStream(signals, preparation)
        pieces, images = [], []
        for steps in steps_of(clip.between(first, last), preparation, FRAMES_A_PIECE):
            pieces.append(plain.push(steps))
            images.append(reflected.push(_mirrored(steps, preparation.skeleton)) if with_mirror else {})
        for person, segments in owned.items():
            if not (parts := [piece[person] for piece in pieces if person in piece]):
                continue
            moments = Moments.joined(parts)
            moments = replace(moments, frames=moments.frames + first)
            middles = (moments.frames + np.append(moments.frames[1:], last) - 1) / 2
            known = [
                each
                for each in segments
                if each.label in classes and each.start_frame < last and first < each.end_frame
            ]
            edges = np.searchsorted(middles, spans_of(known))
            edges[:, 0] = np.minimum(edges[:, 0], len(moments) - 1)
            edges[:, 1] = np.maximum(edges[:, 1], edges[:, 0] + 1)  # a bout shorter than a moment still has one
            bouts = np.column_stack([[classes.index(each.label) for each in known], edges]).astype(np.int64)
            labelled = np.searchsorted(np.ravel(recording.spans), middles, side="right") % 2 == 1
            image = np.concatenate([each[person].signals for each in images if person in each]) if with_mirror else None
            excerpts.append(Excerpt(number, person, moments, labelled, bouts, image))
    return excerpts


def _mirrored(steps: Steps, skeleton: Skeleton) -> Steps:
    return replace(steps, positions=mirror(steps.positions, skeleton), seen=steps.seen[..., skeleton.mirrored])


def idle_examples(
    recordings: Sequence[Recording],
    excerpts: Sequence[Excerpt],
    examples: Sequence[Example],
    preparation: Preparation,
    signals: SignalSet,
    rng: np.random.Generator,
) -> Iterator[Example]:
    """Background poses that are held for long."""
    background = [np.flatnonzero((each.states == 0) & (each.signals[:, 0] > 0.5)) for each in examples]
    counts = np.array([len(moments) for moments in background])
    if counts.sum() < 0.02 * sum(len(each.states) for each in examples):
        return
    steps = round(_IDLE_SECONDS * preparation.rate)
    for at in rng.choice(len(examples), _IDLE_POSES, p=counts / counts.sum()):
        excerpt, moment = excerpts[at], rng.choice(background[at])
        frame = int(excerpt.moments.frames[moment])
        clip = preparation.observe(recordings[excerpt.recording].clip.between(frame, frame + 1))
        if clip.is_empty:
            continue
        positions = idle(clip.positions[0], steps, preparation, rng)
        seen = (~np.isnan(positions[..., 0])).astype(np.float32)
        held = Steps(positions, seen, np.arange(steps, dtype=float), person_names(clip))
        made = SignalStream(signals, preparation).push(held)[excerpt.person].signals
        nothing = np.zeros(len(made), dtype=np.int64)
        yield Example(made, nothing, nothing > 0, nothing + examples[at].folds[moment])


def varied(example: Example, usual: np.ndarray, repeats: np.ndarray, rng: np.random.Generator) -> Example:
    """The example as somebody else might have done it: at a wandering pace, with other sizes, and bouts repeated.

    Args:
        example: Real moments.
        usual: ``(2, signals)`` each signal's mean and standard deviation.
        repeats: ``(states,)`` whether a state's bouts may follow each other at once.
        rng: The source of the changes.
    """
    times = []
    for state, start, end in bouts_of(example.states, example.starts):
        again = state != UNLABELLED and repeats[state] and rng.random() < 0.15
        for _ in range(rng.integers(2, 5) if again else 1):
            count = max(round((end - start) * np.exp(rng.normal(0, _PACE))), 1)
            times.append(start + (np.arange(count) + 0.5) * (end - start) // count)
    moments, starts = np.concatenate(times).astype(np.int64), np.zeros(sum(map(len, times)), dtype=bool)
    starts[np.cumsum([0, *map(len, times[:-1])])] = True
    example = Example(
        example.signals[moments], example.states[moments], starts, example.folds[moments], example.is_mirrored
    )
    knot, share = np.divmod(np.arange(len(moments), dtype=np.float32) / _DRIFT_MOMENTS, 1)
    drift = _GAIN * rng.standard_normal((2, int(knot[-1]) + 2, usual.shape[1]), dtype=np.float32)
    gain, shift = drift[:, knot.astype(int)] * (1 - share[:, None]) + drift[:, knot.astype(int) + 1] * share[:, None]
    return replace(example, signals=(example.signals - usual[0]) * np.exp(gain) + usual[0] + shift * usual[1])
