"""The facts about a set of clips, and where each came from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from jointwise.data.clip import IMAGE_SHARES, Clip, Origin
from jointwise.data.skeleton import Skeleton
from jointwise.data.tracking import Tracking

Value = TypeVar("Value")


@dataclass(frozen=True)
class Facts:
    """What most clips of a set are like. A model keeps the facts of its training clips in ``facts_``.

    Attributes:
        format: The name of the reader.
        skeleton: The joints and their order.
        channels: A joint's values: ``xy``, ``xyc``, ``xyz`` or ``xyzc``, with ``c`` for confidence.
        up: The axis that points up.
        fps: The median frame rate; None if no clip has one.
        units: Of the coordinates, where known.
        image_size: The width and height by which coordinates from 0 to 1 were multiplied.
        swap_sides: Whether a mirrored image was flipped back.
        tracking: How the poses were estimated, if the clips came from videos.
        origins: For each fact, one of ``stated`` (by the files), ``given`` (by the user), ``overridden`` (given in
            place of what the files state), ``inferred`` (from the values), ``model`` or ``assumed``.
    """

    format: str
    skeleton: Skeleton
    channels: str
    up: str
    fps: float | None = None
    units: str | None = None
    image_size: tuple[int, int] | None = None
    swap_sides: bool = False
    tracking: Tracking | None = None
    origins: Mapping[str, Origin] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, clips: Sequence[Clip]) -> Facts:
        """The facts that most of these clips share."""
        skeleton = commonest([clip.skeleton for clip in clips])
        alike = [clip for clip in clips if clip.skeleton == skeleton]
        shared = ("format", "channels", "up", "units", "image_size", "swap_sides", "tracking")
        values: dict[str, Any] = {name: commonest([getattr(clip, name) for clip in alike]) for name in shared}
        if commonest([clip.normalised for clip in clips]):
            values["units"] = IMAGE_SHARES
        timed = [clip for clip in clips if clip.fps]
        fps = float(np.quantile([clip.fps or 0 for clip in timed], 0.5, method="higher")) if timed else None
        origins = {
            name: commonest([clip.origin(name) for clip in (timed or clips if name == "fps" else alike)])
            for name in ("skeleton", "channels", "up", "fps", "units", "image_size", "swap_sides")
        }
        return cls(skeleton=skeleton, fps=fps, origins=origins, **values)

    @property
    def dims(self) -> int:
        return len(self.channels.rstrip("c"))

    @property
    def normalised(self) -> bool:
        """Whether x and y are shares of an image's width and height."""
        return self.units == IMAGE_SHARES

    def summary(self) -> dict[str, dict[str, Any]]:
        """Each fact's ``value`` and ``origin``, as ``inspect --json`` prints them."""
        return {
            name: {"value": self.skeleton.name if name == "skeleton" else getattr(self, name), "origin": origin}
            for name, origin in self.origins.items()
        }


def commonest(values: list[Value]) -> Value:
    return max(dict.fromkeys(values), key=values.count)
