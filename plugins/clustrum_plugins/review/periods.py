"""Clusters of terms in each period, and how they continue, split and merge."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from clustrum import Findings, Job, Note, Result, Undefined, recluster
from clustrum.helpers import counted, listing
from clustrum_plugins.corpus import Corpus, TermGraph, Terms, publisher_bound
from clustrum_plugins.numerics import set_distances, weigh
from clustrum_plugins.review.alluvial import Band, Block, draw_alluvial, inherited_colours
from clustrum_plugins.review.formatting import quoted
from clustrum_plugins.review.subjects import subjects_in_time
from clustrum_plugins.review.trend_test import excess
from clustrum_plugins.review.years import Years, even_periods, span, years_of

LEAST_PAPERS = 25  # with terms, in a period
MOST_TERMS, LEAST_HOLDERS = 200, 2  # in a period
LEAST_TERMS, LEAST_SHARED, NAMING_TERMS = 3, 2, 3
SHUFFLES = 3
BEYOND_CHANCE = 5  # standard errors: a new cluster's terms were each picked for being commoner than before
DRAWN = 12  # clusters of a period
_CAPTIONS = {
    "period_clusters": "The clusters of terms in each period, with the papers that have any of their terms. Origin and "
    "fate follow from the links to the periods before and after.",
    "period_links": "Clusters of consecutive periods that share terms. The inclusion index is their number over the "
    "terms of the smaller cluster.",
    "period_flows": "How the largest clusters of terms continue, split and merge. A block's height follows its terms, "
    "and a band's the terms that two clusters share. Numbers and darker bands give the inclusion index.",
}


@dataclass(frozen=True)
class _Period:
    """The documents of some years that have terms."""

    rows: np.ndarray
    years: Years

    @property
    def name(self) -> str:
        held = self.years.of_papers[self.rows]
        return span(held.min(), held.max())


def follow_clusters(
    result: Result,
    field: str | None,
    asked: int | list[tuple[int, int]],
    min_inclusion: float,
    rng: np.random.Generator,
) -> Findings:
    """Cluster each period's terms by one rule, and link the clusters of consecutive periods."""
    if result.job.clusterer.draws_on():
        raise Undefined("the run's clusters were given, so there is no method to cluster each period with")
    years = years_of(Corpus(result.dataset))
    terms, what, compared = subjects_in_time(result, field, years, rng)
    compared.require(years, 2, 2 * LEAST_PAPERS)
    # A publisher that starts to add its own terms would seem to change the field.
    is_bound = terms.names.is_in(publisher_bound(result.dataset, terms)["node"].implode()).to_numpy()
    terms = terms.select(~terms.is_searched & ~is_bound)
    periods = _periods(years, compared.papers & (terms.lengths > 0), asked)
    sizes = np.array([len(period.rows) for period in periods])
    # One least frequency would give a larger period more terms, and one least share rounds unevenly.
    recurring = (np.sum(terms.incidence[period.rows].sum(axis=0) >= LEAST_HOLDERS) for period in periods)
    count = int(min(MOST_TERMS, *recurring))

    def members_of(parts: list[np.ndarray]) -> list[pl.DataFrame]:
        return [_cluster(result.job, terms, rows, count) for rows in parts]

    members = members_of([period.rows for period in periods])
    if any(each.is_empty() for each in members):
        raise Undefined(
            f"too few of the {what} recur within a period: export more records, with keywords and abstracts"
        )
    overlaps, pooled = _overlaps(members), np.concatenate([period.rows for period in periods])
    shuffled = (members_of(np.split(rng.permutation(pooled), np.cumsum(sizes)[:-1])) for _ in range(SHUFFLES))
    by_chance = [_continuity(_overlaps(each)) for each in shuffled]

    links = overlaps.filter(pl.col("shared") >= LEAST_SHARED, pl.col("inclusion") >= min_inclusion)
    clusters = _clusters(terms, periods, members, links)
    names = pl.Series([period.name for period in periods])
    summary = {"period": names, "papers": sizes, "terms": count, "terms_in_clusters": list(map(len, members))}
    summary["clusters"] = [each["cluster"].n_unique() for each in members]
    tables = {
        "periods": pl.DataFrame(summary),
        "period_clusters": clusters.with_columns(period=names.gather(clusters["period"])),
        "period_links": _named_links(links, clusters, names),
    }
    left_out = f"{compared.left_out(years)} ".lstrip()
    caption = f"The periods, the papers compared, and the terms clustered in each. {left_out}The terms are {what}."
    notes = [_summary(names, clusters, _continuity(overlaps), by_chance)]
    for link in tables["period_links"].sort("shared", "inclusion", maintain_order=True).tail(1).iter_rows(named=True):
        text = (
            f"The continuity with most shared terms runs from {quoted(link['name'])} in {link['period']} to "
            f"{quoted(link['later_name'])} in {link['later_period']}, which share {link['shared']} terms "
            f"(inclusion index {link['inclusion']:.2f})."
        )
        notes.append(Note(text, "period_links"))
    return Findings(
        {"period_continuity": _continuity(overlaps), "period_continuity_random": float(np.mean(by_chance))},
        tables=tables,
        figures={"period_flows": _figure(names, clusters, links)},
        captions={"periods": caption, **_CAPTIONS},
        notes=notes + _newcomers(result, terms, periods, members, clusters),
        facts={"terms": what},
    )


