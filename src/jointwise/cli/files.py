"""inspect, show, extract, convert and features."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from jointwise.cli.options import AsJson, Group, Input, Reading
from jointwise.cli.outputs import Outputs, check_suffix
from jointwise.cli.summaries import say_facts
from jointwise.cli.terminal import complain, say, say_json, say_table, with_flags, working


def inspect(
    path: Annotated[Path, Argument(metavar="INPUT", help="A video, a pose file, a folder or a manifest.")],
    reading: Reading,
    test: Annotated[
        Path | None, Option(metavar="DATA", help="Also look for clips that this data shares with it.")
    ] = None,
    group: Group = None,
    as_json: AsJson = False,
) -> None:
    """Say what was understood of a file or a data set, and what is wrong with it."""
    from jointwise.analysis.inspection import inspection

    with working("Reading"):
        facts = inspection(path, reading.options(), test, group)
    facts["problems"] = list(map(with_flags, facts["problems"]))
    if as_json:
        say_json(facts)
        return
    clips = "bouts" if facts.get("recordings") else "clips"
    words = {"clips": clips, "first_frame": "first frame", "people": "individuals"}
    shown = [
        (words.get(name, name), facts[name])
        for name in ("format", "recordings", "clips", "frames", "first_frame", "people", "joints", "dims")
        if facts.get(name)
    ]
    say_table([*shown, ("missing", f"{facts['missing']:.1%}")])
    say("Facts:")
    say_facts(facts["facts"])
    often = sorted((item for item in facts["missing_by_joint"].items() if item[1] >= 0.005), key=lambda item: -item[1])
    lists = {
        "Missing by joint": [(joint, f"{share:.0%}") for joint, share in often],
        f"{clips.title()} by class": list(facts.get("classes", {}).items()),
        f"{clips.title()} by {facts.get('grouped_by')}": list(facts.get("subjects", {}).items()),
        "Problems": [(problem,) for problem in facts["problems"]],
    }
    for title, rows in lists.items():
        if rows:
            say(f"{title}:")
            say_table(rows, indent="  ")


def extract(
    videos: Annotated[list[Path], Argument(metavar="VIDEO...", help="Videos, or folders of them.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="Where to write the clip files.")],
    outputs: Outputs,
    track: Annotated[str | None, Option(help="body, hands or both.")] = None,
    people: Annotated[int | None, Option(metavar="N", min=1, help="The most people to track at once (4).")] = None,
    channels: Annotated[str | None, Option(help="xyc; or xyzc to keep the estimated depth too.")] = None,
) -> None:
    """Find the poses in videos, and write a clip file for each. Sub-folders are kept."""
    from jointwise.io.collections.extraction import clip_files_for, write_clip_files
    from jointwise.io.read import make_options

    targets, failed = clip_files_for(videos, output), 0
    with outputs.writing(*targets.values()), working("Finding poses"):
        for error in write_clip_files(targets, make_options(track=track, people=people, channels=channels)):
            complain(f"error: {with_flags(error)}")
            failed += 1
    say(f"Wrote {len(targets) - failed} clip files in {output}.")
    if failed:
        raise Exit(2)


def convert(
    path: Input,
    output: Annotated[Path, Argument(metavar="OUT.npz", help="The clip file to write.")],
    reading: Reading,
    outputs: Outputs,
) -> None:
    """Write a clip as a .npz file, with every frame and person as the input had them."""
    from jointwise.io.poses.npz import write_clip
    from jointwise.io.read import read_clip

    check_suffix(output, ".npz")
    with outputs.writing(output, inputs=[path]), working("Reading"):
        write_clip(read_clip(path, reading.options()), output)
    say(f"Wrote {output}.")


def show(
    path: Input,
    output: Annotated[
        Path, Option("--output", "-o", help="An .mp4 video, a .gif, an .html page, or a .png strip of frames.")
    ],
    reading: Reading,
    outputs: Outputs,
    model: Annotated[Path | None, Option(help="Write this model's predictions over the clip.")] = None,
    video: Annotated[Path | None, Option(metavar="FILE", help="The video that a pose file was made from.")] = None,
    maps: Annotated[bool, Option("--maps", help="Draw the joint trajectory maps, as a figure.")] = False,
    encoding: Annotated[str, Option(help="Of the maps: plain, hue, parts, saturation, brightness or full.")] = "full",
) -> None:
    """Draw a clip, alone or onto its video."""
    from jointwise.features.maps import MapStyle
    from jointwise.io.read import read_clip
    from jointwise.loading import load_model
    from jointwise.report.clip_view import write_clip_view
    from jointwise.report.figures import write_maps
    from jointwise.video.decoding import is_video

    video = video or (path if is_video(path) and output.suffix.lower() == ".mp4" else None)
    with outputs.writing(output, inputs=[path, video or path]), working("Drawing"):
        loaded = load_model(model) if model else None
        clip = read_clip(path, reading.options(loaded))
        if maps:
            write_maps(clip, output, MapStyle(size=384, encoding=encoding, line_width=2.5))
        else:
            write_clip_view(clip, output, loaded, video)
    say(f"Wrote {output}.")


def features(
    path: Input,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.csv", help="The table to write.")],
    reading: Reading,
    outputs: Outputs,
    features: Annotated[
        str | None, Option(metavar="A,B", help="Features or families, such as V,JVCS, kinetic or jkrf.")
    ] = None,
) -> None:
    """Write a clip's per-frame features as a table with named columns."""
    from jointwise.analysis.tables import feature_table, write_frame
    from jointwise.io.read import read_clip

    check_suffix(output, ".csv")
    with outputs.writing(output, inputs=[path]), working("Computing features"):
        table = feature_table(read_clip(path, reading.options()), features.split(",") if features else None)
        write_frame(table.reset_index(), output)
    say(f"Wrote {output}.")
