"""Writing a file so that it is either whole or untouched."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jointwise.data import JointwiseError


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, such as ``/dev/stdout``, which is written to and never replaced."""
    return path.exists() and not path.is_dir() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd"))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft path with the suffix of ``path``, and put the draft in place if the block succeeds.

    Links stay links, pipes and devices are written through, and a replaced file keeps its permissions.
    """
    given = Path(path)
    try:
        through = is_stream(given) or (given.is_file() and given.stat().st_nlink > 1)
        target = given if through else Path(os.path.realpath(given))
        folder = Path(tempfile.gettempdir()) if is_stream(given) else target.parent
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f".{uuid.uuid4().hex}{given.suffix}"
        try:
            yield draft
            if through:
                with draft.open("rb") as source, target.open("wb") as sink:
                    shutil.copyfileobj(source, sink)
            else:
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise JointwiseError(f"{given}: cannot be written ({error.strerror or error}); choose another path") from error
