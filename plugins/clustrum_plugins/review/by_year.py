"""The leading words, authors, sources, institutions and countries, year by year."""

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Findings, Note, Result, Undefined
from clustrum.helpers import listing
from clustrum_plugins.corpus import Corpus, Terms, publisher_bound
from clustrum_plugins.review import charts
from clustrum_plugins.review.fields import ACTORS, actors_of
from clustrum_plugins.review.formatting import quoted, with_counts
from clustrum_plugins.review.subjects import noun_of, subjects_of
from clustrum_plugins.review.years import Years, years_of

LISTED, DRAWN, DRAWN_WORDS, NAMED = 100, 12, 20, 5
_SINGULAR = {"sources": "source", "authors": "author", "institutions": "institution", "countries": "country"}
_CIRCLES = "A circle's area follows the papers of that year, and their sum is on the right."


def production(corpus: Corpus) -> Findings:
    """Return a table and a figure for each kind of actor that the records have."""
    years, findings = years_of(corpus), Findings()
    for kind, one in _SINGULAR.items():
        if terms := actors_of(corpus, kind):
            names = corpus.terms(ACTORS[kind])["name"].head(LISTED)
            counts, table, figure = _counts(terms, names, years), f"{one}_years", f"{kind}_by_year"
            findings |= Findings(
                tables={table: _long(one, names, counts, terms, years)},
                captions={table: f"The papers by year of the {len(names):,} leading {kind}. {_share(kind)}"},
            )
            if _has_course(counts[:DRAWN]):
                findings |= Findings(
                    figures={figure: charts.by_year(names[:DRAWN], years.all, counts[:DRAWN])},
                    captions={figure: f"The leading {kind} by year. {_CIRCLES}"},
                )
    if not findings.tables:
        raise Undefined("the records have no sources, authors or addresses: export full records")
    return findings


def commonest_words(result: Result, field: str | None) -> Findings:
    """Return the commonest terms, and their papers by year."""
    corpus = Corpus(result.dataset)
    years, (terms, what, _) = years_of(corpus), subjects_of(result, field)
    table = pl.DataFrame({"term": terms.names, "papers": terms.frequency, "search_term": terms.is_searched})
    table = table.filter(pl.col("papers") > 1).sort("papers", "term", descending=[True, False]).head(LISTED)
    if table.is_empty():
        raise Undefined(f"no two papers share one of their {what}")
    counts = _counts(terms, table["term"], years)
    median = years.all[(2 * counts.cumsum(axis=1) >= counts.sum(axis=1, keepdims=True)).argmax(axis=1)]
    bound = publisher_bound(corpus.dataset, terms).select(term="node", publisher_bound="publisher")
    table = table.with_columns(
        share=pl.col("papers") / terms.covered,
        median_year=pl.Series(median * (counts.sum(axis=1) > 0)).replace(0, None),
    ).join(bound, "term", "left", maintain_order="left")

    is_own = ~table["search_term"].to_numpy()
    drawn, drawn_counts = table.filter(is_own).head(DRAWN_WORDS), counts[is_own][:DRAWN_WORDS]
    noun = noun_of(what)
    caption = f"The commonest {noun}, by year. {_CIRCLES}"
    caption += "" if is_own.all() else " The figure leaves out those that are common to the whole corpus."
    if drawn["publisher_bound"].count():
        caption += " † marks a term that nearly always comes from one publisher, and may be its index term."
    figures = {}
    if _has_course(drawn_counts):
        names = drawn.select(pl.when(pl.col("publisher_bound").is_null()).then("term").otherwise(pl.col("term") + " †"))
        figures["commonest_words"] = charts.by_year(names.to_series(), years.all, drawn_counts)
    first = drawn.filter(pl.col("publisher_bound").is_null()).head(NAMED)
    named = with_counts(zip(map(quoted, first["term"]), first["papers"], strict=True), "papers")
    general = listing(map(quoted, table.filter("search_term")["term"]))
    text = f"Apart from {general}, common to the whole corpus, the" if general else "The"
    text += f" commonest {noun} are {named}."
    return Findings(
        tables={"commonest_words": table, "words": _long("term", table["term"], counts, terms, years)},
        figures=figures,
        captions={"commonest_words": caption, "words": f"The papers by year of the commonest {noun}. {_share(noun)}"},
        notes=[Note(text, "commonest_words", corpus.ids.filter(terms.holders(first["term"])))] if named else [],
        facts={"terms": what},
    )


def _share(kind: str) -> str:
    return f"Share is of that year's papers that have any {kind}."


def _counts(terms: Terms, names: pl.Series, years: Years) -> np.ndarray:
    """Return the papers of each named term in each of the years."""
    held = sparse.csc_array(terms.only(names))
    return np.array([years.count(held[:, [column]].toarray().ravel() > 0) for column in range(len(names))])


def _has_course(counts: np.ndarray) -> bool:
    return bool(np.count_nonzero(counts.sum(axis=0)) > 1)


def _long(heading: str, names: pl.Series, counts: np.ndarray, terms: Terms, years: Years) -> pl.DataFrame:
    row, column = np.nonzero(counts)
    papers = counts[row, column]
    share = papers / years.count(terms.lengths > 0)[column]
    return pl.DataFrame({heading: names.gather(row), "year": years.all[column], "papers": papers, "share": share})
