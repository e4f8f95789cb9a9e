"""What a label file states, before it is tied to a recording's frames."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jointwise.data import Clip, JointwiseError, Segment


@dataclass(frozen=True)
class Interval:
    """A labelled stretch of time.

    Attributes:
        label: What happened.
        seconds: Start and end, counted from the recording's first frame.
        frames: First frame, counted from 0, and the frame after the last. A file gives these, seconds or both.
        person: Who did it, as the file spells it.
        annotator: Who labelled it.
        recording: Every name that the file gives to the recording, by column.
        place: Where the file says it, for messages: ``line 7``.
    """

    label: str
    seconds: tuple[float, float] | None = None
    frames: tuple[float, float] | None = None
    person: str | None = None
    annotator: str | None = None
    recording: dict[str, str] = field(default_factory=dict, compare=False)
    place: str = field(default="", compare=False)

    @property
    def bounds(self) -> tuple[float, float]:
        """Start and end in the file's most exact unit."""
        bounds = self.frames or self.seconds
        assert bounds is not None
        return bounds


def of_one_recording(path: Path, found: Sequence[tuple[Clip, Sequence[Segment]]]) -> list[tuple[float, float, Segment]]:
    """Start, end and segment, in order of time."""
    if len(found) != 1:
        raise JointwiseError(
            f"{path}: a {path.suffix} file holds one recording, not {len(found)}; write a .csv, or a file for each"
        )
    clip, segments = found[0]
    edges = clip.frame_edges()
    if edges is None:
        raise JointwiseError(
            f"{path}: a {path.suffix} file holds seconds, but the frame rate of {clip.name} is unknown; "
            "give `fps`, or write a .csv"
        )
    ordered = sorted(segments, key=lambda segment: segment.start_frame)
    return [(float(edges[segment.start_frame]), float(edges[segment.end_frame]), segment) for segment in ordered]
