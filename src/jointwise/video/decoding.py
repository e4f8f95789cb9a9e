"""A video's frames as a player shows them: upright, with square pixels, at the video's own times."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from jointwise.data import JointwiseError
from jointwise.video.extra import required

SUFFIXES = (".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".m2ts", ".wmv", ".flv")

# FFmpeg goes by content, so a ".mp4" may be a playlist that names other files or network addresses.
_LOCAL_ONLY = {"protocol_whitelist": "file", "format_whitelist": "mov,avi,matroska,mpeg,mpegts,mpegvideo,asf,flv"}
_USUAL_FPS = 30.0
_DECODER_THREADS = 4
_END_SLACK = 0.5  # seconds by which an intact file's stated length may pass its last frame


def is_video(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.is_file()


@dataclass(frozen=True)
class _Display:
    """How stored pictures are shown. ``size`` is the upright width and height."""

    size: tuple[int, int]
    transposed: bool
    x_step: int
    y_step: int
    scaler: Any

    @classmethod
    def of(cls, picture: Any, pixel_aspect: float) -> _Display:
        # The display matrix takes the stored (x, y) to (ax + cy, bx + dy).
        matrix = picture.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        width, height = max(round(picture.width * pixel_aspect), 1), picture.height
        transposed = abs(b) > abs(a)
        x_step, y_step = (-1 if factor < 0 else 1 for factor in ((c, b) if transposed else (a, d)))
        scaler = required("av.video.reformatter").VideoReformatter()
        return cls((height, width) if transposed else (width, height), transposed, x_step, y_step, scaler)


@dataclass(frozen=True)
class Frame:
    """One frame. Its pixels are converted only on request, so a frame that is passed over costs little.

    Attributes:
        number: Counted from 0.
        time: Seconds from the start of the video.
    """

    number: int
    time: float
    _picture: Any
    _display: _Display

    @property
    def size(self) -> tuple[int, int]:
        """The upright width and height, which are the same for all frames of a video."""
        return self._display.size

    def rgb(self, longest_side: int | None = None) -> np.ndarray:
        """The upright uint8 ``(height, width, 3)`` image, scaled down to ``longest_side`` if it is larger."""
        display = self._display
        scale = min(longest_side / max(self.size), 1) if longest_side else 1
        width, height = (max(round(side * scale), 1) for side in self.size[:: -1 if display.transposed else 1])
        image = display.scaler.reformat(self._picture, width, height, "rgb24", threads=1).to_ndarray()
        image = image.swapaxes(0, 1) if display.transposed else image
        return np.ascontiguousarray(image[:: display.y_step, :: display.x_step])


class Video:
    """An open video. Iterating over it gives each `Frame` once, and holds none of them.

    Attributes:
        fps: The stated frame rate, which is only a mean if the rate varies.
        duration: The stated length in seconds, or 0.
        damage: After the last frame: why frames are missing, if any are.
    """

    def __init__(self, container: Any, name: str) -> None:
        self._container, self.name = container, name
        cover = required("av.stream").Disposition.attached_pic
        streams = [stream for stream in container.streams.video if not stream.disposition & cover]
        if not streams:
            container.close()
            raise JointwiseError(f"{name}: it has no video stream, so there is nobody to see; give a video")
        best = container.streams.best("video")
        self._stream = stream = best if best in streams else streams[0]
        self._start = (container.start_time or 0) / 1e6
        self.fps = float(stream.guessed_rate or stream.average_rate or _USUAL_FPS)
        self.duration = _stated_duration(container, stream)
        self.damage: str | None = None

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Video:
        """Open a file. Nothing that is in it can make FFmpeg open another file or a network address."""
        av = required("av")
        try:
            container = av.open(f"file:{os.fspath(path)}", container_options=_LOCAL_ONLY, metadata_errors="replace")
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise JointwiseError(f"{path}: cannot be opened ({error.strerror}); check the path") from error
        except av.FFmpegError as error:
            raise JointwiseError(
                f"{path}: cannot be read as a video; if it is damaged or cut short, copy it from the camera again, "
                "and otherwise convert it to MP4"
            ) from error
        video = cls(container, str(path))
        if codec := video._stream.codec_context:  # Decoding a phone's 4K takes longer than finding the poses.
            codec.thread_type, codec.thread_count = "AUTO", min(_DECODER_THREADS, os.cpu_count() or 1)
        return video

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[Frame]:
        stream, step, is_avi = self._stream, 1 / self.fps, self._container.format.name == "avi"
        display, time, offset, shown_for = None, -step, -self._start, step
        for number, picture in enumerate(self._pictures()):
            display = display or _Display.of(picture, float(stream.sample_aspect_ratio or 1))
            stamp = picture.dts if is_avi else picture.best_effort_timestamp
            if is_avi and not number:  # AVI counts frames as they are decoded, which is some steps ahead.
                offset = -float((stamp or 0) * stream.time_base)
            stated = time + step if stamp is None else float(stamp * stream.time_base) + offset
            if number and stated <= time:
                if stated < time - 1:  # Joined recordings start their clock again.
                    offset += time + step - stated
                stated = time + step
            time, shown_for = stated, float((picture.duration or 0) * stream.time_base) or step
            yield Frame(number, time, picture, display)
        if display is None:
            raise JointwiseError(f"{self.name}: none of its frames can be decoded; copy it from the camera again")
        if time + shown_for < self.duration - _END_SLACK:
            self.damage = f"it is cut short, so only {time + shown_for:.1f} s of {self.duration:.1f} s were read"

    @property
    def has_sound(self) -> bool:
        return any(stream.codec_context for stream in self._container.streams.audio)

    def sound(self) -> Iterator[tuple[float, Any]]:
        """In place of the frames: the pieces of the first sound track, each with its time, as far as they decode."""
        track = next(stream for stream in self._container.streams.audio if stream.codec_context)
        with suppress(required("av").FFmpegError):
            for piece in self._container.decode(track):
                yield (piece.time or 0) - self._start, piece

    def _pictures(self) -> Iterator[Any]:
        error_type, faults = required("av").FFmpegError, 0
        if self._stream.codec_context is None:
            raise JointwiseError(f"{self.name}: FFmpeg does not know its codec; convert it to MP4 with H.264")
        try:
            for packet in self._container.demux(self._stream):
                try:
                    pictures = packet.decode()
                except error_type:
                    faults += 1
                else:
                    faults += packet.is_corrupt
                    yield from pictures
        except error_type:
            faults += 1
        if faults:
            self.damage = "it is damaged or cut short, so only the frames that can be decoded were read"


def _stated_duration(container: Any, stream: Any) -> float:
    """The picture's own length, since the sound may go on for longer."""
    if container.format.name == "avi" and stream.frames:  # FFmpeg shortens the duration of a cut AVI, but not this.
        return float(stream.frames * stream.time_base)
    if stream.duration:
        return float(stream.duration * stream.time_base)
    try:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))  # Matroska's tag
        return 3600 * hours + 60 * minutes + seconds - (container.start_time or 0) / 1e6
    except (KeyError, ValueError):
        return (container.duration or 0) / 1e6 if len(container.streams) == 1 else 0.0
