"""Tables that spread one document's list over several columns."""

import re
from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from clustrum_plugins.corpus import LIST_MARKS, split_terms
from clustrum_plugins.readers.records.dialects import plain

_NUMBERED = re.compile(r"(.*[^\W\d_])[\W_]*[0-9]{1,2}\W?")  # "Keyword 2"; a repeated heading is read as "Keywords_2"


def numbered_columns(headings: Iterable[str], name: str) -> list[str]:
    """Return the columns that continue a list, as `Keyword 1` and `Keyword 2` do `keywords`."""
    stems = (plain(name), plain(name).removesuffix("s"))
    return [heading for heading in headings if _stem(heading) in stems]


@lru_cache(maxsize=4096)
def _stem(heading: str) -> str | None:
    numbered = _NUMBERED.fullmatch(heading)
    return plain(numbered[1]) if numbered else None


def has_stray_commas(cells: pl.Series) -> bool:
    """Say whether commas are in some cells but not in most. Where a cell is meant for one term, they belong to it."""
    if cells.dtype != pl.String or not 0 < 2 * cells.str.contains(",", literal=True).sum() <= cells.count():
        return False
    return not cells.str.contains_any(LIST_MARKS).any()


def joined_terms(columns: list[pl.Series], field: str, separator: str | None) -> pl.Series:
    """Return one list for each row, of the terms in all these columns."""

    def terms(cells: pl.Series) -> pl.Series:
        return split_terms(cells, field, separator or (";" if has_stray_commas(cells) else None)).fill_null([])

    lists = pl.select(pl.concat_list(map(terms, columns))).to_series()
    return pl.select(pl.when(lists.list.len() > 0).then(lists)).to_series()
