"""The entropy clusterer."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from clustrum import Clustering, Graph, Result, parameter
from clustrum.helpers import counted
from clustrum_plugins.numerics import FixedK
from clustrum_plugins.papers.subject_codes.citation import CHOI_2020


@dataclass(frozen=True)
class Entropy(FixedK):
    """Move terms between k clusters while that lowers the expected entropy.

    A cluster has low entropy when each document holds all of its terms or none. The search deals the terms at
    random, then visits them in sweeps until no move of one term helps. It uses the documents themselves, not the
    graph's weights, and tends to part frequent terms from rare ones. The optimum is local, so n_init=10 is worth
    trying. So is proposal=random, the paper's Monte-Carlo search: it needs hundreds of sweeps instead of tens, and may
    end lower. A sweep costs O(terms x k), and each move reads the documents of its term.
    """

    name = "entropy"
    citation = CHOI_2020
    prose_name = "entropy-based clustering"
    needs = ("incidence",)
    uses = "incidence"
    seeded = True

    proposal: Literal["best", "random"] = parameter("best", help="Try a term in every cluster, or in a random one.")
    objective: Literal["entropy", "hamming"] = parameter(
        "entropy", help="The exact expected entropy, or its approximation by Hamming distances within clusters."
    )
    n_init: int = parameter(1, minimum=1, maximum=10_000, help="Searches from different starts; the best is kept.")
    max_sweeps: int = parameter(1000, minimum=1, help="The most sweeps in one search.")

    def is_affordable(self, graph: Graph, k: int | None) -> bool:
        return len(graph) * (k or len(graph) ** 0.5) <= 2e7

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        k = self.clusters_for(graph)
        from clustrum_plugins.papers.subject_codes.entropy_search import best_search

        search = best_search(graph, rng=rng, **self.values() | {"k": k})
        unfinished = f"The entropy search was still moving terms after {counted(self.max_sweeps, 'sweeps')}."
        return Clustering(
            search.labels,
            curves={self.objective: dict(enumerate(search.curve))},
            metrics={"sweeps": len(search.curve) - 1, "converged": search.converged},
            warnings=[] if search.converged else [f"{unfinished} Raise clusterer.max_sweeps."],
        )

    def methods_text(self, run: Result) -> str:
        objective = "the expected entropy" + (
            " as Hamming distances approximate it" if self.objective == "hamming" else ""
        )
        move = "its best cluster" if self.proposal == "best" else "a cluster drawn at random"
        starts = f"the best of {self.n_init:,} random starts" if self.n_init > 1 else "one random start"
        if not run.metrics.get("converged", True):
            starts += f", stopped unfinished after {counted(self.max_sweeps, 'sweeps')}"
        return (
            f"The terms were grouped by the documents that hold them, not by the edges, with {self.in_prose(starts)}, "
            f"which moves a term to {move} whenever that lowers {objective}."
        )
