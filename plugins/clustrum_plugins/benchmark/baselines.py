"""The methods of scikit-learn that every comparison is expected to hold."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from clustrum import (
    Citation,
    Clusterer,
    Clustering,
    Granularity,
    Graph,
    Result,
    Span,
    SparseDistances,
    VectorDistances,
    parameter,
    threads,
)
from clustrum.helpers import Estimator, Integers, counted
from clustrum_plugins.benchmark.extra import version_of
from clustrum_plugins.numerics import FixedK

MOST_NODES_AS_ROWS = 3_000  # where a graph's n x n matrix stands in for coordinates
MOST_SPECTRAL_NODES = 5_000
MOST_CLUSTERS = 100  # of a search for k, whose cost grows with k or its square


@dataclass(frozen=True)
class InSklearn(Clusterer):
    """A method that scikit-learn runs."""

    def depends_on(self) -> dict[str, str]:
        return version_of("scikit-learn", f"clusterer={self.name}")

    def _in_sklearn(self, run: Result, settings: str) -> str:
        return f"{self.in_prose(settings)} of scikit-learn {run.record.versions.get('scikit-learn', '')}"


@dataclass(frozen=True)
class Kmeans(FixedK, InSklearn):
    """Move k centres until the squared distances of the points to their nearest centre are least.

    Finds round clusters of similar spread. Where there are no coordinates, it takes each node's row of distances or
    of weights. Runs in scikit-learn.
    """

    name = "kmeans"
    prose_name = "k-means"
    uses = "distances"
    seeded = True

    restarts: int = parameter(10, minimum=1, maximum=10_000, help="Searches from k-means++ starts; the best is kept.")

    def is_affordable(self, graph: Graph, k: int | None) -> bool:
        most = 100_000 if _has_coordinates(graph) else MOST_NODES_AS_ROWS
        return len(graph) <= most and (k or 0) <= MOST_CLUSTERS

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        from sklearn.cluster import KMeans

        method = KMeans(self.clusters_for(graph), n_init=self.restarts)
        with _calling_sklearn(graph):
            if not isinstance(graph.distances, SparseDistances):
                return Estimator(method).cluster(graph, rng)
            return Clustering(method.set_params(random_state=int(rng.integers(2**31))).fit_predict(_rows(graph)))

    def methods_text(self, run: Result) -> str:
        return (
            f"The nodes were clustered with {self._in_sklearn(run, 'best of ' + counted(self.restarts, 'starts'))}, "
            "by the Euclidean distance of their coordinates or, lacking those, of their rows of the graph's matrix."
        )


@dataclass(frozen=True)
class Spectral(FixedK, InSklearn):
    """Place the nodes by the first k eigenvectors of the graph's normalised Laplacian, and run k-means there.

    Follows rings and chains if it is told the right k. Nodes with no edge stay alone, besides the k clusters.
    Suits up to some ten thousand nodes. Runs in scikit-learn.
    """

    name = "spectral"
    prose_name = "spectral clustering"
    seeded = True

    def is_affordable(self, graph: Graph, k: int | None) -> bool:
        return len(graph) <= MOST_SPECTRAL_NODES and (k or 0) <= MOST_CLUSTERS

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        from sklearn.cluster import spectral_clustering

        k, seed = self.clusters_for(graph), int(rng.integers(2**31))
        linked = np.flatnonzero(np.diff(graph.weights.indptr))
        labels = np.full(len(graph), -1)
        if k < len(linked):
            with _calling_sklearn(graph):
                labels[linked] = spectral_clustering(graph.weights[linked][:, linked], n_clusters=k, random_state=seed)
        return Clustering(labels)

    def methods_text(self, run: Result) -> str:
        return f"The graph was clustered with {self._in_sklearn(run, 'normalised Laplacian, then k-means')}."


@dataclass(frozen=True)
class Hdbscan(InSklearn):
    """Take the dense regions that last longest as the threshold of density rises.

    Finds any shape and its own number of clusters, and calls the rest noise. Without Euclidean coordinates it needs
    all distances, in O(nodes^2) memory. Runs in scikit-learn.
    """

    name = "hdbscan"
    prose_name = "HDBSCAN"
    uses = "distances"
    granularity = Granularity("min_cluster_size", coarsest=1000, finest=2)
    citation = Citation(
        ("Campello, R. J. G. B.", "Moulavi, D.", "Sander, J."),
        2013,
        "Density-based clustering based on hierarchical density estimates",
        "Advances in Knowledge Discovery and Data Mining",
        type="inproceedings",
        pages="160-172",
    )

    min_cluster_size: int = parameter(5, minimum=2, tune=Span(2, 100), help="The fewest nodes of a cluster.")
    min_samples: int = parameter(5, minimum=1, tune=Span(1, 30), help="The neighbours by which density is measured.")
    noise: Literal["alone", "nearest"] = parameter(
        "alone", tune=("alone", "nearest"), help="Noise stays alone, or joins the nearest clustered node."
    )

    def is_affordable(self, graph: Graph, k: int | None) -> bool:
        return len(graph) <= MOST_NODES_AS_ROWS or (len(graph) <= 20_000 and _has_coordinates(graph))

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        from sklearn.cluster import HDBSCAN

        if len(graph) < 2:
            return Clustering(np.arange(len(graph)))
        distances = graph.distances
        points = (
            distances.vectors if isinstance(distances, VectorDistances) and distances.metric == "euclidean" else None
        )
        metric, samples = "precomputed" if points is None else "euclidean", min(self.min_samples, len(graph))
        method = HDBSCAN(min_cluster_size=self.min_cluster_size, min_samples=samples, metric=metric, copy=False)
        labels = method.fit_predict(distances.dense() if points is None else points.copy())
        return Clustering(_with_nearest(labels, graph) if self.noise == "nearest" else labels)

    def methods_text(self, run: Result) -> str:
        settings = f"clusters of at least {self.min_cluster_size:,} nodes"
        settings += f", density from the nearest {self.min_samples:,} nodes, counting the node itself"
        noise = "became a cluster of its own" if self.noise == "alone" else "joined the nearest clustered node"
        return f"The nodes were clustered with {self._in_sklearn(run, settings)}; each node of noise {noise}."


def _has_coordinates(graph: Graph) -> bool:
    return graph.is_ready("distances") and isinstance(graph.distances, VectorDistances)


def _rows(graph: Graph) -> Any:
    """Return the rows of weights at length 1, sparse. Each node is its own neighbour, so that linked ones are alike."""
    from scipy import sparse
    from sklearn.preprocessing import normalize

    strongest = graph.weights.max(axis=1).toarray()
    rows = normalize(graph.weights + sparse.diags_array(np.where(strongest > 0, strongest, 1)))
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return rows


def _with_nearest(labels: Integers, graph: Graph) -> Integers:
    noise, kept = np.flatnonzero(labels < 0), np.flatnonzero(labels >= 0)
    for start in range(0, len(noise) if len(kept) else 0, 256):
        rows = noise[start : start + 256]
        labels[rows] = labels[kept[graph.distances.block(rows, kept).argmin(axis=1)]]
    return labels


@contextmanager
def _calling_sklearn(graph: Graph) -> Iterator[None]:
    """scikit-learn warns of repeated points and of a graph in several parts, which are ordinary here."""
    from threadpoolctl import threadpool_limits

    # On small data threads gain nothing, and on a busy machine their waiting costs a hundred times the work.
    with warnings.catch_warnings(), threadpool_limits(1 if len(graph) <= MOST_SPECTRAL_NODES else threads()):
        warnings.filterwarnings("ignore", "Number of distinct clusters|Graph is not fully connected|k >= N")
        yield
