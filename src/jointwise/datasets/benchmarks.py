"""Running a classifier on a public benchmark."""

import os

from jointwise.datasets import benchmark_named, load_splits
from jointwise.evaluation.results import Evaluation
from jointwise.evaluation.validation import run_splits
from jointwise.models.bag_of_words import BagOfWordsClassifier
from jointwise.models.base import ClipClassifier


def run_benchmark(
    name: str, folder: str | os.PathLike[str], classifier: ClipClassifier, explain: bool = False
) -> Evaluation:
    """Train and test on each split. JKRF and HLPF get their paper's scaled coordinates; all others get raw ones."""
    benchmark = benchmark_named(name)
    paper_scale = isinstance(classifier, BagOfWordsClassifier) and benchmark.has_paper_scale
    if isinstance(classifier, BagOfWordsClassifier):
        words = classifier.words or (benchmark.paper_words if classifier.recipe == "paper" else None)
        classifier = classifier.unfitted().set_params(normalise=not paper_scale, words=words)
    splits = load_splits(name, folder, paper_scale=paper_scale)
    protocol = f"{benchmark.title}, " + (
        "its usual split" if len(splits) == 1 else f"the mean of its {len(splits)} splits"
    )
    return run_splits(classifier, splits, protocol, averaged=True, explain=explain)
