"""The parameters that all estimators of clips share, and the preparation that they learn from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from jointwise.data import Clip, JointwiseError, Skeleton
from jointwise.data.clip import MIN_CONFIDENCE
from jointwise.io.read import make_options
from jointwise.models.inputs import Clips, as_clips
from jointwise.models.scikit import Estimator
from jointwise.models.training import learn_preparation
from jointwise.prepare import Selection

PARAMETERS = "skeleton fps up channels joints exclude min_confidence people actor ignore_depth random_state n_jobs"
"""As a model file stores them."""


@dataclass(kw_only=True, repr=False, eq=False)
class ClipEstimator(Estimator):
    """An estimator that takes a list of clips, or of plain arrays.

    Attributes:
        skeleton: For plain arrays: a preset's name, a JSON file or a ``Skeleton``.
        fps: For plain arrays: frames a second.
        up: For plain arrays: the axis that points up, or ``none`` for an overhead camera.
        channels: For plain arrays: ``xy``, ``xyc``, ``xyz`` or ``xyzc``.
        joints: Use only these joints: names, patterns such as ``left_*``, or indices.
        exclude: Leave these joints out.
        min_confidence: A joint of lower confidence counts as missing.
        people: How many people to look at together. By default, as many as some class usually shows.
        actor: Who comes first among more people: ``active``, ``largest``, or a person's name or number.
        ignore_depth: Use 3D clips as seen from the front, so that 2D clips can be labelled too.
        random_state: The seed.
        n_jobs: Cores to use; all by default.
    """

    skeleton: Skeleton | str | None = None
    fps: float | None = None
    up: str | None = None
    channels: str | None = None
    joints: Sequence[str | int] | None = None
    exclude: Sequence[str | int] | None = None
    min_confidence: float = MIN_CONFIDENCE
    people: int | None = None
    actor: str = "active"
    ignore_depth: bool = False
    random_state: int | None = 0
    n_jobs: int | None = None

    def _read(self, X: Clips) -> Sequence[Clip]:
        return as_clips(X, make_options(skeleton=self.skeleton, fps=self.fps, up=self.up, channels=self.channels))

    def _fit_preparation(self, clips: Sequence[Clip], labels: np.ndarray, normalise: bool = True) -> None:
        chosen = {field.name: getattr(self, field.name) for field in fields(Selection)}
        for name in ("joints", "exclude"):
            chosen[name] = (
                chosen[name] if chosen[name] is None else np.array(chosen[name], dtype=object, ndmin=1).tolist()
            )
        self.preparation_ = learn_preparation(clips, labels, Selection(**chosen), normalise)

    def random_generator(self) -> np.random.Generator:
        if not isinstance(self.random_state, int | np.integer | None):
            raise JointwiseError(f"random_state must be a whole number or None, not {type(self.random_state).__name__}")
        return np.random.default_rng(self.random_state)
