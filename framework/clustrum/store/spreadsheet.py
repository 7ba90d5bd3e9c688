"""Writing CSV that a spreadsheet opens safely."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def write_csv(table: pl.DataFrame, file: Path) -> None:
    """Write a table with lists joined by "; " and with an apostrophe before text that would run as a formula."""
    import polars as pl
    from polars import selectors

    table = table.with_columns(selectors.list().cast(pl.List(pl.String)).list.join("; "))
    table = table.with_columns((selectors.categorical() | selectors.enum()).cast(pl.String))
    texts = (column for column in table.select(selectors.string()) if column.str.contains(_FORMULA_START).any())
    table = table.with_columns(column.str.replace(_FORMULA_START, "'$1") for column in texts)  # each is a copy
    table.columns = pl.Series(table.columns, dtype=pl.String).str.replace(_FORMULA_START, "'$1").to_list()
    # Excel reads UTF-8 only behind a byte-order mark, which plain ASCII can do without.
    accented = any(column.str.contains(r"[^\x00-\x7f]").any() for column in table.select(selectors.string()))
    table.write_csv(file, include_bom=accented)
