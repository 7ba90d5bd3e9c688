"""The leaderboard's table and its caption."""

from statistics import fmean
from typing import Any

import polars as pl

from clustrum import Result
from clustrum_plugins.judging.criteria import Criterion, clusters_in, criteria
from clustrum_plugins.judging.entries import Entry
from clustrum_plugins.judging.ranking import Group, Ranking


def leaderboard(ranking: Ranking) -> pl.DataFrame:
    """Return a row an entry, in which each number is a mean over the same runs. One without a score has no rank."""
    rows: list[dict[str, Any]] = []
    advised = None if ranking.is_second_opinion else ranking.winner
    for group in ranking.groups:
        for rank, entry in enumerate(group.ranked, 1):
            place = {"rank": rank if len(group.ranked) > 1 else None, "standing": _standing(entry, group)}
            advice = {"advice": "use this" if entry is advised else None}
            rows.append(
                {"group": group.name or None}
                | _row(entry, ranking.criterion, standing_for(entry, ranking))
                | place
                | advice
            )
    for entry in ranking.unranked:
        is_scored = ranking.criterion and entry.by_seed(ranking.criterion.name)
        standing = "too few splits" if is_scored else "no score" if entry.runs else "failed"
        rows.append(_row(entry, None, entry.typical if entry.runs else entry.failed[0]) | {"standing": standing})
    second = second_score(ranking)
    for row, entry in zip(rows, ranking.in_order, strict=True):
        row |= {second: entry.mean(second)} if second else {}
        row["failed_jobs"] = len(entry.failed) or None
    table = pl.DataFrame(rows, infer_schema_length=None)
    if (table["clusters"] % 1 == 0).all():
        table = table.cast({"clusters": pl.Int64})
    return table.select(column.name for column in table if column.count())


def caption(ranking: Ranking) -> str:
    """Say what the ranking score means, and how to read the table."""
    if (criterion := ranking.criterion) is None:
        return "The runs are not ranked."
    declared = criterion.declared
    text = declared.meaning or f"The runs are ranked by {criterion.words}, where {declared.better} is better."
    if declared.confirmed_by:
        text += f" The ranks follow the {criterion.words} alone."
    counts = {len(entry.runs) for group in ranking.groups for entry in group.ranked}
    if max(counts) > 1:
        seeds = f"{'up to ' if len(counts) > 1 else ''}{max(counts)}"
        whom = "all" if len(ranking.groups) == 1 else "all of a group"
        over = f"{seeds} random splits, the same for {whom}" if declared.split else f"{seeds} seeds"
        if any(entry.is_replicated for entry in ranking.entries):
            over = f"{seeds} runs, on the same draws of the data for {whom}"
        text += f" Each number is a mean over {over}. The score has its range, and the flags are those of any run."
    return text + (" Scores in different groups cannot be compared." if len(ranking.groups) > 1 else "")


def chosen_run(entry: Entry, criterion: Criterion | None) -> Result:
    """Return the run that stands for an entry. A score on a split cannot choose it, since each seed has its own."""
    if criterion is None or criterion.declared.split or entry.is_replicated or not entry.by_seed(criterion.name):
        return entry.typical
    scored = [run for run in entry.runs if criterion.name in run.metrics]
    return max(scored, key=lambda run: criterion.sign * run.metrics[criterion.name])


def standing_for(entry: Entry, ranking: Ranking) -> Result:
    """Return the run that stands for a ranked entry."""
    gaps = ranking.gaps
    is_kept = gaps and entry is gaps.default and entry is not gaps.convincing
    return gaps.default_run() if gaps and is_kept else chosen_run(entry, ranking.criterion)


def _row(entry: Entry, criterion: Criterion | None, run: Result) -> dict[str, Any]:
    row: dict[str, Any] = {"name": entry.name, "flags": ", ".join(entry.flags), "run": run.folder and run.folder.name}
    if criterion is not None:
        name = criterion.name
        values = entry.by_seed(name).values()
        row |= {name: entry.mean(name), f"{name}_low": min(values), f"{name}_high": max(values)}
    clusters = fmean(map(clusters_in, entry.runs)) if entry.runs else None
    return row | {"clusters": clusters, "largest_share": entry.mean("largest_share")}


def _standing(entry: Entry, group: Group) -> str | None:
    if entry is group.ranked[0]:
        return "first" if len(group.ranked) > 1 else None
    if group.is_set_aside(entry):
        return "set aside"
    if entry in group.close:
        return "level" if entry in group.level else "within noise"
    return "behind" if entry in group.behind else None


def second_score(ranking: Ranking) -> str | None:
    """Return the score that confirms the ranking's, or else a leading one that means the same throughout each group."""
    if ranking.criterion is None:
        return None
    if confirming := ranking.criterion.declared.confirmed_by:
        return confirming
    for other in (each for each in criteria() if each.declared.preference and each != ranking.criterion):
        alike = all(len({repr(other.scope(each.runs[0])) for each in group.ranked}) == 1 for group in ranking.groups)
        if alike and any(entry.by_seed(other.name) for entry in ranking.entries):
            return other.name
    return None
