"""Terms that nearly all come from one publisher, which may have added them from its own list."""

from __future__ import annotations

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import bdtrc

from clustrum import Dataset
from clustrum_plugins.corpus.terms.terms import Terms

LEAST_SHARE, LEAST_DOCUMENTS, CHANCE = 0.85, 5, 0.001
_COLUMNS = {"node": pl.String, "publisher": pl.String, "from_publisher": pl.Int64, "documents": pl.Int64}


def publisher_bound(dataset: Dataset, terms: Terms) -> pl.DataFrame:
    """Return a row for each term that is bound to one publisher, the commonest first; none if publishers are unknown.

    The columns: `node`, `publisher`, `from_publisher`, and the term's `documents` whose publisher is known.
    A term is bound if at least 85% of those, and 5, come from one publisher, and that publisher's share of the
    documents with terms would give so many less than once in 1,000 times (a binomial test).
    Publishers are tried as named, and with the imprints that share a DOI prefix as one.
    `terms` has a row of incidence for each document of the dataset.
    """
    found = [_bound(terms, publishers) for publishers in _publishers(dataset)]
    table = pl.concat([pl.DataFrame(schema=_COLUMNS), *found])
    table = table.sort("from_publisher", "node", descending=[True, False], maintain_order=True)
    return table.unique("node", keep="first", maintain_order=True)


def _publishers(dataset: Dataset) -> list[pl.Series]:
    """Return each document's publishing house, and its publisher as named."""
    documents = dataset.documents
    assert documents is not None
    name, doi = (
        documents[field]
        if documents.schema.get(field) == pl.String
        else pl.repeat(None, len(dataset), dtype=pl.String, eager=True)
        for field in ("publisher", "doi")
    )
    table = pl.DataFrame({"name": name.replace("", None), "prefix": doi.str.extract(r"(10\.\d+)/")})

    def usual(column: str, within: str) -> pl.Expr:
        return pl.when(pl.col(within).is_not_null()).then(pl.col(column).drop_nulls().mode().min().over(within))

    table = table.with_columns(prefix=pl.coalesce(usual("prefix", "name"), "prefix"))
    house = table.select(pl.coalesce(usual("name", "prefix"), "name", "DOI prefix " + pl.col("prefix"))).to_series()
    return [publishers for publishers in (house, table["name"]) if publishers.count()]


def _bound(terms: Terms, publishers: pl.Series) -> pl.DataFrame:
    rows = np.flatnonzero(publishers.is_not_null().to_numpy() & (np.diff(terms.incidence.indptr) > 0))
    if not len(rows):
        return pl.DataFrame(schema=_COLUMNS)
    names = publishers.gather(rows).unique().sort()
    of_row = names.search_sorted(publishers.gather(rows)).to_numpy()
    published = sparse.csr_array((np.ones(len(rows), np.int64), (of_row, rows)), (len(names), len(publishers)))
    counts = (published @ terms.incidence).tocoo()
    total = counts.sum(axis=0)[counts.col]
    chance = bdtrc(counts.data - 1, total, (np.bincount(of_row) / len(rows))[counts.row])
    kept = (counts.data >= np.maximum(LEAST_SHARE * total, LEAST_DOCUMENTS)) & (chance < CHANCE)
    columns = terms.names.gather(counts.col[kept]), names.gather(counts.row[kept]), counts.data[kept], total[kept]
    return pl.DataFrame(dict(zip(_COLUMNS, columns, strict=True)), _COLUMNS)
