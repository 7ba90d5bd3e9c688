"""How well each cluster and each node survives resampling the documents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

import clustrum
from clustrum import Analysis, Citation, Findings, Graph, Result, Score, Undefined, UserError, parameter, progress
from clustrum.helpers import counted
from clustrum_plugins.toolkit.partitions.stability import CAPTIONS, GRADES, STABLE, TRUSTED, Recurrence, graded
from clustrum_plugins.toolkit.wording import abridged

if TYPE_CHECKING:
    import polars as pl

NAMED_CLUSTERS = 3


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
        from clustrum_plugins.judging.resampling import Original

        if result.job.clusterer.draws_on():
            raise Undefined("given clusters do not depend on the documents, so resampling cannot test them")
        original = Original(result.job, result.dataset, result.graph, result.clustering)
        recurrence = Recurrence(result.clustering.labels)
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
            recurrence.add(places[places >= 0], clustering.labels[places >= 0])
        if not recurrence.clusters.counts.any():
            raise Undefined(" ".join(["no resample could be clustered.", *refusals[:1]]))

        tables, mean = recurrence.tables(result.graph.nodes), recurrence.mean()
        left_out = [f"{len(refusals)} of {self.resamples} resamples are left out. {why}" for why in refusals[:1]]
        notes = _notes(result, tables["cluster_stability"]["grade"], self.resamples - len(refusals))
        facts = {"refused": len(refusals)}
        return Findings({"mean_stability": mean}, {}, tables, {}, CAPTIONS, notes, left_out, facts=facts)

    def methods_text(self, run: Result) -> str:
        refused = run.facts(self.name).get("refused")
        unusable = f", of which {refused:,} could not be clustered" if refused else ""
        sizes = run.clustering.sizes
        grades = graded(run.tables["cluster_stability"]["stability"], sizes)
        stable, doubtful, unstable = (int((grades == grade).sum()) for grade in GRADES)
        which = counted(stable + doubtful + unstable, "clusters") + ("" if sizes.min() > 1 else " of two or more nodes")
        if stable + doubtful + unstable < np.sum(sizes > 1):
            which += " that had members in a resample"
        return (
            f"Stability was assessed by {self.in_prose()}: the graph and the clusters were made again from "
            f"{counted(self.resamples, 'resamples')} of the documents (seed {run.params['seed']}){unusable}, and each "
            f"cluster was given its mean Jaccard overlap with the most similar cluster. Of {which}, we found "
            f"{stable:,} stable ({STABLE} or more), {doubtful:,} doubtful and {unstable:,} unstable "
            f"(below {TRUSTED}); the mean, weighted by size, was {run.metrics['mean_stability']:.2f}."
        )


def _places(sample: Graph, whole: Graph, rows: np.ndarray) -> np.ndarray:
    """Return the place in the whole graph of each node of a resample, or -1."""
    from clustrum_plugins.judging.resampling import match_names, match_terms

    if not whole.has("incidence"):
        return match_names(sample.nodes, whole.nodes)
    return sample.memo("places in the whole", lambda: match_terms(sample, whole.nodes, whole.incidence[rows]))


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
