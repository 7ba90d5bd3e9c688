"""Who publishes, and where: sources, authors, institutions and countries, with their papers and citations."""

from __future__ import annotations

import numpy as np
import polars as pl

from clustrum import Dataset
from clustrum_plugins.review.years import known_years
from clustrum_plugins.toolkit.terms.people import same_people, short_names
from clustrum_plugins.toolkit.terms.spelling import folded
from clustrum_plugins.toolkit.terms.terms import Terms, column_terms, field_terms, filled_cells

FIELDS = {"sources": "venue", "authors": "authors", "institutions": "institutions", "countries": "countries"}


def has(dataset: Dataset, field: str) -> bool:
    """Say whether any document has a value in a field."""
    documents = dataset.documents
    return documents is not None and field in documents.columns and filled_cells(documents[field]) > 0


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
    documents, field = dataset.documents, FIELDS[kind]
    if documents is None or not has(dataset, field):
        return None

    def read() -> Terms:
        if kind == "sources":  # one name, whatever commas and semicolons it has
            return column_terms(documents.select(pl.concat_list(field)).to_series())
        if kind == "authors" and documents.schema[field] == pl.List(pl.String):
            return _people(documents)
        return field_terms(dataset, field)

    terms = dataset.memo(("actors", kind), read)
    return terms if len(terms) else None


def _people(documents: pl.DataFrame) -> Terms:
    """Tell authors apart by family name, initials and first given name.

    Initials alone would make one prolific author of all who are called Wang, Y. Full names alone would part an author's
    early papers, which have only initials, from the later ones. So initials join a given name if they fit only one.
    """
    if documents.schema.get("short_authors") != pl.List(pl.String):
        documents = documents.with_columns(short_authors=short_names(documents["authors"]))
    full, short = pl.col("authors"), pl.col("short_authors")
    named = documents.select(
        pl.row_index("paper"), full=full, short=pl.when(short.list.len() == full.list.len()).then(short).otherwise(full)
    )
    named = named.explode("full", "short", empty_as_null=False, keep_nulls=False).drop_nulls()
    spellings = named["short"].value_counts().sort("short")
    one_spelling = same_people(spellings["short"], spellings["count"].cast(pl.Int32).to_numpy())
    given = folded(named["full"].str.extract(r"^(?:[^,]*, *)?(\p{L}*)"))
    is_spelt_out = (given.str.len_chars() > 1) & (_letters(named["full"]) != _letters(named["short"]))
    named = named.with_columns(
        short=pl.col("short").replace_strict(spellings["short"], one_spelling), given=pl.when(is_spelt_out).then(given)
    )
    only = pl.when(pl.col("given").drop_nulls().n_unique() == 1).then(pl.col("given").max()).over("short")
    named = named.with_columns(person=pl.struct("short", pl.col("given").fill_null(only)).rank("dense"))
    usual = (
        named.group_by("person", "full").len().sort("len", "full").group_by("person").agg(name=pl.col("full").last())
    )
    lists = named.join(usual, "person").group_by("paper").agg("name")
    papers = documents.select(pl.row_index("paper")).join(lists, "paper", "left", maintain_order="left")
    return column_terms(papers["name"].alias("person"))


def _letters(names: pl.Series) -> pl.Series:
    return folded(names).str.replace_all(r"\P{L}", "")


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
