"""The pose estimator: from successive frames to the joints of the people in them."""

import numpy as np

from jointwise.data.clip import MIN_CONFIDENCE
from jointwise.data.tracking import SKELETONS, Tracking
from jointwise.video import hands
from jointwise.video.body import BodyModel
from jointwise.video.decoding import Frame
from jointwise.video.following import Follower
from jointwise.video.regions import Region
from jointwise.video.sighting import Sighting
from jointwise.video.weights import Weights

# The networks see squares of about 256 pixels, so a larger image would only cost time.
_LONGEST_SIDE = {"body": 960, "hands": 1280, "both": 1920}
_WRISTS = [SKELETONS["body"].joints.index(f"{side}_wrist") for side in ("left", "right")]
_HAND_REACH = 0.15  # of the side of the body's region: about one and a half hands
_OUTSIDE_CONFIDENCE = MIN_CONFIDENCE / 2

People = dict[int, np.ndarray]
"""By each person's number, float32 ``(joints, 4)``: x, y and depth in the frame's pixels, and confidence."""


class Estimator:
    """Estimates the poses in the frames of one video, which must come in order. Frames may be left out."""

    def __init__(self, tracking: Tracking, weights: Weights) -> None:
        self._longest_side = _LONGEST_SIDE[tracking.track]
        if tracking.track == "hands":
            self._follower = Follower(hands.HandModel(weights["hand"]), 2 * tracking.people)
        else:
            self._follower = Follower(BodyModel(weights["pose"]), tracking.people)
        self._hand_model = hands.HandModel(weights["hand"]) if tracking.track == "both" else None
        self._hand_regions: dict[tuple[int, int], Region] = {}

    def __call__(self, frame: Frame) -> People:
        image = frame.rgb(self._longest_side)
        seen = self._follower.follow(image, frame.time)
        people = self._with_hands(image, seen) if self._hand_model else {at: one.joints for at, one in seen.items()}
        x_scale, y_scale = np.divide(frame.size, image.shape[1::-1])
        return {
            number: _doubting_outside(joints * [x_scale, y_scale, x_scale, 1], frame)
            for number, joints in people.items()
        }

    def _with_hands(self, image: np.ndarray, bodies: dict[int, Sighting]) -> People:
        assert self._hand_model is not None
        last, self._hand_regions = self._hand_regions, {}
        people = {}
        for number, body in bodies.items():
            wrists, pair = body.joints[_WRISTS], np.full((2, hands.JOINTS, 4), [np.nan, np.nan, np.nan, 0])
            for side in np.flatnonzero(wrists[:, 3] >= MIN_CONFIDENCE).tolist():
                reach = _HAND_REACH * body.region.side
                hand = self._hand_model.at_wrist(image, wrists[side, :2], reach, last.get((number, side)))
                # Where the wrists are close, both may find the same hand. It belongs to the nearer.
                if hand and np.linalg.norm(wrists[:, :2] - hand.joints[0, :2], axis=1).argmin() == side:
                    self._hand_regions[number, side] = hand.region
                    pair[side] = hand.joints + np.array([0, 0, wrists[side, 2] - hand.joints[0, 2], 0])
            people[number] = np.concatenate([body.joints, *pair])
        return people


def _doubting_outside(joints: np.ndarray, frame: Frame) -> np.ndarray:
    """The networks place joints beyond the picture too, and are often sure of them."""
    outside = ((joints[:, :2] < 0) | (joints[:, :2] > frame.size)).any(axis=1)
    joints[outside, 3] = np.minimum(joints[outside, 3], _OUTSIDE_CONFIDENCE)
    return joints.astype(np.float32)
