"""Comparing titles and names that different databases have spelt."""

from functools import lru_cache
from typing import TypeVar

import polars as pl

CUT_AT = 15  # Web of Science cuts a source at 20 characters; one this long may be only its start
_SMALL_WORDS = r"\b(?:the|of|an?|and|in|on|for|to|with|de|la|le|les|des|du|et|der|die|und|y)\b"
_UNMARKED = {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "ß": "ss", "æ": "ae"}  # which Unicode does not decompose
_SIGNS = {"&": " and ", "'": "", "\u2019": ""}
_ASCII_SIGNS = {sign: _SIGNS.get(sign, " ") for sign in map(chr, range(128)) if not sign.isalnum() and sign != " "}
Texts = TypeVar("Texts", pl.Series, pl.Expr)


def unaccented(texts: Texts, *, latin_only: bool = False) -> Texts:
    """Take the accents off texts that are in lower case. In other scripts than Latin, a mark may make a new letter."""
    marks = (r"(\p{Latin})\p{Mn}+", "$1") if latin_only else ("[\u0300-\u036f]+", "")
    return texts.str.normalize("NFD").str.replace_all(*marks).str.replace_many(_UNMARKED).str.normalize("NFC")


def folded(texts: pl.Series) -> pl.Series:
    """Return only the words, in lower case, with single spaces, and without the accents that some databases drop."""
    texts = texts.cast(pl.String)
    bare = texts.str.to_lowercase()
    if len(rows := (texts.str.len_bytes() != texts.str.len_chars()).arg_true()):  # ASCII needs none of this
        letters = unaccented(texts.gather(rows).str.normalize("NFKD").str.to_lowercase()).str.replace_many(_SIGNS)
        bare.scatter(rows, letters.str.replace_all(r"[^\p{L}\p{M}\p{N} ]+", " "))
    return bare.str.replace_many(_ASCII_SIGNS).str.replace_all("  +", " ").str.strip_chars()


def likeness(first: pl.Series, second: pl.Series, least: float = 0) -> pl.Series:
    """Return the share of each pair's characters that they have in common: 0 below `least`, null for a missing text."""
    shares = (first == second).cast(pl.Float32)
    if len(rows := (first != second).arg_true()):
        from rapidfuzz import distance, process

        texts = first.gather(rows).to_list(), second.gather(rows).to_list()
        shares.scatter(rows, process.cpdist(*texts, scorer=distance.Indel.normalized_similarity, score_cutoff=least))
    return shares


def gist(texts: pl.Series) -> pl.Series:
    """Return the words that an abbreviation keeps something of."""
    words = folded(texts).str.replace_all(_SMALL_WORDS + "( |$)", "$1").str.replace_all(" {2,}", " ")
    return words.str.strip_chars().replace("", None)


@lru_cache(maxsize=2**16)
def same_source(one: str, two: str, may_be_cut: bool = False) -> bool:
    """Say whether one abbreviates the other word by word, as "eur j oper res" does; or only its start, if it may."""
    short, long = sorted((one.split(), two.split()), key=lambda words: (len(words), len("".join(words))))
    if one.replace(" ", "") == two.replace(" ", ""):
        return True
    if len(short) < len(long) and not (may_be_cut and len(" ".join(short)) >= CUT_AT):
        return False
    if len(short) < len(long) and "".join(long).startswith("".join(short)):
        return True
    return all(_shortens(*sorted(pair, key=len)) for pair in zip(short, long, strict=False))


def _shortens(short: str, word: str) -> bool:
    """As "res" does "research", and "hdb" "handbook". A number shortens no other."""
    if short[0].isdigit() or word.startswith(short):
        return short == word or not short[0].isdigit()
    letters = iter(word)
    return len(short) < 5 and short[0] == word[0] and not {*"aeiou"} & {*short[2:]} and all(x in letters for x in short)


def is_slip(one: str, two: str, least: int) -> bool:
    """Say whether two words of at least so many letters differ by one wrong, missing or swapped letter."""
    from rapidfuzz.distance import OSA

    is_long = min(len(one), len(two)) >= least and one.isascii() and one.isalpha()
    return is_long and OSA.distance(one, two, score_cutoff=1) <= 1
