"""Whether a share of the papers changes over the years, and how. A row of `counts` is a theme, and a column a year."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from clustrum.helpers import Floats

LEAST_SPAN, LEAST_IN_SPAN = 0.1, 10  # a share of all papers, and a number
MOST_CUTS = 30
SHUFFLES = 1999
# What a third span must add to twice the log-likelihood. With the first, chance favours neither two spans nor three.
# It seldom reaches the second, even at the best of all years.
THIRD_SPAN, CLEAR_THIRD_SPAN = 6.0, 12.0


class ChangeTest:
    """Finds the two or three spans of years whose shares fit a theme best, and tests that fit against chance.

    Chance is the best fit of any of the themes when years are dealt to the papers at random. So the level holds for
    all themes together, and however unevenly the papers are spread over the years.
    """

    def __init__(self, totals: np.ndarray, sizes: Sequence[int], rng: np.random.Generator) -> None:
        reached = np.append(0, np.cumsum(totals))
        n = int(reached[-1])
        least = max(LEAST_IN_SPAN, min(LEAST_SPAN * n, np.minimum(reached, n - reached).max()))
        cuts = np.flatnonzero((reached >= least) & (n - reached >= least))
        cuts = cuts[np.unique(reached[cuts] * MOST_CUTS // n, return_index=True)[1]]
        self._bounds = np.array([0, *cuts, len(totals)])
        self._reached = reached[self._bounds]
        first, second = np.triu_indices(len(cuts), 1)
        is_wide = reached[cuts[second]] - reached[cuts[first]] >= least
        self._first, self._second = first[is_wide] + 1, second[is_wide] + 1
        self._x_log_x = np.arange(n + 1) * np.log(np.maximum(np.arange(n + 1), 1))

        by_chance = np.zeros(SHUFFLES)
        for size in sizes:
            dealt = rng.multivariate_hypergeometric(np.diff(self._reached), size, SHUFFLES)
            by_chance = np.maximum(by_chance, self._statistic(dealt))
        self._by_chance = np.sort(by_chance)

    def p_values(self, counts: np.ndarray) -> Floats:
        """Return for each theme the chance that shuffled years give any theme so good a fit."""
        return self._chance_of(self.statistics(counts))

    def statistics(self, counts: np.ndarray) -> Floats:
        """Return how much better than one share throughout each theme's best spans fit."""
        return self._statistic(self._pooled(counts))

    def spans(self, counts: np.ndarray, level: float) -> list[list[slice]]:
        """Return those of one theme's best two and best three spans that pass the test, the better account first."""
        two, three = (fits[0] for fits in self._fits(self._pooled(counts[None])))
        best_two, best_three = two.max(initial=0), three.max(initial=0)
        passes = self._chance_of(np.array([best_two, best_three - THIRD_SPAN])) <= level
        accounts = []
        if passes[1] and (best_three - best_two > CLEAR_THIRD_SPAN or not passes[0]):
            accounts.append([self._first[three.argmax()], self._second[three.argmax()]])
        if passes[0]:
            accounts.append([two.argmax() + 1])
        return [[slice(*ends) for ends in pairwise(self._bounds[[0, *cuts, -1]].tolist())] for cuts in accounts]

    def _pooled(self, counts: np.ndarray) -> np.ndarray:
        return np.add.reduceat(counts, self._bounds[:-1], axis=1)

    def _chance_of(self, statistic: Floats) -> Floats:
        as_good = SHUFFLES - np.searchsorted(self._by_chance, statistic - 1e-6)  # ties count, whatever the rounding
        return (as_good + 1) / (SHUFFLES + 1)

    def _statistic(self, pooled: np.ndarray) -> Floats:
        two, three = self._fits(pooled)
        return np.maximum(two.max(axis=1, initial=0), three.max(axis=1, initial=0) - THIRD_SPAN)

    def _fits(self, pooled: np.ndarray) -> tuple[Floats, Floats]:
        """Return twice the log-likelihood ratio of each cut, and of each pair of cuts, against one share throughout."""
        held, every = np.pad(pooled.cumsum(axis=1), ((0, 0), (1, 0))), np.arange(len(self._bounds))

        def likelihood(start: np.ndarray, stop: np.ndarray) -> Floats:
            inside, among = held[:, stop] - held[:, start], self._reached[stop] - self._reached[start]
            return self._x_log_x[inside] + self._x_log_x[among - inside] - self._x_log_x[among]

        before, after = likelihood(every[:1], every), likelihood(every, every[-1:])
        three = before[:, self._first] + likelihood(self._first, self._second) + after[:, self._second]
        return 2 * ((before + after)[:, 1:-1] - after[:, :1]), 2 * (three - after[:, :1])


def excess(is_member: np.ndarray, is_inside: np.ndarray, strata: np.ndarray) -> float:
    """Return by how many standard errors a theme's share is higher inside a span, comparing like with like.

    This is Mantel and Haenszel's test. Each argument has a value for each paper.
    """
    n, members, inside, both = (
        np.bincount(strata, marked) for marked in (np.ones(len(strata)), is_member, is_inside, is_member & is_inside)
    )
    n = np.maximum(n, 1)
    variance = np.sum(members * (n - members) * inside * (n - inside) / (n**2 * np.maximum(n - 1, 1)))
    return float(np.sum(both - members * inside / n) / np.sqrt(variance)) if variance else 0.0


def false_discovery_rates(p: Floats, tests: int) -> Floats:
    """Correct p-values by Benjamini and Hochberg's rule. Those of the other `tests` count as 1."""
    order, adjusted = np.argsort(-p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.minimum.accumulate(p[order] * max(tests, len(p)) / np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
