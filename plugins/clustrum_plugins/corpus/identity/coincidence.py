"""How easily two strangers' papers would have as much in common as two given ones."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from clustrum.helpers import Integers

_PAIRS_AT_ONCE = 50_000
_MOST_VALUES = 100  # of one paper: thousands of co-authors say nothing of any one of them


def values_of(documents: pl.DataFrame, field: str) -> pl.DataFrame:
    """Return each `paper` with each `value` that it has in a field, as a number that ignores case."""
    dtype = documents.schema.get(field)
    if dtype not in (pl.String, pl.List(pl.String)):
        return pl.DataFrame(schema={"paper": pl.UInt32, "value": pl.UInt64})
    held = documents.select(pl.row_index("paper"), value=field)
    held = held if dtype == pl.String else held.explode("value", empty_as_null=False)
    return held.drop_nulls().with_columns(pl.col("value").str.to_lowercase().hash())


def chance(held: pl.DataFrame, papers: int, ends: Integers, own: pl.DataFrame | None = None) -> NDArray[np.float64]:
    """Return, for each pair of papers, the chance that a third shares with the one a value as rare as the other does.

    It is infinite where they share none, and NaN where either has none.
    held: each `paper` and `value`. ends: the pairs, as two rows. own: two columns of values that each pair may not use.
    """
    held = held.unique(maintain_order=True).filter(pl.int_range(pl.len()).over("paper") < _MOST_VALUES)
    values, column = np.unique(held["value"].to_numpy(), return_inverse=True)
    matrix = sparse.csr_array((np.ones(len(held), bool), (held["paper"].to_numpy(), column)), (papers, len(values)))
    counts = np.diff(matrix.indptr)
    share = (np.bincount(column) - 1).clip(1) / max(held["paper"].n_unique() - 1, 1)
    barred = None if own is None else own.to_numpy()
    rarest = np.full(ends.shape[1], np.inf)
    for pair, shared in _shared(matrix, ends):
        counted = slice(None) if barred is None else (barred[pair] != values[shared, None]).all(axis=1)
        np.minimum.at(rarest, pair[counted], share[shared[counted]])
    tries = counts[ends].min(axis=0) - (own is not None)
    found = np.minimum(rarest * np.maximum(tries, 1), np.where(np.isinf(rarest), np.inf, 1))
    return np.where((tries > 0) | np.isfinite(rarest), found, np.nan)


def _shared(matrix: sparse.csr_array, ends: Integers) -> Iterator[tuple[Integers, Integers]]:
    for start in range(0, ends.shape[1], _PAIRS_AT_ONCE):
        first, second = ends[:, start : start + _PAIRS_AT_ONCE]
        both = matrix[first].multiply(matrix[second]).tocoo()
        yield start + both.row, both.col