def _periods(years: Years, papers: np.ndarray, asked: int | list[tuple[int, int]]) -> list[_Period]:
    """Cut the marked papers into periods. Each is named by the years in which it has some."""

    def cut(spans: list[tuple[int, int]]) -> list[_Period]:
        return [_Period(np.flatnonzero(years.within(*each) & papers), years) for each in spans]

    if not isinstance(asked, int):
        if small := [str(place) for place, period in enumerate(cut(asked), 1) if len(period.rows) < LEAST_PAPERS]:
            raise Undefined(f"period {listing(small)} of the list has under {LEAST_PAPERS} papers with terms: widen it")
        return cut(asked)
    by_year = years.count(papers) * years.is_complete
    for count in range(asked if by_year.any() else 0, 1, -1):
        periods = cut(even_periods(years.all, by_year, count))
        if len(periods) > 1 and min(len(period.rows) for period in periods) >= LEAST_PAPERS:
            return periods
    raise Undefined(f"it takes two periods of {LEAST_PAPERS} papers with terms: export more records, over more years")


def _cluster(job: Job, terms: Terms, rows: np.ndarray, count: int) -> pl.DataFrame:
    """Cluster the `count` commonest terms of some papers. Return `cluster`, `term` and `frequency`, but for strays."""
    every, is_kept = Terms(terms.names, terms.incidence[rows]), np.zeros(len(terms), bool)
    is_kept[np.lexsort((-terms.frequency, -every.frequency))[:count]] = True
    kept = every.select(is_kept & (every.frequency > 0))
    labels, is_real = np.zeros(len(kept), np.int32), np.zeros(len(kept), bool)
    if len(kept) >= LEAST_TERMS and (counts := kept.pairs()).nnz:
        distances = set_distances(counts, kept.frequency, len(rows), "jaccard")
        graph = TermGraph(kept, every, weigh(counts, kept.frequency, "cosine"), distances=distances)
        clustering = recluster(job, graph)[1]
        labels, is_real = clustering.labels, clustering.sizes[clustering.labels] >= LEAST_TERMS
    return pl.DataFrame({"cluster": labels, "term": kept.names, "frequency": kept.frequency}).filter(is_real)


def _overlaps(members: list[pl.DataFrame]) -> pl.DataFrame:
    """Return each `cluster` of a `period` and each `later` one of the next that it shares terms with."""
    sized = [each.with_columns(size=pl.len().over("cluster")) for each in members]
    return pl.concat(
        earlier.join(later, "term")
        .sort(-pl.col("frequency") - pl.col("frequency_right"), "term")
        .group_by("cluster", later="cluster_right")
        .agg(shared=pl.len(), inclusion=pl.len() / pl.min_horizontal("size", "size_right").first(), terms="term")
        .with_columns(period=pl.lit(place, pl.Int64))
        for place, (earlier, later) in enumerate(pairwise(sized))
    ).sort("period", "cluster", "later")


def _continuity(overlaps: pl.DataFrame) -> float:
    """Return the share of the terms of two consecutive periods that go where most of their cluster goes."""
    most = overlaps.group_by("period", "cluster").agg(pl.col("shared").max())
    return float(most["shared"].sum()) / max(float(overlaps["shared"].sum()), 1)


