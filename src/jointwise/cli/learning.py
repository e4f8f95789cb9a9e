"""train, predict and evaluate."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jointwise.cli.options import (
    Actor,
    AsJson,
    Data,
    Learning,
    ModelFile,
    Reading,
    Report,
    Running,
    Scheduler,
    check_output,
)
from jointwise.cli.summaries import finish_evaluation, say_trained
from jointwise.cli.terminal import say, say_json, say_table, working
from jointwise.data import JointwiseError


def train(
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    learning: Learning,
    reading: Reading,
    scheduler: Scheduler = None,
) -> None:
    """Learn a recogniser from labelled clips, or from recordings with labelled intervals."""
    from jointwise.cluster import on_cluster
    from jointwise.evaluation import validation
    from jointwise.evaluation.splits import split_unit
    from jointwise.io.collections.datasets import files_behind, read_dataset

    check_output(output, files_behind([data]))
    classifier, options = learning.classifier(), reading.options()
    with on_cluster(scheduler):
        with working("Reading"):
            dataset = read_dataset(data, options, lazy=scheduler is not None)
        started = time.perf_counter()
        with working("Training"):
            model = validation.train(classifier, dataset)
    seconds = time.perf_counter() - started
    model.save(output)
    say_trained(model, split_unit(dataset), seconds)
    say(f"Wrote {output}.")


def predict(
    model_file: ModelFile,
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Pose files, folders or a manifest.")],
    running: Running,
    reading: Reading,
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
    from jointwise.io.collections.datasets import read_inputs

    check_output(report, suffix=".html")
    model = running.load(model_file, actor)
    with on_cluster(scheduler), working("Labelling"):
        clips = read_inputs(inputs, reading.options(model), lazy=scheduler is not None)
        found = predictions(model, clips, "unknown" if unknown else None, explain or report is not None)
    if report:
        from jointwise.report.pages import explanations_page, write_page

        write_page(explanations_page([(each.path, each.explanation) for each in found if each.explanation]), report)
    if as_json:
        for each in found:
            say_json(each.summary())
    elif explain:
        for each in found:
            say(f"{each.path}\n  {each.explanation or 'Nobody is in it.'}")
            for path, label in each.explanation.nearest if each.explanation else ():
                say(f"  like {path} ({label})")
    else:
        say_table(
            (each.path, "(nobody)", "") if each.label is None else (each.path, each.label, f"{each.probability:.0%}")
            for each in found
        )


def evaluate(
    data: Data,
    learning: Learning,
    reading: Reading,
    test: Annotated[Path | None, Option(metavar="DATA", help="Test on this data.")] = None,
    cv: Annotated[
        int | None, Option(metavar="K", help="Cross-validate in K folds, by subject and recording (5).")
    ] = None,
    report: Report = None,
    as_json: AsJson = False,
    scheduler: Scheduler = None,
) -> None:
    """Measure accuracy on clips that training did not see."""
    from jointwise.cluster import on_cluster
    from jointwise.evaluation import validation
    from jointwise.io.collections.datasets import read_dataset

    if test is not None and cv is not None:
        raise JointwiseError("give --test or --cv, not both")
    check_output(report, suffix=".html")
    classifier, options, lazy = learning.classifier(), reading.options(), scheduler is not None
    with on_cluster(scheduler):
        with working("Reading"):
            dataset, others = (read_dataset(path, options, lazy=lazy) if path else None for path in (data, test))
        assert dataset is not None
        with working("Training and testing"):
            evaluation = validation.evaluate(dataset, classifier, test=others, cv=cv, explain=report is not None)
    finish_evaluation(evaluation, report, as_json)
