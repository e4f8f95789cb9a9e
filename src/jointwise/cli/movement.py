"""angles, count and compare."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from jointwise import progress
from jointwise.cli.batches import exit_if_any_failed, say_written, sound_results
from jointwise.cli.options import AsJson, Input, Inputs, Reading
from jointwise.cli.outputs import Outputs, check_suffix
from jointwise.cli.terminal import complain, person_value, say, say_json, say_table, working
from jointwise.data import JointwiseError
from jointwise.data.errors import listed, result_or_error

if TYPE_CHECKING:
    from jointwise.kinematics.counting import Count

Page = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page that prints on one sheet.")]


def angles(
    path: Input,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.csv", help="The table to write.")],
    reading: Reading,
    outputs: Outputs,
    angle: Annotated[list[str] | None, Option(metavar="A,B,C", help="Also the angle at B. May be repeated.")] = None,
) -> None:
    """Write joint angles by their clinical names, for each frame and person."""
    from jointwise.analysis.tables import write_frame
    from jointwise.io.read import read_clip
    from jointwise.kinematics import angles as kinematics

    check_suffix(output, ".csv")
    with outputs.writing(output, inputs=[path]), working("Measuring"):
        clip = read_clip(path, reading.options())
        table = kinematics.angles(clip, [[name.strip() for name in each.split(",")] for each in angle or ()])
        write_frame(table.round(dict.fromkeys(table.columns[4:], 2)), output)
    views = table["view"][table["view"] != ""].value_counts(normalize=True)
    say(f"View: {', '.join(f'{view} in {share:.0%} of frames' for view, share in views.items()) or 'nobody is seen'}.")
    if empty := [name for name in table.columns[4:] if table[name].isna().all()]:
        say(f"Empty, since they are not seen in this view: {listed(empty, 20)}.")
    if (lacking := kinematics.impossible_angles(clip.skeleton)) and kinematics.possible_angles(clip.skeleton):
        say(f"The skeleton has too few joints for {listed(lacking, 20)}.")
    say(f"Wrote {output}.")


def count(
    inputs: Inputs,
    reading: Reading,
    outputs: Outputs,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.csv", help="Write a row for each repetition.")
    ] = None,
    model: Annotated[Path | None, Option(help="Name the sets with this model.")] = None,
    report: Page = None,
    as_json: AsJson = False,
) -> None:
    """Count repetitions and measure each. Needs no model and no labels."""
    from jointwise.io.collections.inputs import files_behind, read_batch
    from jointwise.kinematics import counting

    check_suffix(output, ".csv")
    check_suffix(report, ".html")
    loaded = None
    if model:
        from jointwise.loading import load_model

        loaded = load_model(model)
    with outputs.writing(output, report, inputs=files_behind(inputs)), working("Counting"):
        batch = read_batch(inputs, reading.options(loaded), cut=False)
        results = [result_or_error(counting.count, clip, loaded) for clip in progress.tracked("Files", batch.clips)]
        counts = [each for result in results if not isinstance(result, JointwiseError) for each in result]
        if output and counts:
            from jointwise.analysis.tables import write_frames

            write_frames([each.table() for each in counts], output)
        if report and counts:
            from jointwise.report.exercise_page import write_exercise_page

            write_exercise_page([(each, None) for each in counts], report)
    if flat := [clip.name for clip in batch.clips if clip.normalised]:
        complain(f"note: no angles are given for {listed(flat, 3)}, whose image's shape is unknown; give --image-size")
    for result in sound_results(batch, results, as_json):
        for each in result:
            rows = [
                {name: value for name, value in row.items() if name not in ("path", "person")} for row in each.rows()
            ]
            if as_json:
                say_json(
                    {
                        "path": each.clip.name,
                        "person": person_value(each.person),
                        "count": each.count,
                        "repetitions": rows,
                    }
                )
            else:
                _say_count(each, rows, named=len(result) > 1)
    if counts and not as_json:
        say_written(output, report)
    exit_if_any_failed(batch, results)


def _say_count(counted: "Count", rows: list[dict[str, Any]], named: bool) -> None:
    from jointwise.kinematics.counting import UNNAMED

    say(f"{counted.clip.name}{f', person {counted.person}' if named else ''}: {counted.count} repetition(s)")
    sets = [row["set"] for row in rows]
    if len(set(sets)) > 1 or any(row["label"] != UNNAMED for row in rows):
        names = {row["set"]: row["label"] for row in rows}
        say_table([(f"set {number}", f"{sets.count(number)} x {label}") for number, label in names.items()], "  ")
    columns = (
        {"repetition": "", "start": "start (s)", "duration": "seconds"}
        if counted.clip.fps
        else {"repetition": "", "start_frame": "frame"}
    )
    columns |= {f"{name}_range": name.replace("_", " ") for name in counted.curves}
    if rows:
        say_table(
            [
                [*columns.values()],
                *(["" if row[name] is None else f"{row[name]:.4g}" for name in columns] for row in rows),
            ],
            "  ",
        )
        say("  The angles are ranges, in degrees." if counted.curves else "  No clinical angle is seen to move.")


def compare(
    inputs: Inputs,
    reference: Annotated[Path, Option(metavar="DATA", help="Good examples: a video, a file, a folder or a manifest.")],
    reading: Reading,
    outputs: Outputs,
    report: Page = None,
    as_json: AsJson = False,
) -> None:
    """Score repetitions against good examples, and say what differs."""
    from jointwise.io.collections.inputs import files_behind, read_batch, read_inputs
    from jointwise.kinematics.form import Reference

    check_suffix(report, ".html")
    with outputs.writing(report, inputs=files_behind([reference])), working("Comparing"):
        good = Reference(read_inputs([reference], reading.options()))
        batch = read_batch(inputs, replace(reading.options(), trained=good.facts))
        results = [result_or_error(good.compare, clip) for clip in progress.tracked("Files", batch.clips)]
        compared = [each for each in results if not isinstance(each, JointwiseError)]
        if report and compared:
            from jointwise.report.exercise_page import write_exercise_page

            write_exercise_page([(each.counted, each) for each in compared], report)
    for each in sound_results(batch, results, as_json):
        if as_json:
            say_json(each.summary())
        elif each.score is None:
            say(f"{each.counted.clip.name}: no score, since it seems to be another exercise than the reference")
        else:
            say(f"{each.counted.clip.name}: {each.score:.0f} of 100")
            texts = [deviation.text for deviation in each.deviations]
            say_table([(text,) for text in texts or ["no angle that is seen differs clearly"]], "  ")
    if compared and not as_json:
        say(
            "Good repetitions score about 80 against the same person's. A score measures likeness, and is no diagnosis."
        )
        say_written(report)
    exit_if_any_failed(batch, results)
