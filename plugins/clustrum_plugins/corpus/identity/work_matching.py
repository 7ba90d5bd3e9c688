"""Joining the spellings of a cited work that no DOI or exact match unites.

A spelling is compared only with those that share a narrow key with it, the most cited first.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel

from clustrum.helpers import Integers
from clustrum_plugins.corpus.identity.spelling import folded, gist, same_source

MOST_CANDIDATES = 50  # under one key, so that a common name costs no more than a rare one
VOTERS = 8
SAME_TITLE, SAME_NAME = 0.9, 0.8
SHORT_TITLE = 20  # characters
_MEETING = re.compile(r"^p |\b(?:proc|conf|symp|worksh|congr|lect|ieee|acm|meet|ann )|\b[cs]\b")
_COUNT = re.compile(r"\d|\b(?:i{1,3}|iv)\b")


class Spelling(NamedTuple):
    """A reference's parts, folded. `name` is its title, or its source if that may be a book's title."""

    group: int
    family: str
    initial: str | None
    title: str | None
    name: str | None
    source: str | None
    volume: str | None
    page: str | None
    doi: str | None
    is_paper: bool
    keys: list[int]
    turn: int


@dataclass(eq=False)
class _Work:
    """The groups that have been joined, and their spellings, the most cited first."""

    groups: list[int]
    spellings: list[Spelling] = field(default_factory=list)

    def contradicts(self, other: _Work) -> bool:
        """Say whether two cannot be one work, whatever links them. Titles and pages have slips, so these vote."""
        pairs = [(one, two) for one in self.identified() for two in other.identified()]
        same_place = any(_same_place(one, two) for one, two in pairs)
        if any(_are_two(one, two, same_place) for one, two in pairs):
            return True
        for vote, telling in ((_by_title, "title"), (_by_place, "page"), (_by_place, "volume")):
            ours, theirs = (
                [each for each in work.spellings if getattr(each, telling)][:VOTERS] for work in (self, other)
            )
            if ours and theirs:
                return sum(1 if vote(one, two) else -1 for one in ours for two in theirs) < 0
        return False

    def identified(self) -> list[Spelling]:
        return [each for each in self.spellings if each.doi or each.is_paper][:MOST_CANDIDATES]


def join_groups(parts: pl.DataFrame) -> Integers:
    """Return each spelling's work. `parts` has those of `parts_of`, and `group`, `uses` and `is_paper`."""
    work_of = np.arange(int(parts["group"].max()) + 1)  # type: ignore[arg-type]
    works: dict[int, _Work] = {}
    spellings = [Spelling._make((*row, turn)) for turn, row in enumerate(_candidates(parts).iter_rows())]
    for each in spellings:
        works.setdefault(each.group, _Work([each.group])).spellings.append(each)
    seen: dict[int, list[Spelling]] = defaultdict(list)
    undecided: list[Spelling] = []

    def join(each: Spelling) -> bool:
        own = works[each.group]
        earlier = (other for key in each.keys for other in seen[key] if other.turn < each.turn)
        others = (other for other in earlier if works[other.group] is not own)
        found = dict.fromkeys(works[other.group] for other in others if _match(each, other))
        fitting = [work for work in found if not work.contradicts(own)]
        if _are_several(fitting):  # then only its very title can choose among them
            fitting = [work for work in fitting if each.name and any(each.name == x.name for x in work.spellings)]
        if _are_several(fitting):
            return False
        for work in fitting:
            work.groups += own.groups
            work.spellings += own.spellings
            works.update(dict.fromkeys(own.groups, work))
            own = work
        return len(fitting) == len(found)

    for each in spellings:
        if not join(each):
            undecided.append(each)
        for key in each.keys:
            # A classic's many spellings must leave room for its author's other works.
            kin = [other for other in seen[key] if works[other.group] is works[each.group]]
            is_new = len(kin) < VOTERS or (each.name and all(other.name != each.name for other in kin))
            if is_new and len(seen[key]) < MOST_CANDIDATES:
                seen[key].append(each)
    for each in undecided:  # what stood against it may have been outvoted since
        join(each)
    work_of[list(works)] = [work.groups[0] for work in works.values()]
    return work_of[parts["group"].to_numpy()]


def _are_several(works: list[_Work]) -> bool:
    return any(one.contradicts(two) for place, one in enumerate(works) for two in works[:place])


