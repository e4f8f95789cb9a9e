"""A stream that is fed by lines of JSON, one a frame."""

import json
import time
from collections.abc import Callable, Iterator
from typing import IO, Any

import numpy as np

from jointwise.data import JointwiseError
from jointwise.detect.events import Event
from jointwise.detect.live import Stream

LONGEST_LINE = 1 << 22


class Latencies:
    """The time that frames took, as a histogram, so that memory does not grow."""

    _EDGES = np.geomspace(1e-5, 100, 700)

    def __init__(self) -> None:
        self._counts = np.zeros(len(self._EDGES), dtype=np.int64)

    @property
    def frames(self) -> int:
        return int(self._counts.sum())

    def add(self, seconds: float) -> None:
        self._counts[self._EDGES[:-1].searchsorted(seconds)] += 1

    def quantile(self, share: float) -> float:
        return float(self._EDGES[self._counts.cumsum().searchsorted(share * self.frames)])


def events_from_lines(
    stream: Stream, lines: IO[bytes], report: Callable[[str], None], latencies: Latencies
) -> Iterator[Event]:
    """The events, each as soon as it is certain. A malformed line is reported, and counts as a lost frame."""
    used = skipped = 0
    for number, line in enumerate(_lines(lines), start=1):
        if not line.strip():
            continue
        started = time.perf_counter()
        try:
            events = stream.push(*_frame(line))
            used += 1
        except JointwiseError as error:
            report(f"line {number} is skipped: {error}")
            events = stream.skip()
            skipped += 1
        latencies.add(time.perf_counter() - started)
        yield from events
    yield from stream.close()
    if skipped and not used:
        raise JointwiseError(f"none of the {skipped} lines could be used")


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    """Lines, cut at ``LONGEST_LINE`` bytes."""
    while line := file.readline(LONGEST_LINE):
        yield line
        while len(line) == LONGEST_LINE and not line.endswith(b"\n"):
            line = file.readline(LONGEST_LINE)


def _frame(line: bytes) -> tuple[Any, float | None]:
    try:
        frame = json.loads(line)
        moment = frame.get("time", frame.get("timestamp"))
        return _without_nulls(frame["positions"]), None if moment is None else float(moment)
    except (ValueError, TypeError, KeyError, AttributeError, IndexError, OverflowError, RecursionError) as error:
        raise JointwiseError('it is not JSON of the form {"positions": [[x, y], ...], "time": seconds}') from error


def _without_nulls(positions: Any) -> Any:
    """A null person is dropped, and a null joint becomes a joint of nulls, which NumPy reads as NaN."""
    present = [item for item in positions or () if item]
    if any(isinstance(value, list) for item in present for value in item):
        people = [_without_nulls(person) for person in present]
        return [person for person in people if person]
    if all(value is None for item in present for value in item):
        return []
    return [[None] * len(present[0]) if joint is None else joint for joint in positions]
