"""Finding the documents that mention a phrase, or that hold a term."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from clustrum.helpers import term_keys
from clustrum_plugins.corpus.identity.spelling import unaccented

if TYPE_CHECKING:
    from clustrum_plugins.corpus.terms.terms import Terms

SEARCHED = ("title", "abstract", "keywords")
# A letter or digit of a script that parts its words with spaces.
_IN_WORD = r"[\p{L}\p{N}--\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"


def searchable(texts: pl.Series) -> pl.Series:
    """Ignore case, spacing, the accents of Latin letters, and whether a hyphen or a space parts two words."""
    bare = unaccented(term_keys(texts), latin_only=True)
    return bare.str.replace_all(r"[\s\p{Pd}]+", " ").str.replace_all("\u2019", "'")


def mentions(columns: Sequence[pl.Series], phrases: Sequence[str]) -> dict[str, pl.Series]:
    """Say for each phrase which rows have it in any of the columns. A final * stands for any ending."""
    parts = [pl.lit(each.list.join(" ; ") if each.dtype == pl.List else each) for each in columns]
    texts = searchable(pl.select(pl.concat_str(parts, separator=" ; ", ignore_nulls=True)).to_series())
    return {phrase: texts.str.contains(_pattern(phrase)).fill_null(False) for phrase in phrases}


def terms_named(terms: Terms, values: Sequence[str]) -> dict[str, pl.Series]:
    """Return for each value the terms that it spells in whole, in any case."""
    held, asked = searchable(terms.names), searchable(pl.Series(values, dtype=pl.String))
    return {value: terms.names.filter(held == key) for value, key in zip(values, asked, strict=True)}


def _pattern(phrase: str) -> str:
    """Match whole words and their plurals, so that "BLE" is not found in "possible". The phrase itself is literal."""
    is_stem = re.search(r"\w{3}\*$", phrase)  # but the star of "A*" is itself
    text = searchable(pl.Series([phrase[:-1] if is_stem else phrase]))
    edge = f"[^{_IN_WORD}]"
    start = f"(?:^|{edge})" if text.str.contains(f"^{_IN_WORD}").item() else ""
    plural = "es" if text.str.contains("(?:[sxz]|[cs]h)$").item() else "s"
    end = f"(?:{plural})?(?:$|{edge})" if not is_stem and text.str.contains(f"{_IN_WORD}$").item() else ""
    return start + re.sub(r"(\w\w[b-df-hj-np-tv-z])y$", r"\1(?:y|ies)", pl.escape_regex(text.item())) + end
