"""Which authors of a corpus are one person, although some papers give only their initials."""

import polars as pl

from clustrum_plugins.toolkit.terms.people import same_people, short_names
from clustrum_plugins.toolkit.terms.spelling import folded


def distinct_authors(documents: pl.DataFrame) -> pl.Series:
    """Return each paper's authors, told apart by family name, initials and first given name.

    Initials alone would make one prolific author of all who are called Wang, Y. Full names alone would part an author's
    early papers, which have only initials, from the later ones. So initials join a given name if they fit only one.
    """
    if documents.schema.get("short_authors") != pl.List(pl.String):
        documents = documents.with_columns(short_authors=short_names(documents["authors"]))
    full, short = pl.col("authors"), pl.col("short_authors")
    named = documents.select(
        pl.row_index("paper"), full=full, short=pl.when(short.list.len() == full.list.len()).then(short).otherwise(full)
    )
    named = named.explode("full", "short", empty_as_null=False, keep_nulls=False).drop_nulls()
    spellings = named["short"].value_counts().sort("short")
    one_spelling = same_people(spellings["short"], spellings["count"].cast(pl.Int32).to_numpy())
    given = folded(named["full"].str.extract(r"^(?:[^,]*, *)?(\p{L}*)"))
    is_spelt_out = (given.str.len_chars() > 1) & (_letters(named["full"]) != _letters(named["short"]))
    named = named.with_columns(
        short=pl.col("short").replace_strict(spellings["short"], one_spelling), given=pl.when(is_spelt_out).then(given)
    )
    only = pl.when(pl.col("given").drop_nulls().n_unique() == 1).then(pl.col("given").max()).over("short")
    named = named.with_columns(person=pl.struct("short", pl.col("given").fill_null(only)).rank("dense"))
    usual = (
        named.group_by("person", "full").len().sort("len", "full").group_by("person").agg(name=pl.col("full").last())
    )
    lists = named.join(usual, "person").group_by("paper").agg("name")
    papers = documents.select(pl.row_index("paper")).join(lists, "paper", "left", maintain_order="left")
    return papers["name"].alias("person")


def _letters(names: pl.Series) -> pl.Series:
    return folded(names).str.replace_all(r"\P{L}", "")
