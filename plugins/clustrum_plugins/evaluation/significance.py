"""Tests of methods over several datasets: Friedman's, Nemenyi's and Wilcoxon's, with Holm's correction."""

import math
from itertools import combinations, permutations

import numpy as np

from clustrum.helpers import Floats

LEVEL = 0.05
MOST_ENUMERATED = 100_000  # rank sums at one step
SHUFFLES = 19_999


def friedman(ranks: Floats) -> tuple[float, float]:
    """Return Friedman's statistic, corrected for ties, and its p-value. A row holds one dataset's ranks.

    The p-value is the share of all reorderings within rows that part the methods as far. For two it is the sign test's.
    """
    centred = np.rint(2 * (ranks - ranks.mean())).astype(np.int64)  # whole numbers, so that equal sums are equal
    if not centred.any():
        return 0.0, 1.0
    observed = np.square(centred.sum(axis=0)).sum()
    sums, chances = _all_rank_sums(centred) or _drawn_rank_sums(centred)
    p = chances[np.square(sums).sum(axis=1) >= observed].sum()
    return float((ranks.shape[1] - 1) * observed / np.square(centred).sum()), min(1.0, float(p))


def _all_rank_sums(rows: np.ndarray) -> tuple[np.ndarray, Floats] | None:
    """Return the sorted rank sums that reordering can give, and their chances; None if they are too many."""
    k = rows.shape[1]
    sums, chances = np.sort(rows[:1]), np.ones(1)
    for row in rows[1:]:
        if len(sums) * math.factorial(k) > MOST_ENUMERATED:
            return None
        orders = np.array(list(permutations(row)))
        sums, place = np.unique(np.sort((sums[:, None] + orders).reshape(-1, k)), axis=0, return_inverse=True)
        chances = np.bincount(place.ravel(), np.repeat(chances, len(orders))) / len(orders)
    return sums, chances


def _drawn_rank_sums(rows: np.ndarray) -> tuple[np.ndarray, Floats]:
    """Return the sums of random reorderings. The observed order is among them, so the test keeps its level."""
    rng, sums = np.random.default_rng(0), np.zeros((SHUFFLES, rows.shape[1]), np.int64)
    for row in np.sort(rows):
        sums += rng.permuted(np.tile(row, (SHUFFLES, 1)), axis=1)
    return np.vstack([sums, rows.sum(axis=0)]), np.full(SHUFFLES + 1, 1 / (SHUFFLES + 1))


def holm(p: Floats) -> Floats:
    """Return p-values adjusted by Holm's step-down method."""
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def critical_difference(methods: int, datasets: int) -> float:
    """Return the gap between two mean ranks that Nemenyi's test calls significant."""
    from scipy import stats  # it takes most of a second to load, and a leaderboard needs none of it

    return float(stats.studentized_range.ppf(1 - LEVEL, methods, np.inf)) * math.sqrt(
        methods * (methods + 1) / (12 * datasets)
    )


def wilcoxon_holm(merits: Floats, control: int, *, all_pairs: bool) -> dict[int, tuple[float, float]]:
    """Return for each other method the two-sided p-value against the control, and that value after Holm's correction.

    A control that was picked for its results could have been any, so then `all_pairs` are corrected for.
    """
    pairs = [pair for pair in combinations(range(merits.shape[1]), 2) if all_pairs or control in pair]
    p = np.array([_signed_rank(merits[:, one] - merits[:, other]) for one, other in pairs])
    found = zip(pairs, p.tolist(), holm(p).tolist(), strict=True)
    return {sum(pair) - control: (raw, adjusted) for pair, raw, adjusted in found if control in pair}


def _signed_rank(gaps: Floats) -> float:
    from scipy import stats

    gaps = gaps[gaps != 0]
    return float(stats.wilcoxon(gaps).pvalue) if len(gaps) > 1 else 1.0


def datasets_needed(tests: int) -> int:
    """Return the fewest datasets on which a method that always wins is significant, among so many tests."""
    return math.floor(math.log2(2 * tests / LEVEL)) + 1
