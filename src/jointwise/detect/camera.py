"""A stream that is fed by a camera, through the pose estimator."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from jointwise.detect.events import Event
from jointwise.detect.lines import Latencies
from jointwise.detect.live import Stream
from jointwise.detect.windows.features import Recent
from jointwise.io.options import ReadOptions
from jointwise.io.poses.video import channels_for, tracking_for
from jointwise.models.base import Recogniser
from jointwise.video.live import live_poses

_REMEMBERED_FRAMES = 10_000


def events_from_camera(
    model: Recogniser | None,
    source: int | str | os.PathLike[str],
    options: ReadOptions,
    latencies: Latencies,
    **finding: Any,
) -> Iterator[Event]:
    """The events, each as soon as it is certain. Their frames are the camera's, dropped ones included."""
    tracking, channels = tracking_for(options), channels_for(options)
    facts: dict[str, Any] = {
        "skeleton": tracking.skeleton,
        "channels": channels,
        "up": "-y",
        "swap_sides": options.swap_sides,
    }
    stream, numbers = Stream(model, format="video", **facts, **finding), Recent(_REMEMBERED_FRAMES)

    def renumbered(events: list[Event]) -> Iterator[Event]:
        for event in events:
            known = np.append(numbers.rows, numbers.rows[-1] + 1)
            yield replace(event, frame=int(known[np.clip(event.frame - numbers.first, 0, len(known) - 1)]))

    with closing(live_poses(source, tracking, channels)) as frames:
        for frame in frames:
            started = time.perf_counter()
            numbers.extend(np.array([frame.frame]))
            events = stream.push(frame.poses, frame.time)
            latencies.add(time.perf_counter() - started)
            yield from renumbered(events)
    yield from renumbered(stream.close())
