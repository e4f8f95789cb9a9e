"""Where the clip file of each video goes."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from jointwise.data import JointwiseError
from jointwise.data.errors import listed
from jointwise.video.decoding import is_video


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