def _clusters(terms: Terms, periods: list[_Period], members: list[pl.DataFrame], links: pl.DataFrame) -> pl.DataFrame:
    def described(place: int, held: pl.DataFrame) -> pl.DataFrame:
        term = pl.DataFrame({"term": terms.names}).with_row_index("column").join(held, "term")
        uses = terms.incidence[periods[place].rows][:, term["column"].to_numpy()].tocoo()
        pairs = pl.DataFrame({"paper": uses.row, "cluster": term["cluster"].gather(uses.col)}).unique()
        table = held.sort("cluster", -pl.col("frequency"), "term").group_by("cluster", maintain_order=True)
        name = pl.col("term").head(NAMING_TERMS).str.join(" · ")
        return table.agg(size=pl.len(), terms=pl.col("term").str.join("; "), name=name).with_columns(
            period=pl.lit(place, pl.Int64),
            papers=np.bincount(pairs["cluster"]),
        )

    def course(count: str, words: tuple[str, str, str], applies: pl.Expr) -> pl.Expr:
        return pl.when(applies).then(pl.col(count).fill_null(0).clip(0, 2).replace_strict(range(3), words))

    keys = ["period", "cluster"]
    heirs = links.group_by(keys).len("heirs")
    forebears = links.group_by(pl.col("period") + 1, cluster="later").len("forebears")
    table = pl.concat(described(place, held) for place, held in enumerate(members))
    table = table.join(heirs, keys, "left").join(forebears, keys, "left").sort(keys)
    origin = course("forebears", ("new", "continued", "merged"), pl.col("period") > 0)
    fate = course("heirs", ("dissolves", "continues", "splits"), pl.col("period") < len(periods) - 1)
    return table.select(*keys, "name", "size", "papers", origin.alias("origin"), fate.alias("fate"), "terms")


def _named_links(links: pl.DataFrame, clusters: pl.DataFrame, periods: pl.Series) -> pl.DataFrame:
    earlier = clusters.select("period", "cluster", "name")
    later = clusters.select(pl.col("period") - 1, later="cluster", later_name="name")
    links = (
        links.join(earlier, ["period", "cluster"]).join(later, ["period", "later"]).sort("period", "cluster", "later")
    )
    return links.select(
        periods.gather(links["period"]).alias("period"),
        "cluster",
        "name",
        later_period=periods.gather(links["period"] + 1),
        later_cluster="later",
        later_name="later_name",
        shared="shared",
        inclusion=pl.col("inclusion").round(3),
        terms=pl.col("terms").list.join("; "),
    )


def _summary(periods: pl.Series, clusters: pl.DataFrame, continuity: float, by_chance: list[float]) -> Note:
    fates = clusters["fate"].drop_nulls()
    continued, split, dissolved = ((fates == fate).sum() for fate in ("continues", "splits", "dissolves"))
    merged, new = ((clusters["origin"] == origin).sum() for origin in ("merged", "new"))
    chance = float(np.mean(by_chance))
    text = (
        f"Over {listing(periods, None)}, {continued} of {counted(len(fates), 'clusters')} of terms continued into the "
        f"next period, {split} split and {dissolved} dissolved; {merged} arose by merging, and {new} had no forebear. "
        f"Of the recurring terms {1 - continuity:.0%} changed cluster, against {1 - chance:.0%} with the years shuffled"
    )
    if 0 < 1 - continuity < 2 * (1 - chance):
        text += ", so a single split or merger may well be chance"
    return Note(text + ".", "period_flows")


def _newcomers(
    result: Result, terms: Terms, periods: list[_Period], members: list[pl.DataFrame], clusters: pl.DataFrame
) -> list[Note]:
    """Name the new clusters most of whose terms were too rare to be clustered before, and whose papers are more now."""
    found = []
    for place, cluster, name, papers in (
        clusters.filter(origin="new").select("period", "cluster", "name", "papers").rows()
    ):
        own = members[place].filter(cluster=cluster)
        is_new = 2 * own.join(members[place - 1], "term", "semi")["frequency"].sum() < own["frequency"].sum()
        holds, rows = terms.holders(own["term"]), periods[place].rows
        both = np.concatenate([periods[place - 1].rows, rows])
        if is_new and excess(holds[both], np.isin(both, rows), np.zeros_like(both)) > BEYOND_CHANCE:
            found.append((papers, f"{quoted(name)} in {periods[place].name}", rows[holds[rows]]))
    if not (found := sorted((each for each in found if each[0] >= LEAST_PAPERS), key=lambda each: -each[0])[:3]):
        return []
    named = listing([f"{text} ({papers:,} papers)" for papers, text, _ in found], None)
    rows = np.unique(np.concatenate([rows for *_, rows in found]))
    return [
        Note(f"New clusters of mostly new terms formed around {named}.", "period_flows", result.dataset.names[rows])
    ]


def _figure(periods: pl.Series, clusters: pl.DataFrame, links: pl.DataFrame) -> Figure:
    shown = clusters.sort("period", -pl.col("papers"), "cluster").filter(pl.row_index().over("period") < DRAWN)
    blocks = {(row["period"], row["cluster"]): Block(row["name"], row["size"]) for row in shown.iter_rows(named=True)}
    rows = links["period", "cluster", "later", "shared", "inclusion"].rows()
    bands = [
        Band((period, cluster), (period + 1, later), shared, inclusion, f"{inclusion:.2f}")
        for period, cluster, later, shared, inclusion in rows
        if (period, cluster) in blocks and (period + 1, later) in blocks
    ]
    return draw_alluvial(periods.to_list(), blocks, bands, inherited_colours(blocks, bands))
