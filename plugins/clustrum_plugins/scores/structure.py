"""Scores that need no labels and that no method maximises, and so can choose a method and its number of clusters."""

import math
from dataclasses import dataclass

import numpy as np

from clustrum import Clustering, Graph, MatrixDistances, Metric, Score, Undefined, VectorDistances

# Neighbours, and the depth that a gap among them needs to count. Few see between thin curves, but also chance gaps.
SCALES = ((15, 0.75), (6, 0.9))


@dataclass(frozen=True)
class Separation(Metric):
    """The bits of a partition of points that rest on gaps, less a penalty for those that do not.

    A border's depth is 1 less the ratio of the links across it to those through the middle of the clusters on its
    sides, so it suits rings and chains as well as blobs. One cluster scores 0, and slices of one cloud less. It cannot
    find clusters that overlap without a dip in density. Copies of a point count once, or rounding would make islands.
    Costs a search for 15 neighbours, and then O(n).
    """

    name = "separation"
    prose_name = "separation (the partition's entropy, weighted by the depth of the gaps between its clusters)"
    uses = "distances"
    better = "higher"
    judged_as = Score(
        preference=4,
        margin=0.005,
        chance_level=0.0,
        meaning="Separation rewards each division of the points that follows a gap, of any shape, and penalises each "
        "that cuts through a cloud. Higher is better; one cluster scores 0, and slices of one cloud less.",
    )

    def by_default(self, graph: Graph) -> bool:
        return False

    def score(self, graph: Graph, clustering: Clustering) -> float:
        from clustrum_plugins.numerics import nearest
        from clustrum_plugins.scores.borders import backed_bits, distinct_points, halves

        if not isinstance(graph.distances, VectorDistances | MatrixDistances):
            raise Undefined("the data are neither points nor distances")
        kept, distances = graph.memo("distinct points", lambda: distinct_points(graph.distances))
        if len(kept) < 4:
            raise Undefined("there are fewer than four points")
        most = max(2, min(SCALES[0][0], len(kept) // 5))
        found, apart = graph.memo("neighbours for separation", lambda: nearest(distances, most))
        clustering = clustering if len(kept) == len(graph) else Clustering(clustering.labels[kept])
        half = halves(distances, clustering)
        return max(backed_bits(clustering, half, found[:, :k], apart[:, :k], needed) for k, needed in SCALES)


@dataclass(frozen=True)
class Compression(Metric):
    """The bits a node that knowing the clusters saves in describing the graph, after paying to describe them.

    The model is a planted partition that keeps each node's degree. One cluster scores 0, and the clusters that a
    method finds in a random graph less. Weights count as fractions of edges, in any unit. Costs O(edges).
    """

    name = "compression"
    prose_name = "compression (the description length saved by a degree-corrected planted partition)"
    uses = "weights"
    better = "higher"
    judged_as = Score(
        depends_on_distances=False,
        preference=3,
        margin=0.005,
        chance_level=-0.2,  # methods reach about -0.3 on a random graph
        meaning="Compression is the bits a node that the clusters save in describing the graph, after paying for "
        "their own description. Higher is better; one cluster scores 0, and clusters of a random graph below -0.2.",
    )

    def by_default(self, graph: Graph) -> bool:
        return False

    def score(self, graph: Graph, clustering: Clustering) -> float:
        from scipy.special import gammaln

        if not graph.weights.nnz:
            raise Undefined("the graph has no edges")
        lower, higher, counts, degrees = graph.memo("edges as counts", lambda: _as_counts(graph))
        labels, total = clustering.labels, counts.sum()
        sizes = np.bincount(labels, degrees > 0)  # a node with no edge is not described
        n, k = sizes.sum(), np.count_nonzero(sizes)
        inside = np.bincount(labels[lower], counts * (labels[lower] == labels[higher]), len(sizes))
        pairs = np.maximum(np.bincount(labels, degrees) ** 2 - np.bincount(labels, degrees**2), 0)
        expected = total * pairs / (4 * total**2 - degrees @ degrees)
        if k == 1:
            return 0.0
        between = _evidence(total - inside.sum(), total - expected.sum())
        # One density for all clusters merges small ones, and one for each splits large ones: each has half the say.
        one_density = _evidence(inside.sum(), expected.sum())
        own_densities = _evidence(inside, expected) - np.log1p(inside).sum() / 2
        saved = between + (one_density + own_densities) / 2 if inside.sum() > expected.sum() else 0
        cost = gammaln(n + 1) - gammaln(sizes + 1).sum() + gammaln(n) - gammaln(k) - gammaln(n - k + 1)
        return float((saved - cost) / n / math.log(2))


def _as_counts(graph: Graph) -> tuple[np.ndarray, ...]:
    """Return the edges and degrees, with weights that add up to as many equal edges as would be as informative."""
    lower, higher, weights = graph.edges()
    counts = weights / weights.max()
    counts *= counts.sum() / (counts @ counts)
    return lower, higher, counts, np.bincount(lower, counts, len(graph)) + np.bincount(higher, counts, len(graph))


def _evidence(seen: np.ndarray, expected: np.ndarray) -> float:
    """Return the nats by which these counts of edges are likelier at their own rates than at those expected."""
    return float(np.sum(seen * np.log(np.maximum(seen, 1e-12) / np.maximum(expected, 1e-12))))
