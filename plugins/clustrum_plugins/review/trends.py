"""Themes by year, and which of them rise or decline."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from clustrum import Findings, Note, Result, Undefined
from clustrum.helpers import cluster_colour, counted
from clustrum_plugins.corpus import Corpus, TextSpace, count_terms, words_of
from clustrum_plugins.evaluation import Clusters
from clustrum_plugins.review.coverage import Comparable, comparable
from clustrum_plugins.review.formatting import percent, quoted
from clustrum_plugins.review.trend_figure import Panel, draw_trends
from clustrum_plugins.review.trend_test import ChangeTest, excess
from clustrum_plugins.review.years import Years, even_periods, span, years_of

LEAST_YEARS, LEAST_PAPERS, LEAST_IN_THEME = 3, 30, 10
BEYOND_CHANCE = 2.33  # standard errors: one-sided at 1%, since the spans were chosen to differ
MOST_OF_SPAN = 2 / 3  # a year with more of a span's papers is that span, and cannot be left out
NAMED, DRAWN = 8, 12
STEADY, UNTESTED = "no clear trend", "too few papers"
BY_COVERAGE, BY_ONE_YEAR = "may be coverage", "rests on one year"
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

    def in_words(self, papers: str) -> str:
        first, second, *third = (
            f"{percent(share)}{'' if place else ' of the ' + papers} in {span(*years)}"
            for place, (share, years) in enumerate(zip(self.shares, self.spans, strict=True))
        )
        verbs = ["rose" if rises else "fell" for rises in self.rises]
        text = f"{verbs[0]} from {first} to {second}"
        return text + "".join(f", and then {'' if verbs[1] == verbs[0] else verbs[1] + ' '}to {last}" for last in third)


@dataclass(frozen=True)
class _Course:
    """The themes of the papers that can be compared. `counts` has a row a theme, and a column for each of the years.

    likeliest: each paper's theme, where one that is not compared has that of the compared papers most like it.
    """

    themes: Clusters
    years: Years
    compared: Comparable
    counts: np.ndarray
    likeliest: np.ndarray

    @property
    def used(self) -> np.ndarray:
        """Which years are tested."""
        return self.years.is_complete & self.compared.years

    def change(self, theme: int, spans: list[slice]) -> _Change:
        """Return a theme's shares in these spans of the tested years."""
        years, counts = self.years.all[self.used], self.counts[:, self.used]
        return _Change(
            [(int(years[each][0]), int(years[each][-1])) for each in spans],
            [float(counts[theme, each].sum() / counts[:, each].sum()) for each in spans],
        )

    def doubt(self, theme: int, change: _Change) -> str | None:
        """Say what else could explain a step of a change.

        Each must show among all papers of its years, among those with the same fields, and without the most
        extreme year of either span, which may be one volume of proceedings.
        """
        years, strata, is_member = self.years, self.compared.strata, self.likeliest == theme
        for (earlier, later), rises in zip(pairwise(change.spans), change.rises, strict=True):
            every = years.within(earlier[0], later[1]) & np.isin(years.of_papers, years.all[self.used])
            compared, is_higher = every & self.compared.papers, years.within(*(later if rises else earlier))
            checks = [(BY_COVERAGE, every, np.zeros_like(strata)), (BY_COVERAGE, compared, strata)]
            for side, sign in ((is_higher, 1), (~is_higher, -1)):
                papers, held = years.count(compared & side), years.count(compared & side & is_member)
                extreme = np.argmax(sign * (held - papers * held.sum() / papers.sum()))
                if papers[extreme] <= MOST_OF_SPAN * papers.sum():
                    others = compared & (years.of_papers != years.all[extreme])
                    checks.append((BY_ONE_YEAR, others, np.zeros_like(strata)))
            for doubt, among, kinds in checks:
                if excess(is_member[among], is_higher[among], kinds[among]) < BEYOND_CHANCE:
                    return doubt
        return None


