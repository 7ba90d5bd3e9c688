"""Figures for a journal: their width, font, format and resolution, and text that stays whole and legible."""

import re

import pytest
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import clustrum
from clustrum.base.background import Background
from clustrum.drawing.style import method_colours, text_width, wrapped
from clustrum.store import figures
from clustrum.store.figures import FONTS

pytestmark = pytest.mark.slow

QUICK = ["consensus=2", "analysis.themes.resamples=1", "study.resamples=1", "dataset.documents=300"]
COMMANDS = {
    "review": ["experiment=review", *QUICK, "study.networks=[keywords,citation]", "dataset.years=2006-"],
    "sweep": ["-m", "dataset=planted", "clusterer=leiden,mcl,label_propagation", "seed=0,1"],
    "benchmark": [
        "-m",
        "study=benchmark",
        "dataset=lfr",
        "dataset.n=120",
        "dataset.mixing=.1,.3,.5",
        "clusterer=leiden,mcl",
    ],
}


def drawn_texts(figure):
    figure.draw_without_rendering()
    hidden = set()
    for axes in figure.findobj(lambda each: hasattr(each, "xaxis")):
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            shown = [tick for tick in axis.get_major_ticks() if axes.axison and low <= tick.get_loc() <= high]
            hidden |= {text for tick in {*axis.majorTicks, *axis.minorTicks} - {*shown} for text in tick.findobj(Text)}
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text() and text not in hidden]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.release
def test_at_one_column_no_text_is_cut_or_tiny(call, monkeypatch, command):
    figures, save = [], Figure.savefig

    def keep(figure, file, **options):
        figures.append(figure)
        save(figure, file, **options)

    monkeypatch.setattr(Figure, "savefig", keep)
    monkeypatch.setattr(Background, "start", lambda self, work: work())  # so that this process sees the figures
    call(*COMMANDS[command], "figure_width=85", "tracking=none", "out=out")
    assert len(set(figures)) >= 2
    monkeypatch.setitem(rcParams, "text.hinting", FONTS["text.hinting"])
    for figure in dict.fromkeys(figures):
        assert figure.get_figwidth() == pytest.approx(85 / 25.4)
        for text in drawn_texts(figure):
            box, frame = text.get_window_extent(), figure.bbox.padded(1.5)
            assert text.get_size() >= 6, text
            assert frame.contains(*box.min) and frame.contains(*box.max), text


def test_font_format_and_resolution_hold_for_all_figures_and_for_a_later_report(call, tmp_path):
    settings = ["figure_width=100", "figure_font=DejaVu Serif", "figure_format=tiff", "figure_dpi=254"]
    call("analyses=[description]", "dataset.documents=100", *settings, "tracking=none", "out=out")
    (tmp_path / "out/figures/map.tiff").unlink()
    call("report", "out")
    for name in ("years", "map"):
        assert Image.open(tmp_path / f"out/figures/{name}.tiff").width == 1000
        styles = re.findall("<text [^>]*>", (tmp_path / f"out/figures/{name}.svg").read_text("utf-8"))
        assert styles and all("DejaVu Serif" in style for style in styles)
    assert figures.asked("width") is None


def test_a_font_that_is_not_installed_is_refused():
    with pytest.raises(clustrum.UserError, match="DejaVu Serif"):
        clustrum.run(dataset="planted", figure_font="DejaVu Serfi")


@pytest.mark.parametrize(
    "text", ["steady-state visual evoked potential", "x" * 90, "机器学习" * 9, "a (n\u00a0=\u00a012) " * 5]
)
def test_wrapping_loses_nothing(text):
    lines = wrapped(text, 0.8, 8, 30).split("\n")
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(text_width(line, 8) <= 0.8 for line in lines)
    assert wrapped(text, 0.8, 8, 2).endswith("…")


def test_a_method_s_colour_does_not_follow_its_rank():
    assert method_colours(["mcl", "leiden", "mcl"]) == method_colours(["leiden", "mcl"])
