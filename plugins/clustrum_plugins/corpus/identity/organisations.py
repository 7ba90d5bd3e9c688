"""Which spellings of an institution, or of a source, are one."""

import re

import polars as pl

from clustrum.helpers import Integers
from clustrum_plugins.corpus.identity.spelling import folded

# Web of Science's abbreviations in addresses, and the words that each stands for.
_ABBREVIATIONS = {
    "univ": r"universi(?:ty|ties|te|dad|dade|ta|tat|taet|teit|tet|tesi|tas|tatea|ti)|uniwersytet|univerzita",
    "inst": r"institut[eo]?s?|istituto|ist|instituut",
    "technol": r"technolog(?:y|ies|ical|ie|ique)|tecnologi[ac][ao]?|tecnol",
    "tech": r"technical|technische|technique|tecnic[ao]|tecn",
    "politecn": r"politecnic[ao]",
    "polytech": r"polytechni(?:c|que|cal)",
    "natl": r"national|nationale|nacional|nazionale|nacl|nazl",
    "fed": r"federale?",
    "autonom": r"autonom(?:ous|a)",
    "sci": r"sciences?|scientific",
    "acad": r"academy|academia",
    "coll": r"college",
    "sch": r"school",
    "ctr": r"cent(?:er|re|ro)",
    "cent": r"centrale?",
    "res": r"research",
    "engn": r"engineering",
    "hosp": r"hospital",
    "med": r"medic(?:al|ine)",
    "int": r"international",
    "lab": r"laborator(?:y|ies)|labs",
    "agr": r"agricultur(?:e|al)",
    "econ": r"economics?",
    "elect": r"electr(?:onics?|ic|ical)",
    "informat": r"information",
    "educ": r"education",
    "appl": r"applied",
    "adv": r"advanced",
    "telecommun": r"telecommunications?",
    "commun": r"communications?",
    "aeronaut": r"aeronautics",
    "astronaut": r"astronautics",
    "def": r"defen[cs]e",
    "syst": r"systems?",
    "comp": r"computers?",
    "hlth": r"health",
    "environm": r"environment(?:al)?",
    "ind": r"industr(?:y|ial)",
    "super": r"superior|superieure?",
    "minist": r"ministry",
    "fdn": r"foundation",
    "calif": r"california",
    "corp": r"corporation",
    "co": r"company",
}
# Web of Science writes a town's name in English.
_TOWNS = {"lisboa": "lisbon", "torino": "turin", "milano": "milan", "roma": "rome", "padova": "padua"}
_TOWNS |= {"genova": "genoa", "firenze": "florence", "sevilla": "seville", "wien": "vienna", "napoli": "naples"}
_SMALL_WORDS = r"\b(?:degli studi|the|of|and|for|at|in|de|del|della|di|du|la|do|da|des|der|et|y|zu)\b"
_ACRONYM = re.compile(r"(.+?)\s*(?:\(([A-Z]{2,})\)|\s(?:- )?([A-Z]{3,}))$")


def institution_keys(names: pl.Series) -> pl.Series:
    """Return each name as Web of Science would abbreviate it, without accents, small words or spaces.

    The words keep their order: the University of Washington is not Washington University.
    """
    bare = pl.Series([name and _without_acronym(name) for name in names], dtype=pl.String)
    words = folded(bare).str.replace_all(_SMALL_WORDS, "").str.extract_all(r"\S+")
    distinct = short = words.explode(empty_as_null=False).drop_nulls().unique()
    for abbreviation, pattern in _ABBREVIATIONS.items():
        short = short.str.replace(f"^(?:{pattern})$", abbreviation)
    keys = words.list.eval(pl.element().replace(distinct, short.replace(_TOWNS))).list.join(" ")
    # Romance languages put these adjectives after the noun; and "Univ Tech" at the end is a university of technology.
    keys = keys.str.replace(r"^univ (fed|natl|tech|autonom) ", "$1 univ ").str.replace(r" univ tech$", " univ technol")
    return keys.str.replace_all(" ", "", literal=True).zip_with(keys != "", names)


def _without_acronym(name: str) -> str:
    """Drop an ending that only abbreviates the name. Others, such as a campus, tell institutions apart."""
    if not (found := _ACRONYM.match(name)):
        return name
    rest, acronym = iter(found[1].upper()), found[2] or found[3]
    is_acronym = not found[1].isupper() and name[0] == acronym[0] and all(letter in rest for letter in acronym)
    return found[1] if is_acronym else name


