"""The results as a grid of datasets by methods."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustrum import Result, scores
from clustrum.helpers import Floats
from clustrum_plugins.benchmark.design import Entry, Name, distinct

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
        return float(np.std(self.values, ddof=1)) if self.values else None

    @property
    def seconds(self) -> list[float]:
        return [run.record.seconds["clusterer"] for run in self.runs if "clusterer" in run.record.seconds]

    @property
    def peak_mb(self) -> float | None:
        return max((run.record.memory["clusterer"] / 1e6 for run in self.runs if run.record.memory), default=None)


class Grid:
    """Cells by dataset and method. A pair that was not run has none."""

    def __init__(self, entries: Sequence[Entry], results: Sequence[Result], score: str) -> None:
        runs = defaultdict(list)
        for entry, result in zip(entries, results, strict=True):
            runs[entry.dataset, entry.method].append(result)
        self.cells = {place: Cell(own, score) for place, own in runs.items()}
        self.datasets = distinct(entry.dataset for entry in entries)
        self.methods = distinct(entry.method for entry in entries)
        self.title = scores()[score].title or score.replace("_", " ")
        self.sign = -1 if scores()[score].better == "lower" else 1
        # Ranks need the same methods on every dataset, and a dataset on which some method has a score.
        self.scored = [name for name in self.datasets if self.best(name)]
        self.everywhere = [name for name in self.methods if all((each, name) in self.cells for each in self.scored)]

    def best(self, dataset: Name) -> list[Name]:
        """Return the methods whose mean is the best, as far as the table shows it."""
        means = {name: cell.mean for (own, name), cell in self.cells.items() if own == dataset}
        shown = {name: self.sign * round(mean, DECIMALS) for name, mean in means.items() if mean is not None}
        return [name for name, mean in shown.items() if mean == max(shown.values())]

    def merits(self) -> Floats:
        """Return `scored` by `everywhere`, higher being better. A cell with no score loses by more than any other."""
        means = [[self.cells[dataset, method].mean for method in self.everywhere] for dataset in self.scored]
        merits = self.sign * np.array(means, np.float64).round(12)  # equal clusterings tie, whatever the rounding
        known = merits[~np.isnan(merits)]
        return np.nan_to_num(merits, nan=known.min() - np.ptp(known) - 1 if known.size else 0)
