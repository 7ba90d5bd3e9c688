"""The FRiS-Tax clusterer."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from clustrum import Clusterer, Clustering, Granularity, Graph, Result, parameter
from clustrum.helpers import counted
from clustrum_plugins.papers.fris_tax.citation import MANSUROVA_2016


@dataclass(frozen=True)
class FrisTax(Clusterer):
    """Gather nodes round typical members, the pillars, chosen by rival similarity.

    A node's rival similarity says how much nearer it is to its own pillar than to the next one. Pillars are added one
    at a time, and the number of them with the best mean is kept. It finds compact groups, each with a member that
    stands for it; `merge=true` joins those that touch, and so follows bent shapes. It needs distances that tell far
    from farther, as those of points and of graph=attributes do, and is weak on sparse networks.
    Costs about n^2 log k steps and 4 n^2 bytes: 400 MB for 10,000 nodes.
    """

    name = "fris_tax"
    prose_name = "the FRiS-Tax algorithm"
    citation = MANSUROVA_2016
    uses = "distances"
    granularity = Granularity("k")

    k: int | None = parameter(None, minimum=1, help="The number of pillars. By default it is chosen, up to max_k.")
    max_k: int = parameter(
        20, minimum=2, help="The most pillars to try when k is not set. Nodes with no edge stay alone, besides these."
    )
    criterion: Literal["members", "all"] = parameter(
        "members", help="Whose mean rival similarity chooses k. `all` counts the pillars too, which favours a large k."
    )
    rival: float | None = parameter(
        None, above=0, help="The distance to the virtual rival. By default the largest distance, or 1 if that is less."
    )
    merge: bool = parameter(False, tune=(False, True), help="Join clusters that touch into classes.")
    merge_border: float = parameter(
        0.2, minimum=0, maximum=1, help="The rival similarity below which a node is on its cluster's border."
    )
    merge_ratio: float = parameter(
        7.0, above=1, help="How many times the spacing beside it a gap may be, for two clusters to touch."
    )

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        from clustrum_plugins.papers.fris_tax.partition import Settings, partition

        return partition(graph.distances, Settings(**self.values()))

    def methods_text(self, run: Result) -> str:
        pillars = counted(int(run.metrics["pillars"]), "pillars")
        rival = f"virtual rival at distance {self.rival:g}" if self.rival else ""
        text = f"The nodes were clustered on their distances with {self.in_prose(rival)} round {pillars}"
        if self.k is None:
            whose = "all nodes" if self.criterion == "all" else "the other nodes"
            text += f", the number up to {self.max_k} that gave {whose} the highest mean rival similarity"
        if self.merge:
            text += f". Clusters that touch were merged (border {self.merge_border:g}, gap ratio {self.merge_ratio:g})"
        return f"{text}."
