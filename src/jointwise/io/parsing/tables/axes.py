"""Whether a table's axes are those of an image."""

import re
from collections.abc import Sequence

import numpy as np

from jointwise.data import PRESETS
from jointwise.io.parsing.channels import looks_normalised

_MEDIAPIPE_NAME = re.compile(r"(?i)landmark|visib|presence|foot.?index|[\W_]v(is)?$|^v\d+$")


def has_image_axes(positions: np.ndarray, column_names: Sequence[str], joints_are_named: bool) -> bool:
    """Whether x and y are an image's, with y down: in all 2D tables, and in 3D ones from MediaPipe."""
    if positions.shape[3] == 2 or (positions.shape[2] == len(PRESETS["mediapipe33"]) and not joints_are_named):
        return True
    if any(map(_MEDIAPIPE_NAME.search, column_names)):
        return True
    # No body in metres stays within a unit square, and MediaPipe's depth has both signs.
    in_unit_square = looks_normalised(positions) and (positions[..., :2] > 1).mean() < 0.01
    return bool(in_unit_square and (positions[..., 2] < 0).any())
