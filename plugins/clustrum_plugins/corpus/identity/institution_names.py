"""The words of an institution's name, as Web of Science would abbreviate them, and how two names are akin."""

import re
from enum import IntEnum

import polars as pl

from clustrum_plugins.corpus.identity.spelling import folded, is_slip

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
    "tech univ": r"tu",
    "amer": r"american",
    "n": r"north",
    "s": r"south",
    "e": r"east",
    "w": r"west",
}
_SHORT, _LONG = ("", *_ABBREVIATIONS), re.compile("|".join(f"({each})" for each in _ABBREVIATIONS.values()))
_OTHER_KINDS = (
    "state city normal catholic pontifical museum nat hist fac dept div grad soc assoc grp unit clin zoo zool biol "
    "phys chem vet"
)
# Web of Science writes a town's name in English.
_TOWNS = {"lisboa": "lisbon", "torino": "turin", "milano": "milan", "roma": "rome", "padova": "padua"}
_TOWNS |= {"genova": "genoa", "firenze": "florence", "sevilla": "seville", "wien": "vienna", "napoli": "naples"}
_SMALL_WORDS = r"(?-u:\b)(?:degli studi|the|of|and|for|at|in|de|del|della|di|du|la|do|da|des|der|et|y|zu)(?-u:\b)"
_LEGAL_FORM = r" (?:(?:co |pvt |pty )?ltd|inc|llc|g?gmbh|plc|a[bg]|oe?g|oy|bv|sa|spa|srl)(?: |$)"
# Words that say what kind of institution it is, and not which.
GENERIC = frozenset({*_ABBREVIATIONS, *_OTHER_KINDS.split()})
STEM = 6  # letters, in which "Primate" and "Primatenzentrum" agree
_ACRONYM = re.compile(r"(.+?)\s*(?:\(([A-Z]{2,})\)|\s(?:- )?([A-Z]{3,}))$")


def institution_keys(names: pl.Series) -> pl.Series:
    """Return each name's words without spaces. They keep their order: Washington has two universities."""
    words = institution_words(names)
    return words.str.replace_all(" ", "", literal=True).zip_with(words != "", names)


def institution_words(names: pl.Series) -> pl.Series:
    """Return each name abbreviated, without accents, small words or a legal form."""
    marked = names.str.contains(r"[A-Z]{2}\)?$").arg_true()
    bare = names.clone().scatter(marked, pl.Series(list(map(_without_acronym, names.gather(marked))), dtype=pl.String))
    words = folded(bare).str.replace_all(_SMALL_WORDS, "").str.replace_all(_LEGAL_FORM, " ").str.extract_all(r"[^ ]+")
    found = map(_LONG.fullmatch, words.explode(empty_as_null=False).drop_nulls().unique().to_list())
    short = {each[0]: _SHORT[each.lastindex or 0] for each in found if each}
    keys = words.list.eval(pl.element().replace(short | _TOWNS)).list.join(" ")
    # Romance languages put these adjectives after the noun; and "Univ Tech" at the end is a university of technology.
    return keys.str.replace(r"^univ (fed|natl|tech|autonom) ", "$1 univ ").str.replace(r" univ tech$", " univ technol")


def _without_acronym(name: str) -> str:
    """Drop an ending that only abbreviates the name. Others, such as a campus, tell institutions apart."""
    if not (found := _ACRONYM.match(name)):
        return name
    rest, acronym = iter(found[1].upper()), found[2] or found[3]
    is_acronym = not found[1].isupper() and name[0] == acronym[0] and all(letter in rest for letter in acronym)
    return found[1] if is_acronym else name


def abbreviations_in(names: pl.Series) -> pl.Series:
    """Return how many of each name's words are abbreviated."""
    return folded(names).str.count_matches(rf"\b(?:{'|'.join(_ABBREVIATIONS)})\b").cast(pl.Int32)


class Kinship(IntEnum):
    """What two names have in common."""

    NONE = 0
    WORD = 1  # a telling one, as a translation keeps
    UNIT = 2  # one starts or ends with the other
    INITIALS = 3
    SAME = 4  # but for their order, a slip, an acronym, or the name of the town or country


def kinship(one: list[str], two: list[str], local: set[str]) -> Kinship:
    """Compare the words of two names in one town, whose own words are `local`."""
    short, long = sorted((one, two), key=len)
    if len(long) > 2 and short == ["".join(word[0] for word in long)]:
        return Kinship.INITIALS
    if len(long) > 2 and short in (long[:-1], long[-1:]) and _ends_in_acronym(long):
        return Kinship.SAME
    ours, theirs = set(short) - set(long), set(long) - set(short)
    if one != two and one[:1] == two[:1] and not (ours or theirs):  # Xi'an has a Univ Technol and a Technol Univ
        return Kinship.UNIT
    is_respelt = len(ours) == len(theirs) == 1 and is_slip(min(ours), min(theirs), STEM)
    if is_respelt or ours | theirs == {"tech", "technol"} or ((ours | theirs) <= local and not (ours and theirs)):
        return Kinship.SAME
    if any(word.isdigit() for word in ours | theirs):  # as Paris numbers its universities
        return Kinship.NONE
    is_dedicated = long[-len(short) :] == short and len(theirs - GENERIC) > 1  # the Georg August Univ Gottingen
    if (long[: len(short)] == short or is_dedicated) and not GENERIC.issuperset(short):
        return Kinship.UNIT
    places = {word[:STEM] for word in local}
    telling = ({word[:STEM] for word in {*name} - GENERIC if word[1:]} - places for name in (one, two))
    are_universities = "univ" in one and "univ" in two
    return Kinship.WORD if set.intersection(*telling) and not are_universities else Kinship.NONE


def _ends_in_acronym(words: list[str]) -> bool:
    """An acronym may keep the order of another language, as UNINOVE and UFPE do."""
    *name, last = words
    return last not in GENERIC and {*last} <= {*"".join(name)} and any(word[0] == last[0] for word in name)
