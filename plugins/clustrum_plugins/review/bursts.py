"""The years in which terms are far more frequent than usual."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from scipy import sparse
from scipy.special import bdtrc

from clustrum import Findings, Note, Result, Undefined
from clustrum.helpers import counted, legend_for, listing
from clustrum_plugins.corpus import Corpus, Terms, publisher_bound
from clustrum_plugins.evaluation import Clusters
from clustrum_plugins.numerics import places_of
from clustrum_plugins.review.charts import BLUE, GREY, PALE, chart_of_rows, type_size, year_axis
from clustrum_plugins.review.formatting import percent, quoted
from clustrum_plugins.review.kleinberg import burst_states, gains, runs_of
from clustrum_plugins.review.subjects import subjects_in_time
from clustrum_plugins.review.trend_test import false_discovery_rates
from clustrum_plugins.review.years import span, years_of

LEAST_YEARS, LEAST_PAPERS, LEVEL = 3, 30, 0.05
DRAWN, DRAWN_BOUND, NAMED = 25, 6, 3


def find_bursts(
    result: Result, field: str | None, min_papers: int, automaton: tuple[float, float], rng: np.random.Generator
) -> Findings:
    """Return the bursts, the strongest first. `automaton` is Kleinberg's s and gamma."""
    corpus, years = Corpus(result.dataset), years_of(Corpus(result.dataset))
    terms, what, compared = subjects_in_time(result, field, years, rng)
    compared.require(years, LEAST_YEARS, LEAST_PAPERS)
    rows = np.flatnonzero(compared.complete(years))
    uses = terms.lengths[rows]
    terms = terms.select((terms.incidence[rows].sum(axis=0) >= min_papers) & ~_of_false_hits(result, terms))
    each, place, totals = np.unique(years.of_papers[rows], return_inverse=True, return_counts=True)
    if not len(terms):
        raise Undefined(f"too few of the {what} recur over the years: export more records, with keywords and abstracts")
    of_year = sparse.csr_array((np.ones(len(rows), np.int32), (place, rows)), (len(each), len(corpus)))
    exposures = (totals, np.bincount(place, uses), years.papers[each - years.all[0]])
    table = _bursts(terms.names, (of_year @ terms.incidence).toarray().T, exposures, each, *automaton)
    held = _papers_of(table, terms, np.where(compared.papers, years.of_papers, 0))
    table = table.with_columns(publisher_bound=_publishers(corpus, terms, table["term"], held))
    captions = {
        "bursts": "Spans of years in which a term is far more frequent than usual, by Kleinberg's strength. Shares are "
        f"of the {compared.noun}. A burst that is not significant could be due to chance among so many terms. The "
        f"last column names the publisher that nearly all of the papers come from. The terms are {what}. "
        f"{compared.left_out(years)}".rstrip()
    }
    figures = {}
    if len(table):
        shown = table.sort("beyond_chance", descending=True, maintain_order=True)
        is_bound = pl.col("publisher_bound").is_not_null()
        shown = shown.filter(~is_bound | (is_bound.cum_sum() <= DRAWN_BOUND)).head(DRAWN)
        figures["term_bursts"] = _draw(shown.sort("first_year", "last_year", maintain_order=True))
        captions["term_bursts"] = (
            "The strongest bursts, with the papers in each. A pale one could be chance. A hatched one is "
            f"nearly all from one publisher, which may have added the term. The terms are {what}."
        )
    notes = _notes(corpus, table.with_row_index("burst"), held, len(terms), compared.noun)
    return Findings(tables={"bursts": table}, figures=figures, captions=captions, notes=notes, facts={"terms": what})


def _bursts(
    names: pl.Series, counts: np.ndarray, exposures: Sequence[np.ndarray], years: np.ndarray, ratio: float, gamma: float
) -> pl.DataFrame:
    """`exposures` are each year's compared papers, their terms, and all its papers.

    A burst must be beyond chance by each, or longer lists of terms or missing ones could explain it.
    """
    totals = exposures[0]
    gain = gains(counts, totals, ratio)
    term, start, stop = runs_of(burst_states(gain, gamma))

    def summed(values: np.ndarray) -> np.ndarray:
        reached = np.pad(np.broadcast_to(values, gain.shape)[term].cumsum(axis=1), ((0, 0), (1, 0)))
        return reached[np.arange(len(term)), stop] - reached[np.arange(len(term)), start]

    papers, among, overall = summed(counts), summed(totals), counts.sum(axis=1)[term]
    spans = len(years) * (len(years) + 1) / 2
    expected = np.max([summed(each) / each.sum() for each in exposures], axis=0)
    p = false_discovery_rates(bdtrc(papers - 1, overall, expected) * spans, len(names))
    columns = {
        "term": names.gather(term),
        "first_year": years[start],
        "last_year": years[stop - 1],
        "ongoing": stop == len(years),
        "strength": summed(gain).round(2),
        "papers": papers,
        "share": papers / among,
        "share_otherwise": (overall - papers) / np.maximum(totals.sum() - among, 1),
        "p_adjusted": p,
        "beyond_chance": p < LEVEL,
    }
    return pl.DataFrame(columns).sort("strength", "term", "first_year", descending=[True, False, False])


