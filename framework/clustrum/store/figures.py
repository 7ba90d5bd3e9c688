"""Saving figures, whose text stays text for an editor to change."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustrum.base.background import Background
from clustrum.drawing.settings import asked, asked_font
from clustrum.drawing.style import one_font_warning
from clustrum.store.steps import reused_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A PDF takes as long as both of these, so it is written only where it is wanted.
USUAL_FORMATS, WITH_PDF = ("svg", "png"), ("svg", "png", "pdf")
# Journals refuse PDF's default, Type 3 fonts. Hinting would make text wider in pixels than it was laid out.
FONTS: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "ps.fonttype": 42, "text.hinting": "none"}
_NO_LAYOUT = {"figure.autolayout": False, "figure.constrained_layout.use": False}
_SAME_IDS = {"svg.hashsalt": "clustrum"}
_OPTIONS: dict[str, Any] = {
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 3}},
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
    "jpg": {"pil_kwargs": {"quality": 95}},
}


def start_figures(background: Background, figures: Mapping[str, Figure], folder: Path, formats: Sequence[str]) -> None:
    """Share out among the cores the saving of figures into a folder."""
    if figures:
        import matplotlib.backends.backend_agg
        import matplotlib.backends.backend_svg  # noqa: F401  (or else every copy of this process would load them)
    background.share([partial(save_figure, figure, folder / name, formats) for name, figure in figures.items()])


def save_figure(figure: Figure, stem: Path, formats: Sequence[str]) -> None:
    """Write a figure as SVG, in these formats, and in any that `figure_format` adds."""
    from matplotlib import rc_context

    stem.parent.mkdir(exist_ok=True)
    with one_font_warning(), rc_context(FONTS | _NO_LAYOUT | _SAME_IDS | asked_font()):
        if engine := figure.get_layout_engine():  # left to savefig, this costs one more drawing for each format
            engine.execute(figure)
            figure.set_layout_engine(None)
        dpi = asked("dpi") or 200
        [svg] = _files(figure, "svg", dpi)
        Path(f"{stem}.svg").write_bytes(svg)
        drawing = hashlib.sha256(svg).hexdigest()  # the same drawing gives the same file in any format
        for suffix in sorted({*formats, asked("format")} - {"svg", None}):
            [content] = reused_bytes([drawing, suffix, dpi], partial(_files, figure, suffix, dpi))
            Path(f"{stem}.{suffix}").write_bytes(content)


def _files(figure: Figure, suffix: str, dpi: int) -> list[bytes]:
    figure.savefig(file := io.BytesIO(), format=suffix, dpi=dpi, **_OPTIONS.get(suffix, {}))
    return [file.getvalue()]
