"""Telling which spellings of authors' names are one name."""

import polars as pl

from clustrum.helpers import Integers
from clustrum_plugins.corpus.identity.spelling import unaccented

_SUFFIX = r",? \b([JS]r|III)\b\.?"
_INITIALS_LAST = r"^([^,]+?) ((?:\p{Lu}\p{Ll}?\.[ -]*|\p{Lu}[ -]+)*(?:\p{Lu}\p{Ll}?\.|\p{Lu}{1,3}\.?))$"
_PARTICLE = r"(?:v[ao]n|de[nrl]?|d[aiou]s?|della|l[ae]|te[nr]|bin|al|el|Van|Von|De|Del|Di|Da)"
SPOKEN = rf"^(.+?) ((?:{_PARTICLE} )*\S+)$"
_PINYIN_U = r"\b([ln])ü(e?)\b"  # Lü and Lu are two Chinese names, and Lv is how the first is typed


def holds_people(field: str) -> bool:
    """Say whether a field's terms are the names of people."""
    return field.casefold().endswith("authors")


def same_people(names: pl.Series, uses: Integers) -> pl.Series:
    """Return for each spelling the commonest spelling of its name.

    Web of Science drops accents, so a name without them joins the one that has them, unless several would match.
    """
    key, bare = pl.col("key"), pl.col("bare")
    accented = pl.when(key != bare).then(key)
    only_accented = pl.when(accented.min().over(bare) == accented.max().over(bare)).then(accented.min().over(bare))
    return (
        pl.LazyFrame({"name": names, "uses": uses, "key": name_keys(names)})
        .with_columns(key=key.str.replace_all(_PINYIN_U, "${1}v$2"))
        .with_columns(bare=unaccented(key))
        .with_columns(key=pl.when(key == bare).then(only_accented).fill_null(key))
        .select(pl.col("name").sort_by("uses", "name").last().over(key))
        .collect()
        .to_series()
    )


def name_keys(names: pl.Series) -> pl.Series:
    """Return each name as it is spoken, without case or punctuation: `Ito KJ` and `Ito, K.-J.` give `k j ito`.

    In that order there is no need to know where the family name of `Jan van den Berg` starts.
    """
    return name_parts(names).select(_spoken(pl.col("given"))).to_series()


def abbreviated(names: pl.Series) -> pl.DataFrame:
    """Return the names written as `Family, Given` (`full`) that also occur with initials only (`short`)."""
    initials = pl.col("given").str.replace_all(r"(\p{L})\p{L}+", "$1")
    keys = name_parts(names).select("name", key=_spoken(pl.col("given")), initials=_spoken(initials))
    full = keys.filter(pl.col("key") != pl.col("initials")).select(full="name", key="initials")
    return full.join(keys.select("key", short="name"), "key").select("full", "short").sort("full", "short")


def short_names(lists: pl.Series) -> pl.Series:
    """Return lists of names as `Family, I.J.`. A name of one word, or in a script without capitals, stays whole."""
    names = lists.explode().drop_nulls().unique()
    initials = pl.col("given").str.replace_all(r"(\p{L})[\p{L}\p{M}'\u2019]*|\P{L}", "$1").str.to_uppercase()
    short = pl.format("{}, {}", "family", initials.str.replace_all(r"(.)", "$1."))
    shortened = (
        name_parts(family_first(names)).select(pl.when(initials.str.contains(r"^\p{Lu}+$")).then(short)).to_series()
    )
    return lists.list.eval(pl.element().replace_strict(names, shortened.fill_null(names), default=None))


def family_first(names: pl.Series) -> pl.Series:
    """Return `Berg, Jan` for `Jan Berg`. Names with a comma, or with initials at the end, stay."""
    spoken = ~names.str.contains(",", literal=True) & ~names.str.contains(_INITIALS_LAST)
    return names.str.replace(_SUFFIX, "").str.replace(SPOKEN, "$2, $1").zip_with(spoken, names)


def name_parts(names: pl.Series) -> pl.DataFrame:
    """Return `family`, `given` and `suffix`. A name that is already in spoken order stands whole in `family`."""
    text, given = pl.col("text"), pl.col("given")
    halves = text.str.replace(_SUFFIX, "").str.replace(_INITIALS_LAST, "$1, $2").str.splitn(",", 2)
    # Capitals in a row are initials, as in "Ito, KJ", but not those of "ITO, KENJI".
    spaced = given.str.replace_all(r"\b(\p{Lu})(\p{Lu})(\p{Lu})?(\p{Lu})?(\p{Lu})?\b", "$1 $2 $3 $4 $5")
    is_shouted = (text == text.str.to_uppercase()) & given.str.contains(r"\p{Lu}{4}")
    return (
        pl.LazyFrame({"name": names, "text": names.str.normalize("NFKC")})
        .with_columns(halves=halves.struct.rename_fields(["family", "given"]), suffix=text.str.extract(_SUFFIX))
        .unnest("halves")
        .with_columns(given=pl.when(is_shouted).then(given).otherwise(spaced))
        .collect(engine="in-memory")
    )


def _spoken(given: pl.Expr) -> pl.Expr:
    words = pl.concat_str(given, "family", "suffix", separator=" ", ignore_nulls=True).str.to_lowercase()
    return words.str.replace_all("['\u2019]", "").str.replace_all(r"[\s.,\p{Pd}]+", " ").str.strip_chars()
