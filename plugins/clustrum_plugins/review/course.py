"""The course in time of some sets of papers, such as themes or a user's groups, and whether their shares change."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clustrum_plugins.review.coverage import Comparable
from clustrum_plugins.review.formatting import percent
from clustrum_plugins.review.trend_test import ChangeTest, excess
from clustrum_plugins.review.years import Years, span

LEAST_YEARS, LEAST_PAPERS, LEAST_IN_SET = 3, 30, 10
BEYOND_CHANCE = 2.33  # standard errors: one-sided at 1%, since the spans were chosen to differ
MOST_OF_SPAN = 2 / 3  # a year with more of a span's papers is that span, and cannot be left out
STEADY, UNTESTED = "no clear trend", "too few papers"
BY_COVERAGE, BY_ONE_YEAR = "may be coverage", "rests on one year"
SHAPES = {(True,): "rising", (False,): "declining", (True, False): "rose, then fell", (False, True): "fell, then rose"}


@dataclass(frozen=True)
class Change:
    """A set's share of the papers in each of two or three spans of years."""

    spans: list[tuple[int, int]]
    shares: list[float]

    @property
    def rises(self) -> tuple[bool, ...]:
        return tuple(map(bool, np.diff(self.shares) > 0))

    @property
    def shape(self) -> str:
        return SHAPES[tuple(dict.fromkeys(self.rises))]

    def in_words(self, papers: str) -> str:
        first, second, *third = (
            f"{percent(share)}{'' if place else ' of the ' + papers} in {span(*years)}"
            for place, (share, years) in enumerate(zip(self.shares, self.spans, strict=True))
        )
        verbs = ["rose" if rises else "fell" for rises in self.rises]
        text = f"{verbs[0]} from {first} to {second}"
        return text + "".join(f", and then {'' if verbs[1] == verbs[0] else verbs[1] + ' '}to {last}" for last in third)


@dataclass(frozen=True)
class Tested:
    """Each set's adjusted `p` and its verdict, and the `changes` that hold, the clearest first."""

    p: np.ndarray
    verdicts: list[str]
    changes: dict[int, Change]


class Course:
    """`members` has a row for each set, which marks its papers.

    counts: each set's compared papers in each of the years. totals: all compared papers in each.
    used: which years are tested.
    """

    def __init__(self, members: np.ndarray, years: Years, compared: Comparable) -> None:
        self.members, self.years, self.compared = members, years, compared
        self.counts = np.array([years.count(each & compared.papers) for each in members])
        self.totals, self.used = years.count(compared.papers), years.is_complete & compared.years

    def test(self, level: float, rng: np.random.Generator) -> Tested:
        """Test all the sets, at one level for them together."""
        counts = self.counts[:, self.used]
        tested = np.flatnonzero(counts.sum(axis=1) >= LEAST_IN_SET)
        test = ChangeTest(self.totals[self.used], counts[tested].sum(axis=1).tolist(), rng)
        p = np.full(len(counts), np.nan)
        p[tested] = test.p_values(counts[tested])
        changes, verdicts = {}, [UNTESTED if np.isnan(each) else STEADY for each in p]
        for row in np.flatnonzero(p <= level).tolist():
            for spans in test.spans(counts[row], level):
                change = self._change(row, spans)
                verdicts[row] = self._doubt(row, change) or change.shape
                if verdicts[row] == change.shape:
                    changes[row] = change
                    break
        clearest = sorted(changes, key=lambda row: -test.statistics(counts[[row]])[0])
        return Tested(p, verdicts, {row: changes[row] for row in clearest})

    def _change(self, row: int, spans: list[slice]) -> Change:
        """Return a set's shares in these spans of the tested years."""
        years, counts, totals = self.years.all[self.used], self.counts[row, self.used], self.totals[self.used]
        return Change(
            [(int(years[each][0]), int(years[each][-1])) for each in spans],
            [float(counts[each].sum() / totals[each].sum()) for each in spans],
        )

    def _doubt(self, row: int, change: Change) -> str | None:
        """Say what else could explain a step of a change.

        Each must show among all papers of its years, among those with the same fields, and without the most
        extreme year of either span, which may be one volume of proceedings.
        """
        years, strata, is_member = self.years, self.compared.strata, self.members[row]
        for (earlier, later), rises in zip(pairwise(change.spans), change.rises, strict=True):
            every = years.within(earlier[0], later[1]) & np.isin(years.of_papers, years.all[self.used])
            compared, is_higher = every & self.compared.papers, years.within(*(later if rises else earlier))
            checks = [(BY_COVERAGE, every, np.zeros_like(strata)), (BY_COVERAGE, compared, strata)]
            for side, sign in ((is_higher, 1), (~is_higher, -1)):
                papers, held = years.count(compared & side), years.count(compared & side & is_member)
                extreme = np.argmax(sign * (held - papers * held.sum() / papers.sum()))
                if papers[extreme] <= MOST_OF_SPAN * papers.sum():
                    others = compared & (years.of_papers != years.all[extreme])
                    checks.append((BY_ONE_YEAR, others, np.zeros_like(strata)))
            for doubt, among, kinds in checks:
                if excess(is_member[among], is_higher[among], kinds[among]) < BEYOND_CHANCE:
                    return doubt
        return None
