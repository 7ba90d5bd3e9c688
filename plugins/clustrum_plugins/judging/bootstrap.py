"""How well each cluster and each node survives resampling the documents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

import clustrum
from clustrum import Analysis, Citation, Findings, Graph, Result, Score, Undefined, UserError, parameter, progress
from clustrum.helpers import Floats, counted
from clustrum_plugins.toolkit.wording import abridged, noted

if TYPE_CHECKING:
    import polars as pl

STABLE, DISSOLVED = 0.75, 0.5
GRADES = ("stable", "doubtful", "unstable")
NAMED_CLUSTERS = 3
CAPTIONS = {
    "cluster_stability": "How far each cluster comes back when the documents are resampled: its mean Jaccard overlap "
    f"with the most similar cluster. From {STABLE} it is stable, and from {DISSOLVED} doubtful. Below that it is "
    "unstable: do not interpret it.",
    "node_stability": "How far each node keeps its company when the documents are resampled: the mean Jaccard overlap "
    "of its cluster with the one that it falls into. The least stable come first.",
}


@dataclass(frozen=True)
class Bootstrap(Analysis):
    """Resample the documents, rebuild and recluster, to give each cluster and each node a stability from 0 to 1.

    A cluster's is its mean Jaccard overlap with the most similar cluster of a resample; a node's is the overlap of
    its two clusters. Both count only the nodes that the resample has. `mean_stability` weighs clusters by size. It
    ranks no runs, since one giant cluster is perfectly stable. Each resample costs a graph and a clustering.
    """

    name = "bootstrap"
    citation = Citation(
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
    prose_name = "the cluster-wise bootstrap"
    needs = ("documents",)
    shortcut = "resamples"
    scores: ClassVar[Mapping[str, Score]] = {"mean_stability": Score("higher", depends_on_graph=False, ranks=False)}

    resamples: int = parameter(50, minimum=1, maximum=10_000, help="How many; 20 give a first impression.")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        import polars as pl

        from clustrum_plugins.judging.resampling import Original

        if result.job.clusterer.draws_on():
            raise Undefined("given clusters do not depend on the documents, so resampling cannot test them")
        original = Original(result.job, result.dataset, result.graph, result.clustering)
        labels, sizes = result.clustering.labels, result.clustering.sizes
        clusters, nodes = _Means(len(sizes)), _Means(len(labels))
        refusals = []
        for turn in range(self.resamples):
            progress(f"Resampling ({turn + 1} of {self.resamples})")
            drawn = np.sort(rng.integers(len(result.dataset), size=len(result.dataset)))
            # Where documents are the nodes, one that is drawn twice is still one node.
            rows = original.rows_by_id()[drawn if result.graph.node_kind == "terms" else np.unique(drawn)]
            try:
                graph, clustering = original.repeat_on(rows, int(rng.integers(2**32)))
            except UserError as error:
                refusals.append(str(error))
                continue
            places = _places(graph, result.graph, rows)
            present = places[places >= 0]
            by_node = overlaps(labels[present], clustering.labels[places >= 0])
            best = np.zeros(len(sizes))
            np.maximum.at(best, labels[present], by_node)
            nodes.add(present, by_node)
            clusters.add(np.flatnonzero(best), best[best > 0])
        if not clusters.counts.any():
            raise Undefined(" ".join(["no resample could be clustered.", *refusals[:1]]))

        stability = clusters.means()
        graded = pl.DataFrame({"cluster": np.arange(len(sizes), dtype=np.int32), "stability": stability})
        graded = graded.with_columns(grade=_grades(stability, sizes))
        tables = {
            "cluster_stability": graded,
            "node_stability": pl.DataFrame({"node": result.graph.nodes, "stability": nodes.means()}).sort(
                "stability", nulls_last=True, maintain_order=True
            ),
        }
        mean = np.average(stability.fill_null(0).to_numpy(), weights=sizes * (clusters.counts > 0))
        left_out = [f"{len(refusals)} of {self.resamples} resamples are left out. {why}" for why in refusals[:1]]
        notes = _notes(result, graded["grade"], self.resamples - len(refusals))
        return Findings({"mean_stability": float(mean)}, {}, tables, captions=CAPTIONS, notes=notes, warnings=left_out)

    def methods_text(self, run: Result) -> str:
        refused = sum(int(match[1]) for match in noted(run.record.warnings, r"^(\d+) of \d+ resamples are left out"))
        unusable = f", of which {refused:,} could not be clustered" if refused else ""
        sizes = run.clustering.sizes
        grades = _grades(run.tables["cluster_stability"]["stability"], sizes)
        stable, doubtful, unstable = (int((grades == grade).sum()) for grade in GRADES)
        which = counted(stable + doubtful + unstable, "clusters") + ("" if sizes.min() > 1 else " of two or more nodes")
        if stable + doubtful + unstable < np.sum(sizes > 1):
            which += " that had members in a resample"
        return (
            f"Stability was assessed by {self.in_prose()}: the graph and the clusters were made again from "
            f"{counted(self.resamples, 'resamples')} of the documents (seed {run.params['seed']}){unusable}, and each "
            f"cluster was given its mean Jaccard overlap with the most similar cluster. Of {which}, we found "
            f"{stable:,} stable ({STABLE} or more), {doubtful:,} doubtful and {unstable:,} unstable "
            f"(below {DISSOLVED}); the mean, weighted by size, was {run.metrics['mean_stability']:.2f}."
        )


def overlaps(first: np.ndarray, second: np.ndarray) -> Floats:
    """Return for each node the Jaccard index of its clusters in two partitions."""
    _, cell, shared = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True, return_counts=True)
    return shared[cell] / (np.bincount(first)[first] + np.bincount(second)[second] - shared[cell])


class _Means:
    """Running means of values that each resample gives for only some places."""

    def __init__(self, length: int) -> None:
        self.sums, self.counts = np.zeros(length), np.zeros(length, np.int64)

    def add(self, places: np.ndarray, values: Floats) -> None:
        self.sums[places] += values
        self.counts[places] += 1

    def means(self) -> pl.Series:
        import polars as pl

        return (pl.Series(self.sums) / pl.Series(self.counts)).fill_nan(None)


def _places(sample: Graph, whole: Graph, rows: np.ndarray) -> np.ndarray:
    """Return the place in the whole graph of each node of a resample, or -1."""
    from clustrum_plugins.judging.resampling import match_names, match_terms

    if not whole.has("incidence"):
        return match_names(sample.nodes, whole.nodes)
    return sample.memo("places in the whole", lambda: match_terms(sample, whole.nodes, whole.incidence[rows]))


def _grades(stability: pl.Series, sizes: np.ndarray) -> pl.Series:
    """Put each cluster's stability into a word. A node that is alone is no cluster to interpret, and gets none."""
    import polars as pl

    place = (stability < STABLE).cast(pl.UInt8) + (stability < DISSOLVED).cast(pl.UInt8)
    return pl.Series(GRADES, dtype=pl.Enum(GRADES)).gather(place.set(pl.Series(sizes == 1), None))


def _notes(result: Result, grades: pl.Series, resamples: int) -> list[str]:
    groups = result.clustering.sizes > 1
    if not groups.any():
        return []
    which = "clusters" if groups.all() else "clusters of two or more"
    stable, doubtful, unstable = ((grades == grade).arg_true() for grade in GRADES)
    note = f"Over {resamples} resamples, {len(stable)} of {groups.sum()} {which} are stable"
    note += f", {len(doubtful)} doubtful and {len(unstable)} unstable."
    if len(unstable):
        names = clustrum.name_clusters(result, top=unstable[-1] + 1)["name"].gather(unstable)
        note += f" Too unstable to interpret: {abridged([f'“{name}”' for name in names], NAMED_CLUSTERS)}."
    return [note]
