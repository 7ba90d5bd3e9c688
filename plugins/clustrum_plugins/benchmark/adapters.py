"""Any method of scikit-learn or CDlib as a clusterer, with the library's own parameters."""

from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from clustrum import Citation, Clusterer, Clustering, Granularity, Graph, Parameter, Result, UserError, parameter
from clustrum.helpers import Estimator, unknown
from clustrum_plugins.benchmark import libraries
from clustrum_plugins.benchmark.extra import version_of


@dataclass(frozen=True)
class Adapter(Clusterer):
    """A library's method. Once it is named, its parameters count as the adapter's own."""

    by_name_only = True
    seeded = True
    library: ClassVar[str]
    steered: ClassVar[dict[str, str]]  # the usual `steer`, by method or by parameter

    method: str | None = parameter(None, help="Its name in the library. Set its parameters as clusterer.NAME.")
    steer: str | None = parameter(
        None, help="What match_k and tuning change, if not the usual: NAME of a count, or NAME:COARSEST..FINEST."
    )
    _options: tuple[tuple[str, Any], ...] = field(default=(), kw_only=True)

    @abstractmethod
    def methods(self) -> dict[str, Any]:
        """Return all that `method` may name."""

    def __post_init__(self) -> None:
        super().__post_init__()
        defaults = self._defaults()
        for name, value in self._options:
            if name not in defaults:
                raise unknown(f"parameter of {self.method or self.name}:", name, ["method", "steer", *defaults])
            if not libraries.is_plain(value):
                raise UserError(f"clusterer.{name} must be a number, a word, true, false or null; got {value!r}.")
        changed = sorted((name, value) for name, value in self._options if repr(value) != repr(defaults[name]))
        object.__setattr__(self, "_options", tuple(changed))
        usual = next((self.steered[key] for key in (self.method, *defaults) if key in self.steered), None)
        if self.method and (steer := self.steer or usual):
            object.__setattr__(self, "granularity", _granularity(steer, defaults))

    def _found(self) -> Any:
        self.depends_on()
        if self.method is None:
            raise UserError(f"clusterer={self.name} needs clusterer.method, one of: {', '.join(self.methods())}.")
        if self.method not in self.methods():
            raise unknown(f"method of {self.library}:", self.method, self.methods())
        return self.methods()[self.method]

    def _defaults(self) -> dict[str, Any]:
        return libraries.plain_parameters(self._found()) if self.method else {}

    def values(self) -> dict[str, Any]:
        return super().values() | self._defaults() | dict(self._options)

    def declared(self, name: str) -> Parameter:
        return self.parameters().get(name) or Parameter(name, Any, self._defaults()[name])

    def with_values(self, **values: Any) -> Self:
        own = {name: values.pop(name) for name in self.parameters() if name in values}
        kept = dict(self._options) if own.get("method", self.method) == self.method else {}
        return replace(self, **own, _options=tuple((kept | values).items()))

    def depends_on(self) -> dict[str, str]:
        return version_of(self.library, f"clusterer={self.name}")

    def methods_text(self, run: Result) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self._options) or "default parameters"
        source = self.in_prose(f"version {run.record.versions.get(self.library, 'unknown')}")
        return f"The nodes were clustered with {self.method} ({settings}) of {source}."


def _granularity(steer: str, known: dict[str, Any]) -> Granularity:
    name, _, ends = steer.partition(":")
    if name not in known:
        raise unknown("parameter in clusterer.steer:", name, known)
    if not ends:
        return Granularity(name)
    with suppress(ValueError):
        coarsest, finest = (int(end) if end.isdecimal() else float(end) for end in ends.split(".."))
        kind = int if type(coarsest) is type(finest) is int and not isinstance(known[name], float) else float
        return Granularity(name, kind(coarsest), kind(finest))
    raise UserError(f"clusterer.steer is NAME or NAME:COARSEST..FINEST, as in eps:5..0.01; got {steer!r}.")


@dataclass(frozen=True)
class Sklearn(Adapter):
    """Any clusterer of sklearn.cluster or sklearn.mixture, as in clusterer.method=DBSCAN clusterer.eps=0.3.

    With metric=precomputed it gets the distances, and with affinity=precomputed the weights. Otherwise it gets the
    points, a distance matrix's rows, or each node's row of weights scaled to length 1. Noise stays alone.
    """

    name = "sklearn"
    prose_name = library = "scikit-learn"
    uses = "distances"
    steered: ClassVar = {
        "SpectralClustering": "n_clusters",
        "HDBSCAN": "min_cluster_size:1000..2",
        "n_clusters": "n_clusters",
        "n_components": "n_components",
    }

    def methods(self) -> dict[str, Any]:
        return libraries.sklearn_methods()

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        estimator = Estimator(self._found()(**dict(self._options)))
        try:
            return estimator.cluster(graph, rng)
        except ValueError as error:  # how it refuses a parameter's value, or data that do not fit one
            raise UserError(f"scikit-learn's {self.method} refused: {error}") from error


@dataclass(frozen=True)
class Cdlib(Adapter):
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
        return libraries.run_cdlib(self._found(), dict(self._options), graph, int(rng.integers(2**31)))
