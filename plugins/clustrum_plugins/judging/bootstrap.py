"""How well each cluster and each node survives resampling the documents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from clustrum import (
    Analysis,
    Findings,
    Result,
    Score,
    Undefined,
    name_clusters,
    parameter,
)
from clustrum_plugins.evaluation import HENNIG_2007, Recurrence, stability_methods, stability_note

MOST_NODES, MOST_DOCUMENTS = 2500, 50_000
THEMES = "For steadier clusters, with a theme for every paper, add experiment=themes."


@dataclass(frozen=True)
class Bootstrap(Analysis):
    """Resample the documents, rebuild and recluster, to give each cluster and each node a stability from 0 to 1.

    A cluster's is its mean Jaccard overlap with the most similar cluster of a resample; a node's is the overlap of
    its two clusters. Both count only the nodes that the resample has. `mean_stability` weighs clusters by size. It
    ranks no runs, since one giant cluster is perfectly stable. Each resample costs a graph and a clustering.
    """

    name = "bootstrap"
    citation = HENNIG_2007
    gives = ("stability",)
    prose_name = "the cluster-wise bootstrap"
    needs = ("documents",)
    shortcut = "resamples"
    scores: ClassVar[Mapping[str, Score]] = {"mean_stability": Score("higher", depends_on_graph=False, ranks=False)}

    resamples: int = parameter(50, minimum=1, maximum=10_000, help="How many; 20 give a first impression.")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.evaluation import resamples

        if result.job.clusterer.draws_on():
            raise Undefined("given clusters do not depend on the documents, so resampling cannot test them")
        recurrence = Recurrence(result.clustering.labels)
        for resample in resamples(result, self.resamples, rng):
            recurrence.add(resample)
        found = recurrence.findings(result.graph.nodes)
        if result.clustering.sizes[0] == 1:
            return found
        return replace(found, notes=[stability_note(found, name_clusters(result)["name"], "clusters")])

    def methods_text(self, run: Result) -> str:
        return stability_methods(run, self.name, self.resamples)


@dataclass(frozen=True)
class QuickBootstrap(Bootstrap):
    """A short bootstrap, which a single run of the default clusterer on cleaned keywords gets by default.

    Sweeps do not. It stops at 2,500 nodes or 50,000 documents. For figures to publish, use bootstrap=50.
    """

    name = "quick_bootstrap"
    shortcut = None  # type: ignore[assignment]
    scores: ClassVar[Mapping[str, Score]] = {}

    resamples: int = parameter(10, minimum=1, maximum=10_000, help="How many.")

    def in_single_run(self, result: Result) -> bool:
        job = result.job
        is_asked = any("stability" in each.gives for each in job.extras)
        is_quick = job.clusterer.is_default and not job.wrappers
        return result.graph.has("incidence") and result.graph.facts.get("cleaned", False) and is_quick and not is_asked

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        if len(result.graph) > MOST_NODES or len(result.dataset) > MOST_DOCUMENTS:
            raise Undefined(f"at this size stability is measured only if you add bootstrap=20. {THEMES}")
        if result.graph.frequency is not None and np.median(result.graph.frequency) < 2:
            # Such terms come and go with their document, so their clusters would seem stable.
            raise Undefined(f"most terms occur in one document, so resampling cannot test their clusters. {THEMES}")
        found = super().analyse(result, rng)
        mean = f"The clusters' mean stability is {found.metrics['mean_stability']:.2f}, where 1 is the best."
        return replace(found, notes=[" ".join([mean, *found.notes]), THEMES])
