"""Choosing, from a label file that holds more, the intervals of one recording by one annotator."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from jointwise.data import JointwiseError
from jointwise.data.errors import listed, warn
from jointwise.io.parsing.intervals import Interval
from jointwise.io.parsing.label_tables import clean_label

# What files of one recording differ by: their suffixes, and what pose estimators append to a video's name.
_SUFFIXES = "mp4|avi|mov|mkv|webm|m4v|mpe?g|wmv|mts|wav|eaf|csv|tsv|txt|xlsx|jsonl?|np[yz]|h5|hdf5|slp|bvh|c3d|trc"
_APPENDED = "analysis|predictions|keypoints|poses?|landmarks"
_ENDINGS = re.compile(rf"(?<=.)(dlc|deepcut)_.*|([._ -]({_APPENDED})|\.({_SUFFIXES}))+$")


def of_recording(
    path: Path, intervals: Sequence[Interval], recording: str, *, must_be_named: bool
) -> Sequence[Interval]:
    """The intervals that name this recording most fully; or all of them, if the file is about a single recording.

    Args:
        path: The label file.
        intervals: All that it holds.
        recording: The pose file's path, or the name by which the label file knows it.
        must_be_named: Whether a file that names only another recording is wrong, rather than renamed.
    """
    names: dict[str, set[str]] = {}
    for interval in intervals:
        for column, name in interval.recording.items():
            if name:
                names.setdefault(column, set()).add(name)
    similarities = {name: _likeness(name, recording) for of_column in names.values() for name in of_column}
    if best := max(similarities.values(), default=0):
        matches = {name for name, parts in similarities.items() if parts == best}
        if len({_parts(name) for name in matches if len(_parts(name)) > best}) < 2:
            if any(not any(interval.recording.values()) for interval in intervals):
                raise JointwiseError(f"{path}: only some of its rows name their recording; name it in every row")
            return [interval for interval in intervals if matches.intersection(interval.recording.values())]
    fewest = sorted(min(names.values(), key=len, default=()))
    if not fewest or (len(fewest) == 1 and not must_be_named):
        return intervals
    raise JointwiseError(
        f"{path}: it labels {listed(fewest)}, and which of that is {recording} is not clear; "
        f"say so in the manifest's labels column, as in '{path.name}#{fewest[0]}'"
    )


def _parts(name: str) -> tuple[str, ...]:
    """A path from its file upwards, in a spelling that the video and its pose file share."""
    *folders, file = re.split(r"[\\/#]", clean_label(name).casefold())
    return _ENDINGS.sub("", file), *reversed(folders)


def _likeness(name: str, recording: str) -> int:
    pairs = zip(_parts(name), _parts(recording), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def of_one_annotator(path: Path, intervals: Sequence[Interval], wanted: str | None) -> Sequence[Interval]:
    """The wanted annotator's intervals. Unasked, annotators who shared the work all count, and rivals do not."""
    annotators = sorted({interval.annotator for interval in intervals if interval.annotator})
    if wanted is None:
        if len(annotators) < 2 or not _labelled_twice(intervals):
            return intervals
        wanted = annotators[0]
        warn(
            f"{path}: {listed(annotators)} labelled the same actions, so only {wanted}'s labels are used; "
            "choose with an annotator column in the manifest"
        )
    elif annotators and wanted.casefold() not in map(str.casefold, annotators):
        raise JointwiseError(f"{path}: nothing here is by the annotator {wanted!r}; choose from {listed(annotators)}")
    return [interval for interval in intervals if (interval.annotator or wanted).casefold() == wanted.casefold()]


def _labelled_twice(intervals: Sequence[Interval]) -> bool:
    """Whether two annotators gave one person the same label at the same time."""
    ends: dict[tuple[str, str | None], dict[str | None, float]] = {}
    for interval in sorted(intervals, key=lambda interval: interval.bounds):
        start, end = interval.bounds
        by_annotator = ends.setdefault((interval.label, interval.person), {})
        if any(start < until for other, until in by_annotator.items() if other != interval.annotator):
            return True
        by_annotator[interval.annotator] = max(end, by_annotator.get(interval.annotator, end))
    return False