def find_trends(result: Result, level: float, rng: np.random.Generator) -> Findings:
    """Return the themes' papers and shares by year, a test of each, and the figure."""
    corpus, themes = Corpus(result.dataset), Clusters.of(result)
    years, fields = years_of(corpus), result.graph.facts.get("text_fields", ())
    compared = comparable(corpus, years, themes.of_papers >= 0, "a theme", fields, rng)
    compared.require(years, LEAST_YEARS, LEAST_PAPERS)
    if len(themes) < 2:
        raise Undefined("it takes two themes: export more records")
    likeliest = themes.of_papers.copy()
    if fields and not compared.papers[placed := likeliest >= 0].all():
        space = TextSpace(count_terms(words_of(result.dataset, fields))[placed])
        likeliest[placed] = space.by_likeness(likeliest[placed], compared.papers[placed])
    course = _Course(themes, years, compared, _by_theme_and_year(themes, years, compared.papers), likeliest)

    counts = course.counts[:, course.used]
    tested = np.flatnonzero(counts.sum(axis=1) >= LEAST_IN_THEME)
    test = ChangeTest(counts.sum(axis=0), counts[tested].sum(axis=1).tolist(), rng)
    p = np.full(len(counts), np.nan)
    p[tested] = test.p_values(counts[tested])
    changes, verdicts = {}, [UNTESTED if np.isnan(each) else STEADY for each in p]
    for theme in np.flatnonzero(p <= level).tolist():
        for spans in test.spans(counts[theme], level):
            change = course.change(theme, spans)
            verdicts[theme] = course.doubt(theme, change) or change.shape
            if verdicts[theme] == change.shape:
                changes[theme] = change
                break
    clearest = sorted(changes, key=lambda theme: (themes.is_unrelated[theme], -test.statistics(counts[[theme]])[0]))
    changes = {theme: changes[theme] for theme in clearest}

    tests = _tests(course, changes, p, verdicts)
    early, *_, late = (span(*period) for period in _thirds(course))
    captions = {
        "theme_years": "Each theme's papers by year, and their share of that year's papers that have a theme. The "
        f"compared ones are the {compared.noun} that trends are tested on.",
        "trends": f"Whether each theme's share of the {compared.noun} changes over the complete years, at a level of "
        f"{level:g} for all themes together. The early share is of {early} and the late one of {late}, for all themes "
        f"alike. {compared.left_out(years)}".rstrip(),
        "theme_trends": f"Shares of the {compared.noun} by year, for the themes that change most clearly and then the "
        "largest. Grey ones show no trend beyond chance. Black lines give the share in the spans that fit a change "
        "best. Each panel has its own scale. Years of few papers are pooled, and an unfinished one is hollow.",
    }
    return Findings(
        tables={"theme_years": _by_year(course), "trends": tests},
        figures={"theme_trends": _figure(course, changes, result.palette)},
        captions=captions,
        notes=_notes(result, course, changes, tests),
    )


def _by_theme_and_year(themes: Clusters, years: Years, papers: np.ndarray) -> np.ndarray:
    papers = papers & (themes.of_papers >= 0) & (years.of_papers > 0)
    cells = themes.of_papers[papers] * len(years.all) + years.of_papers[papers] - years.all[0]
    return np.bincount(cells, minlength=len(themes) * len(years.all)).reshape(len(themes), -1)


def _thirds(course: _Course) -> list[tuple[int, int]]:
    periods = even_periods(course.years.all, course.counts.sum(axis=0) * course.used, 3)
    return periods if len(periods) > 1 else periods * 2


