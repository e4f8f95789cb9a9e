"""Choosing the least score of an action, on held-out training recordings."""

from collections.abc import Sequence

import numpy as np

from jointwise.data import Segment
from jointwise.detect.matching import f1, hits
from jointwise.detect.scores import Found
from jointwise.detect.windows.decoding import IntervalDecoder, Rules
from jointwise.detect.windows.training import HeldOut

_THRESHOLDS = np.linspace(0.15, 0.7, 23)
# A few dozen held-out actions give a jagged curve, from models that saw less: it is smoothed and drawn to the middle.
_SMOOTHING, _USUAL_THRESHOLD = np.array([1, 2, 3, 2, 1]) / 9, 0.45
_STEPS_AT_ONCE = 1024


def candidates(held: HeldOut, can_overlap: np.ndarray, labels: Sequence[str]) -> list[Segment]:
    """The actions at the lowest threshold. A window suppresses only weaker ones, so they serve for all thresholds."""
    steps, longest = int(held.windows[:, 1].max(initial=0)), int(np.diff(held.windows).max(initial=0))
    decoder, marks = IntervalDecoder(Rules.counting(_THRESHOLDS[0], can_overlap), longest, longest), []
    for start in range(0, steps, _STEPS_AT_ONCE):
        now = min(start + _STEPS_AT_ONCE, steps)
        due = slice(*np.searchsorted(held.windows[:, 1], (start, now), side="right"))
        marks += decoder.push(held.windows[due], held.scores[due], now, last=now == steps)
    frames, person = np.rint(held.track.edges).astype(int).tolist(), held.track.owner[1]
    found = (
        Segment(labels[code], frames[start], frames[end or start], person, score) for code, start, end, score in marks
    )
    return [segment for segment in found if segment.frames > 0]


def best_threshold(found: Found) -> float:
    """The threshold with the best segment F1 at IoU 0.5."""
    scores = np.array([segment.score for _, segments in found for segment in segments])
    right = np.array([hit for recording, segments in found for hit in hits(segments, recording.segments, 0.5)])
    kept = scores >= _THRESHOLDS[:, None]
    curve = f1(kept @ right.astype(float), kept.sum(axis=1), sum(len(recording.segments) for recording, _ in found))
    merit = np.convolve(np.pad(curve, 2, "edge"), _SMOOTHING, "valid")
    return float(_THRESHOLDS[np.argmax(merit - (_THRESHOLDS - _USUAL_THRESHOLD) ** 2)])
