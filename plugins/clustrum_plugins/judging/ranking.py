"""Ranking a sweep's entries: by which score, and against which others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from clustrum import Result, Undefined
from clustrum_plugins.judging.criteria import DEGENERATE, Criterion, criteria
from clustrum_plugins.judging.entries import Entry, Replicate, entries_of, grouped, names_by, replicate_of
from clustrum_plugins.judging.gaps import Gaps
from clustrum_plugins.judging.holdout import HELD_OUT_GAIN
from clustrum_plugins.judging.significance import told_apart

CHANCE_AGREEMENT = 0.02
CHANCE_EVIDENCE = 1.92  # nats over all held-out documents: half the 95% point of chi-squared with one degree
BORNE_OUT = 0.2  # below this agreement with the labels, a degenerate result is only the best of a bad lot


@dataclass(frozen=True)
class Group:
    """Entries that one score can rank, best first: those with the least handicap, then by score.

    Each holds only the runs on which it is ranked. `name` is empty if the group is alone.
    """

    name: str
    criterion: Criterion
    ranked: Sequence[Entry]

    def score(self, entry: Entry) -> float:
        """Return an entry's mean score."""
        mean = entry.mean(self.criterion.name)
        assert mean is not None
        return mean

    def is_set_aside(self, entry: Entry) -> bool:
        """Say whether an entry is behind the first for its flags, whatever its score."""
        return self.criterion.handicap(entry) > self.criterion.handicap(self.ranked[0])

    @cached_property
    def contenders(self) -> list[Entry]:
        """The entries after the first that are not set aside."""
        return [entry for entry in self.ranked[1:] if not self.is_set_aside(entry)]

    @cached_property
    def level(self) -> list[Entry]:
        """The contenders whose distance from the first is too small to matter."""
        top = self.score(self.ranked[0])
        return [entry for entry in self.contenders if not self.criterion.matters(top, self.score(entry))]

    @cached_property
    def close(self) -> list[Entry]:
        """The level contenders, and those whose distance may be noise, down to the first that is clearly behind."""
        return list(takewhile(lambda each: told_apart(self.ranked[0], each, self.criterion) is False, self.contenders))

    @cached_property
    def behind(self) -> list[Entry]:
        """The other contenders, or none if there are too few seeds to tell."""
        rest = self.contenders[len(self.close) :]
        return rest if rest and told_apart(self.ranked[0], rest[0], self.criterion) else []

    @property
    def is_chance(self) -> bool:
        """Whether even the first does no better than random clusters."""
        first, criterion = self.ranked[0], self.criterion
        if criterion.name == HELD_OUT_GAIN:
            return self.score(first) * (first.mean("held_out_documents") or 0) < CHANCE_EVIDENCE
        if (level := criterion.declared.chance_level) is not None:
            return all(criterion.sign * (score - level) <= 0 for score in first.by_seed(criterion.name).values())
        if (random := first.mean(f"{criterion.name}_random")) is not None:
            return criterion.sign * (self.score(first) - random) <= criterion.declared.margin
        return criterion.declared.chance_corrected and self.score(first) < CHANCE_AGREEMENT

    @property
    def is_degenerate(self) -> bool:
        """Whether even the first is mostly one cluster or singletons, and no labels bear that out."""
        first = self.ranked[0]
        is_borne_out = self.criterion.needs_no_guard and self.score(first) >= BORNE_OUT
        is_borne_out |= self.criterion.bears_out(self.score(first))
        return bool(first.flags.keys() & DEGENERATE) and not is_borne_out


@dataclass(frozen=True)
class Ranking:
    """The groups of entries that have the score, and the others. `criterion` is None if no score can rank them."""

    criterion: Criterion | None
    groups: Sequence[Group]
    unranked: Sequence[Entry]

    @property
    def in_order(self) -> list[Entry]:
        """All entries, in the order of the leaderboard."""
        return [*(entry for group in self.groups for entry in group.ranked), *self.unranked]

    @property
    def entries(self) -> list[Entry]:
        """Those of them that have a finished run."""
        return [entry for entry in self.in_order if entry.runs]

    @cached_property
    def gaps(self) -> Gaps | None:
        """For a comparison on points without labels, what their gaps show."""
        return Gaps.of(self.groups[0].ranked, self.groups[0].criterion) if len(self.groups) == 1 else None

    @property
    def winner(self) -> Entry | None:
        """The entry to use, if one score ranks them all and the first deserves it."""
        if self.gaps:
            return self.gaps.winner
        if len(self.groups) != 1 or self.groups[0].is_chance or self.groups[0].is_degenerate:
            return None
        return self.groups[0].ranked[0]

    @property
    def is_second_opinion(self) -> bool:
        """Whether a study named the runs, and so is likely to have a verdict of its own."""
        return any(entry.runs[0].record.title for entry in self.entries)


