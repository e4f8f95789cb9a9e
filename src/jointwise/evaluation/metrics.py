"""Scores for labelled clips and for segmented recordings."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from jointwise.data import Recording, Segment
from jointwise.detect.matching import f1, hits

Found = Sequence[tuple[Recording, Sequence[Segment]]]
"""Labelled recordings, each with the segments that were found in it."""

CALIBRATION_BINS = 10


def share_by(keys: Sequence[str], right: np.ndarray) -> dict[str, float]:
    """The share that is right, for each class or subject."""
    names, codes = np.unique(keys, return_inverse=True)
    return dict(zip(names.tolist(), (np.bincount(codes, right) / np.bincount(codes)).tolist(), strict=True))


def reliability(confidences: np.ndarray, right: np.ndarray) -> np.ndarray:
    """``(bins, 3)``: the clips, their mean confidence and their accuracy, for each tenth of confidence that has any."""
    bins = np.minimum((confidences * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    rows = [((inside := bins == at).sum(), confidences[inside].mean(), right[inside].mean()) for at in np.unique(bins)]
    return np.array(rows).reshape(-1, 3)


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error: how far confidence is from accuracy, on average over the clips."""
    clips, confidence, accuracy = reliability(confidences, right).T
    return float(clips @ np.abs(confidence - accuracy) / max(clips.sum(), 1))


def confidence_interval(right: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """Wilson's 95% interval of the accuracy, widened as far as errors cluster in groups such as subjects."""
    share, sizes = right.mean(), np.bincount(groups)
    clips = float(len(sizes))
    if 0 < share < 1 and len(sizes) > 1:
        between = ((np.bincount(groups, right) - share * sizes) ** 2).sum() * len(sizes) / (len(sizes) - 1)
        clips = len(right) / max(between / (len(right) * share * (1 - share)), 1)
    elif share in (0, 1):
        clips = len(right)
    z = 1.96
    centre, reach = share + z**2 / (2 * clips), z * np.sqrt(share * (1 - share) / clips + z**2 / (4 * clips**2))
    low, high = np.clip(np.array([centre - reach, centre + reach]) / (1 + z**2 / clips), 0, 1).tolist()
    return low, high


def segment_f1(found: Found, least_iou: float) -> float:
    right = sum(int(hits(segments, recording.segments, least_iou).sum()) for recording, segments in found)
    return f1(right, sum(len(segments) for _, segments in found), sum(len(each.segments) for each, _ in found))


def mean_average_precision(found: Found, least_iou: float = 0.5) -> float:
    """The mean over the true classes of the precision at each right segment, ranked by score."""
    true = Counter(segment.label for recording, _ in found for segment in recording.segments)
    ranked: dict[str, list[tuple[float, bool]]] = {label: [] for label in true}
    for recording, segments in found:
        for segment, right in zip(segments, hits(segments, recording.segments, least_iou), strict=True):
            ranked.get(segment.label, []).append((segment.score, right))
    precisions = []
    for label, scored in ranked.items():
        right = np.array([right for _, right in sorted(scored, key=lambda pair: -pair[0])], dtype=float)
        precisions.append((np.cumsum(right) / np.arange(1, len(right) + 1)) @ right / true[label])
    return float(np.mean(precisions)) if precisions else 0.0


def frame_accuracy(found: Found) -> float:
    """The share of labelled frames whose set of labels, empty for background, is exactly right."""
    right = total = 0
    for recording, segments in found:
        wrong = np.zeros(recording.clip.end_frame, dtype=bool)
        for label in {segment.label for segment in (*recording.segments, *segments)}:
            true, said = (_covered(side, label, len(wrong)) for side in (recording.segments, segments))
            wrong |= true != said
        for first, end in recording.spans:
            right, total = right + int((~wrong[first:end]).sum()), total + end - first
    return right / total


def _covered(segments: Sequence[Segment], label: str, frames: int) -> np.ndarray:
    covered = np.zeros(frames, dtype=bool)
    for segment in segments:
        covered[segment.start_frame : segment.end_frame] |= segment.label == label
    return covered
