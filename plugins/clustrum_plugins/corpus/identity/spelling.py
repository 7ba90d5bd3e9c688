"""Comparing titles and names that different databases have spelt."""

from typing import TypeVar

import polars as pl

_UNMARKED = {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "ß": "ss", "æ": "ae"}  # which Unicode does not decompose
_SIGNS = {"&": " and ", "'": "", "\u2019": ""}
Texts = TypeVar("Texts", pl.Series, pl.Expr)


def unaccented(texts: Texts, *, latin_only: bool = False) -> Texts:
    """Take the accents off texts that are in lower case. In other scripts than Latin, a mark may make a new letter."""
    marks = (r"(\p{Latin})\p{Mn}+", "$1") if latin_only else ("[\u0300-\u036f]+", "")
    return texts.str.normalize("NFD").str.replace_all(*marks).str.replace_many(_UNMARKED).str.normalize("NFC")


def folded(texts: pl.Series) -> pl.Series:
    """Return only the words, in lower case, with single spaces, and without the accents that some databases drop."""
    bare = unaccented(texts.str.normalize("NFKD").str.to_lowercase())
    words = bare.str.replace_many(_SIGNS).str.replace_all(r"[^\p{L}\p{M}\p{N} ]+", " ")  # most spaces can stay
    return words.str.replace_all("  +", " ").str.strip_chars()


def likeness(first: pl.Series, second: pl.Series, least: float = 0) -> pl.Series:
    """Return the share of each pair's characters that they have in common: 0 below `least`, null for a missing text."""
    shares = (first == second).cast(pl.Float32)
    if len(rows := (first != second).arg_true()):
        from rapidfuzz import distance, process

        texts = first.gather(rows).to_list(), second.gather(rows).to_list()
        shares.scatter(rows, process.cpdist(*texts, scorer=distance.Indel.normalized_similarity, score_cutoff=least))
    return shares
