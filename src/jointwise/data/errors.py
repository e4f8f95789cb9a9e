"""The one error and the one warning that jointwise raises about its input."""

import warnings
from collections.abc import Callable, Sequence
from typing import TypeVar

Result = TypeVar("Result")


class JointwiseError(ValueError):
    """Bad input. The message names the file, the cause and the remedy."""


class JointwiseWarning(UserWarning):
    """Input that was usable only in part, such as a clip that was left out."""


def warn(message: str) -> None:
    warnings.warn(message, JointwiseWarning, stacklevel=3)


def result_or_error(work: Callable[..., Result], *arguments: object) -> Result | JointwiseError:
    """For work on many files, where one that is bad must not stop the others."""
    try:
        return work(*arguments)
    except JointwiseError as error:
        return error


def listed(items: Sequence[object], most: int = 8) -> str:
    """Items joined for a message, cut short with a count."""
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"
