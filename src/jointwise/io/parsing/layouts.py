"""Which layout an estimator's unnamed joints have. Where their count fits several, the bodies decide."""

from collections.abc import Iterable

import numpy as np

from jointwise.data import PRESETS, Skeleton
from jointwise.data.presets import ESTIMATOR_LAYOUTS

_SAMPLED_POSES = 500
_CLEARLY_SHORTER = 0.7


def estimator_layout(values: np.ndarray) -> Skeleton | None:
    """The layout of a 2D estimator's ``(frames, people, joints, channels)``, if one is usual for their count."""
    usual = ESTIMATOR_LAYOUTS.get(values.shape[2])
    return usual and best_fitting([usual, *PRESETS.values()], values)


def best_fitting(layouts: Iterable[Skeleton], values: np.ndarray) -> Skeleton | None:
    """The first layout with as many joints, unless another's bones are clearly shorter: a wrong one has long bones."""
    rivals = [layout for layout in layouts if len(layout) == values.shape[2]]
    if len(rivals) < 2:
        return next(iter(rivals), None)
    poses = values[..., :2].reshape(-1, values.shape[2], 2)
    poses = poses[np.isfinite(poses).any(axis=(1, 2))]
    poses = poses[:: 1 + len(poses) // _SAMPLED_POSES]
    poses = np.where((poses == 0).all(axis=2, keepdims=True), np.nan, poses)
    usual, *others = lengths = [_bone_length(layout, poses) for layout in rivals]
    return rivals[np.argmin(lengths)] if min(others) < _CLEARLY_SHORTER * usual < np.inf else rivals[0]


def _bone_length(layout: Skeleton, poses: np.ndarray) -> float:
    """The mean length of the bones; infinite if too few are ever seen to judge."""
    lengths = np.linalg.norm(poses[:, layout.bones[:, 0]] - poses[:, layout.bones[:, 1]], axis=2)
    seen = np.isfinite(lengths).any(axis=0)
    return float(np.nanmedian(lengths[:, seen], axis=0).mean()) if seen.mean() > 0.5 else np.inf
