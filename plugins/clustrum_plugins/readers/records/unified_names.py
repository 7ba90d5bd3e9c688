"""Which of the institutions that Web of Science lists for a record (`C3`) each of its addresses is."""

import polars as pl

from clustrum_plugins.corpus import GENERIC, institution_words

# Its names for groups of universities, which no author works at.
_UMBRELLA = (
    r"\bSystem\)?$|^(?:State )?University System of|Domain$|Egyptian Knowledge Bank|^Helmholtz Association$"
    r"|^Communaute Universite|^University of London$|^Leibniz Association$"
)
_GENERIC_WEIGHT = 0.25  # of "Natl" or "Univ", against a word that tells which
_LETTERS = 8  # of a word, past which languages differ more than names do
_ENOUGH_RECORDS, _NEARLY_ALL = 3, 0.8


def unified(written: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Return the `written` institutions under their `known` names. Both frames hold a record's `row` and a `name`.

    A record lists the parents and partners of its institutions too, so an address takes the one name that has most of
    its words, or else that which the records leave over for it. Failing that it takes the one name that it has in all
    other records.
    """
    known = known.filter(~pl.col("name").str.contains(_UMBRELLA)).rename({"name": "known"}).unique()
    options = written.drop_nulls().unique().join(known, "row")
    by_words = options.join(_alike(options.select("name", "known").unique()), ["name", "known"])
    by_words = by_words.sort("score", "known").unique(["row", "name"], keep="last").drop("score")
    found = pl.concat([by_words, _left_over(options, by_words)])
    usual = found.select("name", usual="known").unique().filter(pl.col("name").is_unique())
    named = written.join(found, ["row", "name"], "left", maintain_order="left")
    named = named.join(usual, "name", "left", maintain_order="left")
    return named.select("row", name=pl.coalesce("known", "usual", "name"))


def _alike(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs in which the `known` name has most of the other's words, or is its start or its initials."""
    word, names = pl.col("word"), pl.concat([pairs["name"], pairs["known"]]).unique()
    texts = pl.DataFrame({"name": names, "text": institution_words(names)})
    words = texts.select("name", word=pl.col("text").str.split(" ")).explode("word", empty_as_null=False)
    weight = pl.when(word.is_in(GENERIC)).then(_GENERIC_WEIGHT).otherwise(1)
    words = words.select("name", word.str.head(_LETTERS), weight=weight)
    texts = texts.join(words.group_by("name").agg(pl.col("weight").sum(), word.str.head(1).str.join("")), "name")
    both = pairs.join(texts, "name").join(texts, left_on="known", right_on="name")
    is_kept = (" " + pl.col("text_right")).str.contains(" " + pl.col("part"), literal=True)
    shared = both.join(words.select("name", part="word", share="weight"), "name").filter(is_kept)
    both = both.join(shared.group_by("name", "known").agg(shared=pl.col("share").sum()), ["name", "known"], "left")
    own, other = pl.col("shared") / pl.col("weight"), pl.col("shared") / pl.col("weight_right")
    in_brackets = pl.col("known").str.contains("(" + pl.col("name") + ")", literal=True)
    is_initials = in_brackets | (pl.col("text") == pl.col("word_right"))
    is_start = pl.col("text").str.starts_with(pl.col("text_right") + " ")
    both = both.filter(is_initials | is_start | (own == 1) | ((own > 0.5) & (other > 0.5)))
    return both.select("name", "known", score=pl.when(is_initials).then(1).otherwise(own + other / 10))


def _left_over(options: pl.DataFrame, taken: pl.DataFrame) -> pl.DataFrame:
    """Pair what the words leave over, as `Swiss Fed Inst Technol` and `ETH Zurich`.

    Nearly all records of the one must have the other. They must be several, unless each leaves only these two and the
    known name is no other address's: it might be the parent of one.
    """
    left = options.join(taken, ["row", "name"], "anti").join(taken, ["row", "known"], "anti")
    left = left.with_columns(support=pl.len().over("name", "known"), is_sole=pl.len().over("row") == 1)
    left = left.join(options.group_by("name").agg(records=pl.col("row").n_unique()), "name")
    is_free = pl.col("is_sole") & ~pl.col("known").is_in(taken["known"].implode())
    support = pl.col("support").cast(pl.Int64)
    left = left.filter(support >= _NEARLY_ALL * pl.col("records"), is_free | (support >= _ENOUGH_RECORDS))
    # Of an institute and its parent, the institute is the rarer.
    left = left.sort(-support, pl.len().over("known"), "known", "name")
    left = left.filter(pl.struct("row", "name").is_first_distinct(), pl.struct("row", "known").is_first_distinct())
    return left.select("row", "name", "known")
