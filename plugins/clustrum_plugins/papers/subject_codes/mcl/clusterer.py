"""The `mcl` clusterer: its parameters and its help."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from clustrum import Citation, Clusterer, Clustering, Granularity, Graph, Result, Span, parameter

VAN_DONGEN_2008 = Citation(
    ("van Dongen, Stijn",),
    2008,
    "Graph Clustering Via a Discrete Uncoupling Process",
    "SIAM Journal on Matrix Analysis and Applications",
    "10.1137/040608635",
    type="article",
    volume=30,
    number=1,
    pages="121-141",
)


@dataclass(frozen=True)
class Mcl(Clusterer):
    """Markov clustering: let random walks flow, and strengthen strong flows until they part.

    Each round squares the matrix of transition probabilities, prunes its columns and raises their entries to the
    power `inflation`. The flow ends in a few attractors, which are the clusters' representatives. Try an inflation
    of 1.4, 2, 4 and 6: higher gives more and smaller clusters. The defaults are those of van Dongen's `mcl` program;
    Choi et al. use inflation=1.5 and loops=one on counts. A round costs O(nodes x q^2) for q entries a column, which
    pruning holds near `select` or `recover`.
    """

    name = "mcl"
    prose_name = "the Markov cluster algorithm"
    citation = VAN_DONGEN_2008
    granularity = Granularity("inflation", coarsest=1.1, finest=20.0)

    inflation: float = parameter(
        2.0, above=1, tune=Span(1.1, 6.0), help="Higher gives more and smaller clusters; 1.4 to 6 is usual."
    )
    loops: Literal["max", "one"] | float = parameter(
        "max", above=0, help="The weight of each node's edge to itself: that of its strongest edge, 1, or a number."
    )
    overlap: Literal["cut", "split"] = parameter(
        "cut", help="A node that flows to several clusters joins the first (cut) or stands apart from them (split)."
    )
    prune: int = parameter(10_000, minimum=1, help="Flows below 1/prune are dropped (the program's -P).")
    select: int = parameter(1100, minimum=1, help="At most this many flows stay in a column (-S).")
    recover: int = parameter(1400, minimum=0, help="A column that lost too much gets this many flows instead (-R).")
    recover_below: float = parameter(
        0.9, minimum=0, maximum=1, help="A column has lost too much if it keeps less than this share (-pct / 100)."
    )
    max_rounds: int = parameter(10_000, minimum=1, help="Stop here, with a warning, if the flow has not converged.")

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        from clustrum_plugins.papers.subject_codes.mcl.process import markov_clusters

        return markov_clusters(graph, **self.values())

    def methods_text(self, run: Result) -> str:
        loops = {"max": "as heavy as each node's strongest edge", "one": "of weight 1"}.get(str(self.loops))
        settings = [f"inflation {self.inflation:g}", f"self-loops {loops or f'of weight {self.loops:g}'}"]
        if run.metrics.get("overlapping_nodes"):
            settings.append(f"nodes in overlaps {'set apart' if self.overlap == 'split' else 'given to one cluster'}")
        for name in ("prune", "select", "recover", "recover_below"):
            if (value := getattr(self, name)) != getattr(Mcl, name):
                settings.append(f"{name.replace('_', ' ')} {value:g}")
        if run.metrics.get("rounds", 0) >= self.max_rounds:
            settings.append(f"stopped after {self.max_rounds:,} rounds")
        return f"The graph was clustered with {self.in_prose(', '.join(settings))}."
