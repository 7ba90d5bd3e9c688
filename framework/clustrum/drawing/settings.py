"""The width, font, format and resolution that the user has asked of all figures."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from clustrum.base.errors import unknown

MM = 25.4  # in an inch
_asked: ContextVar[Mapping[str, Any]] = ContextVar("figure settings")


@contextmanager
def figures_as_in(params: Mapping[str, Any]) -> Iterator[None]:
    """Draw and save figures as a job's flat parameters ask."""
    font = params.get("figure_font")
    if font and font not in _fonts():  # a stored run may be opened on a machine that lacks its font
        font = None
    with ExitStack() as stack:
        stack.callback(_asked.reset, _asked.set({**params, "figure_font": font}))
        if font:
            from matplotlib import rc_context

            stack.enter_context(rc_context(asked_font()))
        yield


def asked_font() -> Any:
    """Return matplotlib's settings for `figure_font`."""
    return {"font.family": [asked("font"), "DejaVu Sans"]} if asked("font") else {}


def asked(setting: str) -> Any:
    """Return the "width", "font", "format" or "dpi", or None."""
    return _asked.get({}).get(f"figure_{setting}")


def figure_width(usual: float) -> float:
    """Return how many inches wide a figure should be: `figure_width` if the user has set it, and else `usual`."""
    return asked("width") / MM if asked("width") else usual


def check_font(params: Mapping[str, Any]) -> None:
    """Refuse a font that is not installed, since matplotlib would take another."""
    if (font := params.get("figure_font")) and font not in _fonts():
        raise unknown("figure_font", font, sorted(_fonts()))


def _fonts() -> set[str]:
    from matplotlib.font_manager import fontManager

    return {font.name for font in fontManager.ttflist}