def _of_false_hits(result: Result, terms: Terms) -> np.ndarray:
    """Say which terms stand mostly in the papers of unrelated themes."""
    if "unrelated" not in result.tables:
        return np.zeros(len(terms), bool)
    themes = Clusters.of(result)
    return 2 * terms.incidence[np.append(themes.is_unrelated, False)[themes.of_papers]].sum(axis=0) > terms.frequency


def _papers_of(bursts: pl.DataFrame, terms: Terms, years: np.ndarray) -> sparse.csr_array:
    """Return a column for each burst, which marks its papers."""
    uses = terms.incidence[:, places_of(bursts["term"], terms.names)].tocoo()
    first, last = (bursts[end].to_numpy()[uses.col] for end in ("first_year", "last_year"))
    within = (first <= years[uses.row]) & (years[uses.row] <= last)
    return sparse.csr_array((uses.data[within], (uses.row[within], uses.col[within])), uses.shape)


def _publishers(corpus: Corpus, terms: Terms, names: pl.Series, held: sparse.csr_array) -> pl.Series:
    """Return the publisher that each burst is bound to. Authors may long have used a word that a publisher now adds."""
    numbers = pl.int_range(len(names), eager=True).cast(pl.String)
    both = Terms(pl.concat(["term " + terms.names, numbers]), sparse.hstack([terms.incidence, held], format="csr"))
    bound = publisher_bound(corpus.dataset, both)
    of_term, of_burst = (
        each.replace_strict(bound["node"], bound["publisher"], default=None, return_dtype=pl.String)
        for each in ("term " + names, numbers)
    )
    return of_term.fill_null(of_burst)


def _notes(corpus: Corpus, table: pl.DataFrame, held: sparse.csr_array, n_terms: int, noun: str) -> list[Note]:
    def note(text: str, bursts: pl.DataFrame) -> Note:
        return Note(text, "term_bursts", corpus.ids.filter(held[:, bursts["burst"].to_numpy()].sum(axis=1) > 0))

    def described(bursts: pl.DataFrame) -> str:
        rows = bursts.select("term", "first_year", "last_year", "share", "share_otherwise").rows()
        parts = [
            f"{quoted(term)} in {span(first, last)} ({percent(share)}{'' if place else ' of the ' + noun}, against "
            f"{percent(otherwise)}{'' if place else ' in other years'})"
            for place, (term, first, last, share, otherwise) in enumerate(rows)
        ]
        return listing(parts, None)

    clear = table.filter("beyond_chance")
    if not len(clear):
        return [Note(f"Of {counted(n_terms, 'recurring terms')}, none has a significant burst.", "bursts")]
    own, bound = clear.filter(pl.col("publisher_bound").is_null()), clear.drop_nulls("publisher_bound")
    notes = []
    for ongoing, kind in ((False, "past"), (True, "ongoing")):
        if len(bursts := own.filter(ongoing=ongoing).head(NAMED)):
            start = f"The strongest {kind} bursts are" if len(bursts) > 1 else f"The one clear {kind} burst is"
            notes.append(note(f"{start} {described(bursts)}.", bursts))
    if len(bound):
        named = listing([quoted(term) for term in bound["term"].unique(maintain_order=True)])
        text = f"For {named}, a burst may reflect indexing and not research: nearly all its papers have one publisher."
        notes.append(note(text, bound))
    return notes


def _draw(bursts: pl.DataFrame) -> Figure:
    figure, axes = chart_of_rows(bursts["term"])
    bursts = bursts.with_row_index().with_columns(length=pl.col("last_year") - pl.col("first_year") + 1)
    is_bound, is_clear = pl.col("publisher_bound").is_not_null(), pl.col("beyond_chance")
    kinds: dict[str, tuple[pl.Expr, dict[str, Any]]] = {
        "Significant": (is_clear & ~is_bound, {"color": BLUE}),
        "Not significant": (~is_clear & ~is_bound, {"color": PALE, "alpha": 0.5}),
        "From one publisher": (is_bound, {"color": "white", "edgecolor": GREY, "hatch": "////", "linewidth": 0.6}),
    }
    for label, (which, style) in kinds.items():
        if len(some := bursts.filter(which)):
            bars = axes.barh(some["index"], some["length"], 0.62, some["first_year"] - 0.5, label=label, **style)
            axes.bar_label(bars, [f"{count:,}" for count in some["papers"]], size=7, padding=2, color="0.35")
    first, last = bursts["first_year"].to_numpy().min(), bursts["last_year"].to_numpy().max()
    axes.set_xlim(first - 0.7, last + 0.6 + 0.1 * (last - first + 1))
    year_axis(axes)
    axes.grid(axis="y", color="0.92", linewidth=0.6)
    legend_for(figure, *axes.get_legend_handles_labels(), type_size())
    return figure
