"""Themes by year, and which of them rise or decline."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from clustrum import Findings, Note, Result, Undefined
from clustrum.helpers import cluster_colour, counted
from clustrum_plugins.corpus import Corpus, TextSpace, count_terms, words_of
from clustrum_plugins.evaluation import Clusters
from clustrum_plugins.review.course import (
    BY_COVERAGE,
    BY_ONE_YEAR,
    LEAST_IN_SET,
    LEAST_PAPERS,
    LEAST_YEARS,
    SHAPES,
    Change,
    Course,
)
from clustrum_plugins.review.coverage import comparable
from clustrum_plugins.review.formatting import quoted
from clustrum_plugins.review.trend_figure import Panel, draw_trends
from clustrum_plugins.review.years import even_periods, span, years_of

NAMED, DRAWN = 8, 12


def find_trends(result: Result, level: float, rng: np.random.Generator) -> Findings:
    """Return the themes' papers and shares by year, a test of each, and the figure."""
    corpus, themes = Corpus(result.dataset), Clusters.of(result)
    years, fields = years_of(corpus), result.graph.facts.get("text_fields", ())
    compared = comparable(corpus, years, themes.of_papers >= 0, "a theme", fields, rng)
    compared.require(years, LEAST_YEARS, LEAST_PAPERS)
    if len(themes) < 2:
        raise Undefined("it takes two themes: export more records")
    likeliest = themes.of_papers.copy()  # a paper that is not compared has the theme of the compared ones most like it
    if fields and not compared.papers[placed := likeliest >= 0].all():
        space = TextSpace(count_terms(words_of(result.dataset, fields))[placed])
        likeliest[placed] = space.by_likeness(likeliest[placed], compared.papers[placed])
    members = np.where(compared.papers, themes.of_papers, likeliest) == np.arange(len(themes))[:, None]
    course = Course(members, years, compared)
    tested = course.test(level, rng)
    changes = dict(sorted(tested.changes.items(), key=lambda entry: themes.is_unrelated[entry[0]]))

    tests = _tests(themes, course, changes, tested.p, tested.verdicts)
    early, *_, late = (span(*period) for period in _thirds(course))
    captions = {
        "theme_years": "Each theme's papers by year, and their share of that year's papers that have a theme. The "
        f"compared ones are the {compared.noun} that trends are tested on.",
        "trends": f"Whether each theme's share of the {compared.noun} changes over the complete years, at a level of "
        f"{level:g} for all themes together. The early share is of {early} and the late one of {late}, for all themes "
        f"alike. {compared.left_out(years)}".rstrip(),
        "theme_trends": f"Shares of the {compared.noun} by year, for the themes that change most clearly and then the "
        "largest. Grey ones show no significant trend. Black lines give the share in the spans that fit a change "
        "best. Each panel has its own scale. Years of few papers are pooled, and an unfinished one is hollow.",
    }
    return Findings(
        tables={"theme_years": _by_year(themes, course), "trends": tests},
        figures={"theme_trends": _figure(themes, course, changes, result.palette)},
        captions=captions,
        notes=_notes(result, themes, course, changes, tests),
    )


def _thirds(course: Course) -> list[tuple[int, int]]:
    periods = even_periods(course.years.all, course.totals * course.used, 3)
    return periods if len(periods) > 1 else periods * 2


def _tests(
    themes: Clusters, course: Course, changes: dict[int, Change], p: np.ndarray, verdicts: list[str]
) -> pl.DataFrame:
    years = course.years.all

    def share(first: int, last: int) -> pl.Series:
        papers = pl.Series(course.counts[:, (years >= first) & (years <= last)].sum(axis=1))
        return (papers / papers.sum()).fill_nan(None)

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


def _by_year(themes: Clusters, course: Course) -> pl.DataFrame:
    years = course.years
    counts = np.array([years.count(themes.of_papers == theme) for theme in range(len(themes))])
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


def _figure(themes: Clusters, course: Course, changes: dict[int, Change], palette: Sequence[str]) -> Figure:
    counts, names = course.counts, themes.marked_names
    others = (int(theme) for theme in np.argsort(-counts.sum(axis=1), kind="stable") if theme not in changes)
    drawn = {theme: changes.get(theme, Change([], [])) for theme in [*changes, *others][:DRAWN]}
    panels = [
        Panel(cluster_colour(theme, palette), names[theme], counts[theme], course.totals, each)
        for theme, each in drawn.items()
    ]
    return draw_trends(panels, course.years)


def _notes(
    result: Result, themes: Clusters, course: Course, changes: dict[int, Change], tests: pl.DataFrame
) -> list[Note]:
    noun = course.compared.noun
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
        summary = f"No theme has the {LEAST_IN_SET} {noun} that a test of its trend takes."
    elif not changes:
        summary = f"No theme's share of the {noun} clearly changed in {period} ({tested} tested)."
    else:
        tally = [f"{count} {shape}" for shape in SHAPES.values() if (count := (tests["trend"] == shape).sum())]
        summary = (
            f"Of {counted(tested, 'themes')} tested, {len(changes)} changed significantly in share in {period}: "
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
