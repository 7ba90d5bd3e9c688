"""Which spellings of a journal, a series or a book are one source."""

import numpy as np
import polars as pl

from clustrum.helpers import Integers
from clustrum_plugins.corpus.identity.letter_case import usual_case
from clustrum_plugins.corpus.identity.spelling import folded, gist, same_source

_NO_SOURCE = r"^(?:thesis|working paper|communication|in press|unpub|no title|technical report|tech rep|https?|www)\b"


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


def cited_sources(parts: pl.DataFrame) -> pl.Series:
    """Return one name for each reference's source.

    Two are one if one abbreviates the other, and a work is cited with both or their volumes fall in the same years.
    """
    key, founded = pl.col("key"), pl.col("year") - pl.col("volume").cast(pl.Int32, strict=False)
    named = parts.select("work", "source", "uses", key=gist(parts["source"]), founded=founded)
    named = named.with_columns(key=pl.when(~key.str.contains(_NO_SOURCE)).then(key))
    spelt = named.drop_nulls("key").group_by("key", "source").agg(pl.col("uses").sum())
    keys = (
        spelt.sort("uses", "source", descending=True)
        .group_by("key")
        .agg(pl.col("source").first(), pl.col("uses").sum())
    )
    keys = keys.sort("uses", "key", descending=True).with_row_index("place")
    ranked = named.join(keys.select("key", "place"), "key").select("work", "key", "place").unique().sort("place")
    runs = named.drop_nulls(["key", "founded"]).join(keys.select("key", "place"), "key").sort("place")
    stems = key.str.replace_all(r"([^ ]{3})[^ ]*", "$1")
    runs = runs.select("key", "place", work=pl.struct(stems, "founded").hash()).filter(key.str.contains(" "))
    leaders = {"leader": key.first().over("work"), "to": pl.col("place").first().over("work")}
    pairs = pl.concat([each.select("key", "place", **leaders) for each in (ranked, runs)])
    target = np.arange(len(keys))
    for name, place, leader, to in pairs.filter(key != pl.col("leader")).unique().sort("place", "to").iter_rows():
        if target[place] == place and same_source(name, leader, may_be_cut=len(min(name, leader, key=len)) <= 20):
            target[place] = target[to]
    shown = keys.select("key", shown=usual_case(keys["source"]).gather(target))
    return named.join(shown, "key", "left", maintain_order="left")["shown"]
