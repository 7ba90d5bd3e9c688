"""Any method of scikit-learn or CDlib as a clusterer, with the library's own parameters."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from clustrum import Citation, Clustering, Graph, Result, UserError, parameter
from clustrum.helpers import Adapter, Estimator, unknown
from clustrum_plugins.benchmark import libraries
from clustrum_plugins.benchmark.extra import version_of


@dataclass(frozen=True)
class Library(Adapter):
    """A library's method, by its name."""

    chosen_by = "method"
    library: ClassVar[str]

    method: str | None = parameter(None, help="Its name in the library. Set its parameters as clusterer.NAME.")

    @abstractmethod
    def methods(self) -> dict[str, Any]:
        """Return all that `method` may name."""

    @property
    def title(self) -> str:
        return self.method or ""

    def defaults(self) -> dict[str, Any]:
        return libraries.plain_parameters(self._found()) if self.method else {}

    def _found(self) -> Any:
        self.depends_on()
        if self.method is None:
            raise UserError(f"clusterer={self.name} needs clusterer.method, one of: {', '.join(self.methods())}.")
        if self.method not in self.methods():
            raise unknown(f"method of {self.library}:", self.method, self.methods())
        return self.methods()[self.method]

    def depends_on(self) -> dict[str, str]:
        return version_of(self.library, f"clusterer={self.name}")

    def methods_text(self, run: Result) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.options.items()) or "default parameters"
        source = self.in_prose(f"version {run.record.versions.get(self.library, 'unknown')}")
        return f"The nodes were clustered with {self.method} ({settings}) of {source}."


@dataclass(frozen=True)
class Sklearn(Library):
    """Any clusterer of sklearn.cluster or sklearn.mixture, as in clusterer.method=DBSCAN clusterer.eps=0.3.

    With metric=precomputed it gets the distances, and with affinity=precomputed the weights. Otherwise it gets the
    points, a distance matrix's rows, or each node's row of weights scaled to length 1.
    """

    name = "sklearn"
    prose_name = library = "scikit-learn"
    uses = "distances"
    steered = Estimator.steered

    def methods(self) -> dict[str, Any]:
        return libraries.sklearn_methods()

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        estimator = Estimator(self._found()(**self.options))
        try:
            return estimator.cluster(graph, rng)
        except ValueError as error:  # how it refuses a parameter's value, or data that do not fit one
            raise UserError(f"scikit-learn's {self.method} refused: {error}") from error


@dataclass(frozen=True)
class Cdlib(Library):
    """Any crisp or overlapping method of CDlib, as in clusterer.method=kclique clusterer.k=4.

    It gets the graph with its weights, which not every method uses. Overlapping communities are kept as memberships,
    and a node's label is the one to which it has most weight. A node in none stays alone. Needs the extra
    `benchmark`; some methods need a further package, which the error names.
    """

    name = library = "cdlib"
    prose_name = "CDlib"
    citation = Citation(
        ("Rossetti, G.", "Milli, L.", "Cazabet, R."),
        2019,
        "CDLIB: a Python library to extract, compare and evaluate communities from complex networks",
        "Applied Network Science",
        type="article",
        volume=4,
        pages="52",
    )
    steered: ClassVar = {
        "async_fluid": "k",
        "em": "k",
        "principled_clustering": "cluster_count",
        "louvain": "resolution:1.0..100.0",  # below 1, its clusters grow more numerous again
        "resolution": "resolution:0.01..100.0",
        "resolution_parameter": "resolution_parameter:0.001..100.0",
        "inflation": "inflation:1.1..10.0",
        "n_clusters": "n_clusters",
    }

    def methods(self) -> dict[str, Any]:
        return libraries.cdlib_methods()

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        return libraries.run_cdlib(self._found(), self.options, graph, int(rng.integers(2**31)))
