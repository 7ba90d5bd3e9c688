"""Comparing methods over several datasets, by their ranks on each."""

import math
from itertools import permutations

import numpy as np
import polars as pl

from clustrum import Findings
from clustrum.helpers import Floats, listing
from clustrum_plugins.judging.ranking import SIGNIFICANCE, Ranking

MOST_ENUMERATED = 100_000  # rank sums at one step
SHUFFLES = 19_999


def across_datasets(ranking: Ranking) -> Findings:
    """Return mean ranks and Friedman's test, if each of several datasets ranks the same entries."""
    groups, criterion = ranking.groups, ranking.criterion
    if criterion is None or not 1 < len(groups) == len({entry.dataset for entry in ranking.entries}):
        return Findings()
    by_name = [{entry.name: entry for entry in group.ranked} for group in groups]
    everyone = dict.fromkeys(entry.name for entry in ranking.in_order)
    names = [name for name in everyone if all(name in entries for entries in by_name)]
    if len(names) < 2:
        return Findings()
    ranks = np.array([group.ranks([own[name] for name in names]) for group, own in zip(groups, by_name, strict=True)])
    statistic, p = friedman(ranks)
    flagged = [sum(bool(criterion.objections(own[name])) for own in by_name) for name in names]
    firsts = (ranks == ranks.min(axis=1, keepdims=True)).sum(axis=0)
    table = pl.DataFrame(
        {"name": names, "mean_rank": ranks.mean(axis=0), "times_first": firsts, "times_flagged": flagged}
    )

    first, second = np.argsort(ranks.mean(axis=0), kind="stable")[:2]
    wins, losses = int((ranks[:, first] < ranks[:, second]).sum()), int((ranks[:, first] > ranks[:, second]).sum())
    means = ranks.mean(axis=0)
    leaders = [name for name, mean in zip(names, means, strict=True) if mean == means[first]]
    lead = f"Over {len(groups)} datasets, {listing(leaders)} {'share' if leaders[1:] else 'has'} the best mean rank"
    lead += f" by {criterion.words} ({means[first]:.2f} among {len(names)})"
    lead += f", though {names[first]} is flagged on {flagged[first]}." if flagged[first] else "."
    test = f"(Friedman's test by permutation, p = {p:.2g})"
    lead += (
        f" The methods differ {test}." if p < SIGNIFICANCE else f" These datasets cannot tell the methods apart {test}."
    )
    duel = f"{names[first]} beats {names[second]} on {wins} and loses on {losses}"
    if p < SIGNIFICANCE and len(names) > 2:  # a pair is tested only once the methods are known to differ
        lead_of_first = np.sign(ranks[:, second] - ranks[:, first]) / 2
        _, pair_p = friedman(1.5 + np.column_stack([-lead_of_first, lead_of_first]))
        is_clear = wins > losses and pair_p < SIGNIFICANCE
        duel += f", which {'is more than luck' if is_clear else 'could be luck'}"
        duel += f" (the same test on these two, p = {pair_p:.2g})"
    notes = [lead, f"{duel}."]
    last = "" if criterion.needs_no_guard else " and flagged runs are last"
    if absent := [name for name in everyone if name not in names]:
        notes.append(f"Left out of the mean ranks, for want of a score on every dataset: {listing(absent)}.")
    return Findings(
        {"friedman_statistic": statistic, "friedman_p": p},
        tables={"mean_ranks": table.sort("mean_rank", maintain_order=True)},
        captions={"mean_ranks": f"Ranks by {criterion.words} on each dataset, where 1 is best{last}."},
        notes=notes,
    )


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
