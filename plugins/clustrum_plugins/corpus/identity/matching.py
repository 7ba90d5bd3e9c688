"""The steps that every matcher takes: block, compare, decide, and list the doubtful.

A matcher pairs the items that share a key (`neighbours`), compares the two sides as columns, and states its grounds
and objections (`decide`). `settle` then makes groups, the firmest pairs first.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Generic, Protocol, Self, TypeVar

import numpy as np
import polars as pl

from clustrum.helpers import Integers

_ENDS = ("first", "second")
_DOUBTFUL = dict.fromkeys(("name", "other", "reason"), pl.String)
Condition = pl.Series | pl.Expr


class Profile(Protocol):
    """What is known of a group of items."""

    def contradicts(self, other: Self) -> bool:
        """Say whether the two cannot be one, whatever links them."""

    def absorb(self, other: Self) -> None:
        """Take in what is known of another."""


P = TypeVar("P", bound=Profile)


@dataclass(frozen=True)
class Matches:
    """Each item's `group`, numbered from 0; and the `pairs` that had a `reason`, and whether they are the `same`."""

    group: Integers
    pairs: pl.DataFrame

    @property
    def doubtful(self) -> pl.DataFrame:
        """The groups, `first` and `second`, that look alike and were left apart, with the `reason`."""
        apart = self.pairs.filter(~pl.col("same"))
        ends = np.sort([self.group[apart[end].to_numpy()] for end in _ENDS], axis=0)
        groups = pl.DataFrame({"first": ends[0], "second": ends[1], "reason": apart["reason"]})
        return groups.unique(_ENDS, keep="first", maintain_order=True)


@dataclass(frozen=True, eq=False)
class Identities:
    """Who or what each mention in a corpus is.

    mentions: a row for each: its `paper`, its `spelling` there, and the `name` of what it stands for.
    doubtful: each `name` and `other` name that may be one, with the `reason` why they are not.
    """

    mentions: pl.DataFrame
    doubtful: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_DOUBTFUL))

    def tables(self) -> list[pl.DataFrame]:
        """Return what it is made from."""
        return [self.mentions, self.doubtful]

    @classmethod
    def of(cls, mentions: pl.DataFrame, names: pl.Series, matches: Matches) -> Identities:
        """Put the `names` for the mentions' `group`, and for the doubtful groups."""
        first, second, reason = matches.doubtful
        return cls(
            mentions.select("paper", "spelling", name=names.gather(mentions["group"])),
            pl.DataFrame({"name": names.gather(first), "other": names.gather(second), "reason": reason}),
        )


def neighbours(blocks: pl.DataFrame, order: Sequence[str], reach: int) -> pl.DataFrame:
    """Pair each `row` with the next few of its `block`, so that the time is that of sorting.

    A row may stand in many blocks. The result has each pair once, as `first` and `second`.
    """
    shared = blocks.filter(pl.col("block").is_not_null(), pl.col("block").is_duplicated()).sort("block", *order, "row")
    run, rows = shared["block"].rle_id().to_numpy(), shared["row"].to_numpy()
    found = []
    for step in range(1, reach + 1):  # step by step, since a pair may stand in many blocks, and their sum is large
        is_pair = run[:-step] == run[step:]
        one, two = rows[:-step][is_pair], rows[step:][is_pair]
        pairs = pl.DataFrame({"first": np.minimum(one, two), "second": np.maximum(one, two)})
        found.append(pairs.filter(pl.col("first") != pl.col("second")).unique(maintain_order=True))
    return pl.concat(found).unique(maintain_order=True)


