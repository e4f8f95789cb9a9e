"""JKRF on JHMDB's three splits beside plain NumPy with KMeans, and its peak memory on Penn Action.

python -m benchmarks.jkrf
"""

from functools import partial

import jointwise as jw
from benchmarks import plain_jkrf
from benchmarks.measuring import apart, folder_of, header, megabytes, row, score_and_seconds, splits_of
from jointwise.datasets.benchmarks import run_benchmark


def fit_and_predict(train, test_clips, **parameters):
    model = jw.JKRFClassifier(normalise=False, **parameters)
    return model.fit(train.clips, train.labels, groups=train.origins).predict(test_clips)


def peak_on_penn_action() -> float:
    run_benchmark("penn-action", folder_of("penn-action"), jw.JKRFClassifier())
    return megabytes("VmHWM")


def main() -> None:
    splits = splits_of("jhmdb", paper_scale=True)
    fit_and_predict(splits[0].test, splits[0].test.clips)  # loads the compiled code
    header("JHMDB, fit and predict", "Class mean", "Seconds", "Times as fast")
    score, plain_seconds = score_and_seconds(plain_jkrf.fit_and_predict, splits)
    row("NumPy and `KMeans` on all frames", score, plain_seconds, 1)
    for title, parameters in {"`jkrf`": {}, "`jkrf --recipe paper`": {"recipe": "paper", "words": 20}}.items():
        score, seconds = score_and_seconds(partial(fit_and_predict, **parameters), splits)
        row(title, score, seconds, plain_seconds / seconds)
    print(f"\nThe whole process peaks at {apart(peak_on_penn_action):.0f} MB on Penn Action.")


if __name__ == "__main__":
    main()
