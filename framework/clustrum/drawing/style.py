"""Colours, type and axes that all figures share."""

from __future__ import annotations

import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustrum.base.feedback import log

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INK, MUTED, FAINT = "#1c2430", "#5d6877", "#b4bcc8"
PALETTE = (
    *("#3b7dd8", "#ef8a2b", "#2fa672", "#e0524d", "#8e6ad0", "#22b0c4", "#d6ab1b", "#e377b5", "#9a6b4b", "#86b53a"),
    *("#3f51a3", "#b8541a", "#1b7a6e", "#a8326e", "#b79ae6", "#7ab6ea", "#7d7d22", "#f2a08c", "#6fcfa8", "#5f7f95"),
)
MISSING_GLYPH = r"Glyph \d+ .* missing from font"
_OTHER_SCRIPTS = (
    "学習あ한"  # a sign of each that matplotlib's own font lacks: both kinds of Chinese, Japanese and Korean
)


def cluster_colour(number: int, palette: Sequence[str] = PALETTE) -> str:
    """Return the colour that a cluster has on every map. Give a run's `palette`, since it may have its own."""
    return palette[number % len(palette)]


def new_figure(*, width: float = 7.5, height: float = 4.5) -> tuple[Figure, Axes]:
    """Return a figure, of a size in inches, and its one pair of axes. Its title is its caption, as in a journal."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, style_axes(figure.add_subplot())


def style_axes(axes: Axes, title: str = "") -> Axes:
    """Give axes a quiet frame and, if they are one of several panels, their title."""
    axes.set_title(title, loc="left", color=INK, fontsize=11, fontweight="bold", pad=8, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(FAINT)
    axes.tick_params(color=FAINT, labelcolor=MUTED, labelsize=9)
    axes.set_axisbelow(True)
    return axes


@cache
def font_families() -> list[str]:
    """Return matplotlib's own font, and installed ones that cover other scripts."""
    from matplotlib import get_data_path
    from matplotlib.font_manager import fontManager, get_font

    # Such a font often has no bold face, and its regular one will do.
    logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "font weight" not in str(record.msg))
    families, lacking = ["DejaVu Sans"], set(_OTHER_SCRIPTS)
    for font in sorted(fontManager.ttflist, key=lambda font: (font.weight != 400, "Sans" not in font.name, font.name)):
        file = Path(font.fname)
        # Thousands of signs make a large file, which spares opening the others.
        if lacking and file.is_file() and file.stat().st_size > 1e6 and not file.is_relative_to(get_data_path()):
            if covered := {sign for sign in lacking if get_font(file).get_char_index(ord(sign))}:
                families.append(font.name)
            lacking -= covered
    return families


def verbatim(**style: Any) -> dict[str, Any]:
    """Return matplotlib's style for users' text, which may be in any script, and in which `$` starts no formula."""
    return {"family": font_families(), "parse_math": False, **style}


@contextmanager
def one_font_warning() -> Iterator[None]:
    """While figures are saved, replace matplotlib's warning for each character that no font has by a single line."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", MISSING_GLYPH)
        yield
    others = [each for each in caught if not re.match(MISSING_GLYPH, str(each.message))]
    for each in others:
        warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
    if len(others) < len(caught):
        log.warning("A figure shows boxes for characters that no installed font has. For CJK, install Noto Sans CJK.")


def abbreviate(name: str, length: int) -> str:
    """Shorten a name in its middle, since long ones often differ only at their ends, as references to a journal do."""
    line = shorten(name, max(len(name), length))
    end = re.sub(r"^\S*\s", " ", line[-(length // 3) :])
    return line if len(line) <= length else shorten(line, length - len(end)) + end


def shorten(text: str, length: int) -> str:
    """Return text as one line of at most `length` characters, without the control characters that SVG forbids."""
    start = text[: 4 * length]
    start = start if start.isprintable() else "".join(each if each.isprintable() else " " for each in start)
    line = " ".join(start.split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
