"""Writing a file so that it is either whole or untouched."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jointwise.data import JointwiseError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft path beside ``path``, with the same suffix, and move it into place if the block succeeds."""
    target = Path(path)
    draft = target.parent / f".{uuid.uuid4().hex}{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise JointwiseError(f"{target}: cannot be written ({error.strerror or error}); choose another path") from error