def _tests(course: _Course, changes: dict[int, _Change], p: np.ndarray, verdicts: list[str]) -> pl.DataFrame:
    themes, years = course.themes, course.years.all

    def share(first: int, last: int) -> pl.Series:
        papers = pl.Series(course.counts[:, (years >= first) & (years <= last)].sum(axis=1))
        return (papers / papers.sum()).fill_nan(None).round(4)

    numbers, periods = range(len(p)), _thirds(course)
    described = {theme: change.in_words(course.compared.noun) for theme, change in changes.items()}
    table = pl.DataFrame(
        {
            "theme": numbers,
            "name": themes.names,
            "unstable": themes.is_unstable,
            "papers": themes.sizes,
            "compared_papers": course.counts[:, course.used].sum(axis=1),
            "trend": verdicts,
            "change": pl.Series(list(map(described.get, numbers)), dtype=pl.String),
            "early_share": share(*periods[0]),
            "late_share": share(*periods[-1]),
            "p_adjusted": pl.Series(p).fill_nan(None),
        }
    )
    return table[[*changes, *(theme for theme in np.argsort(p, kind="stable").tolist() if theme not in changes)]]


def _by_year(course: _Course) -> pl.DataFrame:
    themes, years = course.themes, course.years
    counts = _by_theme_and_year(themes, years, themes.of_papers >= 0)
    theme, year = np.indices(counts.shape).reshape(2, -1)

    def share(papers: str) -> pl.Expr:
        return (pl.col(papers) / pl.col(papers).sum().over("year")).fill_nan(None)

    columns = {"theme": theme, "name": themes.names.gather(theme), "year": years.all[year], "papers": counts.ravel()}
    return (
        pl.DataFrame(columns)
        .with_columns(share=share("papers"), complete=years.is_complete[year], compared_papers=course.counts.ravel())
        .with_columns(compared_share=share("compared_papers"))
        .drop_nulls("share")
    )


def _figure(course: _Course, changes: dict[int, _Change], palette: Sequence[str]) -> Figure:
    counts, names = course.counts, course.themes.marked_names
    others = (int(theme) for theme in np.argsort(-counts.sum(axis=1), kind="stable") if theme not in changes)
    drawn = {theme: changes.get(theme, _Change([], [])) for theme in [*changes, *others][:DRAWN]}
    panels = [
        Panel(cluster_colour(theme, palette), names[theme], counts[theme], each.spans, each.shares)
        for theme, each in drawn.items()
    ]
    return draw_trends(panels, course.years, counts.sum(axis=0))


def _notes(result: Result, course: _Course, changes: dict[int, _Change], tests: pl.DataFrame) -> list[Note]:
    themes, noun = course.themes, course.compared.noun
    related = [theme for theme in changes if not themes.is_unrelated[theme]]
    told = [theme for theme in related if not themes.is_unstable[theme]]
    notes = [
        Note(
            f"The theme {quoted(themes.names[theme])} {changes[theme].in_words(noun)}.",
            "theme_trends",
            result.dataset.names.filter(themes.of_papers == theme),
        )
        for theme in told[:NAMED]
    ]
    period, tested = span(*course.years.all[course.used][[0, -1]]), tests["p_adjusted"].count()
    if not tested:
        summary = f"No theme has the {LEAST_IN_THEME} {noun} that a test of its trend takes."
    elif not changes:
        summary = f"No theme's share of the {noun} clearly changed in {period} ({tested} tested)."
    else:
        tally = [f"{count} {shape}" for shape in _SHAPES.values() if (count := (tests["trend"] == shape).sum())]
        summary = (
            f"Of {counted(tested, 'themes')} tested, {len(changes)} changed in share beyond chance in {period}: "
            f"{'; '.join(tally)}."
        )
        if strays := len(changes) - len(related):
            summary += f" These include {counted(strays, 'likely false hits')}."
        if untold := len(related) - len(told):
            summary += f" Of these, {untold} {'is' if untold == 1 else 'are'} too unstable to interpret."
    if doubted := int((tests["trend"] == BY_COVERAGE).sum()):
        summary += f" What the records lack could explain the change of {counted(doubted, 'further themes')}."
    if doubted := int((tests["trend"] == BY_ONE_YEAR).sum()):
        summary += f" The change of {counted(doubted, 'further themes')} rests on one year."
    return [*notes, Note(f"{summary} {course.compared.left_out(course.years)}".rstrip(), "trends")]
