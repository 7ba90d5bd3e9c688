"""One paper in several databases: which record is believed, and how far the databases overlap."""

import polars as pl

from clustrum.helpers import Integers
from clustrum_plugins.readers.records.dialects import dialects

PREFERRED = ("Web of Science", "Scopus", "PubMed", "zbMATH")
OVERLAP = "How many documents each database alone, or several together, held before any screening."


def database_rank(records: pl.DataFrame, of_format: pl.Expr) -> pl.Expr:
    """Return the rank of each record's database, which BibTeX and RIS do not show by their format."""
    if records.schema.get("database") != pl.String:
        return of_format
    ranks = {each.source: each.rank for each in reversed(dialects().values()) if each.source in PREFERRED}
    return pl.col("database").replace_strict(ranks, default=of_format, return_dtype=pl.Int8)


def fullest_names(records: pl.DataFrame) -> list[pl.Expr]:
    """Return, for a paper's records with the best first, the authors as the one that spells them out most has them."""
    if records.schema.get("authors") != pl.List(pl.String):
        return []
    count = pl.col("authors").list.len()
    letters = pl.col("authors").list.join("").str.count_matches(r"\p{L}").fill_null(0)
    fullest = (letters * (count == count.first(ignore_nulls=True)).fill_null(False)).arg_max()
    return [
        pl.col(name).get(fullest).fill_null(pl.col(name).first(ignore_nulls=True))
        for name in ("authors", "short_authors")
        if name in records.columns
    ]


def overlap(records: pl.DataFrame, paper: Integers) -> pl.DataFrame:
    """Return the number of `documents` in each combination of `databases`; no rows unless all are known, and differ."""
    named = records.get_column("database", default=pl.Series(dtype=pl.String))
    if named.dtype != pl.String or named.has_nulls() or named.n_unique() < 2:
        return pl.DataFrame()
    held = pl.DataFrame({"paper": paper, "databases": named}).unique().sort("databases").group_by("paper").agg(pl.all())
    counts = held.group_by(pl.col("databases").list.join("; ")).len("documents")
    return counts.sort(pl.col("databases").str.count_matches("; "), "databases")
