"""The Graph value: named nodes, and views of them that are computed only when asked for."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from clustrum.base.errors import UserError
from clustrum.values.arrays import Floats, Integers, Memo, read_only
from clustrum.values.distances import Distances, PartDistances, SparseDistances, VectorDistances

if TYPE_CHECKING:
    import igraph
    import polars as pl
    from scipy.sparse import csr_array

# What a graph may have beyond its weights, in words.
EXTRAS = {"arcs": "the direction of the edges", "sides": "the graph's two sides", "features": "the nodes' features"}


class Graph(Memo):
    """Nodes in a canonical order, with their similarities, distances and, for terms, the documents that hold them.

    Give each view as a value, or as a function of no arguments that is called on first use. A Graph is shared
    between jobs: never change it or its arrays.

    nodes: unique names. node_kind: what they are; "documents" are named by their ids.
    weights: sparse, symmetric, positive similarities. The diagonal is ignored.
    arcs: for a directed graph, the weight from each row to each column. `weights` then has one edge for a pair.
    sides: for a bipartite graph, whether each node is on the second side. features: a row of numbers a node.
        A run says which of these three its clusterer never looked at.
    distances: by default 1 - weight / largest weight.
    incidence: a binary matrix with a row for each of the dataset's documents and a column for each node.
    frequency: for terms, the number of documents that hold each.
    reference: a reference label or None for each node. The dataset's own labels take its place where they apply.
        A node with several has None here, and its `index` and each `label` in the frame `overlaps`.
    captions: a longer text for each node, such as a document's title, or None.
    facts: how it was built, as values that JSON can hold. The record keeps them, and a methods section draws on them.
    notes: the same for the user, in sentences. warnings: what the user should check.
    """

    def __init__(
        self,
        nodes: pl.Series | Sequence[str],
        weights: Any | Callable[[], Any],
        *,
        distances: Distances | Callable[[], Distances] | None = None,
        incidence: Any | Callable[[], Any] | None = None,
        node_kind: Literal["terms", "documents", "objects"] = "objects",
        frequency: ArrayLike | None = None,
        reference: pl.Series | Sequence[str | None] | None = None,
        captions: pl.Series | Sequence[str | None] | None = None,
        facts: Mapping[str, Any] | None = None,
        notes: Iterable[str] = (),
        warnings: Iterable[str] = (),
        arcs: Any | Callable[[], Any] | None = None,
        sides: ArrayLike | Callable[[], Any] | None = None,
        features: ArrayLike | Callable[[], Any] | None = None,
    ) -> None:
        self.nodes = _text("node", nodes)
        self.node_kind = node_kind
        self.frequency = None if frequency is None else read_only(frequency, np.int64)
        self.reference = None if reference is None else _text("label", reference)
        self.overlaps: pl.DataFrame | None = None
        self.captions = None if captions is None else _text("caption", captions)
        self.facts = dict(facts or {})
        self.notes = tuple(notes)
        self.warnings = tuple(warnings)
        self._views = {"weights": weights, "distances": distances, "incidence": incidence}
        self._views |= {"arcs": arcs, "sides": sides, "features": features}
        self.looked_at: set[str] = set()  # which of those three
        self.canonical: tuple[Graph, np.ndarray] | None = None  # see `in_order`
        self._places: dict[str, list[tuple[int, int]]] = {}

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"Graph({len(self):,} {self.node_kind})"

    def has(self, view: str) -> bool:
        """Say whether a view, such as "incidence" or "arcs", or the "reference" is there, without computing it."""
        if view == "reference":
            return self.reference is not None
        return view == "distances" or self._views.get(view) is not None

    def is_ready(self, view: str) -> bool:
        """Say whether using a view costs nothing more, because it was given as a value or has been computed."""
        return view in self.__dict__ or (self._views[view] is not None and not callable(self._views[view]))

    @cached_property
    def weights(self) -> csr_array:
        """Similarities as CSR: float64, sorted indices, no diagonal and no stored zero."""
        return self._seal("weights", self._square("weights"))

    @property
    def arcs(self) -> csr_array | None:
        """The directed weights, from row to column, in the form of `weights`; None for an undirected graph."""
        return self._extra("arcs", lambda: _canonical(self._square("arcs")))

    @property
    def sides(self) -> np.ndarray | None:
        """Whether each node is on the second side; None unless the graph is known to be bipartite."""
        return self._extra("sides", lambda: read_only(self._compute("sides"), bool))

    @property
    def features(self) -> Floats | None:
        """A row of numbers for each node, or None. Those of a graph of points are its `coordinates`."""
        return self._extra("features", lambda: read_only(self._compute("features"), np.float64).reshape(len(self), -1))

    @cached_property
    def distances(self) -> Distances:
        """Pairwise dissimilarities, handed out in blocks."""
        given = self._compute("distances")
        return SparseDistances.from_weights(self.weights) if given is None else given

    @cached_property
    def incidence(self) -> csr_array:
        """Documents by nodes, as CSR of int32 ones with sorted indices."""
        from scipy import sparse

        if not self.has("incidence"):
            raise UserError("This graph does not know which documents hold its nodes. Use a graph of terms.")
        return self._seal("incidence", sparse.csr_array(self._compute("incidence"), dtype=np.int32))

    @cached_property
    def classes(self) -> Integers:
        """The reference labels as numbers from 0, and -1 for a node that has none."""
        if self.reference is None:
            return read_only(np.full(len(self), -1), np.int32)
        return read_only(self.reference.rank("dense").fill_null(0).to_numpy().astype(np.int32) - 1, np.int32)

    @property
    def coordinates(self) -> Floats | None:
        """The vectors behind a graph of points, and None for any other graph."""
        if self.node_kind == "objects" and isinstance(self.distances, VectorDistances):
            return self.distances.vectors
        return None

    def edges(self, *, directed: bool = False) -> tuple[Integers, Integers, np.ndarray]:
        """Return each edge once: its lower node, its higher node and its weight. Or the arcs, if asked and there."""
        if directed and self.arcs is not None:
            return *self.arcs.tocoo().coords, self.arcs.data
        weights = self.weights
        rows = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(weights.indptr))
        upper = rows < weights.indices
        return rows[upper], weights.indices[upper], weights.data[upper]

    def to_igraph(self, *, directed: bool = False) -> igraph.Graph:
        """Return a new igraph graph, with the attributes `name` and `weight`: of the arcs, if asked for and there."""
        import igraph

        lower, higher, weight = self.edges(directed=directed)
        # Memory views yield Python's integers one at a time, where lists would hold 80 bytes an edge.
        converted = igraph.Graph(len(self), zip(lower.data, higher.data, strict=True), directed and self.has("arcs"))
        converted.vs["name"] = self.nodes.to_list()
        converted.es["weight"] = weight.tolist()
        return converted

    def among(self, nodes: np.ndarray) -> Graph:
        """Return the graph of the nodes at these places, with the links and distances that they have here."""
        return Graph(
            self.nodes.gather(nodes),
            lambda: self.weights[nodes][:, nodes],
            distances=lambda: PartDistances(self.distances, nodes),
            node_kind=self.node_kind,
            **self._extras_at(nodes),
        )

    def in_order(self, nodes: np.ndarray) -> Graph:
        """Return it with its nodes in a caller's order. It is still this one that is clustered, so no order matters."""

        def weights() -> csr_array:
            return self.weights[nodes][:, nodes]

        def distances() -> Distances:
            return self.distances.in_order(nodes)

        ordered = Graph(
            self.nodes.gather(nodes),
            weights() if self.is_ready("weights") else weights,
            distances=distances() if self.is_ready("distances") else distances,
            node_kind=self.node_kind,
            frequency=None if self.frequency is None else self.frequency[nodes],
            reference=None if self.reference is None else self.reference.gather(nodes),
            captions=None if self.captions is None else self.captions.gather(nodes),
            facts=self.facts,
            notes=self.notes,
            warnings=self.warnings,
            **self._extras_at(nodes),
        )
        if self.overlaps is not None:
            ordered.overlaps = self.overlaps.with_columns(index=np.argsort(nodes)[self.overlaps["index"]]).sort("index")
        ordered.canonical = self, nodes
        return ordered

    def resampled(self, nodes: np.ndarray) -> Graph | None:
        """Return what its builder would make of a random sample of its documents, if it can without reading them."""
        return None

    def with_reference(self, reference: pl.Series, overlaps: pl.DataFrame | None = None) -> Graph:
        """Return the same graph with other reference labels."""
        labelled = copy.copy(self)
        labelled._places = dict(self._places)
        labelled.reference, labelled.overlaps = _text("label", reference), overlaps
        for derived in ("classes", "_memo"):
            labelled.__dict__.pop(derived, None)
        return labelled

    def is_intact(self) -> bool:
        """Say whether the sparse views still hold their own arrays, which are read-only but could be swapped."""
        return all(_places(vars(self)[view]) == places for view, places in self._places.items() if view in vars(self))

    def _square(self, view: str) -> csr_array:
        from scipy import sparse

        weights = sparse.csr_array(self._compute(view), dtype=np.float64)
        if weights.shape != (len(self), len(self)):
            raise ValueError(f"The {view} of {len(self)} nodes have the shape {weights.shape}")
        if not np.isfinite(weights.data).all() or (weights.data < 0).any():
            raise ValueError("Weights must be finite and not negative")
        if (diagonal := weights.diagonal()).any() or not weights.data.all():
            weights = sparse.csr_array(weights - sparse.diags_array(diagonal))
        return weights

    def _extra(self, view: str, compute: Callable[[], Any]) -> Any:
        self.looked_at.add(view)
        return self.memo(("extra", view), compute) if self.has(view) else None

    def _extras_at(self, nodes: np.ndarray) -> dict[str, Any]:
        def part(view: str) -> Any:
            rows = getattr(self, view)[nodes]
            return rows[:, nodes] if view == "arcs" else rows

        return {view: partial(part, view) for view in EXTRAS if self.has(view)}

    def _seal(self, view: str, matrix: csr_array) -> csr_array:
        matrix = _canonical(matrix)
        self._places[view] = _places(matrix)
        return matrix

    def _compute(self, view: str) -> Any:
        given = self._views[view]
        return given() if callable(given) else given


def _text(name: str, values: pl.Series | Sequence[str | None]) -> pl.Series:
    import polars as pl

    return pl.Series(name, values).cast(pl.String)


def _places(matrix: csr_array) -> list[tuple[int, int]]:
    return [(array.ctypes.data, array.size) for array in (matrix.data, matrix.indices, matrix.indptr) if array.size]


def _canonical(matrix: csr_array) -> csr_array:
    """Fix the index type, so that kernels compile once, and make the arrays read-only."""
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    if matrix.nnz > np.iinfo(np.int32).max:
        raise UserError("The graph has over a billion edges. Raise its thresholds.")
    matrix.data = read_only(matrix.data, matrix.dtype)
    matrix.indices, matrix.indptr = read_only(matrix.indices, np.int32), read_only(matrix.indptr, np.int32)
    return matrix
