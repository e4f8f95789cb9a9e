"""The clips that a manifest's rows stand for."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from jointwise.data import Clip
from jointwise.data.errors import listed, warn
from jointwise.io.collections.loader import Gatherer, Loader, held
from jointwise.io.collections.manifest import Entry
from jointwise.io.collections.recordings import by_recording, stated_rate
from jointwise.io.collections.timeline import Timeline
from jointwise.io.facts import with_time_settled
from jointwise.io.read import read_one_unsettled


def whole_clips(manifest: Path, entry: Entry, gatherer: Gatherer) -> list[Loader]:
    """The clips at a row's path, with the row's person alone."""
    loaders = gatherer.loaders(entry.path, fps=entry.fps, place=f"{manifest}, {entry.place}")
    return [partial(_of_person, load, entry.person) for load in loaders]


def clip_a_row(manifest: Path, entries: Sequence[Entry], gatherer: Gatherer) -> list[Loader]:
    """Each row's interval, or its whole file, in the order of the rows. A recording is read once."""
    loaders: dict[str, list[Loader]] = {}
    for group in by_recording(entries):
        if not any(entry.interval for entry in group):
            loaders |= {entry.place: whole_clips(manifest, entry, gatherer) for entry in group}
            continue
        with gatherer.faults.noting():
            options = gatherer.options_at(stated_rate(manifest, group))
            clip = with_time_settled(read_one_unsettled(group[0].path, options), options)
            timeline = Timeline(clip, manifest)
            for entry in group:
                with gatherer.faults.noting():
                    cut = clip.cut(*timeline.cut(entry.interval)) if entry.interval else clip
                    loaders[entry.place] = [partial(_of_person, held(cut), entry.person)]
    return [load for entry in entries for load in loaders.get(entry.place, ())]


def each_recording(manifest: Path, entries: Sequence[Entry], gatherer: Gatherer) -> list[Loader]:
    """Each pose file once, whole and with everybody in it."""
    return [
        load
        for group in by_recording(entries)
        for load in gatherer.loaders(group[0].path, fps=stated_rate(manifest, group))
    ]


def _of_person(load: Loader, person: str | None) -> Clip:
    clip = load()
    names = clip.person_ids or ()
    if person in names:
        return clip.only([names.index(person)])
    if person is not None and clip.people > 1:
        tracked = f"its people are {listed(names)}" if names else "it does not name its people"
        warn(f"{clip.name}: the manifest's person {person!r} is not in it ({tracked}), so whoever acts is used")
    return clip
