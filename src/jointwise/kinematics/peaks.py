"""Candidates for repetitions: the peaks of the main movement, in windows of several lengths."""

from collections.abc import Iterator

import numpy as np
import scipy

LEAST_REACH = 0.2
"""Radii of the body, about 10 cm for a person, that some joint must move."""
_WINDOW_SECONDS = (4, 10, 30)
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.35, 20
_PROMINENCE = 0.36  # of a window's range
_EDGE, _CORE = 0.06, 0.12  # the shares of its height at which a movement starts, and above which it is alone


def mirror_images(poses: np.ndarray, mirrored: np.ndarray) -> list[np.ndarray]:
    """Rows for ``(rows, ..., joints, dims)``. Which axis a mirror reverses depends on the view; from the side, none."""
    flips = np.vstack([np.ones(poses.shape[-1]), 1 - 2 * np.eye(poses.shape[-1])[::2]]).astype(np.float32)
    return [(poses[..., mirrored, :] * flip).reshape(len(poses), -1) for flip in flips]


def candidate_peaks(shapes: np.ndarray, mirrored: np.ndarray, fps: float) -> np.ndarray:
    """``(candidates, 5)`` rows, in the order of the turns: start, turn and end, and the start and end of the core."""
    found = [np.empty((0, 5), dtype=np.int64)]
    for length in (max(round(seconds * fps), 2) for seconds in _WINDOW_SECONDS):
        for first in range(0, max(len(shapes) - length // 2, 1), length // 2):
            before = max(first - length // 2, 0)
            around = shapes[before : first + 3 * length // 2]
            for signal, height in _signals(shapes[first : first + length], around, mirrored):
                peaks = _peaks(signal, _PROMINENCE * height) + before
                found.append(peaks[(peaks[:, 1] >= first) & (peaks[:, 1] < first + length)])
    spans = np.concatenate(found)
    seconds = (spans[:, 2] - spans[:, 0]) / fps
    spans = spans[(seconds >= _SHORTEST_SECONDS) & (seconds <= _LONGEST_SECONDS)]
    # Of candidates that differ by a frame or two, one is enough.
    spans = spans[np.unique(spans[:, :3] // max(round(fps / 10), 1), axis=0, return_index=True)[1]]
    return spans[np.argsort(spans[:, 1], kind="stable")]


def _signals(window: np.ndarray, around: np.ndarray, mirrored: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Signals of the frames around a window that may peak once a repetition, each with the window's range."""
    inside, around = window.reshape(len(window), -1), around.reshape(len(around), -1)
    centred = inside - inside.mean(axis=0)
    direction = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    along, signal = inside @ direction, around @ direction
    if (height := float(np.ptp(along))) <= LEAST_REACH:
        return
    if _sides_take_turns(window, along, mirrored):
        yield 2 * abs(signal - along.min() - height / 2), height
    else:
        yield from ((signal, height), (-signal, height))
        # A curved path comes back along one direction before it is over, but stays far from the usual pose.
        yield np.linalg.norm(around - np.median(inside, axis=0), axis=1), height


def _sides_take_turns(shapes: np.ndarray, signal: np.ndarray, mirrored: np.ndarray) -> bool:
    """Whether the signal's extremes are mirror images, with one pose between them and not a circle of poses."""
    low, high = shapes[signal.argmin()], shapes[signal.argmax()]
    apart, off_middle = np.linalg.norm(high - low), abs(signal - signal.min() - np.ptp(signal) / 2)
    if min(np.linalg.norm(each - low.ravel()) for each in mirror_images(high[None], mirrored)) > 0.4 * apart:
        return False
    halfway = shapes[off_middle <= np.quantile(off_middle, 0.15)]
    return bool(np.sqrt(halfway.var(axis=0).sum()) < 0.15 * apart)


def _peaks(signal: np.ndarray, prominence: float) -> np.ndarray:
    """The pauses around a peak are left out of it."""
    bounds, peaks = [0, *scipy.signal.find_peaks(signal, prominence=prominence)[0], len(signal) - 1], []
    for before, top, after in zip(bounds, bounds[1:], bounds[2:], strict=False):
        drops = signal[top] - signal[before : top + 1][::-1], signal[top] - signal[top : after + 1]
        # Nobody goes much further back than to where they came from.
        depths = np.minimum(deepest := [drop.max() for drop in drops], 1.3 * min(deepest))
        (back, rise), (on, fall) = (
            [np.argmax(drop >= (1 - share) * depth) for share in (_EDGE, _CORE)]
            for drop, depth in zip(drops, depths, strict=True)
        )
        peaks += [(top - back, top, top + on, top - rise, top + fall)] if depths.min() > prominence else []
    return np.array(peaks, dtype=np.int64).reshape(-1, 5)
