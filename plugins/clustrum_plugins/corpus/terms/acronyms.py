"""The acronyms that a corpus defines itself, as in "Bluetooth Low Energy (BLE)"."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import polars as pl
import Stemmer

SHORT = r"[^\W_][\w&-]{1,9}"
MOST_RIVALS = 0.1  # of the definitions; so many are slips, or papers that the search caught by accident
_WORD = re.compile(r"[^\W_][\w'\u2019]*")


def spelt_out(short: str, before: str) -> int | None:
    """Return where the words begin that an acronym abbreviates at the end of a text, or None if they do not.

    Its letters must stand there in order, and the first must begin a word. Initials are preferred to inner letters.
    """
    letters = [letter for letter in re.sub(r"(?<=[A-Z])s$", "", short).lower() if letter.isalnum()]
    words = list(_WORD.finditer(before))[-len(letters) - 3 :]
    if len(letters) < 2 or not words:
        return None
    if [word[0][0].lower() for word in words[-len(letters) :]] == letters:
        return words[-len(letters)].start()
    for word in reversed(words):
        rest = iter(before[word.start() :].lower())
        if next(rest) == letters[0] and all(letter in rest for letter in letters[1:]):
            return word.start() if len(before) - word.start() > len(short) + 2 else None
    return None


def without_definition(term: str) -> tuple[str, tuple[str, str] | None]:
    """Return a term without the acronym that it defines, and that acronym with its long form."""
    if found := re.fullmatch(rf"(.+?)\s*(?:[(\[]\s*({SHORT})\s*[)\]]|\s[-\u2013]\s?({SHORT})$)(.*)", term):
        before, short, after = found[1], found[2] or found[3], found[4]
        if (start := spelt_out(short, before)) is not None:
            return f"{before} {after}", (short, before[start:])
    if found := re.fullmatch(rf"({SHORT})\s*(?:[(\[](.+?)[)\]]|(?::|\s[-\u2013])\s(.+))(.*)", term):
        short, long, after = found[1], (found[2] or found[3]).strip(), found[4]
        if spelt_out(short, long) == 0:
            return f"{long} {after}", (short, long)
    return term, None


def defined_in_text(texts: pl.Series, wanted: pl.Series) -> list[tuple[str, str]]:
    """Return each `wanted` acronym (in lower case) with its long form, once for each text that defines it."""
    found = texts.str.extract_all(r"[^.,;:()]*\([[:alnum:]&-]{2,10}\)").list.unique().explode().drop_nulls()
    parts = found.str.split_exact("(", 1).struct.rename_fields(["before", "short"]).struct.unnest()
    parts = parts.select(pl.col("before").str.tail(120).str.strip_chars(), pl.col("short").str.strip_suffix(")"))
    parts = parts.filter(pl.col("short").str.contains(r"\p{Lu}.*\p{Lu}"))
    short, known = pl.col("short").str.to_lowercase(), wanted.implode()
    parts = parts.filter(short.is_in(known) | short.str.strip_suffix("s").is_in(known))
    starts = ((short, before, spelt_out(short, before)) for before, short in parts.iter_rows())
    return [(short, before[start:]) for short, before, start in starts if start is not None]


def sole_meanings(definitions: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Return, for each acronym with one meaning, the wordings of it, the commonest first.

    A definition is an acronym and its long form, in lower case and with single spaces.
    Wordings with the same stems are one meaning ("indicator", "indication"). One that shares three words with the
    commonest is a loose quotation of it, and counts for neither side.
    """
    stemmer, wordings = Stemmer.Stemmer("english"), defaultdict[str, Counter[str]](Counter)
    for short, long in definitions:
        wordings[short][long] += 1
    meanings = {}
    for short, counts in wordings.items():
        ranked = sorted(counts, key=lambda long: (-counts[long], long))
        stems = {long: stemmer.stemWords(long.split()) for long in ranked}
        first = ranked[0]
        same = [long for long in ranked if stems[long] == stems[first] or _joined(long) == _joined(first)]
        rivals = [long for long in ranked if long not in same and len({*stems[long]} & {*stems[first]}) < 3]
        if sum(counts[long] for long in rivals) <= MOST_RIVALS * counts.total():
            meanings[short] = same
    return meanings


def _joined(words: str) -> str:
    return words.replace(" ", "")
