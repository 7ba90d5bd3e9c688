"""A scikit-learn estimator as a clusterer."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from clustrum.base.machine import require_memory
from clustrum.plugin.adapter import Adapter, is_plain
from clustrum.values.clustering import Clustering
from clustrum.values.distances import MatrixDistances, VectorDistances
from clustrum.values.graph import Graph


@dataclass(frozen=True)
class Estimator(Adapter):
    """Cluster with a scikit-learn estimator.

    With metric="precomputed" it gets the distances, and with affinity="precomputed" the weights. Otherwise it gets
    features: the points themselves, a distance matrix's rows, or each node's row of weights scaled to length 1.
    Its own parameters can be set, aimed and tuned as `clusterer.NAME`.
    """

    name = "estimator"
    uses = "distances"
    chosen_by = "estimator"
    steered: ClassVar = {
        "SpectralClustering": "n_clusters",
        "HDBSCAN": "min_cluster_size:1000..2",
        "n_clusters": "n_clusters",
        "n_components": "n_components",
    }

    estimator: Any = None

    @property
    def title(self) -> str:
        return "+".join(type(step).__name__ for _, step in getattr(self.estimator, "steps", [("", self.estimator)]))

    def defaults(self) -> dict[str, Any]:
        own = self.estimator.get_params() if hasattr(self.estimator, "get_params") else {}
        return {
            name: value for name, value in own.items() if is_plain(value) and name not in ("name", *self.parameters())
        }

    def _last_step(self) -> tuple[str, Any]:
        """Return what stands before the parameters of a pipeline's clusterer, and that clusterer."""
        steps = getattr(self.estimator, "steps", None)
        return (f"{steps[-1][0]}__", steps[-1][1]) if steps else ("", self.estimator)

    def _usual_steer(self, defaults: dict[str, Any]) -> str | None:
        prefix, last = self._last_step()
        own = {name.removeprefix(prefix): value for name, value in defaults.items() if name.startswith(prefix)}
        if own.get("distance_threshold") is not None:  # it then takes no number of clusters
            return None
        steer = self._steer_for(type(last).__name__, *own)
        return prefix + steer if steer else None

    def depends_on(self) -> dict[str, str]:
        import sklearn

        return {"scikit-learn": sklearn.__version__}

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        from sklearn.base import clone

        estimator = clone(self.estimator).set_params(**self.options)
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
