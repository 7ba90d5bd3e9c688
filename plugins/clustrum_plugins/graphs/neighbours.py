"""Points, or the rows of a distance matrix, joined to their nearest neighbours."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from clustrum import (
    Dataset,
    Distances,
    Graph,
    GraphBuilder,
    MatrixDistances,
    Result,
    UserError,
    VectorDistances,
    components,
    parameter,
)
from clustrum.helpers import counted, require_memory, views_used
from clustrum_plugins.numerics import natural_order, nearest

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LARGEST, SMALLEST = 1e150, 1e-150  # the squares of numbers beyond these overflow or vanish
SAME_DIRECTION = 1e-14  # rounding leaves the cosine distance between copies a little off zero
CLOSE = 5  # neighbours that tie at the full weight; without ties, each level of CPCL would only merge pairs
USUAL_K, MANY_NODES = 30, 100_000
BYTES_A_NEIGHBOUR = 80  # at the peak of making the weights


@dataclass(frozen=True)
class Neighbours(GraphBuilder):
    """Points, or the rows of a distance matrix, each joined to its k nearest neighbours.

    A node gives a weight of 1 to its five nearest (for k under 9, to the nearer half), and to the others a weight that
    falls as 1 / distance from there. An edge has the mean of its two ends' weights, and 1 between identical points. So
    dense and sparse regions weigh alike. Methods that use distances see all of them, whatever k is. Columns are not
    rescaled.

    Exact. Costs about O(n log n) for points in few dimensions, and O(n^2) in many or for a matrix.
    """

    name = "neighbours"
    reads = ("vectors", "distances")

    metric: Literal["euclidean", "manhattan", "cosine", "correlation"] = parameter(
        "euclidean", help="The distance between points. A distance matrix is used as it is."
    )
    k: int | None = parameter(
        None,
        minimum=1,
        help="Neighbours of each node; more give larger clusters. By default 30, but at most a fifth of the nodes, "
        "and 15 for over 100,000.",
    )

    def check(self, dataset: Dataset) -> None:
        if (vectors := dataset.vectors) is None or not vectors.size:
            return
        largest = np.maximum(vectors.max(), -vectors.min())
        if not largest < LARGEST:
            bad = ~(np.abs(vectors).max(axis=1) < LARGEST)
            _refuse(dataset, bad, f"a value that is missing or beyond {LARGEST:g}", "Mend or remove such rows.")
        if 0 < largest < SMALLEST:
            raise UserError(f"All values are below {SMALLEST:g}, too small to measure distances. Rescale them.")
        mend = "Remove such rows, or use graph.metric=euclidean."
        if self.metric == "cosine":
            _refuse(dataset, np.abs(vectors).max(axis=1) < SMALLEST, "only zeros, and so no cosine distance", mend)
        if self.metric == "correlation":
            _refuse(dataset, np.ptp(vectors, axis=1) < SMALLEST, "one value throughout, and so no correlation", mend)

    def build(self, dataset: Dataset) -> Graph:
        self.check(dataset)
        order = natural_order(dataset.names)
        in_order = bool((order[1:] > order[:-1]).all())
        distances: Distances
        warnings = []
        if dataset.vectors is not None:
            distances = VectorDistances(dataset.vectors if in_order else dataset.vectors[order], self.metric)
        else:
            matrix = dataset.distances
            assert matrix is not None
            if not in_order:
                require_memory(matrix.nbytes, "Sorting the matrix by name", "Give it with its names sorted.")
            distances = MatrixDistances(matrix if in_order else matrix[np.ix_(order, order)])
            if self.metric != "euclidean":
                warnings.append(f"graph.metric={self.metric} has no effect: the data are distances already.")
        names = dataset.names if in_order else dataset.names.gather(order)
        k = min(self.k or _default_k(len(names)), len(names) - 1)
        return Graph(names, lambda: _weights(distances, k), distances=distances, warnings=warnings)

    def node_noun(self) -> str:
        return "objects"

    def methods_text(self, run: Result) -> str:
        sentences, n = [], run.record.counts["nodes"]
        if all(each.holds == "vectors" for each in components("dataset") if each.name == run.params["dataset"]):
            metric = self.metric.capitalize() if self.metric in ("euclidean", "manhattan") else self.metric
            sentences.append(f"Points were compared by their {metric} distance.")
        if "weights" in views_used(run):
            k = min(self.k or _default_k(n), n - 1)
            sentences.append(
                f"Each object was linked to its {counted(k, 'nearest neighbours')}, with a weight of 1 for the nearest "
                f"{min(CLOSE, (k + 1) // 2)} that falls as 1/distance beyond them; an edge had the mean of the weights "
                "from its two ends."
            )
        return " ".join(sentences)


def _refuse(dataset: Dataset, rows: np.ndarray, fault: str, mend: str) -> None:
    if count := np.count_nonzero(rows):
        others = f" (and {count - 1:,} more)" if count > 1 else ""
        raise UserError(f"The point {dataset.names[int(rows.argmax())]!r}{others} has {fault}. {mend}")


def _default_k(n: int) -> int:
    return max(2, min(USUAL_K, n // 5)) if n <= MANY_NODES else USUAL_K // 2


def _weights(distances: Distances, k: int) -> csr_array:
    from scipy import sparse

    from clustrum_plugins.numerics import neighbour_links

    n = len(distances)
    if k < 1:
        return sparse.csr_array((n, n))
    require_memory(n * k * BYTES_A_NEIGHBOUR, f"A graph of {n:,} nodes with {k:,} neighbours each", "Lower graph.k.")
    found, apart = nearest(distances, k)
    if isinstance(distances, VectorDistances) and distances.metric in ("cosine", "correlation"):
        apart[apart < SAME_DIRECTION] = 0
    # A point with many copies measures by the nearest that is no copy, or it would lose its other neighbours.
    close = np.clip(np.count_nonzero(apart == 0, axis=1), min(CLOSE - 1, (k - 1) // 2), k - 1)
    scale = apart[np.arange(n), close][:, None]
    halves = np.divide(scale / 2, np.maximum(apart, scale), out=np.ones_like(apart), where=apart > 0)
    given = neighbour_links(found, halves)
    weights = given + given.T
    np.minimum(weights.data, 1, out=weights.data)
    return weights
