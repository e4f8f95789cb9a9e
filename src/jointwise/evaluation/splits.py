"""Cross-validation that keeps each subject, each recording and each repeated clip on one side."""

from collections import defaultdict

import numpy as np

from jointwise.data import Dataset, JointwiseError, Segment
from jointwise.data.dataset import Split
from jointwise.data.groups import assign_folds, tied_groups


def groups_of(dataset: Dataset) -> np.ndarray | None:
    """What ``fit`` should hold out together; None if the clips are unrelated as far as is known."""
    if dataset.subjects is None and dataset.origins is None:
        return None
    return tied_groups([dataset.subjects, dataset.origins], len(dataset))


def split_unit(dataset: Dataset) -> str:
    return dataset.subject_column if dataset.subjects else "recording" if dataset.origins else "clip"


def cross_validation(dataset: Dataset, folds: int | None, seed: int) -> list[Split]:
    """``folds`` splits with like shares of each class; by default five, or as many as there are groups."""
    if recordings := dataset.recordings:
        subjects, fingerprints = [each.subject for each in recordings], [each.clip.fingerprint for each in recordings]
        groups = tied_groups([subjects, fingerprints], len(recordings))
        contents = [[segment.label for segment in each.segments] for each in recordings]
    else:
        fingerprints = [clip.fingerprint for clip in dataset.clips]
        groups = tied_groups([dataset.subjects, dataset.origins, fingerprints], len(dataset))
        contents = [[label] for label in dataset.labels]
    available = len({group for group, labels in zip(groups, contents, strict=True) if labels})
    folds = min(5, available) if folds is None else folds
    if not 2 <= folds <= available:
        remedy = f"give `cv` from 2 to {available}, or" if available > 1 else "give"
        halves = " (a part of one recording will do, with span_start and span_end in both)" if recordings else ""
        raise JointwiseError(
            f"the data has {available} {split_unit(dataset)}(s), each of which stays on one side, so it cannot be "
            f"split in {max(folds, 2)}; {remedy} other data as `test`{halves}"
        )

    def part(rows: np.ndarray) -> Dataset:
        chosen = np.flatnonzero(rows).tolist()
        if recordings:
            return Dataset.from_recordings([recordings[at] for at in chosen], dataset.subject_column)
        return dataset.subset(chosen)

    codes = np.unique([label for labels in contents for label in labels], return_inverse=True)[1]
    owners = np.repeat(groups, [len(labels) for labels in contents])
    fold_of = assign_folds(owners, codes, folds, seed, count=groups.max() + 1)[groups]
    splits = [Split(f"fold {fold + 1}", part(fold_of != fold), part(fold_of == fold)) for fold in range(folds)]
    for split in splits:
        if not recordings and len(set(split.train.labels)) == 1 < len(set(dataset.labels)):
            raise JointwiseError(
                f"without {split.name}, only the class {split.train.labels[0]} is left to train on; each class "
                f"needs at least two {split_unit(dataset)}s, or give other data as `test`"
            )
    return splits


def shared_clips(train: Dataset, test: Dataset) -> dict[int, str]:
    """The places and names of the test clips whose positions are also those of a training clip."""
    known = {clip.fingerprint for clip in train.clips} - {None}
    return {at: clip.title for at, clip in enumerate(test.clips) if clip.fingerprint in known}


def shared_time(train: Dataset, test: Dataset) -> list[str]:
    """The test recordings that are also training recordings, with labelled spans that overlap."""
    spans: dict[bytes | None, list[Segment]] = defaultdict(list)
    for each in train.recordings:
        spans[each.clip.fingerprint] += [Segment("", *span) for span in each.spans if not each.clip.is_empty]
    return [each.clip.name for each in test.recordings if each.within_spans(spans[each.clip.fingerprint])]
