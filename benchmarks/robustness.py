"""The default model, trained on clean clips and tested on changed ones; and its calibration.

python -m benchmarks.robustness
"""

import numpy as np
from sklearn.metrics import balanced_accuracy_score

import jointwise as jw
from benchmarks.measuring import header, row, splits_of
from jointwise.evaluation.metrics import calibration_error
from jointwise.evaluation.splits import groups_of
from tests.helpers import changed, turned, with_gaps

CHANGES = {
    "clean": lambda clips: clips,
    "moved, and scaled by 1,000": lambda clips: changed(clips, lambda positions: 1000 * (positions + 7)),
    "every second frame dropped": lambda clips: changed(clips, lambda positions: positions[::2], fps=15),
    "a tenth of joint samples missing": lambda clips: changed(clips, with_gaps(0.1)),
    "turned 45 degrees": lambda clips: changed(clips, turned(45)) if clips[0].dims == 3 else None,
}


def column(name: str) -> list[str]:
    splits = splits_of(name)
    models = [jw.ActionClassifier().fit(s.train.clips, s.train.labels, groups=groups_of(s.train)) for s in splits]
    tests = [(model, split.test) for model, split in zip(models, splits, strict=True)]
    clean, cells = np.concatenate([model.predict(test.clips) for model, test in tests]), []
    for change in CHANGES.values():
        if change(splits[0].test.clips[:1]) is None:
            cells.append("")
            continue
        said = [model.predict(change(test.clips)) for model, test in tests]
        score = np.mean(
            [balanced_accuracy_score(test.labels, each) for (_, test), each in zip(tests, said, strict=True)]
        )
        cells.append(f"{100 * score:.1f} ({np.mean(np.concatenate(said) == clean):.1%})")
    confidences = np.concatenate([model.predict_proba(test.clips).max(axis=1) for model, test in tests])
    right = clean == np.concatenate([test.labels for _, test in tests])
    return [*cells, f"{calibration_error(confidences, right):.3f}"]


def unknown_shares(name: str) -> str:
    """With every third class left out of training: how many of their test clips, and of the others, are unknown."""
    split = splits_of(name)[0]
    strangers = sorted(set(split.train.labels))[::3]
    train = split.train.subset(np.flatnonzero(~np.isin(split.train.labels, strangers)))
    model = jw.ActionClassifier().fit(train.clips, train.labels, groups=groups_of(train))
    refused, strange = model.predict(split.test.clips, unknown="") == "", np.isin(split.test.labels, strangers)
    return f"{refused[strange].mean():.0%} / {refused[~strange].mean():.0%}"


def main() -> None:
    names = ("utd-mhad", "jhmdb")
    header("Class mean (labels that stay)", *names)
    for cells in zip([*CHANGES, "expected calibration error, clean"], *map(column, names), strict=True):
        row(*cells)
    row("unknown, of new / of known classes", *map(unknown_shares, names))


if __name__ == "__main__":
    main()
