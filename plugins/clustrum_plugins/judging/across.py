"""Comparing methods over several datasets, by their ranks on each."""

import numpy as np
import polars as pl

from clustrum import Findings
from clustrum.helpers import listing
from clustrum_plugins.evaluation import friedman
from clustrum_plugins.judging.noise import SIGNIFICANCE
from clustrum_plugins.judging.ranking import Ranking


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
