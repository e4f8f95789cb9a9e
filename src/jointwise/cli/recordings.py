"""segment, suggest and stream."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from jointwise.cli.batches import exit_if_any_failed, say_assumed, say_written, sound_results
from jointwise.cli.options import AsJson, Finding, ModelFile, Reading, Running, Scheduler, by_label
from jointwise.cli.outputs import Outputs, check_suffix
from jointwise.cli.summaries import say_segments
from jointwise.cli.terminal import complain, person_value, say, say_json, with_flags, working
from jointwise.data import JointwiseError

Recordings = Annotated[list[Path], Argument(metavar="RECORDING...", help="Videos, pose files, folders or a manifest.")]
_LABEL_FILES = "Write .csv, .boris (BORIS), .eaf (ELAN) or .txt (Audacity)."


def _table(text: str) -> object:
    return Option(metavar="FILE.csv", help=text)


def segment(
    model_file: ModelFile,
    recordings: Recordings,
    running: Running,
    finding: Finding,
    reading: Reading,
    outputs: Outputs,
    output: Annotated[Path | None, Option("--output", "-o", metavar="LABEL_FILE", help=_LABEL_FILES)] = None,
    summary: Annotated[Path | None, _table("Write the bouts and time of each individual and behaviour.")] = None,
    bin_seconds: Annotated[float | None, Option("--bin", metavar="SECONDS", help="Split the summary in time.")] = None,
    probabilities: Annotated[Path | None, _table("Write each frame's probability of each behaviour.")] = None,
    min_duration: Annotated[
        list[str] | None, Option(metavar="SECONDS", help="Leave out shorter bouts. LABEL=SECONDS sets it for one.")
    ] = None,
    timeline: Annotated[Path | None, Option(metavar="FILE.png", help="Draw an ethogram.")] = None,
    repetitions: Annotated[Path | None, _table("Write each bout's duration and ranges of angles.")] = None,
    as_json: AsJson = False,
    scheduler: Scheduler = None,
) -> None:
    """Find what happened, who did it, and when, in long recordings."""
    from jointwise.analysis import bouts, tables
    from jointwise.analysis.recordings import segment_all, within_spans
    from jointwise.cluster import on_cluster
    from jointwise.detect.search import for_each_label
    from jointwise.io.collections.inputs import files_behind, read_batch
    from jointwise.io.labels import check_label_path, write_labels

    model = running.load(model_file)
    labels = list(map(str, model.classes_))
    sensitivity, shortest = finding.by_label(model), by_label(min_duration, model, "--min-duration")
    for name, values in (("sensitivity", sensitivity), ("min_duration", shortest)):
        for_each_label(model, values, 0, name)
    if bin_seconds is not None and not (summary and bin_seconds > 0):
        raise JointwiseError("--bin takes a number of seconds above zero, and needs --summary FILE.csv")
    if output:
        check_label_path(output)
    if timeline:
        from jointwise.report import canvas, ethogram

        canvas.check_figure_path(timeline)
    for table in (summary, probabilities, repetitions):
        check_suffix(table, ".csv")
    with outputs.writing(output, summary, probabilities, timeline, repetitions, inputs=files_behind(recordings)):
        with on_cluster(scheduler), working("Finding actions"):
            batch = read_batch(recordings, reading.options(model), lazy=scheduler is not None, cut=False)
            results = segment_all(model, batch.clips, sensitivity, shortest, probabilities is not None)
        found = []
        for at, result in enumerate(results):
            if not isinstance(result, JointwiseError):
                recording = batch.described(at, result.clip)
                results[at] = inside = within_spans(result, recording)
                found.append((recording, inside))
        say_assumed([each.clip for _, each in found])
        if pairs := [(each.clip, each.segments) for _, each in found]:
            if summary:
                parts = [
                    bouts.bout_summary(recording, each.segments, labels, bin_seconds=bin_seconds, people=each.people)
                    for recording, each in found
                ]
                tables.write_frames(parts, summary)
            if output:
                write_labels(output, pairs, labels)
            if probabilities:
                tables.write_frames([bouts.probability_table(each, labels) for _, each in found], probabilities)
            if timeline:
                ethogram.write_ethogram(pairs, timeline)
            if repetitions:
                tables.write_frames([tables.repetition_table(*pair) for pair in pairs], repetitions)
    for each in sound_results(batch, results, as_json):
        rows = tables.segment_rows(each.clip, each.segments)
        if as_json:
            for row in rows:
                say_json(row | {"person": person_value(row["person"])})
        else:
            say_segments(each.clip, rows, with_bouts=not (summary and len(found) > 1))
    if found and not as_json:
        say_written(output, summary, probabilities, timeline, repetitions)
    exit_if_any_failed(batch, results)


def suggest(
    model_file: ModelFile,
    recordings: Recordings,
    output: Annotated[Path, Option("--output", "-o", metavar="LABEL_FILE", help=_LABEL_FILES)],
    running: Running,
    reading: Reading,
    outputs: Outputs,
    seconds: Annotated[float, Option(metavar="N", help="How much to choose in all.")] = 300,
) -> None:
    """Choose the parts of recordings that are most worth labelling next."""
    from jointwise.analysis import suggestions
    from jointwise.io.collections.inputs import files_behind, read_batch
    from jointwise.io.labels import check_label_path, write_labels

    model = running.load(model_file)
    check_label_path(output)
    with outputs.writing(output, inputs=files_behind(recordings)), working("Looking for doubt"):
        batch = read_batch(recordings, reading.options(model), cut=False)
        given = list(sound_results(batch, batch.recordings(), as_json=False))
        if not given:
            raise Exit(2)
        chosen = suggestions.suggest(model, given, seconds)
        pairs = [(each.clip, spans) for each, spans in zip(given, chosen, strict=True) if spans]
        write_labels(output, pairs, list(map(str, model.classes_)))
    say(f"Wrote {sum(map(len, chosen))} spans of {len(pairs)} recordings to {output}.")
    say("Label all that happens in each, and train again with those labels too.")
    exit_if_any_failed(batch, ())


def stream(
    running: Running,
    finding: Finding,
    reading: Reading,
    model_file: Annotated[Path | None, Argument(metavar="MODEL", help="A model file; --count needs none.")] = None,
    count: Annotated[bool, Option("--count", help="Count repetitions. A model only names them.")] = False,
    cooldown: Annotated[
        list[str] | None, Option(metavar="SECONDS", help="Before the same action can start again; or LABEL=SECONDS.")
    ] = None,
    camera: Annotated[
        str | None, Option(metavar="NUMBER|FILE", help="Watch this camera, or a video played in real time.")
    ] = None,
) -> None:
    """Recognise live, from a camera or from lines of JSON, and write each event as soon as it is certain."""
    from dataclasses import asdict

    from jointwise.detect.lines import Latencies, events_from_lines
    from jointwise.detect.live import Stream

    model, latencies = running.load(model_file) if model_file else None, Latencies()
    how: dict[str, Any] = {"count": count, "sensitivity": finding.by_label(model)}
    how["cooldown"] = by_label(cooldown, model, "--cooldown") if model else {}
    if camera is None:
        live = Stream(model, **how, **reading.keywords())
        events = events_from_lines(live, sys.stdin.buffer, lambda text: complain(with_flags(text)), latencies)
    else:
        from jointwise.detect.camera import events_from_camera

        source = int(camera) if camera.isdecimal() else camera
        events = events_from_camera(model, source, reading.options(model), latencies, **how)
    try:
        for event in events:
            say_json(asdict(event) | {"person": person_value(event.person)})
    except (KeyboardInterrupt, BrokenPipeError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush would complain
        return
    if latencies.frames:
        complain(f"{latencies.frames} frames; 99% took at most {1000 * latencies.quantile(0.99):.1f} ms each")
