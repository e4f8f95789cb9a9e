"""How poses were estimated from a video."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tracking:
    """The settings of the pose estimator. A model keeps them, so that new videos are tracked in the same way.

    Attributes:
        track: ``body``, ``hands`` or ``both``.
        people: The most people that are tracked at once.
    """

    track: str = "body"
    people: int = 1
