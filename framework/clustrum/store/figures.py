"""Saving figures, whose text stays text for an editor to change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustrum.base.background import Background
from clustrum.base.machine import threads
from clustrum.drawing.settings import asked, asked_font
from clustrum.drawing.style import one_font_warning

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A PDF takes as long as both of these, so it is written only where it is wanted.
USUAL_FORMATS, WITH_PDF = ("svg", "png"), ("svg", "png", "pdf")
# Journals refuse PDF's default, Type 3 fonts. Hinting would make text wider in pixels than it was laid out.
FONTS: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "ps.fonttype": 42, "text.hinting": "none"}
_NO_LAYOUT = {"figure.autolayout": False, "figure.constrained_layout.use": False}
_PILLOW = {"tiff": {"compression": "tiff_lzw"}, "jpg": {"quality": 95}, "png": {"compress_level": 3}}


def start_figures(background: Background, figures: Mapping[str, Figure], folder: Path, formats: Sequence[str]) -> None:
    """Share out among the cores the saving of figures into a folder."""

    def save(share: int) -> None:
        for name in list(figures)[share :: threads()]:
            save_figure(figures[name], folder / name, formats)

    if figures:
        import matplotlib.backends.backend_agg
        import matplotlib.backends.backend_svg  # noqa: F401  (or else every copy of this process would load them)
    for share in range(min(threads(), len(figures))):
        background.start(partial(save, share))


def save_figure(figure: Figure, stem: Path, formats: Sequence[str]) -> None:
    """Write a figure in these formats, and in any that `figure_format` adds."""
    from matplotlib import rc_context

    stem.parent.mkdir(exist_ok=True)
    with one_font_warning(), rc_context(FONTS | _NO_LAYOUT | asked_font()):
        if engine := figure.get_layout_engine():  # left to savefig, this costs one more drawing for each format
            engine.execute(figure)
            figure.set_layout_engine(None)
        for suffix in dict.fromkeys(filter(None, [*formats, asked("format")])):
            options: dict[str, Any] = {"pil_kwargs": _PILLOW[suffix]} if suffix in _PILLOW else {}
            figure.savefig(f"{stem}.{suffix}", dpi=asked("dpi") or 200, **options)
