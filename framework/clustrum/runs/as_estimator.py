"""Any clusterer as a scikit-learn estimator."""

import inspect
import warnings
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from clustrum.base.errors import UserError
from clustrum.plugin.registry import create, registry
from clustrum.runs.inputs import build_graph
from clustrum.runs.job import Job, recognise
from clustrum.runs.pipeline import cluster
from clustrum.values.dataset import Dataset

_SHARED = {"affinity": "auto", "metric": "euclidean", "n_neighbors": None, "match_k": None, "random_state": 0}
_VOTERS = 15  # neighbours of a point by which `score` links it


class ClustererEstimator(ClusterMixin, BaseEstimator):
    """A clusterer of Clustrum's, with its own parameters and these.

    affinity: "precomputed" takes X for the weights of a graph, and "nearest_neighbors" for points. "auto" takes a
        square sparse matrix for a graph. One with equally many entries in each row is a list of neighbours, whose
        values are not used unless it is called precomputed.
    metric, n_neighbors: how points are linked. With the metric "precomputed", X holds distances.
    match_k: a number of clusters to reach. random_state: the seed.
    """

    _method: ClassVar[str]
    _defaults: ClassVar[dict[str, Any]]

    def __init__(self, **parameters: Any) -> None:
        for name, value in (self._defaults | parameters).items():
            setattr(self, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (self._method,), vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = "precomputed" in (self.affinity, self.metric)
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X, and set `labels_`, in which noise is -1."""
        if self.affinity not in ("auto", "precomputed", "nearest_neighbors"):
            raise UserError(f"affinity must be auto, precomputed or nearest_neighbors; got {self.affinity!r}.")
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        dataset, own = self._dataset(X), self._defaults.keys() - _SHARED.keys()
        seed = self.random_state
        params = {
            "dataset": recognise([dataset]),
            "clusterer": create("clusterer", self._method, **{name: getattr(self, name) for name in own}),
            "seed": seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31),
            "match_k": self.match_k,
        }
        if dataset.edges is None:
            params |= {"graph.k": self.n_neighbors} | ({} if dataset.vectors is None else {"graph.metric": self.metric})
        else:
            params["graph.transform"] = "none"
        if mismatch := (job := Job.from_params(params)).mismatch():
            raise UserError(mismatch)
        found = cluster(job, build_graph(job.graph, dataset))
        for warning in found.warnings:
            warnings.warn(warning, stacklevel=2)
        self.labels_ = found.with_noise()
        self._points, self._is_graph = dataset.vectors, dataset.edges is not None
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Give each row the cluster of the nearest fitted point or, in a graph, that to which it has most weight."""
        links, labels = self._links(X, 1), self.labels_ + 1
        votes = links @ sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))
        return votes.argmax(axis=1).astype(self.labels_.dtype) - 1

    def score(self, X: Any, y: Any = None) -> float:
        """Return the AMI of `predict` with y or, without y, the modularity of the rows' links to the fitted ones."""
        predicted = self.predict(X)
        if y is not None:
            return float(adjusted_mutual_info_score(y, predicted))
        links = self._links(X, _VOTERS).tocoo()
        one, other, shares = predicted[links.row] + 1, self.labels_[links.col] + 1, links.data / links.data.sum()
        out, into = (np.bincount(ends, shares, self.labels_.max() + 2)[1:] for ends in (one, other))
        return float(shares[(one == other) & (one > 0)].sum() - out @ into)

    def _dataset(self, X: Any) -> Dataset:
        is_square = X.shape[0] == X.shape[1]
        is_told = "precomputed" in (self.affinity, self.metric)
        if not is_told and not (self.affinity == "auto" and sparse.issparse(X) and is_square):
            return Dataset(vectors=X.toarray() if sparse.issparse(X) else X)
        check_non_negative(X, type(self).__name__)
        if not is_square:
            raise UserError(f"A precomputed matrix must be square; got the shape {X.shape}.")
        if self.metric == "precomputed" and not sparse.issparse(X):
            return Dataset(distances=(X + X.T) / 2)
        links = sparse.csr_array(X, copy=True)
        is_uneven = bool((links != links.T).nnz)
        has_values = bool(links.nnz and np.ptp(links.data))
        is_listed = is_uneven and not np.ptp(np.diff(links.indptr)) and not (is_told and has_values)
        self._are_lengths = self.metric == "precomputed" or is_listed
        if is_listed and has_values:
            mend = 'Set metric="precomputed" if so, and affinity="precomputed" if its values are weights.'
            warnings.warn(f"X was taken for the distances to each row's neighbours. {mend}", stacklevel=3)
        if self._are_lengths:
            links.data[:] = 1
            return Dataset(edges=(links + links.T) / 2)
        return Dataset(edges=links, directed=is_uneven)

    def _links(self, X: Any, count: int) -> sparse.csr_array:
        """Return the weights from the rows of X to the fitted ones."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        if self._is_graph:
            links = sparse.csr_array(X, copy=True)
            links.data[:] = 1 if self._are_lengths else links.data
            return links
        count, X = min(count, len(self.labels_)), X.toarray() if sparse.issparse(X) else X
        known = np.zeros((len(self.labels_),) * 2) if self._points is None else self._points
        return sparse.csr_array(NearestNeighbors(n_neighbors=count, metric=self.metric).fit(known).kneighbors_graph(X))


@cache
def estimator_class(method: str) -> type[ClustererEstimator]:
    """Return the class for one clusterer. scikit-learn reads an estimator's parameters from its signature."""
    clusterer = registry().find("clusterer", method)
    declared = {name: each.default for name, each in clusterer.parameters().items() if name not in _SHARED}

    def __init__(self: ClustererEstimator, **parameters: Any) -> None:
        ClustererEstimator.__init__(self, **parameters)

    keyword, defaults = inspect.Parameter.KEYWORD_ONLY, declared | _SHARED
    named = (inspect.Parameter(name, keyword, default=value) for name, value in defaults.items())
    first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    __init__.__signature__ = inspect.Signature([first, *named])  # type: ignore[attr-defined]
    members = {"__init__": __init__, "__doc__": clusterer.help(), "_method": method, "_defaults": defaults}
    return type(clusterer.__name__, (ClustererEstimator,), members | {"__module__": __name__})


def _blank(method: str) -> ClustererEstimator:
    return estimator_class(method)()
