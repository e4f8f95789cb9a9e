"""How clips and results show themselves in notebooks: each as a page of its own in a sandboxed frame."""

from html import escape

from jointwise.data import Clip
from jointwise.evaluation.explaining import Explanation
from jointwise.evaluation.results import Evaluation
from jointwise.report.evaluation_page import evaluation_page
from jointwise.report.pages import clip_page, explanations_page


def _framed(page: str, height: int) -> str:
    style = f"width: 100%; height: {height}px; border: 0"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(page)}"></iframe>'


def html(value: object) -> str:
    match value:
        case Clip():
            return _framed(clip_page(value, most_frames=600), 520)
        case Evaluation():
            return _framed(evaluation_page(value), 700)
        case Explanation():
            return _framed(explanations_page([("", value)]), 380)
    return escape(repr(value))
