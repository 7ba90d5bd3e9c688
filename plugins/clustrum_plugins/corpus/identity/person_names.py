"""How far two names could be one person's."""

from __future__ import annotations

from collections.abc import Callable, Collection
from enum import IntEnum
from functools import lru_cache
from itertools import product, starmap
from typing import NamedTuple

import polars as pl

from clustrum_plugins.corpus.identity.author_names import family_first, name_parts
from clustrum_plugins.corpus.identity.spelling import folded, is_slip

PARTICLES = frozenset(
    {"van", "von", "der", "den", "de", "del", "della", "da", "das", "dos", "di", "du", "la", "ter", "al", "el", "bin"}
)
_TITLES = r"(?i)\b(?:prof(?:essor)?|dr|phd)\b\.?"
_SHORTENED = r"\b(?:(M)(?:oh)?[dD]\b|(\p{Lu})\p{Ll}\.)"  # Md. and Yu. are initials
# What transliterations differ in: Müller and Mueller, Sergei and Sergey, Aleksandr and Alexandr. Xue is not Xu.
_SOUNDS = ((r"([ao]|(?:^|[^qxy])u)e(\w)", "$1$2"), (r"(\w)[iyj]+\b", "${1}i"), ("ks", "x"), ("ph", "f"))
LONG_WORD = 5  # letters, from which one wrong letter is likelier a slip than another name


class Fit(IntEnum):
    """How two names differ."""

    NONE = 0
    LIKE = 1  # by a slip, a nickname or a second given name
    PARTLY = 2  # by a second family name, or in the order of their words
    FITS = 3  # by initials, or in transliteration
    SAME = 4  # by hyphens and accents, at most


class Name(NamedTuple):
    """A name's words, folded. A given name of one letter is an initial."""

    family: tuple[str, ...]
    given: tuple[str, ...]
    initials: str  # as the database has them, which knows that Zhiqiang is ZQ
    suffix: str
    letters: str  # all of them, in spoken order

    @property
    def called(self) -> str:
        """The first given name that is written out, or nothing."""
        return next((word for word in self.given if len(word) > 1), "")

    @property
    def core(self) -> frozenset[str]:
        """The family name's words, without particles."""
        return frozenset(self.family) - PARTICLES or frozenset(self.family)


def parse_names(full: pl.Series, short: pl.Series) -> tuple[list[Name], pl.Series]:
    """Return the names, and each as it should be shown. The `short` form tells where a family name starts."""
    shown = _mended(full, short)
    parts, abridged = name_parts(family_first(shown)), name_parts(family_first(short))
    given = parts["given"].fill_null("").str.replace_all(_TITLES, "").str.replace_all(_SHORTENED, "$1$2 ")
    family, given = folded(parts["family"].str.replace_all("ü\\b", "v")), folded(given)
    columns = (
        _sounded(family).str.split(" "),
        _sounded(given).str.extract_all(r"\S+"),
        folded(abridged["given"].fill_null("")).str.replace_all(r"(\S)\S* ?", "$1"),
        parts["suffix"].fill_null(""),
        (given + family).str.replace_all(" ", ""),
    )
    names = [
        Name(tuple(family), (*given[:1], *(word for word in given[1:] if word not in PARTICLES)), *rest)
        for family, given, *rest in zip(*(column.to_list() for column in columns), strict=True)
    ]
    return names, shown


def _sounded(words: pl.Series) -> pl.Series:
    for pattern, sound in _SOUNDS:
        words = words.str.replace_all(pattern, sound)
    return words


def _mended(full: pl.Series, short: pl.Series) -> pl.Series:
    """Web of Science has `Luis Pena, Jose` or `Pei Jing` beside the right `Peña, JL` and `Pei, J`."""
    family, written = name_parts(short)["family"], full.str.splitn(",", 2).struct.rename_fields(["head", "tail"])
    count = family.str.count_matches(" ") + 1
    words, tail = written.struct["head"].str.split(" "), written.struct["tail"]
    table = pl.DataFrame({"full": full, "family": family, "words": words, "count": count, "tail": tail})

    def is_family(part: pl.Series) -> pl.Series:
        return _sounded(folded(part.list.join(" "))) == _sounded(folded(family))

    rest, spare = pl.col("words"), (pl.col("words").list.len() - pl.col("count")).cast(pl.Int64)
    is_last = is_family(words.list.tail(pl.lit(count))) & tail.is_not_null()
    is_first = is_family(words.list.head(pl.lit(count))) & tail.is_null() & (words.list.len() > count) & (full != short)
    mended = (
        pl.when(is_last)
        .then(pl.format("{},{} {}", "family", "tail", rest.list.head(spare).list.join(" ")))
        .when(is_first)
        .then(pl.format("{}, {}", "family", rest.list.tail(spare).list.join(" ")))
    )
    shown = table.select(pl.coalesce(mended, "full").str.strip_chars()).to_series()
    return shown.str.replace(r"^([^,]+), ([JS]r\.?|III), (.+)$", "$1, $3, $2")


