"""Which spellings of a journal, a series or a book are one source."""

import polars as pl

from clustrum.helpers import Integers
from clustrum_plugins.corpus.identity.spelling import folded


def source_keys(names: pl.Series) -> pl.Series:
    """Return each source's name without case, accents, punctuation or a leading article; `&` is `and`."""
    keys = folded(names).str.strip_prefix("the ")
    return keys.zip_with(keys != "", names)


def same_sources(names: pl.Series, uses: Integers, duplicates: pl.DataFrame | None) -> pl.Series:
    """Return for each spelling the commonest of its source, where `duplicates` is the table of merged records."""
    keys = source_keys(names)
    if duplicates is not None and duplicates.schema.get("venue") == pl.String:
        pairs = duplicates.filter(decision="merged").select("venue", "other_venue").drop_nulls()
        keys = keys.replace(_renamed_sources(pairs))
    table = pl.DataFrame({"name": names, "uses": uses, "key": keys})
    return table.select(pl.col("name").sort_by("uses", "name").last().over("key"))["name"]


def _renamed_sources(pairs: pl.DataFrame) -> dict[str, str]:
    """Join two names of one paper's source if, without final brackets, one is the other or its start, and no third's.

    One database names a conference where another names its series, and that must not make all its conferences one.
    """
    one, other = (source_keys(names.str.replace(r"(.) \([^()]*\)$", "$1")) for names in pairs)
    stems = pl.DataFrame({"short": one.zip_with(one < other, other), "long": other.zip_with(one < other, one)})
    short, long = pl.col("short"), pl.col("long")
    keys = stems.with_columns(*map(source_keys, pairs)).filter((long + " ").str.starts_with(short + " "))
    keys = keys.filter(pl.col("venue") != pl.col("other_venue")).filter(long.n_unique().over(short) == 1)
    roots = keys.unpivot(pairs.columns, index="long").select("value", "long").unique()
    return dict(roots.filter(pl.col("value").is_unique()).rows())
