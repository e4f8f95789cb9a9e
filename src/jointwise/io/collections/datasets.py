"""Many clips at once: labelled data sets, and the inputs of a prediction."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from jointwise.data import Clip, Dataset, JointwiseError, Recording
from jointwise.data.errors import listed, warn
from jointwise.io.collections.folders import class_folders, find_clips
from jointwise.io.collections.loader import PICKLE_SUFFIXES, Gatherer, Loader, Unlabelled, held, origin, where_shared
from jointwise.io.collections.manifest import Entry, is_manifest, read_manifest
from jointwise.io.collections.manifest_clips import clip_a_row, each_recording, whole_clips
from jointwise.io.collections.recordings import RecordingReader, own_segments
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.cells import TABLE_SUFFIXES
from jointwise.io.parsing.label_tables import clean_label
from jointwise.io.parsing.text import has_suffix, split_name
from jointwise.io.poses import pyskl
from jointwise.io.read import is_clip, make_options, read_clip, read_unsettled

_WHAT_IS_DATA = "give a folder with a sub-folder a class, or a manifest with the columns path and label"


def load_dataset(path: str | os.PathLike[str], *, lazy: bool = False, **reading: Any) -> Dataset:
    """Read labelled clips, or long recordings with labelled intervals.

    Args:
        path: A folder with a sub-folder a class, a manifest (CSV or xlsx), a pyskl pickle,
            or a pose table with a label column.
        lazy: Read each clip when it is used, rather than now. Recordings with intervals are always read now.
        reading: The keywords of `read`, such as ``skeleton`` and ``fps``.

    Raises:
        JointwiseError: With every file and row that cannot be read.
    """
    return read_dataset(path, make_options(**reading), lazy=lazy)


def read_dataset(path: str | os.PathLike[str], options: ReadOptions, *, lazy: bool = False) -> Dataset:
    """`load_dataset`, with the options already made."""
    gatherer = Gatherer(options, lazy)
    dataset = _labelled(Path(path), gatherer)
    gatherer.faults.raise_any(path)
    _report_lookalikes(path, dataset)
    return dataset


def survey(path: str | os.PathLike[str], options: ReadOptions) -> tuple[Dataset, list[str]]:
    """What can be read of a data set, and a message for each file that cannot. Clips without labels get ``""``."""
    gatherer = Gatherer(options)
    try:
        dataset = _labelled(Path(path), gatherer)
    except Unlabelled:
        clips = gatherer.clips(_inputs(Path(path), gatherer, cut=True))
        dataset = Dataset(clips, [""] * len(clips))
    _report_lookalikes(path, dataset)
    return dataset, list(dict.fromkeys(gatherer.faults))


def read_inputs(
    paths: Iterable[str | os.PathLike[str]], options: ReadOptions, *, lazy: bool = False, cut: bool = True
) -> Sequence[Clip]:
    """The clips in files, folders and manifests, in the order given.

    Args:
        paths: A folder is searched at any depth, in natural order. A manifest needs no labels.
        options: What the user said about the files.
        lazy: Read each clip when it is used, rather than now.
        cut: Whether a manifest gives a clip a row, cut to the row's interval, or else each recording once.
    """
    gatherer, given = Gatherer(options, lazy), [Path(path) for path in paths]
    loaders = []
    for path in given:
        with gatherer.faults.noting():
            loaders += _inputs(path, gatherer, cut)
    gatherer.faults.raise_any(listed(given, most=3))
    return gatherer.clips(loaders)


def files_behind(paths: Iterable[Path]) -> Iterator[Path]:
    """The paths, the pose files in those that are folders, and the pose and label files that manifests name."""
    for path in paths:
        yield path
        if path.is_dir():
            yield from filter(is_clip, path.rglob("*.*"))
        elif is_manifest(path):
            named = (file for entry in read_manifest(path) for file in (entry.path, entry.label_file) if file)
            yield from (split_name(file)[0] for file in named)


def is_dataset(path: str | os.PathLike[str]) -> bool:
    """Whether it is a manifest, a folder of clips or a pickle of several, rather than one clip."""
    file = Path(path)
    if has_suffix(file, *PICKLE_SUFFIXES):
        try:
            return len(read_unsettled(file, ReadOptions())) > 1
        except JointwiseError:
            return False  # Reading it as a clip will name the cause.
    return not is_clip(file) if file.is_dir() else is_manifest(file)


def _inputs(path: Path, gatherer: Gatherer, cut: bool) -> list[Loader]:
    if is_manifest(path):
        return (clip_a_row if cut else each_recording)(path, read_manifest(path), gatherer)
    if not path.is_dir():
        return gatherer.loaders(path)
    # With nothing found, reading the folder itself says so, or obeys a format that the user named.
    return [load for found in find_clips(path) or [path] for load in gatherer.loaders(found)]


def _labelled(path: Path, gatherer: Gatherer) -> Dataset:
    if has_suffix(split_name(path)[0], *PICKLE_SUFFIXES):
        dataset = pyskl.read_labelled(path, gatherer.options)
        return replace(dataset, clips=gatherer.clips([held(clip) for clip in dataset.clips]))
    if not path.exists():
        raise JointwiseError(f"{path}: no such file or folder; {_WHAT_IS_DATA}")
    if path.is_dir():
        return _from_class_folders(path, gatherer)
    if has_suffix(path, *TABLE_SUFFIXES) and not is_clip(path):
        return _from_manifest(path, gatherer)
    if is_clip(path):
        clip = read_clip(path, gatherer.options)
        if segments := own_segments(clip, gatherer.options):
            return Dataset.from_recordings([Recording(clip, tuple(segments))])
    raise Unlabelled(f"{path}: this one file has no labels; {_WHAT_IS_DATA} (CSV or xlsx)")


def _from_class_folders(root: Path, gatherer: Gatherer) -> Dataset:
    loaders, labels, origins = [], [], []
    for folder, paths in class_folders(root).items():
        for path in paths:
            for index, load in enumerate(gatherer.loaders(path)):
                loaders.append(load)
                labels.append(clean_label(folder.name))
                origins.append(origin(path, index))
    return Dataset(gatherer.clips(loaders), labels, origins=where_shared(origins))


def _from_manifest(manifest: Path, gatherer: Gatherer) -> Dataset:
    entries = read_manifest(manifest)
    has_intervals = any(entry.interval or entry.label_file or entry.span for entry in entries)
    if not has_intervals and any(entry.label for entry in entries):
        return _from_clip_rows(manifest, entries, gatherer)
    if any(entry.interval for entry in entries) and not any(entry.label or entry.label_file for entry in entries):
        raise Unlabelled(f"{manifest}: its intervals have no labels; give them in a column named label")
    recordings = RecordingReader(manifest, entries, gatherer).read()
    if not gatherer.faults and not any(recording.segments for recording in recordings):
        if has_intervals:
            raise JointwiseError(f"{manifest}: none of its intervals covers any frames; check their unit, and `fps`")
        raise Unlabelled(f"{manifest}: nothing in it is labelled; add a label column, or label files under labels")
    if any(recording.subject for recording in recordings):
        nameless = [each.clip.name for each in recordings if each.segments and not each.subject]
        _require_all(manifest, "subject", nameless, gatherer)
    return Dataset.from_recordings(recordings)


def _from_clip_rows(manifest: Path, entries: Sequence[Entry], gatherer: Gatherer) -> Dataset:
    _require_all(manifest, "label", [entry.place for entry in entries if not entry.label], gatherer)
    if has_subjects := any(entry.subject for entry in entries):
        _require_all(manifest, "subject", [entry.place for entry in entries if not entry.subject], gatherer)
    rows = [
        (entry, load, origin(entry.path, index))
        for entry in entries
        for index, load in enumerate(whole_clips(manifest, entry, gatherer))
    ]
    return Dataset(
        clips=gatherer.clips([load for _, load, _ in rows]),
        labels=[entry.label or "" for entry, _, _ in rows],
        subjects=[entry.subject or "" for entry, _, _ in rows] if has_subjects else None,
        origins=where_shared([name for _, _, name in rows]),
    )


def _require_all(manifest: Path, column: str, blank: Sequence[str], gatherer: Gatherer) -> None:
    if blank:
        gatherer.faults.append(f"{manifest}: there is no {column} for {listed(blank)}; give every row one")


def _report_lookalikes(path: object, dataset: Dataset) -> None:
    """Names such as ``Walk`` and ``walk``, or ``1`` and ``1.0``, are more often a slip than two things."""
    for kind, names in (("classes", dataset.labels), ("subjects", dataset.subjects or ())):
        spellings = defaultdict(list)
        for name in dict.fromkeys(names):
            spellings[" ".join(name.casefold().split()).removesuffix(".0")].append(repr(name))
        for alike in spellings.values():
            if len(alike) > 1:
                warn(f"{path}: {listed(alike)} are taken for different {kind}; spell them alike if they are one")