@lru_cache(maxsize=2**16)
def fit(one: Name, two: Name) -> Fit:
    """Compare two names."""
    if one.suffix and two.suffix and one.suffix != two.suffix:
        return Fit.NONE
    if one.letters == two.letters and bool(one.called) == bool(two.called):  # Y. I. is not Yi
        return Fit.SAME if one.suffix == two.suffix else Fit.FITS
    if one.called and two.called and {*one.family, *one.given} == {*two.family, *two.given}:  # in another order
        return Fit.FITS if one.family == two.family else Fit.PARTLY
    family, given = _family_fit(one, two), _given_fit(one, two)
    return Fit.NONE if family == given == Fit.LIKE else min(family, given)


def are_two(ours: Collection[Name], theirs: Collection[Name], allows_slips: bool) -> bool:
    """Say whether the fullest of one person's names fit none of the fullest of another's."""

    def fullest(names: Collection[Name], size: Callable[[Name], tuple[int, ...]]) -> list[Name]:
        most = max(map(size, names))
        return [name for name in names if size(name) == most]

    sizes = (lambda name: (bool(name.called), len(name.given)), lambda name: (len(name.given),))
    best = (max(starmap(fit, product(fullest(ours, size), fullest(theirs, size)))) for size in sizes)
    return min(best) < (Fit.LIKE if allows_slips else Fit.PARTLY)


def _family_fit(one: Name, two: Name) -> Fit:
    joined = "".join(one.family), "".join(two.family)
    if joined[0] == joined[1] or one.core == two.core:
        return Fit.FITS
    if one.core < two.core or two.core < one.core:
        return Fit.PARTLY
    return Fit.LIKE if is_slip(joined[0], joined[1], LONG_WORD) else Fit.NONE


def _given_fit(one: Name, two: Name) -> Fit:
    if not (one.given and two.given):
        return Fit.NONE
    if one.called and two.called and "".join(one.given) == "".join(two.given):
        return Fit.FITS
    if bool(one.called) != bool(two.called) and not _share_initials(one, two):
        return Fit.NONE
    few, many = sorted((one.given, two.given), key=len)
    if len(few) < len(many) and len(few[0]) > 1 and few[0] == many[1]:  # known by the second name
        return min(_aligned(few, many[1:]), Fit.FITS if len(many[0]) == 1 else Fit.PARTLY)
    return _aligned(few, many)


def _share_initials(one: Name, two: Name) -> bool:
    ours, theirs = ({name.initials, "".join(word[0] for word in name.given)} for name in (one, two))
    if len(one.given) == 1 or len(two.given) == 1:  # whose one initial would fit any
        ours, theirs = {max(ours, key=len)}, {max(theirs, key=len)}
    return any(set(first) <= set(second) or set(second) <= set(first) for first in ours for second in theirs)


def _aligned(few: tuple[str, ...], many: tuple[str, ...]) -> Fit:
    """Compare the first given names, and find each later one of the few among the many."""
    rest = iter(many[1:])
    fits = [_word_fit(few[0], many[0])]
    fits += [next(filter(None, (_word_fit(word, other) for other in rest)), Fit.NONE) for word in few[1:]]
    if len(few[0]) > 1 and any(len(word) > 1 for word in rest):  # Ming and Ming Hui
        fits.append(Fit.LIKE)
    if len(few[0]) > 1 and few[0] == many[0] and max(map(len, few[1:] + many[1:]), default=0) == 1:
        return max(min(fits), Fit.LIKE)  # a middle initial may be a slip
    return min(fits)


def _word_fit(one: str, two: str) -> Fit:
    short, long = sorted((one, two), key=len)
    if short in (long, long[0]):
        return Fit.FITS
    is_nickname = len(short) > 2 and long.startswith(short[:3] + short[3:].removesuffix("e"))
    is_other_sex = long[-1] in "aeo" and long[:-1] in (short, short[:-1])  # Maria and Mario, Daniel and Daniela
    return Fit.LIKE if (is_nickname or is_slip(short, long, LONG_WORD)) and not is_other_sex else Fit.NONE