def _candidates(parts: pl.DataFrame) -> pl.DataFrame:
    """Return the distinct spellings of the groups that share a key with another group, the most cited first."""
    parts = parts.drop_nulls(["family", "year"])
    title, source, family = pl.col("title"), pl.col("source"), pl.col("family").str.replace_all(" ", "")
    parts = parts.with_columns(
        title=gist(parts["title"]), source=gist(parts["source"]), family=folded(parts["family"])
    ).with_columns(name=pl.coalesce(title, pl.when(pl.col("volume").is_null()).then(source)))
    keys: tuple[tuple[str | pl.Expr, ...], ...] = (
        ("volume", "page"),
        (family, pl.col("name").str.head(3)),
        (family, "initial", "page"),
        (family, "initial", source.str.head(1), pl.col("volume").fill_null("")),
    )
    joined = [pl.concat_str(pl.lit(kind), "year", *key, separator="|") for kind, key in enumerate(keys)]
    parts = parts.with_columns(keys=pl.concat_list(pl.when(key.is_not_null()).then(key.hash()) for key in joined))
    held = parts.select("group", "keys").explode("keys", empty_as_null=False).drop_nulls().unique()
    shared = held.filter(pl.col("keys").is_duplicated())["group"]
    # A vague spelling comes after all the works that it might be.
    is_precise = pl.coalesce("doi", "title", pl.col("volume") + pl.col("page")).is_not_null()
    return (
        parts.filter(pl.col("group").is_in(shared.implode()))
        .with_columns(pl.col("keys").list.drop_nulls())
        .sort(is_precise, pl.col("uses").sum().over("group"), "uses", descending=True, maintain_order=True)
        .select(Spelling._fields[:-1])
        .unique(Spelling._fields[:-2], keep="first", maintain_order=True)
    )


def _match(one: Spelling, two: Spelling) -> bool:
    """Say whether two spellings of one year give enough evidence of being one work."""
    if _same_place(one, two):
        return _same_family(one.family, two.family) or bool(
            one.title and two.title and _same_title(one.title, two.title)
        )
    if one.family.replace(" ", "") != two.family.replace(" ", ""):
        return False
    same_page = one.page is not None and one.page == two.page
    start_alike = bool(one.source and two.source and one.source[:3] == two.source[:3])
    if one.title and two.title:  # "Introduction" says too little alone
        is_long = len(one.title) >= SHORT_TITLE or one.title.count(" ") > 1
        is_telling = is_long or same_page or start_alike or not (one.source and two.source)
        if _differ(one.page, two.page) or _differ(one.volume, two.volume):  # then no slip in the title as well
            short, long = sorted((one.title.replace(" ", ""), two.title.replace(" ", "")), key=len)
            is_telling &= long.startswith(short)
        return is_telling and _same_title(one.title, two.title)
    if _differ(one.initial, two.initial):
        return False
    if one.name and two.name and _same_book(one, two):
        return True
    if same_page and start_alike and one.page != "1":
        return True
    if not (one.source and two.source and one.initial and same_source(one.source, two.source)):
        return False
    if same_page or (one.volume is not None and one.volume == two.volume):
        return True
    # A record may have no volume or page, but with a DOI it would have been cited by that.
    return (one.is_paper or two.is_paper) and not (one.doi or two.doi)


def _are_two(one: Spelling, two: Spelling, same_place: bool) -> bool:
    """Say whether they are two documents of the corpus, or have two DOIs that no one work would have."""
    if one.is_paper and two.is_paper:
        return True
    if not (one.doi and two.doi) or _letters(one.doi) == _letters(two.doi):
        return False
    # An article may have a DOI from its publisher and one from an archive, or one that was cut short.
    short, long = sorted((one.doi, two.doi), key=len)
    return not (same_place and (short.split("/")[0] != long.split("/")[0] or long.startswith(short)))


def _by_title(one: Spelling, two: Spelling) -> bool:
    assert one.title and two.title
    if _differ(one.volume, two.volume) and _differ(one.page, two.page):  # one of the two numbers may be a slip
        return False
    return _same_place(one, two) or _same_title(one.title, two.title) or (one.page or "1") == two.page != "1"


def _by_place(one: Spelling, two: Spelling) -> bool:
    # A book is cited with any of its pages, but in a volume of proceedings each page is another paper.
    is_book = not any(each.volume or each.title or _MEETING.search(each.source or "") for each in (one, two))
    return is_book or not (_differ(one.volume, two.volume) or _differ(one.page, two.page))


def _differ(one: str | None, two: str | None) -> bool:
    return one is not None and two is not None and one != two


def _same_place(one: Spelling, two: Spelling) -> bool:
    return bool(one.volume and one.page) and (one.volume, one.page) == (two.volume, two.page)


def _letters(doi: str) -> str:
    return re.sub(r"[\W_]+", "", doi)


def _same_family(one: str, two: str) -> bool:
    """Databases write Ngo The as "NGOTHE A", "NGO TA" and "THE AN", and drop or garble letters with accents."""
    short, long = sorted((one.replace(" ", ""), two.replace(" ", "")), key=len)
    is_part = len(short) > 2 and (long.startswith(short) or long.endswith(short))
    return is_part or Indel.normalized_similarity(short, long) >= SAME_NAME


def _same_title(one: str, two: str) -> bool:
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
    if one.title or two.title:  # the other has only a source, which must then be this title
        title, source = (one.name, two.name) if one.title else (two.name, one.name)
        return same_source(source, title, may_be_cut=True) or _same_title(source, title)
    if _MEETING.search(one.name) and not (one.page and one.page == two.page):
        return one.name == two.name
    return same_source(one.name, two.name, may_be_cut=True) or _same_title(one.name, two.name)
