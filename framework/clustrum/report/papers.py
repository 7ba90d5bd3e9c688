"""The papers behind a graph's nodes."""

import numpy as np
import polars as pl

from clustrum.runs.naming import clipped
from clustrum.values.nodes import without_markup

_CITED = "citations"
_LONGEST = {"title": 500, "authors": 20_000, "venue": 80, "doi": 120}


def reading_order(documents: pl.DataFrame) -> np.ndarray:
    """Return the documents' rows: the most cited first where citations are known, and then the newest."""
    keys = [_whole_number(documents, name) for name in (_CITED, "year") if name in documents.columns]
    if not keys:
        return np.arange(len(documents))
    order = pl.arg_sort_by(keys, descending=True, nulls_last=True, maintain_order=True)
    return documents.select(order).to_series().to_numpy()


def order_in_words(documents: pl.DataFrame) -> str:
    """Say what `reading_order` puts first, or nothing if it keeps the order given."""
    return "most cited" if _CITED in documents.columns else "newest" if "year" in documents.columns else ""


def describe_papers(documents: pl.DataFrame, rows: np.ndarray, *, all_authors: bool = False) -> pl.DataFrame:
    """Return `title`, `authors`, `year`, `venue`, `doi` and `cited` of some documents. An id stands in for a title."""
    chosen = documents.select(name for name in ("id", "year", _CITED, *_LONGEST) if name in documents.columns)[rows]
    authors = _text(chosen, "authors")
    if not all_authors and isinstance(chosen.schema.get("authors"), pl.List):
        names = pl.col("authors").cast(pl.List(pl.String))
        authors = pl.when(names.list.len() > 2).then(names.list.first() + " et al.").otherwise(authors)
    return chosen.select(
        title=pl.coalesce(without_markup(chosen.with_columns(title=_text(chosen, "title"))["title"]), "id"),
        authors=authors if all_authors else clipped(authors, 80),
        year=_whole_number(chosen, "year"),
        venue=_text(chosen, "venue"),
        doi=_text(chosen, "doi"),
        cited=_whole_number(chosen, _CITED),
    ).with_columns(clipped(pl.col(name), length) for name, length in _LONGEST.items())


def _text(documents: pl.DataFrame, name: str) -> pl.Expr:
    if name not in documents.columns:
        return pl.lit(None, pl.String)
    if isinstance(documents.schema[name], pl.List):
        return pl.col(name).cast(pl.List(pl.String)).list.join("; ")
    return pl.col(name).cast(pl.String)


def _whole_number(documents: pl.DataFrame, name: str) -> pl.Expr:
    is_number = name in documents.columns and documents.schema[name].is_numeric()
    return (pl.col(name) if is_number else _text(documents, name)).cast(pl.Int64, strict=False)
