"""The order of named nodes, which must not depend on the order of the lines that named them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import polars as pl


def row_names(n: int) -> pl.Series:
    """Return the names of objects that have none: their row numbers from 0, as text."""
    import polars as pl

    return pl.int_range(n, eager=True).cast(pl.String)


def natural_order(names: pl.Series) -> np.ndarray:
    """Return the indices that sort names as text, but with a final number by its value: p2 stands before p10."""
    import polars as pl

    if names.equals(row_names(len(names))):  # a million row numbers need no sorting
        return np.arange(len(names))
    keys = pl.DataFrame({"stem": names.str.strip_chars_end("0123456789"), "size": names.str.len_bytes(), "name": names})
    return keys.select(pl.arg_sort_by(keys.columns)).to_series().to_numpy()


def places_of(names: pl.Series, among: pl.Series) -> np.ndarray:
    """Return the place of each name among unique others, which must hold them all."""
    return names.replace_strict(among, np.arange(len(among))).to_numpy()


def distinct_rows(names: pl.Series) -> np.ndarray:
    """Return the first row of each name, in natural order. A resample repeats documents."""
    rows = names.arg_unique().to_numpy()
    return rows[natural_order(names.gather(rows))]
