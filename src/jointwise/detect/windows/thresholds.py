"""Choosing how scores become actions, on held-out training recordings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jointwise.data import Segment
from jointwise.detect.matching import f1, hits, overlapping_classes
from jointwise.detect.windows.decoding import IntervalDecoder, Rules, StateDecoder
from jointwise.detect.windows.features import Grid
from jointwise.detect.windows.tracks import Track
from jointwise.detect.windows.training import HeldOut

_THRESHOLDS = np.linspace(0.15, 0.7, 23)
# A few dozen held-out actions give a jagged curve, from models that saw less: it is smoothed and drawn to the middle.
_SMOOTHING, _USUAL_THRESHOLD = np.array([1, 2, 3, 2, 1]) / 9, 0.45
_STATE_THRESHOLDS = (0.5, 0.4, 0.3, 0.6)
_STEPS_AT_ONCE = 1024


def choose_rules(
    tracks: Sequence[Track], held_out: Sequence[HeldOut], grid: Grid, classes: int, rate: float
) -> tuple[Rules, float]:
    """The rules with the best segment F1 at IoU 0.5, and that F1."""
    lengths = np.concatenate([np.diff(track.spans)[:, 0] for track in tracks])
    codes = np.concatenate([track.codes for track in tracks])
    by_class = [lengths[codes == code] if code in codes else lengths for code in range(classes)]
    short, usual, long = np.array([np.quantile(each, (0.1, 0.5, 0.9)) for each in by_class]).T
    too_long = long > 1.3 * max(grid.lengths)
    window = min(grid.lengths, key=lambda length: abs(length - min(np.median(usual) / 2, 2 * rate)))
    patience = np.minimum(short / 3, 2 * rate).astype(np.int64)
    together = overlapping_classes((np.column_stack([track.codes, track.spans]) for track in tracks), classes)
    rules = Rules(_THRESHOLDS[0], too_long, _STATE_THRESHOLDS[0], window, patience, together)
    true = np.bincount(np.concatenate([held.track.codes for held in held_out]), minlength=classes)

    # A window suppresses only weaker ones, so one decoding at the lowest threshold serves them all.
    found = _judged(held_out, rules, max(grid.lengths), states=False)
    counted = np.array([_tally(found[found[:, 1] >= threshold], classes) for threshold in _THRESHOLDS])
    scores = _tally_f1(counted.sum(axis=2).T, true[~too_long].sum())
    merit = np.convolve(np.pad(scores, 2, "edge"), _SMOOTHING, "valid")
    at = np.argmax(merit - (_THRESHOLDS - _USUAL_THRESHOLD) ** 2)

    options = []
    for threshold in _STATE_THRESHOLDS:
        all_states = replace(rules, is_state=np.ones(classes, dtype=bool), state_threshold=threshold)
        stated = _tally(_judged(held_out, all_states, max(grid.lengths), states=True), classes)
        # Counting is the default: a class becomes a state only by more than chance would give.
        is_state = too_long | (_tally_f1(stated, true) > _tally_f1(counted[at], true) + 1 / np.sqrt(true + 1))
        score = _tally_f1(np.where(is_state, stated, counted[at]).sum(axis=1), true.sum())
        options.append((replace(all_states, is_state=is_state, threshold=float(_THRESHOLDS[at])), float(score)))
    return max(options, key=lambda option: option[1])


def _judged(held_out: Sequence[HeldOut], rules: Rules, longest: int, states: bool) -> np.ndarray:
    """A row for each action found: its class, its score, and whether it is right."""
    rows = []
    for held in held_out:
        decoder, marks = StateDecoder(rules) if states else IntervalDecoder(rules, longest, longest), []
        steps = held.windows[:, 1].max(initial=0)
        for start in range(0, steps, _STEPS_AT_ONCE):
            now = min(start + _STEPS_AT_ONCE, steps)
            due = slice(*np.searchsorted(held.windows[:, 1], (start, now), side="right"))
            marks += decoder.push(held.windows[due], held.scores[due, int(states)], now, last=now == steps)
        found = [
            Segment(str(code), start, end, score=score) for code, start, end, score in marks if end and end > start
        ]
        truth = [Segment(str(code), *span) for code, span in zip(held.track.codes, held.track.spans, strict=True)]
        rows += [(int(one.label), one.score, right) for one, right in zip(found, hits(found, truth, 0.5), strict=True)]
    return np.array(rows, dtype=np.float64).reshape(-1, 3)


def _tally_f1(tally: np.ndarray, true: np.ndarray) -> np.ndarray:
    return f1(tally[0], tally[1], true)


def _tally(judged: np.ndarray, classes: int) -> np.ndarray:
    """``(2, classes)``: the right and the found."""
    codes = judged[:, 0].astype(np.int64)
    return np.array([np.bincount(codes, judged[:, 2], classes), np.bincount(codes, minlength=classes)])
