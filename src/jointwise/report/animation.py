"""A clip as a GIF, or as a strip of frames."""

import os
from collections.abc import Sequence

import numpy as np
from matplotlib import font_manager
from matplotlib.collections import LineCollection
from PIL import Image, ImageDraw, ImageFont

from jointwise.data import Clip, Segment
from jointwise.io.output import replacing
from jointwise.report.canvas import SIDE_COLOURS, figure_at
from jointwise.report.scenes import Flipbook

_GIF_PIXELS, _GIF_FRAMES, _STRIP_FRAMES = 320, 600, 8


def _bones(book: Flipbook, frame: int) -> tuple[np.ndarray, list[str]]:
    """``(bones, 2, 2)`` ends of every bone that is seen in a frame, and their colours."""
    lines = book.points[frame][:, book.bones].reshape(-1, 2, 2)
    colours = np.tile([SIDE_COLOURS[side] for side in book.sides], book.points.shape[1])
    seen = ~np.isnan(lines).any(axis=(1, 2))
    return lines[seen], colours[seen].tolist()


def write_gif(clip: Clip, path: str | os.PathLike[str], segments: Sequence[Segment] = ()) -> None:
    """At most 25 frames a second, and faster than life where a clip is longer than a minute."""
    book = Flipbook.of(clip, min(_GIF_FRAMES, max(2, round(25 * clip.frames / (clip.fps or 30)))), segments)
    size, images = 2 * _GIF_PIXELS, []  # drawn at twice the size, and reduced for smooth edges
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 34)
    for frame, caption in enumerate(book.captions):
        image = Image.new("RGB", (size, size), "white")
        pen = ImageDraw.Draw(image)
        for line, colour in zip(*_bones(book, frame), strict=True):
            pen.line((size * line).ravel().tolist(), fill=colour, width=7)
        for x, y in size * book.points[frame][~np.isnan(book.points[frame][..., 0])]:
            pen.ellipse((x - 5, y - 5, x + 5, y + 5), fill="#333333")
        pen.text((16, 12), caption, fill="black", font=font)
        images.append(image.reduce(2).quantize(64))
    with replacing(path) as draft:
        images[0].save(draft, save_all=True, append_images=images[1:], duration=1000 * min(book.seconds, 0.1), loop=0)


def write_strip(clip: Clip, path: str | os.PathLike[str], segments: Sequence[Segment] = ()) -> None:
    book = Flipbook.of(clip, _STRIP_FRAMES, segments)
    with figure_at(path, 1.6 * len(book.frames), 2.1) as figure:
        for frame, axes in enumerate(figure.subplots(1, len(book.frames), squeeze=False)[0]):
            lines, colours = _bones(book, frame)
            axes.add_collection(LineCollection(list(lines), colors=colours, linewidths=2, capstyle="round"))
            axes.plot(*book.points[frame].reshape(-1, 2).T, ".", color="#333333", markersize=2)
            axes.set(xlim=(0, 1), ylim=(1, 0), aspect=1, title=f"frame {book.frames[frame]}\n{book.captions[frame]}")
            axes.set_axis_off()
