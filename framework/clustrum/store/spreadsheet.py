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

    table = table.with_columns(
        selectors.list().cast(pl.List(pl.String)).list.join("; "),
        (selectors.categorical() | selectors.enum()).cast(pl.String),
    )
    texts = selectors.string()
    risky = [each.name for each in table.select(texts.str.contains(_FORMULA_START).any()) if each.item()]
    table = table.with_columns(table[name].str.replace(_FORMULA_START, "'$1") for name in risky)  # each is a copy
    table.columns = pl.Series(table.columns, dtype=pl.String).str.replace(_FORMULA_START, "'$1").to_list()
    # Excel reads UTF-8 only behind a byte-order mark, which plain ASCII can do without.
    accented = any(each.item() for each in table.select((texts.str.len_bytes() > texts.str.len_chars()).any()))
    table.write_csv(file, include_bom=accented)
