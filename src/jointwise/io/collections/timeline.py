"""Placing intervals on a recording's frames."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from jointwise.data import Clip, JointwiseError, Segment
from jointwise.data.errors import listed, warn
from jointwise.io.parsing.intervals import Interval


class Timeline:
    """The frames of a recording, and the times at which they start.

    Args:
        clip: The recording.
        source: The file that states the intervals, for messages.
    """

    def __init__(self, clip: Clip, source: object) -> None:
        self._clip, self._source, self._edges = clip, source, clip.frame_edges()

    def span(self, interval: Interval) -> tuple[int, int]:
        """The interval's frames within the recording, of which there must be some."""
        self._require_rate([interval])
        start, end = self._frames(interval)
        start, end = max(start, 0), min(end, self._clip.frames)
        if start >= end:
            raise JointwiseError(
                f"{self._source}, {interval.place}: it covers none of {self._extent()}; correct it, or check `fps`"
            )
        return start, end

    def cut(self, interval: Interval) -> tuple[int, int]:
        """Like `span`, and reported where it is clipped."""
        frames = self.span(interval)
        if frames != self._frames(interval):
            warn(f"{self._source}, {interval.place}: the interval runs past {self._extent()}, and is clipped")
        return frames

    def segments(self, intervals: Sequence[Interval], span: tuple[int, int] | None = None) -> list[Segment]:
        """Segments in the order of the intervals. Whatever is clipped or left out is reported."""
        self._require_rate(intervals)
        first, last = span or (0, self._clip.frames)
        outside = f"the labelled span of {self._clip.name}" if span else self._extent()
        segments: dict[Segment, None] = {}
        reports = defaultdict(list)
        for interval in intervals:
            start, end = self._frames(interval)
            segment = Segment(interval.label, max(start, first), min(end, last), interval.person)
            if not interval.label:
                reports["have no label, and are left out"].append(interval.place)
            elif start == end:
                reports["are instants, and are left out; give them an end to learn them"].append(interval.place)
            elif segment.frames <= 0:
                reports[f"lie outside {outside}, and are left out"].append(interval.place)
            elif segment in segments:
                reports["repeat others, and are left out"].append(interval.place)
            else:
                segments[segment] = None
                if segment.frames < end - start:
                    reports[f"run past {outside}, and are clipped"].append(interval.place)
                if self._disagrees(interval):
                    reports["differ in seconds and in frames; the frames are used"].append(interval.place)
        for what, places in reports.items():
            warn(f"{self._source}: intervals at {listed(places, most=4)} {what}")
        return list(segments)

    def _require_rate(self, intervals: Sequence[Interval]) -> None:
        in_seconds = [interval.place for interval in intervals if interval.frames is None]
        if in_seconds and self._edges is None:
            raise JointwiseError(
                f"{self._source}, {listed(in_seconds, most=4)}: times are in seconds, but the frame rate of "
                f"{self._clip.name} is unknown; give `fps`, or an fps column in the manifest"
            )

    def _frames(self, interval: Interval) -> tuple[int, int]:
        """Not yet clipped, except that a time beyond the recording becomes one frame beyond it."""
        start, end = interval.bounds
        to_frame = self._near_frame if interval.frames else self._nearest_edge
        first, last = to_frame(start), to_frame(end)
        return first, max(last, first + (end > start))  # An action shorter than a frame still has one.

    def _near_frame(self, frame: float) -> int:
        return int(min(max(frame, -1), self._clip.frames + 1))

    def _nearest_edge(self, seconds: float) -> int:
        assert self._edges is not None and self._clip.fps is not None
        half_frame = 0.5 / self._clip.fps
        if not -half_frame <= seconds <= self._edges[-1] + half_frame:
            return -1 if seconds < 0 else self._clip.frames + 1
        after = int(np.clip(np.searchsorted(self._edges, seconds), 1, self._clip.frames))
        return after - int(seconds - self._edges[after - 1] < self._edges[after] - seconds)

    def _disagrees(self, interval: Interval) -> bool:
        if self._edges is None or not (interval.seconds and interval.frames):
            return False
        pairs = zip(interval.seconds, interval.frames, strict=True)
        return any(abs(self._nearest_edge(time) - self._near_frame(frame)) > 1 for time, frame in pairs)

    def _extent(self) -> str:
        seconds = "" if self._edges is None else f", {self._edges[-1]:.1f} s"
        return f"{self._clip.name} ({self._clip.frames} frames{seconds})"
