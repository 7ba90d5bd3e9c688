"""Themes by year, and which of them rise or decline."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from clustrum import Findings, Note, Result, Undefined
from clustrum.helpers import counted
from clustrum_plugins.review.shares import best_spans, p_values
from clustrum_plugins.review.themes import Themes, themes_of
from clustrum_plugins.review.trend_figure import Panel, draw_trends
from clustrum_plugins.review.wording import percent, quoted
from clustrum_plugins.review.years import Years, even_periods, span, years_of
from clustrum_plugins.toolkit.corrections import holm

LEAST_YEARS, LEAST_PAPERS, LEAST_IN_THEME = 3, 30, 10
NAMED, DRAWN = 8, 12
STEADY, UNTESTED = "no clear trend", "too few papers"
_SHAPES = {(True,): "rising", (False,): "declining", (True, False): "rose, then fell", (False, True): "fell, then rose"}


@dataclass(frozen=True)
class _Change:
    """A theme's share of the papers in each of two or three spans of years."""

    spans: list[tuple[int, int]]
    shares: list[float]

    @property
    def rises(self) -> tuple[bool, ...]:
        return tuple(map(bool, np.diff(self.shares) > 0))

    @property
    def shape(self) -> str:
        return _SHAPES[tuple(dict.fromkeys(self.rises))]

    def in_words(self) -> str:
        first, second, *third = (
            f"{percent(share)}{'' if place else ' of the papers'} in {span(*years)}"
            for place, (share, years) in enumerate(zip(self.shares, self.spans, strict=True))
        )
        verbs = ["rose" if rises else "fell" for rises in self.rises]
        text = f"{verbs[0]} from {first} to {second}"
        return text + "".join(f", and then {'' if verbs[1] == verbs[0] else verbs[1] + ' '}to {last}" for last in third)


def find_trends(result: Result, level: float, last_year: int | None) -> Findings:
    """Return the themes' papers and shares by year, a test of each, and the figure."""
    years, themes = years_of(result.dataset, last_year), themes_of(result)
    years.require(LEAST_YEARS, LEAST_PAPERS)
    k, placed = len(themes.names), (themes.of_papers >= 0) & (years.of_papers > 0)
    cells = themes.of_papers[placed] * len(years.all) + years.of_papers[placed] - years.all[0]
    counts = np.bincount(cells, minlength=k * len(years.all)).reshape(k, -1)
    # Shares are of the papers that have a theme: else all themes would rise when abstracts become usual.
    totals = counts.sum(axis=0)
    used = years.is_complete & (totals > 0)
    tested = np.flatnonzero(counts[:, used].sum(axis=1) >= LEAST_IN_THEME)
    if k < 2 or used.sum() < LEAST_YEARS:
        raise Undefined(f"it takes two themes, with papers in {LEAST_YEARS} complete years: export more records")

    p, adjusted = np.full((2, k), np.nan)
    p[tested] = p_values(counts[tested][:, used], totals[used])
    adjusted[tested] = holm(p[tested])
    changing = [int(theme) for theme in np.argsort(p, kind="stable") if adjusted[theme] < level]
    changes = {theme: _change(counts[theme, used], totals[used], years.all[used]) for theme in changing}

    tests = _tests(themes, years, counts, changes).with_columns(
        p=pl.Series(p).fill_nan(None), p_adjusted=pl.Series(adjusted).fill_nan(None)
    )
    unchanged = pl.when(pl.col("p").is_null()).then(pl.lit(UNTESTED)).otherwise(pl.lit(STEADY))
    tests = tests.with_columns(pl.col("trend").fill_null(unchanged)).sort("p", "theme", nulls_last=True)
    early, *_, late = (span(*period) for period in _thirds(years))
    captions = {
        "theme_years": "Each theme's papers by year, and their share of that year's papers that have a theme.",
        "trends": f"Whether each theme's share of the papers changes over the complete years, at a level of {level:g} "
        f"after Holm's correction. The early share is of {early} and the late one of {late}, for all themes alike.",
        "theme_trends": "Shares of the papers by year, for the themes that change most clearly and then the largest. "
        "Grey ones show no trend beyond chance. Black lines give the share in the spans that fit a change best. "
        "Each panel has its own scale. Years of few papers are pooled, and an unfinished one is hollow.",
    }
    return Findings(
        tables={"theme_years": _by_year(themes, years, counts), "trends": tests},
        figures={"theme_trends": _figure(themes, years, counts, changes)},
        captions=captions,
        notes=_notes(result, themes, years, changes, len(tested)),
    )


