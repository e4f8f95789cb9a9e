"""Learning to score windows, with the scores that held-out recordings get on the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jointwise import progress
from jointwise.detect.windows.features import MEMORY_SECONDS, Grid, WindowFeatures
from jointwise.detect.windows.scanners import WindowModel
from jointwise.detect.windows.signals import FrameSignals
from jointwise.detect.windows.tracks import Track
from jointwise.models.fusion.kernel import Scaling, Support
from jointwise.models.fusion.ridge import Nystroem
from jointwise.parallel import blocks, parallel_map
from jointwise.prepare import Preparation

LONGEST_WINDOW_SECONDS = 12.0
_WINDOWS = (3_000, 18_000)  # at most: over actions, and elsewhere
_INDUCING_WINDOWS = 900
_FOLDS = 5
_HELD_OUT_STEPS = 40_000
_STILL_POSES = 24
_RIDGE, _EXPONENT = 1.5, 2.0


@dataclass(frozen=True)
class HeldOut:
    """The ``(windows, 2, classes)`` scores of all windows of a track, from models that did not see them."""

    track: Track
    windows: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class _Sample:
    """Windows of one track to learn from, with the running sums that describe them."""

    sums: np.ndarray
    windows: np.ndarray
    targets: np.ndarray
    folds: np.ndarray


def learn_windows(
    tracks: Sequence[Track], preparation: Preparation, classes: int, rng: np.random.Generator, n_jobs: int | None
) -> tuple[WindowModel, list[HeldOut]]:
    rate = preparation.rate
    durations = np.concatenate([np.diff(track.spans)[:, 0] for track in tracks])
    shortest, longest = np.quantile(np.minimum(durations, LONGEST_WINDOW_SECONDS * rate), (0.02, 0.98))
    grid = Grid.spanning(max(2, min(shortest, 2 * rate)), longest, 1.3, 6, max(1, round(0.2 * rate)))

    stills = _still_tracks(tracks, preparation, min(2 * max(grid.lengths), round(6 * rate)), rng)
    everything = [*tracks, *stills]
    signals = [
        FrameSignals(preparation, MEMORY_SECONDS).push(track.positions)
        for track in progress.tracked("Reading movement", everything)
    ]
    stride = 1 + sum(len(track.positions) for track in tracks) // 2000
    some = [np.concatenate([signal[::stride] for signal in kind]) for kind in zip(*signals[: len(tracks)], strict=True)]
    features = WindowFeatures.learn(some, rate, rng)
    sums = [np.pad(features.running_sums(signal), ((1, 0), (0, 0))) for signal in signals]
    del signals

    folds = _folds(everything)
    samples = _draw_windows(everything, len(tracks), sums, folds, grid, classes, rng)
    model = _with_inducing_windows(features, grid, samples, rng)
    coefficients = _fit_folds(model, samples, n_jobs)

    def held_out(at: int) -> HeldOut:
        windows = grid.ending(0, min(len(tracks[at].positions), _HELD_OUT_STEPS), last=True)
        scores = np.zeros((len(windows), 2 * classes), dtype=np.float32)
        for block in blocks(len(windows), 2048):
            rows, their_folds = model.kernel_rows(sums[at], windows[block]), folds[at][windows[block].sum(axis=1) // 2]
            for fold in np.unique(their_folds):
                scores[block][their_folds == fold] = rows[their_folds == fold] @ coefficients[fold]
        return HeldOut(tracks[at], windows, model.scores(windows, scores))

    order = rng.permutation(len(tracks))
    before = np.cumsum([0, *(len(tracks[at].positions) for at in order[:-1])])
    return replace(model, coefficients=coefficients[-1]), parallel_map(
        held_out, order[before < _HELD_OUT_STEPS], n_jobs
    )


def _still_tracks(
    tracks: Sequence[Track], preparation: Preparation, steps: int, rng: np.random.Generator
) -> list[Track]:
    """Background poses, frozen and jittered: doing nothing for long is rarely recorded, but common in use."""
    moments = [(track, step) for track in tracks for step in track.background()[::5]]
    stills = []
    for at in rng.permutation(len(moments))[:_STILL_POSES]:
        track, step = moments[at]
        pose = track.positions[step]
        size = preparation.body.size(np.ascontiguousarray(pose))
        noise = rng.normal(0, size * rng.uniform(0, 0.06), (steps, *pose.shape)).astype(np.float32)
        stills.append(Track(pose + noise, track.spans[:0], track.codes[:0], track.group))
    return stills


def _folds(tracks: Sequence[Track]) -> list[np.ndarray]:
    """Each step's fold: by subject or recording, or with fewer than three of those, by fifths of each track."""
    by_group = len({track.group for track in tracks}) >= 3
    return [
        np.full(steps, track.group % _FOLDS) if by_group else np.arange(steps) * _FOLDS // steps
        for track in tracks
        for steps in [len(track.positions)]
    ]


