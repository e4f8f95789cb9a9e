"""Which recordings are held out together while a detector chooses its settings."""

from collections.abc import Sequence

import numpy as np

from jointwise.data import Recording
from jointwise.data.groups import assign_folds, tied_groups

FOLDS = 4


def recording_folds(recordings: Sequence[Recording], seed: int) -> np.ndarray | None:
    """A fold for each, by subject where that leaves three groups or more. None if even the recordings are too few."""
    labels = [(at, segment.label) for at, recording in enumerate(recordings) for segment in recording.segments]
    owners, codes = (
        np.array([at for at, _ in labels]),
        np.unique([label for _, label in labels], return_inverse=True)[1],
    )
    for subjects in ([recording.subject for recording in recordings], None):
        groups = tied_groups([subjects], len(recordings))
        if (labelled := len(set(groups[owners]))) >= 3:
            return assign_folds(groups[owners], codes, min(labelled, FOLDS), seed, groups.max() + 1)[groups]
    return None
