"""Joining the spellings of a cited work that no DOI or exact match unites.

A spelling is compared only with those that share a narrow key with it, the most cited first.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from clustrum.helpers import Integers
from clustrum_plugins.corpus.identity.matching import Groups
from clustrum_plugins.corpus.identity.work_comparison import (
    Spelling,
    are_two,
    by_author,
    by_place,
    by_title,
    match,
    same_place,
)

MOST_CANDIDATES = 50  # under one key, so that a common name costs no more than a rare one
VOTERS = 8


@dataclass(eq=False)
class _Work:
    """The spellings that have been joined, the most cited first."""

    spellings: list[Spelling]

    def contradicts(self, other: _Work) -> bool:
        """Names, titles and pages have slips, so these vote."""
        pairs = [(one, two) for one in self._identified() for two in other._identified()]
        in_one_place = any(same_place(one, two) for one, two in pairs)
        if any(are_two(one, two, in_one_place) for one, two in pairs):
            return True
        if (titles := self._votes(other, by_title, "title")) is not None:
            return titles < 0
        pages = self._votes(other, by_place, "page")
        place = self._votes(other, by_place, "volume") if pages is None else pages
        return min(place or 0, self._votes(other, by_author, "family") or 0) < 0

    def absorb(self, other: _Work) -> None:
        self.spellings += other.spellings

    def _identified(self) -> list[Spelling]:
        return [each for each in self.spellings if each.doi or each.is_paper][:MOST_CANDIDATES]

    def _votes(self, other: _Work, vote: Callable[[Spelling, Spelling], bool], part: str) -> int | None:
        """Return the votes for less those against, among the spellings that have a part; None if one has none."""
        ours, theirs = ([each for each in work.spellings if getattr(each, part)][:VOTERS] for work in (self, other))
        return sum(1 if vote(one, two) else -1 for one in ours for two in theirs) if ours and theirs else None


def join_groups(parts: pl.DataFrame) -> Integers:
    """Return each spelling's work. `parts` has those of `with_keys`, and the `group` of `exact_groups`."""
    spellings = [Spelling._make((*row, turn)) for turn, row in enumerate(_candidates(parts).iter_rows())]
    spelt: dict[int, list[Spelling]] = defaultdict(list)
    for each in spellings:
        spelt[each.group].append(each)
    works = Groups(parts["group"].n_unique(), lambda group: _Work(spelt[group]))
    seen: dict[int, list[Spelling]] = defaultdict(list)
    undecided: list[Spelling] = []

    def join(each: Spelling) -> bool:
        own = works.root(each.group)
        earlier = {other.turn: other for key in each.keys for other in seen[key] if other.turn < each.turn}.values()
        others = (other for other in earlier if works.root(other.group) != own and match(each, other))
        found = dict.fromkeys(works.root(other.group) for other in others)
        fitting = works.fitting(own, found) if found else []
        if len(fitting) > 1 and works.rivals(own, fitting):  # then only its very title can choose among them
            named = (work for work in fitting if any(each.name == x.name for x in works.profile(work).spellings))
            if works.rivals(own, fitting := list(named) if each.name else []):
                return False
        for work in fitting:
            works.join(own, work)
        return len(fitting) == len(found)

    for each in spellings:
        if not join(each):
            undecided.append(each)
        own = works.root(each.group)
        for key in each.keys:
            # A classic's many spellings must leave room for its author's other works.
            kin = [other for other in seen[key] if works.root(other.group) == own]
            is_new = len(kin) < VOTERS or (each.name and all(other.name != each.name for other in kin))
            if is_new and len(seen[key]) < MOST_CANDIDATES:
                seen[key].append(each)
    for each in undecided:  # what stood against it may have been outvoted since
        join(each)
    return works.numbers()[parts["group"].to_numpy()]


def _candidates(parts: pl.DataFrame) -> pl.DataFrame:
    """Return the distinct spellings of the groups that share a key with another group, the most cited first."""
    parts = parts.drop_nulls("year")
    title, source, family = pl.col("title"), pl.col("source"), pl.col("family").str.replace_all(" ", "")
    is_book = pl.col("volume").is_null() | (~pl.col("is_serial") & pl.col("page").is_null())
    parts = parts.with_columns(title="title_key", source="source_key", family="family_key")
    parts = parts.with_columns(pl.col("doi").str.replace_all("[^a-z0-9]+", ""))
    name = pl.coalesce(title, pl.when(is_book).then(source))
    parts = parts.with_columns(name=name, initial=pl.col("initials").str.head(1))
    is_whole = (title.is_not_null() | ~pl.col("is_serial")) & pl.col("page").is_null()
    is_precise = pl.coalesce("doi", title, pl.col("volume") + pl.col("page")).is_not_null()
    keys: tuple[tuple[str | pl.Expr, ...], ...] = (
        ("volume", "page"),
        (family, pl.col("name").str.head(3)),
        (family, "initial", "page"),
        (family, "initial", "volume"),
        (pl.when(~is_precise.all().over("year", "family", "initial")).then(family), "initial"),
        (pl.when(is_whole).then(pl.col("name").str.extract(r"^\S+ \S", 0)),),
    )
    joined = [pl.concat_str(pl.lit(kind), "year", *key, separator="|") for kind, key in enumerate(keys)]
    parts = parts.with_columns(keys=pl.concat_list(pl.when(key.is_not_null()).then(key.hash()) for key in joined))
    held = parts.select("group", "keys").explode("keys", empty_as_null=False).drop_nulls().unique()
    shared = held.filter(pl.col("keys").is_duplicated())["group"]
    # A vague spelling comes after all the works that it might be.
    order = is_precise, pl.col("family") != "", pl.col("uses").sum().over("group"), "uses"
    return (
        parts.filter(pl.col("group").is_in(shared.implode()))
        .with_columns(pl.col("keys").list.drop_nulls(), pl.col("family").fill_null(""))
        .sort(*order, descending=True, maintain_order=True)
        .select(Spelling._fields[:-1])
        .unique(Spelling._fields[:-2], keep="first", maintain_order=True)
    )
