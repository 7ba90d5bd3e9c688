"""The cited works that were left apart, but that a user may want as one."""

import polars as pl

from clustrum_plugins.corpus.identity.matching import decide, neighbours
from clustrum_plugins.corpus.identity.reference_parsing import parts_of
from clustrum_plugins.corpus.identity.references import with_keys
from clustrum_plugins.corpus.identity.spelling import folded
from clustrum_plugins.corpus.identity.work_comparison import same_book_title, same_title

_LEADING = 200  # works, whose authors' others are compared
_CUT = (19, 20)  # characters, at which Web of Science cuts a title
_EDITIONS = 8


def doubtful_works(table: pl.DataFrame) -> pl.DataFrame:
    """Return as `name`, `other` and `reason` the works of one author that have a like title, or one volume and page."""
    table = table.drop_nulls("author")
    table = table.with_columns(family=folded(table["author"].str.replace(r" \p{Lu}+$", "")))
    least = pl.col("citations").top_k(_LEADING).min().clip(2)
    table = table.filter(pl.col("citations").max().over("family") >= least, pl.col("family").is_duplicated())
    parts = with_keys(parts_of(table["reference"]).with_columns(text=table["reference"], uses=1, is_paper=False))
    name = pl.coalesce("title_key", pl.when(~pl.col("is_serial"), pl.col("volume").is_null()).then("source_key"))
    place = pl.concat_str("year", "volume", "page", separator=" ")
    works = parts.select(table["node"], table["family"], name=name, place=place, year="year", row=pl.row_index())
    is_cut = parts["source"].str.len_chars().is_in(_CUT)
    works = works.with_columns(has_title=parts["title"].is_not_null(), is_cut=is_cut)
    keys = (pl.col("name").str.head(3), pl.col("place"))
    blocks = pl.concat(works.select("row", "name", block=pl.col("family") + " " + key) for key in keys)
    one, two = (works[end] for end in neighbours(blocks, ["name"], _EDITIONS))
    tests = (same_title if is_whole else same_book_title for is_whole in one["has_title"] & two["has_title"])
    titles = zip(tests, one["name"], two["name"], strict=True)
    alike = pl.Series([bool(ours and theirs) and same(ours, theirs) for same, ours, theirs in titles], dtype=pl.Boolean)
    is_other_year, is_cut = one["year"] != two["year"], one["is_cut"] & two["is_cut"]
    grounds = {
        "one volume and page, but two DOIs": one["place"] == two["place"],
        "titles cut short that start alike: another edition, or another book": alike & is_other_year & is_cut,
        "a like title in another year, as of another edition": alike & is_other_year,
        "a like title, but other initials, pages or DOIs": alike,
    }
    return decide(grounds, {}).select(name=one["node"], other=two["node"], reason="reason").drop_nulls()
