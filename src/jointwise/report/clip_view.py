"""Writing a clip as whatever its output's name asks for."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from jointwise.data import Clip, JointwiseError, Segment
from jointwise.detect import ActionDetector, segment
from jointwise.models.base import Recogniser
from jointwise.report.animation import write_gif, write_strip
from jointwise.report.canvas import FIGURE_SUFFIXES
from jointwise.report.pages import clip_page, write_page


def write_clip_view(clip: Clip, path: Path, model: Recogniser | None = None) -> None:
    """A GIF, a page or a strip of frames, with the model's predictions over it."""
    suffix = path.suffix.lower()
    if suffix not in (".gif", ".html", *FIGURE_SUFFIXES):
        raise JointwiseError(
            f"{path}: the name must end in .gif, .html or, for a strip of frames, {', '.join(FIGURE_SUFFIXES)}"
        )
    segments = _captions(clip, model) if model else []
    if suffix == ".html":
        write_page(clip_page(clip, segments), path)
    else:
        (write_gif if suffix == ".gif" else write_strip)(clip, path, segments)


def _captions(clip: Clip, model: Recogniser) -> Sequence[Segment]:
    """Segments for a detector, or for a clip far longer than those of training; else one label for all of it."""
    if not isinstance(model, ActionDetector):
        preparation = model.preparation_
        if clip.frames / (clip.fps or preparation.fps) * preparation.rate <= 2 * model.labeller.clip_frames_.max():
            probabilities = model.predict_proba([clip])[0]
            best = probabilities.argmax()
            caption = f"{model.classes_[best]} ({probabilities[best]:.0%})"
            return [] if np.isnan(probabilities[best]) else [Segment(caption, clip.first_frame, clip.end_frame)]
    return segment(model, clip)
