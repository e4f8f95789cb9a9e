"""C3D motion capture, through the ``c3d`` library."""

import io
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from jointwise.data import Clip, JointwiseError
from jointwise.data.errors import warn
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.assembly import make_clip
from jointwise.io.parsing.reader import Format
from jointwise.io.parsing.text import has_suffix

_SIGNATURE = 0x50
# Gait software stores its results among the points, and lists them under these parameters.
_NOT_POSITIONS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


def _read(path: Path, options: ReadOptions) -> list[Clip]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about analog channels and descriptions, which are not used
        reader = _open(path)
        samples = np.array([points[:, :4] for _, points, _ in reader.read_frames()])
    if not len(samples):
        raise JointwiseError(f"{path}: it holds no frames; export it again")
    if len(samples) < (promised := int(reader.last_frame) - int(reader.first_frame) + 1):
        warn(f"{path}: it promises {promised:,} frames but holds {len(samples):,}, which are read")
    names = _marker_names(reader)
    results = {name for group in _NOT_POSITIONS for name in _texts(reader, group)}
    markers = [at for at, name in enumerate(names) if name not in results]
    names, samples = [names[at] for at in markers], samples[:, markers]
    positions = np.where(samples[..., 3:] < 0, np.nan, samples[..., :3])  # a negative residual marks a gap
    subjects, names, columns = _subjects(names)
    clip = make_clip(
        positions[:, columns],
        options,
        source=path,
        format=FORMAT.name,
        joints=names,
        usual_up=_screen_up(reader, positions),
        units=next(iter(_texts(reader, "UNITS")), None),
        fps=float(reader.point_rate) or None,
        person_ids=subjects,
    )
    return [clip]


def _open(path: Path) -> Any:
    import c3d

    class Reader(c3d.Reader):
        def _check_metadata(self) -> None:
            # The library also refuses rates that differ by rounding; only these counts decide how data is laid out.
            if not self.point_used:
                raise JointwiseError(f"{path}: it holds no markers; export it with their trajectories")
            stated = (self.point_used, int(self.analog_used) * int(self.analog_per_frame))
            if stated != (self.header.point_count, self.header.analog_count):
                raise JointwiseError(f"{path}: its header and parameters disagree on its channels; export it again")

        @property
        def analog_per_frame(self) -> int:
            return int(self.header.analog_count) // max(1, int(self.analog_used))

    data = path.read_bytes()
    if data[1:2] != bytes([_SIGNATURE]):
        raise JointwiseError(f"{path}: it does not start as a C3D file does; export it again")
    return Reader(io.BytesIO(data))


def _texts(reader: Any, parameter: str) -> list[str]:
    """A list of text, which goes on in ``LABELS2`` and so on past 255 entries."""
    parts = (reader.get(f"POINT:{parameter}{part}") for part in ("", *range(2, 9)))
    return [text.strip("\0 ") for part in parts if part and part.bytes for text in np.ravel(part.string_array).tolist()]


def _marker_names(reader: Any) -> list[str]:
    labels = _texts(reader, "LABELS")[: reader.point_used]
    labels += [""] * (int(reader.point_used) - len(labels))
    uses = Counter(labels)
    return [label if label and uses[label] == 1 else f"{label or 'marker'}_{at}" for at, label in enumerate(labels)]


def _screen_up(reader: Any, positions: np.ndarray) -> str:
    """The axis that the file shows upwards, else z. Exporters disagree on its sign, but markers are above the floor."""
    stated = "".join(_texts(reader, "Y_SCREEN")).lower()
    letter = next((letter for letter in "xyz" if letter in stated), "z")
    heights = positions[..., "xyz".index(letter)]
    is_down = "-" in stated and (heights < 0).sum() > (heights > 0).sum()
    return f"-{letter}" if is_down else letter


def _subjects(names: list[str]) -> tuple[list[str] | None, list[str], list[list[int]]]:
    """Subjects, marker names, and each subject's columns. ``Ann:LASI`` and ``Bob:LASI`` are two people."""
    columns: dict[str, dict[str, int]] = {}
    for at, name in enumerate(names):
        subject, _, marker = name.rpartition(":")
        columns.setdefault(subject, {})[marker] = at
    first, *others = columns.values()
    if not others or any(markers.keys() != first.keys() for markers in others):
        return None, names, [list(range(len(names)))]
    return list(columns), list(first), [[markers[name] for name in first] for markers in columns.values()]


FORMAT = Format("c3d", lambda path: has_suffix(path, ".c3d"), _read)
