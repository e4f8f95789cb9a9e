"""Writing the poses of videos as clip files."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from jointwise.data import JointwiseError
from jointwise.data.errors import listed
from jointwise.io.options import ReadOptions
from jointwise.io.parsing.errors import Faults
from jointwise.io.poses.npz import write_clip
from jointwise.io.read import make_options, read_videos
from jointwise.video.decoding import is_video


def extract(videos: Iterable[str | os.PathLike[str]], folder: str | os.PathLike[str], **reading: Any) -> list[Path]:
    """Write a clip file for each video, or each in a folder, and give their paths. Files of those names are replaced.

    Args:
        videos: Files or folders.
        folder: Where to write. Sub-folders are kept.
        reading: ``track``, ``people`` or ``channels``, as `read` takes them.

    Raises:
        JointwiseError: With every video that cannot be read, once the others are written.
    """
    targets = clip_files_for(map(Path, videos), Path(folder))
    Faults(map(str, write_clip_files(targets, make_options(**reading)))).raise_any(folder)
    return list(targets.values())


def write_clip_files(targets: dict[Path, Path], options: ReadOptions) -> Iterator[JointwiseError]:
    """Write each as soon as it is finished. Gives the errors."""
    for video, clip in read_videos(targets, options):
        if isinstance(clip, JointwiseError):
            yield clip
        else:
            write_clip(clip, targets[video])


def clip_files_for(paths: Iterable[Path], folder: Path) -> dict[Path, Path]:
    """For each video a ``.npz`` in ``folder``. A folder's sub-folders are kept, since they may name the classes."""
    if folder.is_file():
        raise JointwiseError(f"{folder}: it is a file; name a folder to write into")
    names: dict[Path, Path] = {}
    for path in paths:
        if not path.is_dir():
            names[path] = Path(path.name)
            continue
        inside = {each: each.relative_to(path) for each in sorted(path.rglob("*.*")) if is_video(each)}
        if not (
            shown := {
                each: name for each, name in inside.items() if not any(part.startswith(".") for part in name.parts)
            }
        ):
            raise JointwiseError(f"{path}: it holds no videos; check the path")
        names |= shown
    stems = Counter(name.with_suffix("") for name in names.values())
    files = {
        video: folder / f"{name if stems[name.with_suffix('')] > 1 else name.with_suffix('')}.npz"
        for video, name in names.items()
    }
    counts = Counter(files.values())
    if twins := [str(video) for video, file in files.items() if counts[file] > 1]:
        raise JointwiseError(f"{listed(twins)} have one name; give the folder that holds them all")
    return files
