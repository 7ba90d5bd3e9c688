"""A user's own groups of papers, by theme, by year and by their citations."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.special import stdtrit

from clustrum import Findings, Note, Result, Undefined
from clustrum.helpers import cluster_colour, listing
from clustrum_plugins.corpus import PROSE_FIELDS, Corpus
from clustrum_plugins.evaluation import LEVEL, Clusters
from clustrum_plugins.review.course import LEAST_IN_SET, LEAST_PAPERS, LEAST_YEARS, STEADY, UNTESTED, Change, Course
from clustrum_plugins.review.coverage import FIELDS, comparable
from clustrum_plugins.review.formatting import percent, quoted
from clustrum_plugins.review.group_file import Group, find_groups, read_groups
from clustrum_plugins.review.trend_figure import Panel, draw_trends
from clustrum_plugins.review.years import years_of

Z = 1.959964  # standard errors, for an interval of 95%
TOLD, DRAWN = 8, 12
_CAPTIONS = {
    "groups": "Your groups, which may overlap. Share is of the papers that have the fields of its rule. Against "
    "year is the mean of its papers' citations, each over the mean of the corpus's papers of its year. Low and high "
    "bound 95% intervals.",
    "group_themes": "Each group's papers in each theme, and their share of the theme's papers that have the fields of "
    "its rule, with a 95% interval.",
    "group_years": "Each group's papers by year, and their share of that year's papers that have the fields of its "
    "rule, with a 95% interval.",
    "group_trends": f"Each group's share of the papers by year, for up to {DRAWN} groups large enough for a trend "
    "test. Grey ones show no significant trend. Black lines give the share in the spans that fit a change best. Each "
    "panel has its own scale. Years of few papers are pooled, and an unfinished one is hollow.",
}


@dataclass(frozen=True)
class _Trend:
    verdict: str = "not tested"
    p: float | None = None
    in_words: str | None = None
    panel: Panel | None = None


def compare_groups(result: Result, file: str, rng: np.random.Generator) -> Findings:
    """Return the tables of the groups, the figure of their trends, and a note on each of the first."""
    corpus = Corpus(result.dataset)
    groups, warnings = find_groups(corpus, read_groups(file))
    known = {group.fields: _known(corpus, group.fields) for group in groups}
    tables, trends, told = {}, {}, None
    with suppress(Undefined):  # the records have no years
        years = years_of(corpus)
        tables["group_years"] = _shares(groups, known, years.of_papers, "year").filter(pl.col("year") > 0)
        trends = _trends(corpus, groups, known, rng)
    with suppress(Undefined):  # the clusters are neither of papers nor of their terms
        themes = Clusters.of(result)
        by_theme = _shares(groups, known, themes.of_papers, "theme").filter(pl.col("theme") >= 0)
        tables["group_themes"] = by_theme.insert_column(2, themes.names[by_theme["theme"]].alias("name"))
        is_firm = ~(themes.is_unstable | themes.is_unrelated)
        told = tables["group_themes"].filter(is_firm[by_theme["theme"]])
    of_groups = [trends.get(group.name, _Trend()) for group in groups]
    table = _shares(groups, known, np.zeros(len(corpus), int), "all").drop("all")
    table = table.hstack(_citations(corpus, groups)).with_columns(
        trend=pl.Series([each.verdict for each in of_groups]),
        change=pl.Series([each.in_words for each in of_groups], dtype=pl.String),
        p_adjusted=pl.Series([each.p for each in of_groups], dtype=pl.Float64),
        rule=pl.Series([group.rule for group in groups]),
    )
    figures = {}
    if panels := [each.panel for each in of_groups if each.panel][:DRAWN]:
        figures["group_trends"] = draw_trends(panels, years)
    notes = [
        Note(_portrait(row, group.fields, len(corpus), told), "groups", corpus.ids.filter(group.members))
        for group, row in zip(groups, table.head(TOLD).iter_rows(named=True), strict=False)
    ]
    tables = {"groups": table, **tables}
    captions = {name: _CAPTIONS[name] for name in (*tables, *figures)}
    return Findings(tables=tables, figures=figures, captions=captions, notes=notes, warnings=warnings)


def _known(corpus: Corpus, fields: Sequence[str]) -> np.ndarray:
    """Mark the papers that could be members: one with no address is not known to lack an author from Peru."""
    return np.any(
        [corpus.filled(each) if each in corpus.documents else corpus.field_terms(each).lengths > 0 for each in fields],
        axis=0,
    )


def _having(fields: Sequence[str]) -> str:
    return " or ".join(FIELDS.get(field, field.replace("_", " ")) for field in fields)


def _shares(groups: Sequence[Group], known: dict[Any, np.ndarray], parts: np.ndarray, name: str) -> pl.DataFrame:
    """Return each group's share of each part of the papers, with Wilson's interval."""
    values, places = np.unique(parts, return_inverse=True)

    def count(marked: np.ndarray) -> np.ndarray:
        return np.bincount(places[marked], minlength=len(values))

    table = pl.concat(
        pl.DataFrame({"group": each.name, name: values, "papers": count(each.members), "of": count(known[each.fields])})
        for each in groups
    )
    k, n = pl.col("papers"), pl.col("of")
    centre, half = (k + Z**2 / 2) / (n + Z**2), Z * (k * (n - k) / n + Z**2 / 4).sqrt() / (n + Z**2)
    table = table.with_columns(share=k / n, share_low=(centre - half).clip(0), share_high=centre + half)
    return table.with_columns(pl.col("^share.*$").fill_nan(None))


def _citations(corpus: Corpus, groups: Sequence[Group]) -> pl.DataFrame:
    """The interval is taken on the logarithm of the mean, since citations are skewed and never negative."""
    cited, ratios, rows = corpus.citations(), corpus.against_year(), []
    for group in groups:
        # Whole years are at their own mean by definition.
        own = ratios.filter(group.members & (group.fields != ("year",))).drop_nulls().to_numpy()
        mean, low, high = own.mean() if len(own) else None, None, None
        if mean and len(own) >= LEAST_IN_SET:
            factor = np.exp(stdtrit(len(own) - 1, 0.975) * own.std(ddof=1) / np.sqrt(len(own)) / mean)
            low, high = mean / factor, mean * factor
        rows.append((cited.filter(group.members).mean(), mean, low, high))
    columns = dict.fromkeys(["mean_citations", "against_year", "against_year_low", "against_year_high"], pl.Float64)
    return pl.DataFrame(rows, columns, orient="row").with_columns(pl.all().round(2))


def _trends(
    corpus: Corpus, groups: Sequence[Group], known: dict[Any, np.ndarray], rng: np.random.Generator
) -> dict[str, _Trend]:
    """Groups that look in the same fields are tested together, and those tests share the level equally."""
    years, together, trends = years_of(corpus), defaultdict(list), dict[str, _Trend]()
    for group in (each for each in groups if "year" not in each.fields):
        together[group.fields].append(group)
    for fields, own in together.items():
        text = fields if set(fields) & set(PROSE_FIELDS) else ()
        compared = comparable(corpus, years, known[fields], _having(fields), text, rng)
        with suppress(Undefined):  # too few years or papers
            compared.require(years, LEAST_YEARS, LEAST_PAPERS)
            course = Course(np.array([group.members for group in own]), years, compared)
            tested = course.test(LEVEL / len(together), rng)
            trends |= {group.name: _Trend(UNTESTED) for group in own}
            for row in np.flatnonzero(np.isfinite(tested.p)).tolist():
                change = tested.changes.get(row, Change([], []))
                # One colour for all, since the others are the themes'.
                panel = Panel(cluster_colour(10), own[row].name, course.counts[row], course.totals, change)
                in_words = change.in_words(compared.noun) if change.spans else None
                trends[own[row].name] = _Trend(
                    tested.verdicts[row], min(1.0, tested.p[row] * len(together)), in_words, panel
                )
    return trends


def _portrait(group: dict[str, Any], fields: Sequence[str], papers: int, by_theme: pl.DataFrame | None) -> str:
    if not group["papers"]:
        return f"The group {quoted(group['group'])} has no papers."
    of = "papers" if group["of"] == papers else f"papers with {_having(fields)}"
    text = f"The group {quoted(group['group'])} has {group['papers']:,} of the {group['of']:,} {of} "
    text += f"({percent(group['share'])}, 95% CI {percent(group['share_low'])} to {percent(group['share_high'])})."
    if group["change"]:
        text += f" It {group['change']}."
    elif group["trend"] == STEADY:
        text += " Its share shows no clear trend."
    if by_theme is not None:
        above = by_theme.filter(pl.col("share_low") > group["share_high"], group=group["group"])
        above = above.filter(pl.col("papers") > 2).sort("share_low", descending=True).head(2)
        if named := [f"{quoted(name)} ({percent(share)})" for name, share in above.select("name", "share").rows()]:
            text += f" Among the themes that can be interpreted, it is most over-represented in {listing(named)}."
    if group["against_year_low"] is not None:
        text += (
            f" Its papers were cited {group['against_year']:.2f} times as often as the mean of their years "
            f"(95% CI {group['against_year_low']:.2f} to {group['against_year_high']:.2f})."
        )
    return text
