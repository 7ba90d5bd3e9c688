"""Noticing lists of references that an export has cut short."""

import polars as pl

SHORTEST_CUT = 10  # no database cuts sooner, whereas a typed table may give each paper its three or five main works
CELL_LIMITS = (255, 32_767)  # characters, in Excel and its imports
LEAST_LISTS, AT_CUT = 10, 0.3  # a number, and a share of a database's lists
TOLERATED = 0.1  # of all lists


def cut_references(documents: pl.DataFrame) -> str | None:
    """Return a sentence on the lists of references that end at one length, if there are enough to bend a map.

    Whole lists never pile up at one length. Cut ones keep the first, often the start of the alphabet.
    """
    if documents.schema.get("references") != pl.List(pl.String):
        return None
    database = pl.col("database") if "database" in documents.columns else pl.lit("")
    listed = pl.col("references").list
    letters = listed.eval(pl.element().str.len_chars() + 2).list.sum().cast(pl.Int64) - 2  # as joined by "; "
    lists = documents.select(database=database, length=listed.len(), letters=letters)
    lists = lists.filter(pl.col("length") > 0)
    is_full = pl.any_horizontal(pl.col("letters").is_between(limit - 5, limit + 5) for limit in CELL_LIMITS)
    usual = pl.col("length").mode().max()
    ends = {"{} references": (pl.col("length") == usual) & (usual >= SHORTEST_CUT), "a cell's limit": is_full}
    for end, is_cut in ends.items():
        piles = lists.group_by("database").agg(usual, at=is_cut.sum(), lists=pl.len())
        piles = piles.filter(pl.col("at") >= (AT_CUT * pl.col("lists")).clip(LEAST_LISTS))
        if piles["at"].sum() > TOLERATED * len(lists):
            return (
                f"The lists of references seem to be cut: {piles['at'].sum():,} of {len(lists):,} end at exactly "
                f"{end.format(piles['length'].max())}. Export them again, whole."
            )
    return None
