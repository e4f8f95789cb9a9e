"""Clips that are prepared together come out exactly as they do alone."""

from dataclasses import replace

import numpy as np
import pytest

import jointwise as jw
from jointwise.prepare import Preparation, Selection
from jointwise.prepare.blocks import prepared_together
from tests.helpers import beside, changed, nobody, with_gaps, without


def with_confidence(clip):
    return replace(clip, confidence=np.random.default_rng(0).random(clip.positions.shape[:3], dtype=np.float32))


def with_clock(clip):
    return replace(clip, timestamps=np.random.default_rng(0).uniform(0.02, 0.05, clip.frames).cumsum())


def with_faults(positions):
    faulty = np.pad(positions, [(5, 30), (0, 0), (0, 0), (0, 0)], constant_values=np.nan)
    faulty[20, 0, 4], faulty[25, 0, [5, 8]], faulty[30, 0, 1] = -9999, faulty[25, 0, [8, 5]], 2 * faulty[30, 0, 1]
    return faulty


VARIANTS = {
    "clean": lambda clips: clips,
    "gaps": lambda clips: changed(clips, with_gaps(0.4)),
    "no arm": lambda clips: changed(clips, without([3, 4, 5])),
    "faults and empty ends": lambda clips: [with_clock(clip) for clip in changed(clips, with_faults)],
    "confidence": lambda clips: [*map(with_confidence, clips)],
    "a high rate": lambda clips: changed(clips, lambda positions: positions.repeat(4, axis=0), fps=120),
    "one frame": lambda clips: changed(clips, lambda positions: positions[:1]),
}


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("variant", VARIANTS)
def test_together_as_alone(variant, dims):
    data = jw.synthetic_dataset(5, 1, dims=dims)
    preparation, clips = Preparation.learn(data.clips, data.labels, Selection()), VARIANTS[variant](data.clips)
    together = prepared_together(preparation, clips, complete=True)
    assert len(together) >= 30
    for at, poses in together.items():
        np.testing.assert_array_equal(poses, preparation.apply(clips[at]))


def test_clips_that_need_care_are_left_out():
    data = jw.synthetic_dataset(5, 1)
    first, order = data.clips[0], np.random.default_rng(0).permutation(15)
    odd = [nobody(first), beside(first, first), *changed([first], lambda positions: positions[:, :, order])]
    doubtful = [replace(clip, confidence=np.full(clip.positions.shape[:3], 0.01, np.float32)) for clip in data.clips]
    preparation = Preparation.learn(data.clips, data.labels, Selection())
    assert set(prepared_together(preparation, [*odd, *data.clips], complete=True)).isdisjoint(range(len(odd)))
    assert not prepared_together(preparation, doubtful, complete=True)
