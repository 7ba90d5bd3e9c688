"""Who publishes, and where: sources, authors, institutions and countries, with their papers and citations."""

import numpy as np
import polars as pl

from clustrum import Dataset, UserError
from clustrum_plugins.toolkit.terms.cut_lists import cut_references
from clustrum_plugins.toolkit.terms.terms import Terms, field_terms, filled_cells
from clustrum_plugins.toolkit.wording import EXPORTING_REFERENCES
from clustrum_plugins.toolkit.years import known_years

FIELDS = {"sources": "venue", "authors": "authors", "institutions": "institutions", "countries": "countries"}


def has(dataset: Dataset, field: str) -> bool:
    """Say whether any document has a value in a field."""
    documents = dataset.documents
    return documents is not None and field in documents.columns and filled_cells(documents[field]) > 0


def lack_of_references(dataset: Dataset) -> str | None:
    """Say why nothing can be made of the references, and what to export; None if they are there and whole."""
    assert dataset.documents is not None
    return cut_references(dataset.documents) if has(dataset, "references") else EXPORTING_REFERENCES


def citations_of(dataset: Dataset) -> pl.Series:
    """Return each document's citations, or null where its database does not count them."""
    documents = dataset.documents
    assert documents is not None
    if not has(dataset, "citations"):
        return pl.repeat(None, len(documents), dtype=pl.Int64, eager=True).alias("citations")
    count = pl.col("citations").cast(pl.Int64, strict=False)
    if "database" in documents.columns:  # Scopus leaves the cell of an uncited paper empty
        is_scopus = pl.col("database") == "Scopus"
        count = count.fill_null(pl.when(is_scopus, count.filter(is_scopus).count() > 0).then(0))
    return documents.select(count).to_series()


def actors_of(dataset: Dataset, kind: str) -> Terms | None:
    """Return the sources, authors, institutions or countries of the documents, if they have any."""
    if not has(dataset, FIELDS[kind]):
        return None
    try:
        terms = field_terms(dataset, kind if kind == "countries" else f"distinct_{kind}")
    except UserError:  # the cells hold only blanks
        return None
    return terms if len(terms) else None


def holdings(terms: Terms) -> pl.DataFrame:
    """Return a row for each `paper` and each `term` of it, with the paper's number of terms as `among`."""
    among = np.diff(terms.incidence.indptr)
    paper = np.repeat(np.arange(len(among)), among)
    return pl.DataFrame({"paper": paper, "term": terms.incidence.indices, "among": among[paper]})


def ranking(dataset: Dataset, terms: Terms, *, with_collaboration: bool = False) -> pl.DataFrame:
    """Return a row for each of the terms, those with most papers first."""
    assert dataset.documents is not None
    held = holdings(terms)
    held = held.with_columns(citations_of(dataset)[held["paper"]], known_years(dataset.documents)[held["paper"]])
    cited = pl.col("citations")
    held = held.sort("term", "citations", descending=[False, True], nulls_last=True)
    place = pl.row_index() - pl.col("term").search_sorted(pl.col("term")) + 1
    alone = (pl.col("among") == 1).sum()
    collaboration = {"single_country": alone, "multi_country": pl.len() - alone} if with_collaboration else {}
    table = (
        held.with_columns(in_core=cited >= place)
        .group_by("term")
        .agg(
            papers=pl.len(),
            fractional=(1 / pl.col("among")).sum().round(4),
            citations=pl.when(cited.count() > 0).then(cited.sum()),
            mean_citations=cited.mean().round(2),
            h_index=pl.when(cited.count() > 0).then(pl.col("in_core").sum()),
            first_year=pl.col("year").min(),
            last_year=pl.col("year").max(),
            **collaboration,
        )
    )
    table = table.select(terms.names.gather(table["term"]).alias("name"), pl.exclude("term"))
    return table.sort(
        "papers", "fractional", "citations", "name", descending=[True, True, True, False], nulls_last=True
    )


def papers_with(dataset: Dataset, terms: Terms, names: pl.Series) -> pl.Series:
    """Return the ids of the documents that have any of the named terms."""
    return dataset.names.filter(terms.incidence @ terms.names.is_in(names.implode()).to_numpy() > 0)
