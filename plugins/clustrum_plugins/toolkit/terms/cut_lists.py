"""Noticing lists of references that an export has cut short."""

import polars as pl

SHORTEST_CUT = 10  # no database cuts sooner, whereas a typed table may give each paper its three or five main works
LEAST_LISTS, AT_CUT, BEYOND = 10, 0.3, 0.05  # a number, and shares of a database's lists; a stray separator adds one
TOLERATED = 0.1  # of all lists


def cut_references(documents: pl.DataFrame) -> str | None:
    """Return a sentence on the lists of references that end at one length, if there are enough to bend a map.

    Whole lists never pile up at their greatest length. Cut ones keep the first, often the start of the alphabet.
    """
    if documents.schema.get("references") != pl.List(pl.String):
        return None
    database = pl.col("database") if "database" in documents.columns else pl.lit("")
    lists = documents.select(database=database, length=pl.col("references").list.len()).filter(pl.col("length") > 0)
    length = pl.col("length")
    usual = length.mode().max()
    at, beyond = (length == usual).sum(), (length > usual).sum()
    piles = lists.group_by("database").agg(cut=usual, at=at, beyond=beyond, n=pl.len())
    piles = piles.filter(
        pl.col("cut") >= SHORTEST_CUT,
        pl.col("at") >= (AT_CUT * pl.col("n")).clip(LEAST_LISTS),
        pl.col("beyond") <= BEYOND * pl.col("n"),
    )
    if piles["at"].sum() <= TOLERATED * len(lists):
        return None
    return (
        f"The lists of references seem to be cut: {piles['at'].sum():,} of {len(lists):,} end at exactly "
        f"{piles['cut'].max()!r}. Export them again, whole."
    )