def decide(grounds: Mapping[str, Condition], objections: Mapping[str, Condition]) -> pl.DataFrame:
    """Return for each pair whether it is the `same`, the `reason`, and the `rank` of its first ground.

    A pair with no ground has no reason. One with a ground and an objection is doubtful, and the objection says why.
    """

    def first(rules: Mapping[str, Condition], values: Iterable[object]) -> pl.Expr:
        told = (pl.when(holds).then(pl.lit(value)) for holds, value in zip(rules.values(), values, strict=True))
        return pl.coalesce(*told, None)

    ground, objection = first(grounds, grounds), first(objections, objections)
    return pl.select(
        same=ground.is_not_null() & objection.is_null(),
        reason=pl.when(ground.is_not_null()).then(pl.coalesce(objection, ground)),
        rank=first(grounds, range(len(grounds))),
    )


class Groups(Generic[P]):
    """Items that are being joined. Each group has a profile, which is made when it is first needed."""

    def __init__(self, size: int, profile_of: Callable[[int], P]) -> None:
        self._parent, self._profile_of = list(range(size)), profile_of
        self._profiles: dict[int, P] = {}

    def root(self, item: int) -> int:
        """Return the item that stands for this one's group."""
        while (above := self._parent[item]) != item:
            self._parent[item] = self._parent[above]
            item = above
        return item

    def profile(self, item: int) -> P:
        """Return what is known of an item's group."""
        if (root := self.root(item)) not in self._profiles:
            self._profiles[root] = self._profile_of(root)
        return self._profiles[root]

    def fitting(self, item: int, others: Iterable[int]) -> list[int]:
        """Return the groups of the others that the item's does not contradict."""
        own, roots = self.profile(item), dict.fromkeys(map(self.root, others))
        return [root for root in roots if (each := self.profile(root)) is not own and not each.contradicts(own)]

    def rivals(self, item: int, others: Iterable[int]) -> set[int]:
        """Return those of the groups that fit the item which contradict another of them."""
        pairs = combinations(self.fitting(item, others), 2)
        return {each for one, two in pairs if self.profile(one).contradicts(self.profile(two)) for each in (one, two)}

    def join(self, item: int, into: int) -> None:
        """Put an item's group into another."""
        if (item := self.root(item)) != (into := self.root(into)):
            self.profile(into).absorb(self.profile(item))
            self._parent[item] = into
            del self._profiles[item]

    def numbers(self) -> Integers:
        """Return each item's group, counting from 0."""
        root = np.array(self._parent, np.int32)
        while (root != root[root]).any():
            root = root[root]
        return (np.cumsum(root == np.arange(len(root)), dtype=np.int32) - 1)[root]


def settle(size: int, pairs: pl.DataFrame, profile_of: Callable[[int], P], undone: str) -> Matches:
    """Join the items of the pairs that are the `same`, rank by rank, unless their groups contradict each other.

    A group that fits two such groups equally well joins neither. The pairs are `first`, `second` and those of `decide`;
    `undone` is the reason of one that was not joined after all.
    """
    groups, pairs = Groups(size, profile_of), pairs.drop_nulls("reason").sort("rank", maintain_order=True)
    for ranked in pairs.filter("same").partition_by("rank"):
        linked: dict[int, dict[int, None]] = defaultdict(dict)
        for one, two in zip(*(map(groups.root, ranked[end].to_list()) for end in _ENDS), strict=True):
            if one != two:
                linked[one][two] = linked[two][one] = None
        torn = {(item, rival) for item, to in linked.items() if len(to) > 1 for rival in groups.rivals(item, to)}
        for item, others in linked.items():
            for other in others:
                if item < other and torn.isdisjoint([(item, other), (other, item)]) and groups.fitting(item, [other]):
                    groups.join(other, item)
    group = groups.numbers()
    pairs = pairs.with_columns(joined=group[pairs["first"].to_numpy()] == group[pairs["second"].to_numpy()])
    same, joined = pl.col("same"), pl.col("joined")
    reason = pl.when(same & ~joined).then(pl.lit(undone)).otherwise("reason")
    return Matches(group, pairs.filter(same | ~joined).select(*_ENDS, reason=reason, same=joined))