def rank_runs(results: Sequence[Result], rank_by: str | None = None) -> Ranking:
    """Rank by the score named, else by one of the most trusted kind that the runs have, which ranks them whole."""
    entries = entries_of(results)
    if rank_by:
        if not any(entry.by_seed(rank_by) for entry in entries):
            raise Undefined(Criterion.named(rank_by).why_lacking(results))
        return _rank_by(Criterion.named(rank_by), entries)
    finished = [entry for entry in entries if entry.runs]
    n_datasets = len({entry.dataset for entry in finished})
    usable: list[Ranking] = []
    for tier in grouped(criteria(), lambda criterion: criterion.declared.tier):
        for criterion in tier:
            scored = [entry for entry in finished if entry.by_seed(criterion.name)]
            if 2 * len(scored) >= len(finished) and len({entry.dataset for entry in scored}) == n_datasets:
                usable.append(_rank_by(criterion, entries))
                if len(usable[-1].groups) == n_datasets:
                    return usable[-1]
        if usable:
            return usable[0]
    return Ranking(None, [], entries)


def _order(entry: Entry, criterion: Criterion) -> tuple[bool, int, float]:
    return *criterion.handicap(entry), -criterion.sign * (entry.mean(criterion.name) or 0.0)


def _rank_by(criterion: Criterion, entries: Sequence[Entry]) -> Ranking:
    scored = [entry for entry in entries if entry.by_seed(criterion.name)]
    alike = grouped(scored, lambda entry: criterion.scope(entry.runs[0]))
    names = _group_names([each[0].runs[0] for each in alike], criterion) if len(alike) > 1 else [""]
    groups, placed = [], set[Entry]()
    for name, members in zip(names, alike, strict=True):
        counted = _runs_that_count(members, criterion)
        placed |= counted.keys()
        ranked = [replace(entry, runs=counted[entry]) for entry in members if entry in counted]
        groups.append(
            Group(name, criterion, sorted(ranked, key=lambda each: (*_order(each, criterion), len(each.failed))))
        )
    return Ranking(criterion, groups, [entry for entry in entries if entry not in placed])


def _runs_that_count(entries: Sequence[Entry], criterion: Criterion) -> dict[Entry, list[Result]]:
    """Keep the runs that have the score and, where a seed is a split, only the splits and draws that all entries have.

    An entry that would leave the others under half of the splits is left out instead.
    """
    seeds = {entry: set(entry.by_seed(criterion.name)) for entry in entries}
    if not criterion.declared.split:  # a method's own seeds need not match another's, but the draws of the data must
        seeds = {entry: {(draw, None) for draw, _ in own} for entry, own in seeds.items()}
    if criterion.declared.split or any(entry.is_replicated for entry in entries):
        fullest = shared = max(seeds.values(), key=len)
        kept = []
        for entry in sorted(entries, key=lambda entry: -len(seeds[entry])):
            if 2 * len(shared & seeds[entry]) >= len(fullest):
                shared = shared & seeds[entry]
                kept.append(entry)
        seeds = dict.fromkeys(kept, shared)

    def counts(run: Result, own: set[Replicate]) -> bool:
        draw, seed = replicate_of(run)
        return criterion.name in run.metrics and bool({(draw, seed), (draw, None)} & own)

    return {entry: [run for run in entry.runs if counts(run, own)] for entry, own in seeds.items()}


def _group_names(firsts: Sequence[Result], criterion: Criterion) -> list[str]:
    """Name groups by what parts them: the data, some parameters, or the numbers of nodes or clusters."""
    scopes = [criterion.scope(run) for run in firsts]
    keys = {key for scope in scopes for key in scope} | {key for run in firsts for key in run.params if "data" in key}
    names = names_by(firsts, keys)
    if len(set(names)) == len(names):
        return names
    unit = "clusters" if "clusters" in scopes[0] else "nodes"
    names = names if len(set(names)) > 1 else [""] * len(names)
    return [f"{name} {scope.get(unit, 0):,.0f} {unit}".strip() for name, scope in zip(names, scopes, strict=True)]
