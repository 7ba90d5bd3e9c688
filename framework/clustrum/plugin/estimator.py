"""A scikit-learn estimator as a clusterer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clustrum.base.machine import require_memory
from clustrum.plugin.kinds import Clusterer
from clustrum.values.clustering import Clustering
from clustrum.values.distances import MatrixDistances, VectorDistances
from clustrum.values.graph import Graph


@dataclass(frozen=True)
class Estimator(Clusterer):
    """Cluster with a scikit-learn estimator.

    With metric="precomputed" it gets the distances, and with affinity="precomputed" the weights. Otherwise it gets
    features: the points themselves, a distance matrix's rows, or each node's row of weights scaled to length 1.
    Each node that it calls noise becomes a cluster of its own.
    """

    name = "estimator"
    uses = "distances"
    seeded = True

    estimator: Any = None

    def depends_on(self) -> dict[str, str]:
        import sklearn

        return {"scikit-learn": sklearn.__version__}

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        from sklearn.base import clone

        estimator = clone(self.estimator)
        settings = estimator.get_params()
        estimator.set_params(
            **{
                key: int(rng.integers(2**31))
                for key in settings
                if key.endswith("random_state") and settings[key] is None
            }
        )
        return Clustering(estimator.fit_predict(_input(graph, settings)))


def _input(graph: Graph, settings: dict[str, Any]) -> np.ndarray:
    if settings.get("metric") == "precomputed":
        return graph.distances.dense()
    if settings.get("affinity") != "precomputed":
        if isinstance(graph.distances, VectorDistances):
            return graph.distances.vectors.copy()
        if isinstance(graph.distances, MatrixDistances):
            return graph.distances.dense()
    require_memory(8 * len(graph) ** 2, f"An estimator's matrix for {len(graph):,} nodes", "Use a smaller graph.")
    weights = graph.weights.toarray()
    if settings.get("affinity") == "precomputed":
        return weights
    strongest = weights.max(axis=1)
    np.fill_diagonal(weights, np.where(strongest > 0, strongest, 1))  # so that linked nodes have similar rows
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    return weights
