"""How far clusters come back in another partition, and the words for it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from clustrum.helpers import Floats

if TYPE_CHECKING:
    import polars as pl

STABLE, TRUSTED = 0.75, 0.6  # Hennig's bounds, from the manual of his clusterboot
GRADES = ("stable", "doubtful", "unstable")
CAPTIONS = {
    "cluster_stability": "How far each cluster comes back when the documents are resampled: its mean Jaccard overlap "
    f"with the most similar cluster. From {STABLE} it is stable, and from {TRUSTED} doubtful. Below that it is "
    "unstable: do not interpret it.",
    "node_stability": "How far each node keeps its company when the documents are resampled: the mean Jaccard overlap "
    "of its cluster with the one that it falls into. The least stable come first.",
}


class Recurrence:
    """The stability of a partition's clusters and nodes, over resamples that each have only some of the nodes."""

    def __init__(self, labels: np.ndarray) -> None:
        self.labels = labels
        self.clusters, self.nodes = _Means(int(labels.max()) + 1), _Means(len(labels))

    def add(self, present: np.ndarray, found: np.ndarray) -> None:
        """Count a resample, which gave the labels `found` to the nodes `present`."""
        by_node = overlaps(self.labels[present], found)
        best = np.zeros(len(self.clusters.sums))
        np.maximum.at(best, self.labels[present], by_node)
        self.nodes.add(present, by_node)
        self.clusters.add(np.flatnonzero(best), best[best > 0])

    def mean(self) -> float:
        """Return the clusters' mean stability, weighted by size."""
        weights = np.bincount(self.labels) * (self.clusters.counts > 0)
        return float(np.average(self.clusters.means().fill_null(0).to_numpy(), weights=weights))

    def tables(self, nodes: pl.Series) -> dict[str, pl.DataFrame]:
        """Return the tables that CAPTIONS describes."""
        import polars as pl

        stability, sizes = self.clusters.means(), np.bincount(self.labels)
        clusters = pl.DataFrame({"cluster": np.arange(len(sizes), dtype=np.int32), "stability": stability})
        by_node = pl.DataFrame({"node": nodes, "stability": self.nodes.means()})
        return {
            "cluster_stability": clusters.with_columns(grade=graded(stability, sizes)),
            "node_stability": by_node.sort("stability", nulls_last=True, maintain_order=True),
        }


def overlaps(first: np.ndarray, second: np.ndarray) -> Floats:
    """Return for each node the Jaccard index of its clusters in two partitions."""
    _, cell, shared = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True, return_counts=True)
    return shared[cell] / (np.bincount(first)[first] + np.bincount(second)[second] - shared[cell])


def graded(stability: pl.Series, sizes: np.ndarray) -> pl.Series:
    """Put each cluster's stability into a word. A node that is alone is no cluster to interpret, and gets none."""
    import polars as pl

    stability = stability.round(3)  # as it is shown
    place = (stability < STABLE).cast(pl.UInt8) + (stability < TRUSTED).cast(pl.UInt8)
    return pl.Series(GRADES, dtype=pl.Enum(GRADES)).gather(place.set(pl.Series(sizes == 1), None))


class _Means:
    """Running means of values that each resample gives for only some places."""

    def __init__(self, length: int) -> None:
        self.sums, self.squares, self.counts = np.zeros(length), np.zeros(length), np.zeros(length, np.int64)

    def add(self, places: np.ndarray, values: Floats) -> None:
        self.sums[places] += values
        self.squares[places] += values**2
        self.counts[places] += 1

    def interval(self) -> tuple[Floats, Floats]:
        """Return each mean less and plus two standard errors, or NaN where one value gives none."""
        n = np.where(self.counts > 1, self.counts, np.nan)
        mean = self.sums / n
        margin = 2 * np.sqrt(np.maximum(self.squares / n - mean**2, 0) / (n - 1))
        return (mean - margin).clip(0, 1), (mean + margin).clip(0, 1)

    def means(self) -> pl.Series:
        import polars as pl

        return (pl.Series(self.sums) / pl.Series(self.counts)).fill_nan(None)
