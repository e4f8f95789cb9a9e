"""What training, evaluation and segmenting print."""

import math
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jointwise.cli.terminal import say, say_json, say_table, working
from jointwise.data import Clip
from jointwise.data.errors import listed

if TYPE_CHECKING:
    from jointwise.evaluation.results import Evaluation
    from jointwise.models.base import Recogniser

_WEAKEST = 3


def _say_weakest(shares: dict[str, float]) -> None:
    weak = sorted(((label, share) for label, share in shares.items() if share < 1), key=lambda item: item[1])
    if weak:
        say("Weakest classes:")
        say_table([(label, f"{share:.0%}") for label, share in weak[:_WEAKEST]], indent="  ")


_ORIGINS = {
    "stated": "stated by the files",
    "given": "given",
    "overridden": "given, in place of what the files state",
    "inferred": "inferred from the values",
    "model": "taken from the model",
    "assumed": "assumed",
}


def say_facts(facts: dict[str, dict[str, Any]]) -> None:
    """Each fact about the data, and where it came from."""
    rows = []
    for name, fact in facts.items():
        value, origin = fact["value"], _ORIGINS[fact["origin"]]
        if name == "fps" and value is None:
            rows.append((name, "unknown", "30 is assumed; give --fps"))
        elif value:
            shown = "{}x{}".format(*value) if name == "image_size" else f"{value:.4g}" if name == "fps" else value
            rows.append((name.replace("_", " "), shown, origin))
    say_table(rows, indent="  ")


def say_trained(model: "Recogniser", unit: str, seconds: float) -> None:
    from jointwise.detect.detector import ActionDetector

    classifier = model.labeller
    say(f"Trained on {len(classifier.clip_codes_)} clips of {len(classifier.classes_)} classes in {seconds:.1f} s.")
    say_facts(model.facts_.summary())
    if (estimate := classifier.estimate_) is None:
        say("No clips could be held out, so there is no estimate of accuracy; jointwise evaluate measures it.")
    else:
        new = f"{unit}s" if estimate.by_group else "clips"
        say(f"Estimated accuracy on new {new}: {estimate.balanced_accuracy:.1%}, as the mean over classes.")
        recalls = dict(zip(classifier.classes_.tolist(), estimate.recalls.tolist(), strict=True))
        if unchecked := [label for label, recall in recalls.items() if math.isnan(recall)]:
            say(f"That leaves out {listed(unchecked)}, with too few {new} to hold any out.")
        _say_weakest(recalls)
    if isinstance(model, ActionDetector) and estimate is not None:
        say(f"Segment F1 at IoU 0.5 on held-out parts of the recordings: {model.held_out_f1_:.2f}.")


def say_segments(clip: Clip, rows: list[dict[str, Any]]) -> None:
    """Each segment, and each label's count and total time."""
    unit, start, end = ("s", "start", "end") if clip.fps else ("frames", "start_frame", "end_frame")
    lines, lengths = [], defaultdict(list)
    for row in rows:
        span = f"{round(row[start], 2)} to {round(row[end], 2)} {unit}"
        lines.append((span, row["label"], f"{row['score']:.2f}", (row["person"] or "") if clip.people > 1 else ""))
        lengths[row["label"]].append(row[end] - row[start])
    say(f"{clip.name}:")
    say_table(lines, indent="  ")
    say("In all:" if rows else "  Nothing was found.")
    totals = [(label, f"{len(each)} x", f"{round(sum(each), 1)} {unit}") for label, each in sorted(lengths.items())]
    say_table(totals, indent="  ")


def finish_evaluation(evaluation: "Evaluation", report: Path | None, as_json: bool) -> None:
    """Write the report if one is wanted, and print the figures."""
    if report:
        from jointwise.report.evaluation_page import evaluation_page
        from jointwise.report.pages import write_page

        with working("Writing the report"):
            write_page(evaluation_page(evaluation), report)
    figures = evaluation.summary()
    if as_json:
        say_json(figures)
        return
    low, high = figures["accuracy_interval"]
    say(f"{figures['protocol'][0].upper()}{figures['protocol'][1:]}: {figures['clips']} test clips.")
    rows = [
        ("Accuracy", f"{figures['accuracy']:.1%} (95% interval {low:.1%} to {high:.1%})"),
        ("Mean over classes", f"{figures['balanced_accuracy']:.1%}"),
        ("Calibration error", f"{figures['calibration_error']:.3f}"),
        ("Seconds", f"{figures['fit_seconds']:.1f} to train, {figures['predict_seconds']:.1f} to predict"),
    ]
    if "segment_f1" in figures:
        at_iou = "{segment_f1:.2f} at IoU 0.5, {segment_f1_25:.2f} at 0.25, {segment_f1_10:.2f} at 0.1"
        rows += [
            ("Segment F1", at_iou.format(**figures)),
            ("Mean average precision", f"{figures['mean_average_precision']:.2f}"),
            ("Frame accuracy", f"{figures['frame_accuracy']:.1%}"),
        ]
    say_table(rows)
    _say_weakest(figures["per_class"])
    if report:
        say(f"Wrote {report}.")
