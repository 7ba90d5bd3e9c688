"""An edge list as the graph itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from clustrum import Dataset, Graph, GraphBuilder, Result, UserError, parameter
from clustrum.helpers import Floats, Integers, views_used
from clustrum_plugins.numerics import natural_order

if TYPE_CHECKING:
    from scipy.sparse import csr_array

E_VALUE_SPAN = 1e-10  # a quarter of the weights this far below the largest are hardly similarities
DIRECTION_KEPT = "Direction was kept for modularity and for methods that use it; the others saw undirected edges."
MOST_PATHS = 100_000_000  # seconds, and a few gigabytes


@dataclass(frozen=True)
class Given(GraphBuilder):
    """The edge list as it is, with one edge a pair and no loops. Directed data also keep their arcs.

    A pair that is listed more than once, as a-b or as b-a, keeps its largest weight. Loops and weights of zero are
    left out, and their nodes stay. The run counts each of these. Costs O(edges).
    """

    name = "given"
    reads = ("edges",)

    repeats: Literal["max", "sum", "mean"] = parameter(
        "max", help="The weight of a pair that is listed more than once. With sum, a list of events gives counts."
    )
    transform: Literal["auto", "none", "neg_log10"] = parameter(
        "auto",
        help="neg_log10 makes similarities of E-values or p-values; auto does so by a heading or self-hits.",
    )
    cap: float = parameter(200.0, above=0, help="The largest weight that neg_log10 gives, as to an E-value of 0.")
    distance: Literal["auto", "weight", "neighbours"] = parameter(
        "auto",
        before="weight",
        help="1 - weight / largest weight, or Jaccard's between neighbourhoods; auto takes that if weights are equal.",
    )

    def build(self, dataset: Dataset) -> Graph:

        from clustrum_plugins.graphs.neighbourhoods import count_paths, neighbourhood_distances

        assert dataset.edges is not None
        order = natural_order(dataset.names)
        place = np.empty(len(order), np.int32)
        place[order] = np.arange(len(order))
        one, other = place[dataset.edges.row], place[dataset.edges.col]
        weight = np.asarray(dataset.edges.data, np.float64)
        loop = one == other

        notes, facts = [], dict[str, Any]()
        called_so = dataset.smaller_is_closer
        if self.transform == "neg_log10" or (self.transform == "auto" and (called_so or _are_e_values(weight, loop))):
            weight = np.clip(-np.log10(weight, out=np.full(len(weight), -np.inf), where=weight > 0), 0, self.cap)
            facts["logarithms"] = True
            taken = "p-values" if called_so else "E-values"
            notes.append(f"The weights were taken as {taken}: each became its -log10, at most {self.cap:g}.")
        if loops := np.count_nonzero(loop):
            notes.append(f"Loops left out: {loops:,}.")
            one, other, weight = one[~loop], other[~loop], weight[~loop]
        upper = self._merge(np.minimum(one, other), np.maximum(one, other), weight, len(order))
        if merged := len(weight) - upper.nnz:
            notes.append(f"Repeated or reversed pairs merged: {merged:,} (graph.repeats={self.repeats}).")
        if zeros := np.count_nonzero(upper.data == 0):
            notes.append(f"Pairs of weight zero left out: {zeros:,}.")
        weights, arcs = upper + upper.T, self._merge(one, other, weight, len(order)) if dataset.directed else None
        if arcs is not None:
            facts["directed"] = True
            notes.append("The graph is directed. dataset.directed=false takes it as undirected.")
        elif merged and 0 < (mutual := _mutual_share(one, other, len(order))) < 1:
            notes.append(
                f"{mutual:.0%} of the pairs are listed both ways. If they are arcs, add dataset.directed=true."
            )
        by_neighbours = self.distance == "neighbours"
        if self.distance == "auto" and weights.nnz and not np.ptp(weights.data):
            by_neighbours = count_paths(weights) <= MOST_PATHS
            if not by_neighbours:
                notes.append(
                    "Too many nodes share a neighbour for graph.distance=auto: edges have distance 0, others 1."
                )
        if by_neighbours:
            notes.append("Where distances are needed, they compare the nodes' neighbourhoods.")
        distances = (lambda: neighbourhood_distances(weights, "Use graph.distance=weight.")) if by_neighbours else None
        facts |= {"loops": loops, "repeats": merged, "zeros": zeros, "by_neighbours": by_neighbours}
        given = {"sides": dataset.sides, "features": dataset.features}
        extras: dict[str, Any] = {name: np.asarray(rows)[order] for name, rows in given.items() if rows is not None}
        names = dataset.names.gather(order)
        return Graph(names, weights, distances=distances, facts=facts, notes=notes, arcs=arcs, **extras)

    def _merge(self, lower: Integers, higher: Integers, weight: Floats, n: int) -> csr_array:
        """Return the matrix with one entry for each ordered pair."""
        from scipy import sparse

        upper = sparse.csr_array((weight, (lower, higher)), shape=(n, n))
        if upper.nnz == len(weight):
            return upper
        pair = lower.astype(np.int64) * n + higher
        # Rounding makes a sum depend on the order of its terms, which must not be the order of the lines.
        order = np.argsort(pair) if self.repeats == "max" else np.lexsort((weight, pair))
        starts = np.flatnonzero(np.diff(pair[order], prepend=-1))
        with np.errstate(over="ignore"):
            upper.data = (np.maximum if self.repeats == "max" else np.add).reduceat(weight[order], starts)
        if not np.isfinite(upper.data).all():
            raise UserError("The weights of a repeated pair are too large to add up. Use graph.repeats=max.")
        if self.repeats == "mean":
            upper.data /= np.diff(starts, append=len(pair))
        return upper

    def methods_text(self, run: Result) -> str:
        facts = run.facts("graph")
        sentences = [DIRECTION_KEPT if facts.get("directed") else "The network was treated as undirected."]
        if facts.get("logarithms"):
            sentences.append(f"Each weight was replaced by its negative decimal logarithm, at most {self.cap:g}.")
        if merged := facts.get("repeats"):
            kept = {"max": "the largest", "sum": "the sum", "mean": "the mean"}[self.repeats]
            sentences.append(f"Repeated or reversed edges ({merged:,}) were merged, taking {kept} of their weights.")
        dropped = {"Loops": facts.get("loops"), "Pairs of weight zero": facts.get("zeros")}
        sentences += [f"{what} ({count:,}) were left out." for what, count in dropped.items() if count]
        if "distances" in views_used(run):
            distance = "1 minus their weight divided by the largest weight"
            if facts.get("by_neighbours"):
                distance = "the Jaccard distance between their neighbourhoods, each including the node itself"
            sentences.append(f"The distance between two nodes was {distance}.")
        return " ".join(sentences)


def _mutual_share(one: Integers, other: Integers, n: int) -> float:
    from scipy import sparse

    listed = sparse.csr_array((np.ones(len(one), bool), (one, other)), shape=(n, n))
    return listed.multiply(listed.T).nnz / (listed + listed.T).nnz


def _are_e_values(weight: Floats, loop: np.ndarray) -> bool:
    """Say whether smaller means closer. Nothing is closer to a node than itself, so the loops show the direction."""
    positive = weight > 0
    tiny = positive & (weight < E_VALUE_SPAN * weight.max(initial=0))
    if 4 * np.count_nonzero(tiny) <= np.count_nonzero(positive) or loop.all():
        return False
    if not loop.any():
        raise UserError(
            f"The weights run from {weight[positive].min():.0e} to {weight.max():.0e}, as E-values do. Add "
            "graph.transform=neg_log10 if smaller means closer, or graph.transform=none if larger does."
        )
    return bool(np.median(weight[loop]) <= np.median(weight[~loop]))
