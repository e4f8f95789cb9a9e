"""train, predict and evaluate."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from jointwise.cli.batches import exit_if_any_failed, say_assumed, sound_results
from jointwise.cli.options import (
    Actor,
    AsJson,
    Data,
    Group,
    Inputs,
    Learning,
    ModelFile,
    Reading,
    Report,
    Running,
    Scheduler,
)
from jointwise.cli.outputs import Outputs, check_suffix
from jointwise.cli.summaries import finish_evaluation, say_trained
from jointwise.cli.terminal import say, say_json, say_table, working
from jointwise.data import JointwiseError

_UNKNOWN = "unknown"


def train(
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    learning: Learning,
    reading: Reading,
    outputs: Outputs,
    group: Group = None,
    background: Annotated[
        Path | None, Option(metavar="DATA", help="Recordings with none of the gestures, to learn what to ignore.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn a recogniser from labelled videos or clips, or from recordings with labelled intervals."""
    from jointwise.cluster import on_cluster
    from jointwise.detect.templates.teaching import learn_background
    from jointwise.evaluation import validation
    from jointwise.io.collections.datasets import files_behind, read_dataset, read_inputs

    classifier, options = learning.classifier(), reading.options()
    with outputs.writing(output, inputs=files_behind([data, background or data])), on_cluster(scheduler):
        with working("Reading"):
            dataset = read_dataset(data, options, lazy=scheduler is not None, group=group)
        started = time.perf_counter()
        with working("Training"):
            model = validation.train(classifier, dataset)
            ignored = (
                learn_background(model, read_inputs([background], reading.options(model), cut=False))
                if background
                else None
            )
        seconds = time.perf_counter() - started
        model.save(output)
    say_trained(model, dataset, seconds)
    if ignored:
        say(f"It learned to ignore {ignored} movements of the background.")
    elif background:
        say("Nothing in the background is taken for a gesture, so there was nothing to learn from it.")
    say(f"Wrote {output}.")


def predict(
    model_file: ModelFile,
    inputs: Inputs,
    running: Running,
    reading: Reading,
    outputs: Outputs,
    as_json: AsJson = False,
    unknown: Annotated[bool, Option("--unknown", help='Answer "unknown" for a clip like none of the classes.')] = False,
    explain: Annotated[
        bool, Option("--explain", help="Say which joints, features and part decided each label.")
    ] = False,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also draw the explanations on a page.")] = None,
    actor: Actor = None,
    scheduler: Scheduler = None,
) -> None:
    """Label clips."""
    from jointwise.analysis.predictions import predictions
    from jointwise.cluster import on_cluster
    from jointwise.io.collections.inputs import read_batch

    check_suffix(report, ".html")
    model = running.load(model_file, actor)
    with outputs.writing(report), on_cluster(scheduler), working("Labelling"):
        batch = read_batch(inputs, reading.options(model), lazy=scheduler is not None)
        results = predictions(model, batch.clips, _UNKNOWN if unknown else None, explain or report is not None)
        if report:
            from jointwise.report.pages import explanations_page, write_page

            found = (each for each in results if not isinstance(each, JointwiseError))
            write_page(explanations_page([(each.path, each.explanation) for each in found if each.explanation]), report)
    say_assumed(batch.clips)
    rows = []
    for each in sound_results(batch, results, as_json):
        label = (
            "(unfamiliar)"
            if each.unfamiliar and each.label is None
            else "(nobody)"
            if each.label is None
            else each.label
        )
        if as_json:
            say_json(each.summary())
        elif explain:
            why = each.explanation or ("It is unlike all training clips." if each.unfamiliar else "Nobody is in it.")
            say(f"{each.path}\n  {why}")
            for path, its_label in each.explanation.nearest if each.explanation else ():
                say(f"  like {path} ({its_label})")
        else:
            rows.append((each.path, label, f"{each.probability:.0%}" if label in each.probabilities else ""))
    say_table(rows)
    exit_if_any_failed(batch, results)


def evaluate(
    data: Data,
    learning: Learning,
    reading: Reading,
    outputs: Outputs,
    group: Group = None,
    test: Annotated[Path | None, Option(metavar="DATA", help="Test on this data.")] = None,
    cv: Annotated[
        int | None, Option(metavar="K", help="Cross-validate in K folds, by subject and recording (5).")
    ] = None,
    report: Report = None,
    as_json: AsJson = False,
    scheduler: Scheduler = None,
) -> None:
    """Measure a recogniser on clips or recordings that training did not see."""
    from jointwise.cluster import on_cluster
    from jointwise.evaluation import validation
    from jointwise.io.collections.datasets import read_dataset

    if test is not None and cv is not None:
        raise JointwiseError("give --test or --cv, not both")
    check_suffix(report, ".html")
    classifier, options, lazy = learning.classifier(), reading.options(), scheduler is not None
    with outputs.writing(report), on_cluster(scheduler):
        with working("Reading"):
            dataset = read_dataset(data, options, lazy=lazy, group=group)
            others = read_dataset(test, options, lazy=lazy) if test else None
        with working("Training and testing"):
            evaluation = validation.evaluate(dataset, classifier, test=others, cv=cv, explain=report is not None)
        finish_evaluation(evaluation, report, as_json)
