"""segment and stream."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jointwise.cli.options import AsJson, ModelFile, Reading, Running, Scheduler, check_output
from jointwise.cli.summaries import say_segments
from jointwise.cli.terminal import complain, say_json, working
from jointwise.data import JointwiseError


def _person(name: str | None) -> str | int | None:
    """People without names are numbered."""
    return int(name) if name and name.isdecimal() and str(int(name)) == name else name


def segment(
    model_file: ModelFile,
    recordings: Annotated[list[Path], Argument(metavar="RECORDING...", help="Pose files, folders or a manifest.")],
    running: Running,
    reading: Reading,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="LABEL_FILE", help="Write .csv, .eaf (ELAN) or .txt (Audacity).")
    ] = None,
    timeline: Annotated[Path | None, Option(metavar="FILE.png", help="Draw the segments over time.")] = None,
    repetitions: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write durations and each joint's range of angle.")
    ] = None,
    as_json: AsJson = False,
    scheduler: Scheduler = None,
) -> None:
    """Find what happened, who did it, and when, in long recordings."""
    from jointwise.analysis import tables
    from jointwise.cluster import on_cluster
    from jointwise.detect.detector import segment_each
    from jointwise.io.collections.datasets import files_behind, read_inputs
    from jointwise.io.labels import check_label_path, write_labels
    from jointwise.report.canvas import check_figure_path
    from jointwise.report.figures import write_timelines

    model = running.load(model_file)
    for path, check in ((output, check_label_path), (timeline, check_figure_path)):
        if path:
            check(path)
    check_output(output, files_behind(recordings))
    check_output(repetitions, files_behind(recordings), suffix=".csv")
    if output and repetitions and output.resolve() == repetitions.resolve():
        raise JointwiseError(f"{output}: it cannot hold both tables; give --repetitions another file")
    with on_cluster(scheduler), working("Finding actions"):
        clips = read_inputs(recordings, reading.options(model), lazy=scheduler is not None, cut=False)
        found = list(zip(clips, segment_each(model, clips), strict=True))
    if output:
        write_labels(output, found)
    if timeline:
        write_timelines(found, timeline)
    if repetitions:
        tables.write_repetitions(found, repetitions)
    for clip, segments in found:
        rows = tables.segment_rows(clip, segments)
        if as_json:
            for row in rows:
                say_json(row | {"person": _person(row["person"])})
        else:
            say_segments(clip, rows)


def stream(model_file: ModelFile, running: Running, reading: Reading) -> None:
    """Read a frame a line from stdin, as JSON, and write an event a line as soon as it is certain."""
    from dataclasses import asdict

    from jointwise.detect.lines import Latencies, events_from_lines
    from jointwise.detect.live import Stream

    latencies = Latencies()
    try:
        live = Stream(running.load(model_file), **reading.keywords())
        for event in events_from_lines(live, sys.stdin.buffer, complain, latencies):
            say_json(asdict(event) | {"person": _person(event.person)})
    except (KeyboardInterrupt, BrokenPipeError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush would complain
        return
    if latencies.frames:
        complain(f"{latencies.frames} frames; 99% took at most {1000 * latencies.quantile(0.99):.1f} ms each")
