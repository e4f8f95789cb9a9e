import numpy as np
import pytest

import jointwise as jw
from jointwise import Segment
from jointwise.detect import scores
from jointwise.evaluation import metrics

BLANK = jw.Clip(np.ones((100, 1, 1, 2)), jw.Skeleton.unnamed(1))
TRUTH = jw.Recording(BLANK, (Segment("a", 0, 20), Segment("a", 40, 60), Segment("b", 70, 90)))
FOUND = [
    Segment("a", 0, 18, score=0.9),
    Segment("a", 2, 20, score=0.8),  # a second claim on the same action
    Segment("a", 40, 46, score=0.7),  # IoU 0.3
    Segment("b", 70, 95, score=0.6),
]


@pytest.mark.parametrize(("least_iou", "right"), [(0.1, 3), (0.25, 3), (0.5, 2)])
def test_segment_f1(least_iou, right):
    assert scores.segment_f1([(TRUTH, FOUND)], least_iou) == pytest.approx(2 * right / 7)


def test_a_segment_of_the_wrong_person_is_wrong():
    truth = jw.Recording(BLANK, (Segment("a", 0, 20, "anna"),))
    assert [scores.segment_f1([(truth, [Segment("a", 0, 20, name)])], 0.5) for name in ("anna", "ben")] == [1, 0]


def test_mean_average_precision():
    assert scores.mean_average_precision([(TRUTH, FOUND)], 0.25) == pytest.approx(((1 + 2 / 3) / 2 + 1) / 2)


def test_frame_accuracy_counts_background_within_the_span():
    assert scores.frame_accuracy([(TRUTH, FOUND)]) == pytest.approx(1 - (14 + 5) / 100)
    assert scores.frame_accuracy([(jw.Recording(BLANK, TRUTH.segments, span=(0, 50)), FOUND)]) == pytest.approx(0.92)


def test_calibration_error():
    confidences, right = np.array([0.95, 0.95, 0.55, 0.55]), np.array([True, True, False, False])
    assert metrics.calibration_error(confidences, right) == pytest.approx((0.05 + 0.55) / 2)


def test_the_interval_is_wilsons_and_widens_where_errors_cluster():
    right = np.arange(100) >= 20
    assert metrics.confidence_interval(right, np.arange(100)) == pytest.approx((0.711, 0.867), abs=0.002)
    assert metrics.confidence_interval(right, np.arange(100) // 10)[0] < 0.55
