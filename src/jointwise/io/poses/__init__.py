"""Pose files: a module a format, and the choice among them."""

from importlib import import_module
from pathlib import Path

from jointwise.data import JointwiseError
from jointwise.io.parsing.reader import Format
from jointwise.io.parsing.text import is_hidden

# The first reader that recognises a file takes it, so the particular come before the general.
_MODULES = (
    "video",
    "openpose",
    "alphapose",
    "mmpose",
    "kinect_json",
    "mediapipe",
    "movenet",
    "plain_json",
    "npy_frames",
    "npy",
    "npz",
    "pyskl",
    "matlab",
    "ntu",
    "g3d",
    "bvh",
    "c3d",
    "yolo",
    "simba",
    "deeplabcut",
    "sleap",
    "slp",
    "nwb",
    "jabs",
    "trc",
    "nexus",
    "motive",
    "qualisys",
    "ethovision",
    "anipose",
    "freemocap",
    "kinect_csv",
    "table",
)
FORMATS: dict[str, Format] = {
    format.name: format for format in (import_module(f"{__name__}.{module}").FORMAT for module in _MODULES)
}


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise JointwiseError(f"`format` cannot be {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name.lower()]


def detect(path: Path) -> Format | None:
    """The reader of this file or folder of per-frame files, if there is one."""
    if is_hidden(path):
        return None
    return next((format for format in FORMATS.values() if format.recognises(path)), None)
