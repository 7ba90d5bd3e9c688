"""Ranking methods over datasets, from one long frame of results."""

import numpy as np
import polars as pl

from clustrum import Findings
from clustrum.helpers import Floats, counted, listing
from clustrum_plugins.evaluation.significance import LEVEL, friedman


class Ranks:
    """The ranks of methods on each dataset, where 1 is best and ties share their mean.

    `results` has a row a run: `dataset`, `method`, `merit` (higher is better) and, if wanted, a `handicap`, which puts
    it behind all with a lower one. A method's merit is its runs' mean. If one has none, the method ranks last there:
    the other runs were the easy ones. Datasets without any merit are left out, and so are methods not run on all.
    """

    def __init__(self, results: pl.DataFrame) -> None:
        from scipy import stats

        merit = pl.when(pl.col("merit").null_count() == 0).then(pl.col("merit").cast(float).mean().round(12))
        handicap = pl.col("handicap").max() if "handicap" in results else pl.lit(0).alias("handicap")
        cells = results.group_by("dataset", "method", maintain_order=True).agg(merit, handicap)
        cells = cells.filter(pl.col("merit").count().over("dataset") > 0)
        self.datasets: list[str] = cells["dataset"].unique(maintain_order=True).to_list()
        run_on = dict(cells["method"].value_counts().rows())
        everyone = results["method"].unique(maintain_order=True).to_list()
        self.methods: list[str] = [name for name in everyone if run_on.get(name) == len(self.datasets)]
        self.left_out: list[str] = [name for name in everyone if name not in self.methods]

        found = {(dataset, method): values for dataset, method, *values in cells.rows()}
        grid = np.array([[found[dataset, method] for method in self.methods] for dataset in self.datasets], float)
        merits, handicaps = grid.reshape(len(self.datasets), len(self.methods), 2).transpose(2, 0, 1)
        self.is_lost = np.isnan(merits)
        known = merits[~self.is_lost]
        self.merits: Floats = np.nan_to_num(merits, nan=known.min() - np.ptp(known) - 1 if known.size else 0)
        handicaps = np.where(self.is_lost, handicaps.max(initial=0) + 1, handicaps)
        places = stats.rankdata(-self.merits, axis=1) + handicaps * len(self.methods)
        self.ranks: Floats = stats.rankdata(places, axis=1)

    def means(self) -> dict[str, float]:
        """Return each method's mean rank, the best first."""
        means = zip(self.methods, self.ranks.mean(axis=0).tolist() if self.methods else [], strict=True)
        return dict(sorted(means, key=lambda item: item[1]))

    def findings(self, score: str) -> Findings:
        """Say which method leads by a score, given in words, and whether the methods differ by Friedman's test."""
        if not (means := self.means()):
            return Findings()
        leaders = [name for name, mean in means.items() if mean == min(means.values())]
        if len(self.datasets) == 1:
            return Findings(
                notes=[f"Best {score} on {self.datasets[0]}: {listing(leaders)}. Tests need several datasets."]
            )
        lead = f"Over {len(self.datasets)} datasets, {listing(leaders)} {'share' if leaders[1:] else 'has'} the best "
        lead += f"mean rank by {score} ({means[leaders[0]]:.2f}, of {counted(len(means), 'methods')} ranked)."
        if len(means) == 1:
            return Findings(notes=[lead])
        statistic, p = friedman(self.ranks)
        verdict = "The methods differ" if p < LEVEL else "The methods do not differ significantly"
        lead += f" {verdict} (Friedman's test by permutation, p = {p:.2g})."
        return Findings({"friedman_statistic": statistic, "friedman_p": p}, notes=[lead])

    def remarks(self) -> Findings:
        """Name the methods that were left out, and those that were ranked last for want of a score."""
        notes = []
        if self.left_out:
            notes.append(f"Not ranked, since they did not run on every dataset: {listing(self.left_out)}.")
        if lost := [f"{self.methods[column]} on {self.datasets[row]}" for row, column in np.argwhere(self.is_lost)]:
            notes.append(f"Ranked last, with no score: {listing(lost)}.")
        return Findings(notes=notes)