def _change(counts: np.ndarray, totals: np.ndarray, years: np.ndarray) -> _Change:
    spans = best_spans(counts, totals)
    return _Change(
        [(int(years[each][0]), int(years[each][-1])) for each in spans],
        [float(counts[each].sum() / totals[each].sum()) for each in spans],
    )


def _thirds(years: Years) -> list[tuple[int, int]]:
    periods = even_periods(years, 3)
    return periods if len(periods) > 1 else periods * 2


def _tests(themes: Themes, years: Years, counts: np.ndarray, changes: dict[int, _Change]) -> pl.DataFrame:
    def share(first: int, last: int) -> pl.Series:
        papers = pl.Series(counts[:, (years.all >= first) & (years.all <= last)].sum(axis=1))
        return (papers / papers.sum()).fill_nan(None).round(4)

    numbers, periods = range(len(counts)), _thirds(years)
    return pl.DataFrame(
        {
            "theme": numbers,
            "name": themes.names,
            "unstable": themes.is_unstable,
            "papers": counts.sum(axis=1),
            "trend": pl.Series([changes[each].shape if each in changes else None for each in numbers], dtype=pl.String),
            "change": pl.Series([changes[i].in_words() if i in changes else None for i in numbers], dtype=pl.String),
            "early_share": share(*periods[0]),
            "late_share": share(*periods[-1]),
        }
    )


def _by_year(themes: Themes, years: Years, counts: np.ndarray) -> pl.DataFrame:
    theme, year = np.indices(counts.shape).reshape(2, -1)
    columns = {"theme": theme, "name": themes.names.gather(theme), "year": years.all[year], "papers": counts.ravel()}
    share = pl.col("papers") / pl.col("papers").sum().over("year")
    return pl.DataFrame(columns).with_columns(share=share, complete=years.is_complete[year]).drop_nans("share")


def _figure(themes: Themes, years: Years, counts: np.ndarray, changes: dict[int, _Change]) -> Figure:
    others = (int(theme) for theme in np.argsort(-counts.sum(axis=1), kind="stable") if theme not in changes)
    drawn = {theme: changes.get(theme, _Change([], [])) for theme in [*changes, *others][:DRAWN]}
    panels = [
        Panel(theme, themes.marked_names[theme], counts[theme], each.spans, each.shares)
        for theme, each in drawn.items()
    ]
    return draw_trends(panels, years, counts.sum(axis=0))


def _notes(result: Result, themes: Themes, years: Years, changes: dict[int, _Change], tested: int) -> list[Note]:
    told = [theme for theme in changes if not themes.is_unstable[theme]]
    notes = [
        Note(
            f"The theme {quoted(themes.names[theme])} {changes[theme].in_words()}.",
            "theme_trends",
            result.dataset.names.filter(themes.of_papers == theme),
        )
        for theme in told[:NAMED]
    ]
    period = span(years.all[0], min(years.all[-1], years.last_complete))
    if not tested:
        summary = f"No theme has the {LEAST_IN_THEME} papers that a test of its trend takes."
    elif not changes:
        summary = (
            f"No theme's share of the papers changed more than chance would have it in {period} ({tested} tested)."
        )
    else:
        shapes = pl.Series("shape", [change.shape for change in changes.values()])
        tally = [f"{count} {shape}" for shape in _SHAPES.values() if (count := (shapes == shape).sum())]
        summary = (
            f"Of {counted(tested, 'themes')} tested, {len(changes)} changed in share beyond chance in {period}: "
            f"{'; '.join(tally)}."
        )
        if untold := len(changes) - len(told):
            summary += f" Of these, {untold} {'is' if untold == 1 else 'are'} too unstable to interpret."
    return [*notes, Note(summary, "trends")]
