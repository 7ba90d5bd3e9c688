"""Whether two spellings of one year are evidence of one work, or of two."""

import re
from typing import NamedTuple

from rapidfuzz.distance import Indel

from clustrum_plugins.corpus.identity.references import MEETING
from clustrum_plugins.corpus.identity.spelling import CUT_AT, same_source

SAME_TITLE, SAME_NAME = 0.9, 0.8
SHORT_TITLE = 20  # characters
_MEETING = re.compile(MEETING)
_COUNT = re.compile(r"\d|\b(?:i{1,3}|iv)\b")
_SEQUEL = re.compile(r"\b(?:part|i{2,3}|reply|comment|revisited)\b")
_ARCHIVE = "102307"  # JSTOR gives a second DOI to articles that have their publisher's


class Spelling(NamedTuple):
    """A reference's parts, folded. `name` is its title, or its source if that may be a book's title."""

    group: int
    family: str  # empty if it is anonymous
    initial: str | None
    title: str | None
    name: str | None
    source: str | None
    volume: str | None
    page: str | None
    doi: str | None  # only its letters and digits
    is_paper: bool
    is_serial: bool
    keys: list[int]
    turn: int


def match(one: Spelling, two: Spelling) -> bool:
    """Say whether two spellings of one year give enough evidence of being one work."""
    if one.doi and two.doi and are_two(one, two, same_place(one, two)):
        return False
    start_alike = bool(one.source and two.source and one.source[:3] == two.source[:3])
    if same_place(one, two):
        if one.title and two.title and same_title(one.title, two.title):
            return True
        if not (one.family and two.family):
            return start_alike and one.page != "1"
        return same_family(one.family, two.family) and (one.page != "1" or start_alike)
    if one.family.replace(" ", "") != two.family.replace(" ", "") or not one.family:
        return _same_report(one, two)
    same_page = one.page is not None and one.page == two.page
    if one.title and two.title:  # "Introduction" says too little alone
        is_long = len(one.title) >= SHORT_TITLE or one.title.count(" ") > 1
        is_telling = is_long or same_page or start_alike or not (one.source and two.source)
        if _differ(one.page, two.page) or _differ(one.volume, two.volume):  # then no slip in the title as well
            short, long = sorted((one.title.replace(" ", ""), two.title.replace(" ", "")), key=len)
            is_telling &= long.startswith(short)
        return is_telling and same_title(one.title, two.title)
    if _differ(one.initial, two.initial):
        return False
    if (one.name and two.name and _same_book(one, two)) or (same_page and start_alike and one.page != "1"):
        return True
    if not (one.source and two.source and one.initial) or _differ(one.volume, two.volume):
        return False
    is_one_source = same_source(one.source, two.source) or _is_cut_of(one.source, two.source)
    if one.volume and two.volume:  # a report's number needs no more
        return is_one_source or (not _differ(one.page, two.page) and (start_alike or not (one.page and two.page)))
    return is_one_source and (same_page or not (one.page and two.page))


def _same_report(one: Spelling, two: Spelling) -> bool:
    """Say whether one book or report is cited with a slip in its author, with an acronym for it, or with none."""
    if not (one.name and two.name) or any(each.page or (each.is_serial and not each.title) for each in (one, two)):
        return False
    if one.family and two.family and not same_family(one.family, two.family):
        return False
    return min(one.name.count(" "), two.name.count(" ")) > 0 and _same_book(one, two)


def are_two(one: Spelling, two: Spelling, in_one_place: bool) -> bool:
    """Say whether they are two documents of the corpus, or have two DOIs that no one work would have."""
    if one.is_paper and two.is_paper:
        return True
    if not (one.doi and two.doi) or one.doi == two.doi:
        return False
    short, long = sorted((one.doi, two.doi), key=len)
    is_second = short.startswith(_ARCHIVE) != long.startswith(_ARCHIVE) or long.startswith(short)  # or cut short
    return not (in_one_place and is_second)