def same_institutions(names: pl.Series, uses: Integers, duplicates: pl.DataFrame | None) -> pl.Series:
    """Return for each spelling the commonest of those of its institution that abbreviate least."""
    table, renamed = pl.DataFrame({"name": names, "uses": uses}), {}
    if duplicates is not None and "institutions" in duplicates:
        merged = duplicates.filter(decision="merged")
        renamed = _renamed_institutions(merged)
        # The fullest form may stand only in a record that was merged away.
        lost = merged["other_institutions"].str.split("; ").explode(empty_as_null=False).drop_nulls()
        table = pl.concat([table, lost.alias("name").value_counts(name="uses")], how="vertical_relaxed")
    abbreviated = folded(table["name"]).str.count_matches(rf"\b(?:{'|'.join(_ABBREVIATIONS)})\b").cast(pl.Int32)
    table = table.with_columns(key=institution_keys(table["name"]).replace(renamed), fullness=-abbreviated)
    return table.select(pl.col("name").sort_by("fullness", "uses", "name").last().over("key"))["name"].head(len(names))


def _renamed_institutions(merged: pl.DataFrame) -> dict[str, str]:
    """Join two names, as Univ Paris 09 and Université Paris-Dauphine, if they alone differ between a paper's records.

    That must hold for two papers, and for most that pair either name; and no record may list both.
    """
    one, other = pl.col("one"), pl.col("other")
    lists = merged.select("id", one="institutions", other="other_institutions").drop_nulls()
    lists = lists.with_columns(pl.col("one", "other").str.split("; "))
    names = pl.concat([lists["one"], lists["other"]]).explode(empty_as_null=False).unique()
    lists = lists.with_columns(pl.col("one", "other").list.eval(pl.element().replace(names, institution_keys(names))))
    lists = pl.concat([lists, lists.select("id", one=other, other=one)])
    left = lists.select("id", one=one.list.set_difference(other), other=other.list.set_difference(one))
    left = left.filter(one.list.len() == 1, other.list.len() == 1).with_columns(pl.col("one", "other").list.first())
    votes, count = left.unique().group_by("one", "other").len(), pl.col("len")
    pairs = votes.filter(count > 1, *(2 * count > count.sum().over(side) for side in (one, other)), one > other)
    listed = lists.select("one").with_row_index().explode("one", empty_as_null=False)
    together = pairs.join(listed, "one").join(listed.rename({"one": "other"}), ["index", "other"])
    return dict(pairs.join(together, ["one", "other"], "anti").select("one", "other").rows())


def source_keys(names: pl.Series) -> pl.Series:
    """Return each source's name without case, accents, punctuation or a leading article; `&` is `and`."""
    keys = folded(names).str.strip_prefix("the ")
    return keys.zip_with(keys != "", names)


def same_sources(names: pl.Series, uses: Integers, duplicates: pl.DataFrame | None) -> pl.Series:
    """Return for each spelling the commonest of its source, where `duplicates` is the table of merged records."""
    keys = source_keys(names)
    if duplicates is not None and duplicates.schema.get("venue") == pl.String:
        pairs = duplicates.filter(decision="merged").select("venue", "other_venue").drop_nulls()
        keys = keys.replace(_renamed_sources(pairs))
    table = pl.DataFrame({"name": names, "uses": uses, "key": keys})
    return table.select(pl.col("name").sort_by("uses", "name").last().over("key"))["name"]


def _renamed_sources(pairs: pl.DataFrame) -> dict[str, str]:
    """Join two names of one paper's source if, without final brackets, one is the other or its start, and no third's.

    One database names a conference where another names its series, and that must not make all its conferences one.
    """
    one, other = (source_keys(names.str.replace(r"(.) \([^()]*\)$", "$1")) for names in pairs)
    stems = pl.DataFrame({"short": one.zip_with(one < other, other), "long": other.zip_with(one < other, one)})
    short, long = pl.col("short"), pl.col("long")
    keys = stems.with_columns(*map(source_keys, pairs)).filter((long + " ").str.starts_with(short + " "))
    keys = keys.filter(pl.col("venue") != pl.col("other_venue")).filter(long.n_unique().over(short) == 1)
    roots = keys.unpivot(pairs.columns, index="long").select("value", "long").unique()
    return dict(roots.filter(pl.col("value").is_unique()).rows())
