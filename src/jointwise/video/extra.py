"""The optional packages that videos need."""

from importlib import import_module
from typing import Any

from jointwise.data import JointwiseError


def required(module: str) -> Any:
    """A module of the extra ``video``, imported."""
    try:
        return import_module(module)
    except ImportError as error:
        raise JointwiseError(
            'videos need PyAV and LiteRT; in the jointwise folder, run: pip install ".[video]"'
        ) from error
