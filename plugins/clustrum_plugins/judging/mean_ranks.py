"""Comparing methods over several datasets, by their ranks on each."""

import numpy as np
import polars as pl

from clustrum import Findings
from clustrum_plugins.evaluation import LEVEL, Ranks, friedman
from clustrum_plugins.judging.ranking import Ranking


def across_datasets(ranking: Ranking) -> Findings:
    """Return mean ranks and Friedman's test, if each of several datasets ranks the same entries."""
    groups, criterion = ranking.groups, ranking.criterion
    if criterion is None or not 1 < len(groups) == len({entry.dataset for entry in ranking.entries}):
        return Findings()
    results = _results(ranking)
    ranks = Ranks(results)
    if len(means := ranks.means()) < 2:
        return Findings()
    found = ranks.findings(criterion.words)
    places = dict(zip(ranks.methods, ranks.ranks.T, strict=True))
    flagged = dict(results.group_by("method").agg((pl.col("handicap") > 0).sum()).rows())
    rows = [(name, mean, sum(places[name] == ranks.ranks.min(axis=1)), flagged[name]) for name, mean in means.items()]

    first, second = list(means)[:2]
    lead = np.sign(places[second] - places[first])
    duel = f"{first} beats {second} on {sum(lead > 0)} and loses on {sum(lead < 0)}"
    if found.metrics["friedman_p"] < LEVEL and len(means) > 2:  # a pair is tested once the methods are known to differ
        _, p = friedman(1.5 + np.column_stack([-lead, lead]) / 2)
        duel += f", which {'is more than luck' if lead.sum() > 0 and p < LEVEL else 'could be luck'}"
        duel += f" (the same test on these two, p = {p:.2g})"
    duel += f". It is flagged on {flagged[first]}." if flagged[first] else "."
    last = "" if criterion.needs_no_guard else " and flagged runs are last"
    table = Findings(
        tables={"mean_ranks": pl.DataFrame(rows, ["name", "mean_rank", "times_first", "times_flagged"], orient="row")},
        captions={"mean_ranks": f"Ranks by {criterion.words} on each dataset, where 1 is best{last}."},
        notes=[duel],
    )
    return found | table | ranks.remarks()


def _results(ranking: Ranking) -> pl.DataFrame:
    """Return a row for each entry: its mean over the runs that count, and its flags as a handicap."""
    rows: list[tuple[str, str, float | None, int]] = []
    for group in ranking.groups:
        criterion, dataset = group.criterion, group.ranked[0].dataset
        handicaps = sorted({(False, 0), *map(criterion.handicap, group.ranked)})
        for entry in group.ranked:
            merit = criterion.sign * group.score(entry)
            rows.append((group.name, entry.name, merit, handicaps.index(criterion.handicap(entry))))
        rows += [(group.name, entry.name, None, 0) for entry in ranking.unranked if entry.dataset == dataset]
    schema = {"dataset": pl.String, "method": pl.String, "merit": pl.Float64, "handicap": pl.Int64}
    return pl.DataFrame(rows, schema, orient="row")
