"""The results as a grid of datasets by methods."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from clustrum import Result, scores
from clustrum_plugins.benchmark.design import REPLICATES, Entry, Name, distinct
from clustrum_plugins.evaluation import Ranks

DECIMALS = 3


@dataclass(frozen=True)
class Cell:
    """One method's replicates on one dataset. If one has no score the cell has none: the rest were the easy ones."""

    runs: list[Result]
    score: str

    @property
    def status(self) -> str:
        """One of "finished", "time limit", "failed" and "undefined"."""
        if not all(run.finished for run in self.runs):
            return "time limit" if any(run.record.timed_out for run in self.runs) else "failed"
        return "finished" if all(self.score in run.metrics for run in self.runs) else "undefined"

    @property
    def values(self) -> list[float]:
        return [run.metrics[self.score] for run in self.runs] if self.status == "finished" else []

    @property
    def mean(self) -> float | None:
        return float(np.mean(self.values)) if self.values else None

    @property
    def sd(self) -> float | None:
        """The sample standard deviation. A single run has 0 if no seed could change it, and else none."""
        if len(self.values) == 1:
            job = self.runs[0].job
            return None if job.wrapped(job.clusterer).seeded or scores()[self.score].split else 0.0
        if not self.values:
            return None
        if np.allclose(self.values, self.values[0], rtol=1e-12, atol=1e-14):  # equal, but for rounding
            return 0.0
        return float(np.std(self.values, ddof=1))

    @property
    def seconds(self) -> list[float]:
        return [run.record.seconds["clusterer"] for run in self.runs if "clusterer" in run.record.seconds]

    @property
    def peak_mb(self) -> float | None:
        return max((run.record.memory["clusterer"] / 1e6 for run in self.runs if run.record.memory), default=None)

    def rows(self, dataset: Name, method: Name) -> Iterator[dict[str, Any]]:
        """Yield a row for each run."""
        for run in self.runs:
            own = Cell([run], self.score)
            yield {
                "dataset": str(dataset),
                "method": str(method),
                "draw": run.params.get("dataset.seed"),
                "seed": run.params["seed"],
                "status": own.status,
                self.score: own.mean,
                "clusters": run.metrics.get("n_clusters"),
                "seconds": run.record.seconds.get("clusterer"),
                "peak_mb": own.peak_mb,
                "run": run.folder and run.folder.name,
            }


class Grid:
    """Cells by dataset and method. A pair that was not run has none."""

    def __init__(self, entries: Sequence[Entry], results: Sequence[Result], score: str) -> None:
        def merit(run: Result) -> float:
            return scores()[score].sign * run.metrics[score] if score in run.metrics else -np.inf

        # Runs that share a replicate differ in their reference labels, of which the best counts.
        runs: dict[tuple[Name, Name], dict[Any, list[Result]]] = defaultdict(lambda: defaultdict(list))
        for entry, result in zip(entries, results, strict=True):
            runs[entry.dataset, entry.method][tuple(map(entry.job.params.get, REPLICATES))].append(result)
        self.cells = {
            place: Cell([max(alike, key=merit) if alike[1:] else alike[0] for alike in own.values()], score)
            for place, own in runs.items()
        }
        self.datasets = distinct(entry.dataset for entry in entries)
        self.methods = distinct(entry.method for entry in entries)
        self.title = scores()[score].title or score.replace("_", " ")
        self.sign = scores()[score].sign
        self.jobs = frame([row for place, cell in self.cells.items() for row in cell.rows(*place)])
        self.ranks = Ranks(self.jobs.with_columns(merit=self.sign * pl.col(score)))
        self.scored = [name for name in self.datasets if str(name) in self.ranks.datasets]

    def best(self, dataset: Name) -> list[Name]:
        """Return the methods whose mean is the best, as far as the table shows it."""
        means = {name: cell.mean for (own, name), cell in self.cells.items() if own == dataset}
        shown = {name: self.sign * round(mean, DECIMALS) for name, mean in means.items() if mean is not None}
        return [name for name, mean in shown.items() if mean == max(shown.values())]


def frame(rows: Sequence[dict[str, Any]]) -> pl.DataFrame:
    """Return rows as a table, in which a column without any value is one of numbers."""
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(pl.col(pl.Null).cast(pl.Float64))
