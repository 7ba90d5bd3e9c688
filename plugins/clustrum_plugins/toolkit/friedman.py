"""Friedman's test of methods' ranks over several datasets."""

import math
from itertools import permutations

import numpy as np

from clustrum.helpers import Floats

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
