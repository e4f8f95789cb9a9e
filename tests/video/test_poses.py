"""What is done with the estimator's answers, shown with made-up ones."""

from types import SimpleNamespace

import numpy as np
import pytest

from jointwise.video.extraction import LONGEST_GAP, _each_frame
from jointwise.video.poses import Poses


@pytest.mark.parametrize(("fps", "speed", "share"), [(30, 10, 1 / 2), (60, 10, 1 / 5), (30, 240, 1), (10, 0, 1)])
def test_frames_are_interpolated_only_while_movement_is_slow(fps, speed, share):
    def pose(time):
        return np.array([[0, 0, 0, 1], [speed * time % 100, 100, 0, 1]], np.float32)

    def estimate(frame):
        asked.append(frame.number)
        return {0: pose(frame.time)}

    asked, frames = [], [SimpleNamespace(number=number, time=number / fps) for number in range(200)]
    rows = list(_each_frame(frames, estimate, LONGEST_GAP))
    assert len(asked) / 200 == pytest.approx(share, abs=0.02)
    assert np.allclose([people[0] for _, people in rows], [pose(frame.time) for frame in frames], atol=1e-4)


def visits(frames, spans):
    rows = sorted((frame, person) for person, span in enumerate(spans) for frame in range(*span))
    return Poses(np.arange(frames) / 30, *np.array(rows).T, np.ones((len(rows), 33, 4), np.float32), fps=30)


def test_a_glimpse_is_nobody_unless_it_is_all_there_is():
    assert visits(100, [(0, 3), (0, 100), (50, 80)]).slots() == {1: 0, 2: 1}
    assert visits(100, [(0, 3)]).slots() == {0: 0}


def test_ten_hours_of_visitors_take_the_slots_of_those_who_are_there_at_once():
    spans = [(1000 * visit + delay, 1000 * visit + 30) for visit in range(500) for delay in (0, 10)]
    slots = visits(10 * 3600 * 30, spans).slots()
    assert all({slots[person], slots[person + 1]} == {0, 1} for person in range(0, 1000, 2))
