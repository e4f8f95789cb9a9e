"""Notebook display. The pages are made by a higher layer, which registers itself here."""

from collections.abc import Callable

_renderers: list[Callable[[object], str]] = []


def register(renderer: Callable[[object], str]) -> None:
    _renderers.append(renderer)


class Displayable:
    """A value that shows itself as HTML in a notebook."""

    def _repr_html_(self) -> str:
        return _renderers[-1](self)
