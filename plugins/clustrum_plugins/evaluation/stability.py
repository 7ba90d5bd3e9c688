"""How far clusters come back in another partition, and the words for it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from clustrum import Citation, Findings, Job, Result, Undefined
from clustrum.helpers import Floats, abridged, counted, listing

if TYPE_CHECKING:
    import polars as pl

    from clustrum_plugins.evaluation.resampling import Resample

STABLE, TRUSTED = 0.75, 0.6  # Hennig's bounds, from the manual of his clusterboot
GRADES = ("stable", "doubtful", "unstable")
HENNIG_2007 = Citation(
    ("Hennig, Christian",),
    2007,
    "Cluster-wise assessment of cluster stability",
    "Computational Statistics & Data Analysis",
    "10.1016/j.csda.2006.11.025",
    type="article",
    volume=52,
    number=1,
    pages="258-271",
)
_NAMED = 3
_CAPTIONS = {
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
        self.refusals: list[str | None] = []  # for each resample

    def add(self, resample: Resample) -> None:
        """Count a resample. At several levels a cluster may recur at any, but only what is beyond chance counts."""
        present, found, refusal = resample
        self.refusals.append(refusal)
        if not len(present):
            return
        own = self.labels[present]
        levels = [overlaps(own, found)] if found.ndim == 1 else [_beyond_chance(own, level) for level in found]
        by_level = np.zeros((len(levels), len(self.clusters.sums)))
        for bests, level in zip(by_level, levels, strict=True):
            np.maximum.at(bests, own, level)
        by_node, best = np.array(levels)[by_level.argmax(axis=0)[own], np.arange(len(own))], by_level.max(axis=0)
        self.nodes.add(present, by_node)
        self.clusters.add(held := np.unique(own), best[held])

    def mean(self) -> float:
        """Return the clusters' mean stability, weighted by size."""
        weights = np.bincount(self.labels) * (self.clusters.counts > 0)
        return float(np.average(self.clusters.means().fill_null(0).to_numpy(), weights=weights))

    def findings(self, nodes: pl.Series) -> Findings:
        """Return `mean_stability`, the tables `cluster_stability` and `node_stability`, and the facts for `methods`."""
        import polars as pl

        refused, turns = list(filter(None, self.refusals)), len(self.refusals)
        if not self.clusters.counts.any():
            raise Undefined(" ".join(["no resample could be clustered.", *refused[:1]]))
        stability, sizes = self.clusters.means(), np.bincount(self.labels)
        clusters = pl.DataFrame({"cluster": np.arange(len(sizes), dtype=np.int32), "stability": stability})
        by_node = pl.DataFrame({"node": nodes, "stability": self.nodes.means()})
        tables = {
            "cluster_stability": clusters.with_columns(grade=graded(stability, sizes)),
            "node_stability": by_node.sort("stability", nulls_last=True, maintain_order=True),
        }
        return Findings(
            {"mean_stability": self.mean()},
            tables=tables,
            captions=_CAPTIONS,
            warnings=[f"{len(refused)} of {turns} resamples are left out. {why}" for why in refused[:1]],
            facts={"resamples": turns, "refused": len(refused)},
        )


def resamples_asked(job: Job, default: int) -> int:
    """Return the number of resamples that the job's `bootstrap` asks for, since a run is resampled once."""
    return int(job.params.get("bootstrap") or job.params.get("analysis.bootstrap.resamples") or default)


def tally(grades: pl.Series) -> str:
    """Return "3 stable, 1 doubtful and 0 unstable"."""
    return listing([f"{(grades == grade).sum():,} {grade}" for grade in GRADES])


def stability_note(found: Findings, names: pl.Series, noun: str) -> str:
    """Say how the clusters were graded, and name the unstable ones. `noun` is what they are called."""
    grades, turns = found.tables["cluster_stability"]["grade"], found.facts["resamples"] - found.facts["refused"]
    which = noun if grades.count() == len(grades) else f"{grades.count():,} {noun} that could be tested"
    note = f"Over {counted(turns, 'resamples')} of the papers, the {which} proved {tally(grades)}."
    if unstable := [f"“{name}”" for name in names.filter(grades == GRADES[-1])]:
        note += f" Too unstable to interpret: {abridged(unstable, _NAMED)}."
    return note


def stability_methods(run: Result, analysis: str, asked: int) -> str:
    """Return the methods' sentences on the stability that an analysis measured with the resamples `asked` for."""
    facts, grades = run.facts(analysis), graded(run.tables["cluster_stability"]["stability"], run.clustering.sizes)
    unusable = f", of which {facts['refused']:,} could not be clustered" if facts.get("refused") else ""
    which = "clusters" if grades.count() == len(grades) else "clusters of two or more nodes with members in a resample"
    match = "the most similar cluster"
    if levels := facts.get("levels"):
        match += f"{f' at any of {levels} resolutions' if levels > 1 else ''}, adjusted for chance"
    return (
        f"Stability was assessed by the cluster-wise bootstrap ({HENNIG_2007.in_text}): the graph and the clusters "
        f"were made again from {counted(facts.get('resamples', asked), 'resamples')} of the documents (seed "
        f"{run.params['seed']}){unusable}, and each cluster was given its mean Jaccard overlap with {match}. "
        f"It is stable from {STABLE}, and unstable below {TRUSTED}. Of the {which}, we found {tally(grades)}; "
        f"the mean, weighted by size, was {run.metrics['mean_stability']:.2f}.{resampling_shortcut(run)}"
    )


def resampling_shortcut(run: Result) -> str:
    """Return a sentence, after a space, on what the samples of a large corpus took from the whole, if anything."""
    if not (least := run.facts("graph").get("searched_once")):
        return ""
    return (
        f" Where {least:,} papers or more were resampled, each sample kept their term weights, and took its "
        "neighbours from one search of them all."
    )


def overlaps(first: np.ndarray, second: np.ndarray) -> Floats:
    """Return for each node the Jaccard index of its clusters in two partitions."""
    _, cell, shared = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True, return_counts=True)
    return shared[cell] / (np.bincount(first)[first] + np.bincount(second)[second] - shared[cell])


def _beyond_chance(first: np.ndarray, second: np.ndarray) -> Floats:
    return adjusted_overlap(overlaps(first, second), np.bincount(first)[first], np.bincount(second)[second], len(first))


def adjusted_overlap(jaccard: Floats, size: np.ndarray, other_size: np.ndarray, nodes: int) -> Floats:
    """Return Jaccard indices on a scale from 0, which random clusters of these sizes have, to 1."""
    shared = size * (other_size / nodes)
    chance = shared / np.maximum(size + other_size - shared, 1)
    return ((jaccard - chance) / np.maximum(1 - chance, 1e-9)).clip(0)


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
