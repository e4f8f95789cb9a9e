"""How poses were estimated from a video."""

from dataclasses import dataclass

from jointwise.data.errors import JointwiseError
from jointwise.data.presets import PRESETS, with_hands
from jointwise.data.skeleton import Skeleton

SKELETONS = {"body": PRESETS["mediapipe33"], "hands": PRESETS["hand21"], "both": with_hands(PRESETS["mediapipe33"])}


@dataclass(frozen=True)
class Tracking:
    """The settings of the pose estimator. A model keeps them, so that new videos are tracked in the same way.

    Attributes:
        track: ``body``, ``hands`` or ``both``. With ``hands``, each hand takes the place of a person in a clip.
        people: The most people that are tracked at once.
    """

    track: str = "body"
    people: int = 4

    def __post_init__(self) -> None:
        if self.track not in SKELETONS:
            raise JointwiseError(f"`track` cannot be {self.track!r}; choose from {', '.join(SKELETONS)}")
        if self.people < 1:
            raise JointwiseError(f"`people` must be 1 or more, not {self.people}")

    @property
    def skeleton(self) -> Skeleton:
        """The joints that are estimated."""
        return SKELETONS[self.track]
