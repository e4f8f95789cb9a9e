"""Long recordings with their labelled segments, from the rows of a manifest."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from jointwise.data import Clip, JointwiseError, Recording, Segment
from jointwise.data.errors import listed, warn
from jointwise.io.collections.label_selection import of_one_annotator, of_recording
from jointwise.io.collections.loader import Gatherer
from jointwise.io.collections.manifest import Entry
from jointwise.io.collections.timeline import Timeline
from jointwise.io.facts import settle, with_time_settled
from jointwise.io.labels import read_intervals
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.intervals import Interval
from jointwise.io.parsing.text import split_name
from jointwise.io.poses import table
from jointwise.io.read import read_one_unsettled

_Value = TypeVar("_Value")


def by_recording(entries: Iterable[Entry]) -> list[list[Entry]]:
    """The rows of each pose file, however its path is spelled, in the order of first mention."""
    groups = defaultdict(list)
    for entry in entries:
        groups[os.path.realpath(entry.path)].append(entry)
    return list(groups.values())


def stated_rate(manifest: Path, entries: Sequence[Entry]) -> float | None:
    return _agreed(manifest, entries, "frame rates", [entry.fps for entry in entries], "give one")


def own_segments(clip: Clip, options: ReadOptions) -> list[Segment]:
    """The runs in a pose table's own label column."""
    return table.label_segments(Path(clip.source), options) or []


class RecordingReader:
    """Builds the recordings of one manifest, and notes in the gatherer those that it cannot."""

    def __init__(self, manifest: Path, entries: Sequence[Entry], gatherer: Gatherer) -> None:
        self._manifest, self._gatherer, self._groups = manifest, gatherer, by_recording(entries)
        self._read_intervals = cache(read_intervals)  # One table may label every recording.
        self._claims: dict[tuple[Path, str], Path] = {}
        self._users = Counter(file for group in self._groups for file in {entry.label_file for entry in group})

    def read(self) -> list[Recording]:
        recordings = []
        for entries in self._groups:
            with self._gatherer.faults.noting():
                recordings.append(self._recording(entries))
        clips = settle([recording.clip for recording in recordings], self._gatherer.options)
        return [replace(recording, clip=clip) for recording, clip in zip(recordings, clips, strict=True)]

    def _recording(self, entries: Sequence[Entry]) -> Recording:
        manifest = self._manifest
        options = self._gatherer.options_at(stated_rate(manifest, entries))
        clip = with_time_settled(read_one_unsettled(entries[0].path, options), options)
        timeline = Timeline(clip, manifest)
        spans = [timeline.span(entry.span) for entry in entries if entry.span]
        span = _agreed(manifest, entries, "labelled spans", spans, "give one, or cut the recording into files")
        subjects = [entry.subject for entry in entries]
        subject = _agreed(manifest, entries, "subjects", subjects, "give one, and say who acts in a person column")

        stated = [interval for entry in entries if (interval := self._stated_interval(entry, clip, span))]
        segments = timeline.segments(of_one_annotator(manifest, stated, wanted=None), span)
        for entry in entries:
            if entry.label_file:
                segments += Timeline(clip, entry.label_file).segments(self._filed_intervals(entry), span)
        if not stated and not any(entry.label_file for entry in entries):
            segments = _within(span or (0, clip.frames), own_segments(clip, options))
        return Recording(clip, tuple(dict.fromkeys(segments)), subject, span)

    def _stated_interval(self, entry: Entry, clip: Clip, span: tuple[int, int] | None) -> Interval | None:
        """A label without times covers all that was labelled."""
        if entry.interval and not entry.label:
            raise JointwiseError(f"{self._manifest}, {entry.place}: the interval has no label; give one, or delete it")
        if entry.interval or not entry.label or entry.label_file:
            return entry.interval
        return Interval(entry.label, frames=span or (0, clip.frames), person=entry.person, place=entry.place)

    def _filed_intervals(self, entry: Entry) -> list[Interval]:
        assert entry.label_file is not None
        file, name = split_name(entry.label_file)
        must_be_named = name is not None or self._users[entry.label_file] > 1
        intervals = self._read_intervals(file)
        if not intervals:
            warn(f"{file}: it holds no intervals, so all of {entry.path} is taken for background")
        ours = of_recording(file, intervals, name or str(entry.path.absolute()), must_be_named=must_be_named)
        self._claim(file, ours, entry.path)
        return [
            replace(each, person=each.person or entry.person) for each in of_one_annotator(file, ours, entry.annotator)
        ]

    def _claim(self, file: Path, intervals: Sequence[Interval], recording: Path) -> None:
        """Two cameras may share their labels, but more often the table fails to tell its recordings apart."""
        for interval in intervals[:1]:
            if (other := self._claims.setdefault((file, interval.place), recording)) != recording:
                warn(
                    f"{file}: the same intervals label {other} and {recording}; "
                    "if they should not, give each row's recording in a column named file"
                )


def _within(span: tuple[int, int], segments: Iterable[Segment]) -> list[Segment]:
    first, last = span
    clipped = (replace(s, start_frame=max(s.start_frame, first), end_frame=min(s.end_frame, last)) for s in segments)
    return [segment for segment in clipped if segment.frames > 0]


def _agreed(
    manifest: Path, entries: Sequence[Entry], what: str, values: Sequence[_Value | None], remedy: str
) -> _Value | None:
    """What a recording's rows say, where some may say nothing."""
    stated = list(dict.fromkeys(value for value in values if value is not None))
    if len(stated) > 1:
        raise JointwiseError(f"{manifest}: its rows give {entries[0].path} several {what} ({listed(stated)}); {remedy}")
    return stated[0] if stated else None
