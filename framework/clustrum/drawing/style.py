"""Colours, type and axes that all figures share."""

from __future__ import annotations

import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustrum.base.feedback import log
from clustrum.drawing.settings import asked, figure_width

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


def method_colours(names: Iterable[Any]) -> dict[Any, str]:
    """Return a colour for each method of a sweep. It follows from their names, so it is the same in every figure."""
    return {name: cluster_colour(number) for number, name in enumerate(sorted(set(names), key=str))}


def new_figure(*, width: float = 7.5, height: float = 4.5) -> tuple[Figure, Axes]:
    """Return a figure, of a size in inches, and its one pair of axes. Its title is its caption, as in a journal.

    The setting `figure_width` overrides the width.
    """
    from matplotlib.figure import Figure

    figure = Figure(figsize=(figure_width(width), height), layout="constrained")
    return figure, style_axes(figure.add_subplot())


def style_axes(axes: Axes, title: str = "") -> Axes:
    """Give axes a quiet frame and, if they are one of several panels, their title."""
    axes.set_title(title, loc="left", color=INK, fontsize=11, fontweight="bold", pad=8, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(FAINT)
    axes.tick_params(color=FAINT, labelcolor=MUTED, labelsize=9)
    axes.set_axisbelow(True)
    return axes


def font_families() -> list[str]:
    """Return any `figure_font`, matplotlib's own font, and installed ones that cover other scripts."""
    return list(dict.fromkeys(filter(None, [asked("font"), *_usual_fonts()])))


@cache
def _usual_fonts() -> list[str]:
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


def text_width(text: str, size: float) -> float:
    """Return about how many inches a line takes at a size in points. Laying it out is far slower."""
    family = font_families()[0]
    return sum(_advance(sign, family) for sign in text) * size / 72


@cache
def _advance(sign: str, family: str) -> float:
    from matplotlib.font_manager import FontProperties, findfont, get_font

    font = get_font(findfont(FontProperties(family=[family])))
    font.set_size(100, 72)
    return font.load_char(ord(sign)).linearHoriAdvance / 65536 / 100 if font.get_char_index(ord(sign)) else 1.0


def wrapped(text: str, width: float, size: float, lines: int = 10) -> str:
    """Break a text into at most so many lines of `width` inches, at a size in points."""
    found = [""]
    for word in shorten(text.replace("\u00a0", "\u2423"), 400 * lines).split(" "):  # a space that must not break
        word = word.replace("\u2423", "\u00a0")
        for piece in re.findall(r"[^-/]*[-/]|[^-/]+", word) if text_width(word, size) > width else [word]:
            if found[-1] and text_width(found[-1] + piece, size) > width and text_width(piece, size) <= width:
                found.append("")
            for sign in piece:  # a word that no line can hold is broken anywhere
                if text_width(piece, size) > width and text_width(found[-1] + sign, size) > width:
                    found.append("")
                found[-1] += sign
        found[-1] += " "
    found = [line.strip() for line in found if line.strip()]
    if len(found) > lines:
        last = " ".join(found[lines - 1 : lines + 1])
        while last and text_width(last + "…", size) > width:
            last = last[:-1]
        found[lines - 1 :] = [last.rstrip(" ,") + "…"]
    return "\n".join(found)


def legend_for(figure: Figure, handles: Sequence[Any], labels: Sequence[str], size: float = 8) -> None:
    """Put a legend below a figure, in as many columns as fit, and make the figure taller by as much."""
    width = figure.get_figwidth()
    labels = [wrapped(label, width - 0.6, size, 3) for label in labels]
    widest = max(text_width(line, size) for label in labels for line in label.split("\n"))
    columns = max(1, min(len(labels), int(width / (widest + 0.6))))
    lines = -(-sum(label.count("\n") + 1 for label in labels) // columns)
    figure.set_figheight(figure.get_figheight() + lines * size * 1.6 / 72)
    font = {"size": size, "family": font_families()}
    legend = figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False, prop=font)
    for text in legend.get_texts():
        text.set_parse_math(False)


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