def _draw_windows(
    tracks: Sequence[Track],
    recorded: int,
    sums: Sequence[np.ndarray],
    folds: Sequence[np.ndarray],
    grid: Grid,
    classes: int,
    rng: np.random.Generator,
) -> list[_Sample]:
    """The true intervals, windows jittered about them, and windows from anywhere."""
    actions, steps = (sum(len(getattr(s, part)) for s in tracks[:recorded]) for part in ("spans", "positions"))
    samples = []
    for at, track in enumerate(tracks):
        length = len(track.positions)
        near = _jittered(track.spans.repeat(min(max(_WINDOWS[0] // actions, 1), 100), axis=0), grid, rng)
        count = round(length * min(_WINDOWS[1] / steps, 3)) + 1 if at < recorded else 40
        ends = rng.integers(1, length + 1, count)
        anywhere = np.column_stack([ends - rng.choice(grid.lengths, count), ends])
        windows = np.rint(np.concatenate([near, anywhere])).astype(np.int64).clip(0, length)
        windows = windows[windows[:, 1] > windows[:, 0]]
        targets = track.targets(windows, classes)
        targets[:, 0] = _fit_from_iou(targets[:, 0])
        samples.append(
            _Sample(sums[at], windows, targets.reshape(len(windows), -1), folds[at][windows.sum(axis=1) // 2])
        )
    return samples


def _jittered(spans: np.ndarray, grid: Grid, rng: np.random.Generator) -> np.ndarray:
    sizes = np.diff(spans).clip(max=max(grid.lengths))
    near = spans + rng.normal(size=spans.shape) * sizes * rng.uniform(0, 0.4, sizes.shape)
    # A window over a long state lies at one of its ends.
    long = np.flatnonzero(np.diff(near) > 1.3 * max(grid.lengths))
    ends = near[long, rng.integers(2, size=len(long)), None]
    near[long] = ends + sizes[long] * rng.random((len(long), 1)) * (-0.5, 0.5)
    return near


def _fit_from_iou(iou: np.ndarray) -> np.ndarray:
    """Steep about a half, so that a near miss scores well below a hit, and still rising towards the best window."""
    return 0.6 * np.clip((iou - 0.35) / 0.3, 0, 1) + 0.4 * iou**2


def _with_inducing_windows(
    features: WindowFeatures, grid: Grid, samples: Sequence[_Sample], rng: np.random.Generator
) -> WindowModel:
    share = _INDUCING_WINDOWS / sum(len(sample.windows) for sample in samples)
    drawn = [(sample.sums, sample.windows[rng.random(len(sample.windows)) < share]) for sample in samples]
    parts = [features.describe(sums, windows) for sums, windows in drawn if len(windows)]
    described = [np.concatenate(descriptor, axis=1) for descriptor in zip(*parts, strict=True)]
    scaling = Scaling.learn(described, _EXPONENT)
    values = tuple(descriptor.astype(np.float16) for descriptor in scaling(described).values)
    return WindowModel(features, grid, scaling, Support(values, np.empty(0)), np.empty(0))


def _fit_folds(model: WindowModel, samples: Sequence[_Sample], n_jobs: int | None) -> list[np.ndarray]:
    """The coefficients without each fold in turn, and last those from all windows."""
    gram = model.inducing.points.gram(np.ones(len(model.inducing.values)), model.mirror, n_jobs)
    solver = Nystroem(gram, _RIDGE, samples[0].targets.shape[1], _FOLDS)

    def add(fold: int) -> None:
        if parts := [(sample, sample.folds == fold) for sample in samples if fold in sample.folds]:
            rows = np.concatenate([model.kernel_rows(sample.sums, sample.windows[used]) for sample, used in parts])
            solver.add(rows, np.concatenate([sample.targets[used] for sample, used in parts]), fold)

    parallel_map(add, range(_FOLDS), n_jobs, here=True)
    return [solver.coefficients(without) for without in (*range(_FOLDS), None)]
