"""Finding the pose files in folders, among whatever else people keep there."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from jointwise.data import JointwiseError
from jointwise.data.errors import listed, warn
from jointwise.io.collections.loader import Unlabelled
from jointwise.io.collections.manifest import is_manifest
from jointwise.io.labels import is_label_file
from jointwise.io.parsing.text import is_hidden
from jointwise.io.read import is_clip

_POSE_SUFFIXES = {".npy", ".npz", ".bvh", ".c3d", ".trc", ".skeleton", ".h5", ".hdf5", ".slp"}
_DATA_SUFFIXES = {".json", ".jsonl", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".xml", ".pkl", ".pickle", ".mat"}
_READABLE_SUFFIXES = _POSE_SUFFIXES | _DATA_SUFFIXES
_NOTES = re.compile(r"(read_?me|licen[cs]e|notes?|info|meta(data)?|config|labels?|classes)\b.*", re.IGNORECASE)
_DEEPLABCUT_SIDECAR = re.compile(r".*(DLC|DeepCut)_.*\.pickle")
_SPLIT_NAMES = {"train", "training", "val", "valid", "validation", "test", "testing"}


def natural_order(path: Path) -> tuple[list[str | int], str]:
    """A key by which ``take9`` comes before ``take10``."""
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path.name


def find_clips(folder: Path) -> list[Path]:
    """The pose files and folders of per-frame files in a folder, at any depth and in natural order.

    A file that no reader recognises is kept if it looks like a pose file, so that reading it says what is wrong.
    """
    recognised = {
        path: is_clip(path) for path in _walk(folder, ancestors=()) if not _DEEPLABCUT_SIDECAR.fullmatch(path.name)
    }
    usual = {path.suffix.lower() for path, is_known in recognised.items() if is_known}
    found: list[Path] = []
    doubtful: list[Path] = []
    for path, is_known in recognised.items():
        suffix = path.suffix.lower()
        if is_known or suffix in _POSE_SUFFIXES:
            found.append(path)
        elif suffix in _DATA_SUFFIXES and not _is_about_poses(path):
            (found if suffix in usual or not usual else doubtful).append(path)
    if doubtful:
        warn(
            f"{folder}: passed over {listed([path.relative_to(folder) for path in doubtful])}, in no known pose format"
        )
    return found


def class_folders(root: Path) -> dict[Path, list[Path]]:
    """Each sub-folder that holds clips, with its clips."""
    classes: dict[Path, list[Path]] = {}
    loose = []
    for path in find_clips(root):
        parts = path.relative_to(root).parts
        if parts and (root / parts[0]).is_dir():
            classes.setdefault(root / parts[0], []).append(path)
        else:
            loose.append(path.name)
    if not classes:
        manifests = [path for path in _children(root) if is_manifest(path)]
        remedy = f"give the manifest {manifests[0]}" if manifests else "make a sub-folder a class, or give a manifest"
        raise Unlabelled(f"{root}: it has no sub-folders with pose files; {remedy}")
    names = [folder.name for folder in classes]
    if all(name.casefold() in _SPLIT_NAMES for name in names):
        raise JointwiseError(f"{root}: {listed(names)} are splits, not classes; give one, such as {root / names[0]}")
    if loose:
        warn(f"{root}: passed over {listed(loose)}, in no class's sub-folder")
    if empty := [path.name for path in _children(root) if path.is_dir() and path not in classes]:
        warn(f"{root}: passed over the sub-folders {listed(empty)}, which hold no pose files")
    return classes


def _is_about_poses(path: Path) -> bool:
    """Whether it is a note, a manifest or a label file."""
    return bool(_NOTES.fullmatch(path.stem)) or is_manifest(path) or is_label_file(path)


def _walk(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[Path]:
    """Every file, except that a folder of per-frame files stands for its frames."""
    if folder.resolve() in ancestors:  # A link back to a folder above.
        return
    children = _children(folder)
    if is_clip(folder):
        yield folder
        suffixes = Counter(path.suffix.lower() for path in children if path.suffix.lower() in _READABLE_SUFFIXES)
        frame_suffixes = [suffix for suffix, _ in suffixes.most_common(1)]
        children = [path for path in children if path.is_dir() or path.suffix.lower() not in frame_suffixes]
    for path in children:
        if path.is_dir():
            yield from _walk(path, (*ancestors, folder.resolve()))
        else:
            yield path


def _children(folder: Path) -> list[Path]:
    try:
        return sorted((path for path in folder.iterdir() if not is_hidden(path)), key=natural_order)
    except OSError as error:
        raise JointwiseError(f"{folder}: cannot be listed ({error.strerror}); check its permissions") from error