def by_title(one: Spelling, two: Spelling) -> bool:
    """Vote on two spellings that have titles."""
    assert one.title and two.title
    if _differ(one.volume, two.volume) and _differ(one.page, two.page):  # one of the two numbers may be a slip
        return False
    return same_place(one, two) or same_title(one.title, two.title) or (one.page or "1") == two.page != "1"


def by_place(one: Spelling, two: Spelling) -> bool:
    """Vote by volume and page. A book is cited with any of its pages, but each page of proceedings is another paper."""
    is_book = not any(each.title or each.is_serial or each.volume for each in (one, two))
    return is_book or not (_differ(one.volume, two.volume) or _differ(one.page, two.page))


def by_author(one: Spelling, two: Spelling) -> bool:
    """Vote on two spellings that have authors."""
    return same_family(one.family, two.family) or same_place(one, two)


def same_place(one: Spelling, two: Spelling) -> bool:
    """Say whether both have one volume and page."""
    return bool(one.volume and one.page) and (one.volume, one.page) == (two.volume, two.page)


def same_family(one: str, two: str) -> bool:
    """Databases write Ngo The as "NGOTHE A", "NGO TA" and "THE AN", garble letters, and abbreviate organisations."""
    short, long = sorted((one, two), key=len)
    acronym = "".join(word[0] for word in long.split() if word not in ("of", "for", "and", "on", "the"))
    if " " in long and (short == acronym or same_source(short, long)):
        return True
    short, long = short.replace(" ", ""), long.replace(" ", "")
    is_part = len(short) > 2 and (long.startswith(short) or long.endswith(short))
    return is_part or Indel.normalized_similarity(short, long) >= SAME_NAME


def _differ(one: str | None, two: str | None) -> bool:
    return one is not None and two is not None and one != two


def same_title(one: str, two: str) -> bool:
    """Allow for slips and for a missing subtitle, but not for another word or number, as in a second part."""
    short, long = sorted((one, two), key=len)
    if len(short) >= SHORT_TITLE and long.startswith(short + " "):
        return not re.match(r" (?:part|\d\b|i+\b|reply|comment|rejoinder|erratum|revisited)", long[len(short) :])
    if Indel.normalized_similarity(short, long) < SAME_TITLE or _COUNT.findall(short) != _COUNT.findall(long):
        return False
    ours, theirs = short.split(), long.split()
    changed = [
        "".join(word for word in words if word not in others) for words, others in ((ours, theirs), (theirs, ours))
    ]
    return not all(changed) or Indel.normalized_similarity(*changed) >= SAME_NAME


def _same_book(one: Spelling, two: Spelling) -> bool:
    assert one.name and two.name
    if _differ(one.page, two.page):  # perhaps two chapters, unless the whole book is cited too
        return False
    if (one.is_serial or two.is_serial) and not (one.title or two.title):
        if _MEETING.search(one.name) and not (one.page and one.page == two.page):
            return one.name == two.name
        return same_source(one.name, two.name, may_be_cut=True)
    if one.title and two.title:
        return same_title(one.title, two.title)
    return same_book_title(one.name, two.name)


def same_book_title(one: str, two: str) -> bool:
    """Allow for abbreviations, a cut, a missing subtitle, a slip, and the words in another order."""
    if same_source(one, two, may_be_cut=True) or same_title(one, two) or _is_cut_of(one, two):
        return True
    short, long = sorted(([word for word in name.split() if not word.isdigit()] for name in (one, two)), key=len)
    numbers = [_COUNT.findall(name) for name in (one, two)]
    if len(short) < 2 or (all(numbers) and numbers[0] != numbers[1]) or _SEQUEL.search(f"{one} {two}"):
        return False
    return same_source(" ".join(short), " ".join(long[: len(short)])) or sorted(short) == sorted(long)


def _is_cut_of(one: str, two: str) -> bool:
    """Say whether two agree, but for a slip, as far as Web of Science's twenty characters go."""
    short, long = sorted((one, two), key=len)
    if not CUT_AT <= len(short) <= SHORT_TITLE or _COUNT.findall(short) != _COUNT.findall(long[: len(short)]):
        return False
    return Indel.normalized_similarity(short, long[: len(short)]) >= SAME_TITLE
