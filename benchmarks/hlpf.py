"""Why HLPF by the JKRF paper's recipe stays under its published figures: the same features, with other readings.

python -m benchmarks.hlpf
"""

from collections import defaultdict

import numpy as np
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.svm import SVC

import jointwise as jw
from benchmarks.measuring import header, row, splits_of
from jointwise.features.codebooks import Codebook, inverse_norms
from jointwise.features.hlpf import HLPF
from jointwise.features.motion import Motion, lagged
from jointwise.models.chi2 import Histograms
from jointwise.models.svm import one_against_rest

WORDS, STEP, FRAMES, PENALTY = {"jhmdb": 20, "sub-jhmdb": 30}, 3, 3000, 100.0
BY_KIND, UNIT, BY_DESCRIPTOR = (
    "a codebook for each of the nine kinds",
    "the same, with relations scaled to length 1",
    "a codebook for each of the 3,225 descriptors",
)


def channels_of(feature, values: np.ndarray) -> dict[str, np.ndarray]:
    """``(channels, columns, frames)`` for each reading. A trajectory's two steps are one descriptor."""
    scaled = values if feature.family == "single" else values * inverse_norms(values)
    descriptors = values.reshape(-1, 2 if feature.reach else 1, values.shape[1])
    return {BY_KIND: values[None], UNIT: scaled[None], BY_DESCRIPTOR: descriptors}


def histograms(values: np.ndarray, starts: np.ndarray, drawn: np.ndarray, words: int, rng) -> np.ndarray:
    """One channel's, over their mean distance among the training clips, which end before the last drawn frame."""
    shares = Codebook.learn([values[:, drawn]], words, 10, False, rng).shares(values, None)
    counts = np.add.reduceat(shares, starts, axis=1).T
    counts /= counts.sum(axis=1, keepdims=True)
    some = Histograms.of(counts[starts <= drawn.max()][::4])
    return counts / max(some.distances(some).mean(), 1e-4)


def exponents(split, words: int) -> dict[str, np.ndarray]:
    """Equation 39's, among the training and then the test clips, for each reading."""
    model = jw.HLPFClassifier(recipe="paper", normalise=False, features=["norm_pos"])
    model.fit(split.train.clips, split.train.labels)
    clips = [model.prepared(clip)[:, 0] for clip in (*split.train.clips, *split.test.clips)]
    rng, channels = np.random.default_rng(0), defaultdict(list)
    for feature in HLPF:
        blocks = [lagged(poses, np.arange(max(len(poses) - STEP * feature.reach, 1)), STEP) for poses in clips]
        starts = np.cumsum([0, *(block.shape[1] for block in blocks[:-1])])
        values = np.ascontiguousarray(feature(Motion(np.concatenate(blocks, axis=1), model.vocabulary_.joint_groups)))
        drawn = rng.permutation(starts[len(split.train)])[:FRAMES]
        for reading, each in channels_of(feature, values).items():
            size = 20 if reading == BY_DESCRIPTOR else words
            channels[reading] += [histograms(channel, starts, drawn, size, rng) for channel in each]
    joined = {reading: Histograms.of(np.hstack(each) / np.float32(len(each))) for reading, each in channels.items()}
    return {reading: each.among(each, None) for reading, each in joined.items()}


def answers(split, words: int) -> dict[str, np.ndarray]:
    (classes, codes), count = np.unique(split.train.labels, return_inverse=True), len(split.train)

    def labels(exponent: np.ndarray) -> np.ndarray:
        weights, biases = one_against_rest(np.exp(-exponent[:count, :count]), codes, len(classes), PENALTY)
        return classes[(np.exp(-exponent[count:, :count]) @ weights + biases).argmax(axis=1)]

    found = exponents(split, words)
    kernel = np.exp(-found[BY_KIND])
    in_pairs = SVC(C=PENALTY, kernel="precomputed").fit(kernel[:count, :count], split.train.labels)
    return {
        BY_KIND: labels(found[BY_KIND]),
        "the same, one class against one": in_pairs.predict(kernel[count:, :count]),
        "the same, with the exponent doubled": labels(2 * found[BY_KIND]),
        UNIT: labels(found[UNIT]),
        BY_DESCRIPTOR: labels(found[BY_DESCRIPTOR]),
    }


def main() -> None:
    scores = defaultdict(lambda: defaultdict(list))
    for name, words in WORDS.items():
        for split in splits_of(name, paper_scale=True):
            jkrf = jw.JKRFClassifier(recipe="paper", words=words, normalise=False)
            said = jkrf.fit(split.train.clips, split.train.labels).predict(split.test.clips)
            for reading, labels in (answers(split, words) | {"JKRF, by the paper's recipe": said}).items():
                both = [score(split.test.labels, labels) for score in (balanced_accuracy_score, accuracy_score)]
                scores[reading][name].append(both)
    header("Mean over classes / over clips", *WORDS)
    for reading, by_set in scores.items():
        row(reading, *("{:.1f} / {:.1f}".format(*100 * np.mean(each, axis=0)) for each in by_set.values()))


if __name__ == "__main__":
    main()
