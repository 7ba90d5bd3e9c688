"""The attributes' similarities, combined into the distances and edges of a graph."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from clustrum import Dataset, Distances
from clustrum.helpers import Floats, require_memory
from clustrum_plugins.numerics import nearest, neighbour_links
from clustrum_plugins.papers.fris_tax import kernels
from clustrum_plugins.papers.fris_tax.documents import Documents
from clustrum_plugins.papers.fris_tax.rules import AttributeGraph, Rule
from clustrum_plugins.papers.fris_tax.similarities import Rows, Scores, Similarity, similarity

KEPT_BYTES = 1 << 30  # of similarities, for each corpus in each process
TILE_CELLS = 1 << 18
SPARSE_SHARE = 0.03  # of a tile's cells, below which it is faster to add them one by one

Weighted = list[tuple[Rule, float]]
Tile = Scores | tuple[NDArray[np.intp], Scores]  # all scores, or the positions and values of those that are not 0


def document_graph(
    dataset: Dataset, weighted: Weighted, fixed: Weighted, neighbours: int, facts: dict, notes: list[str]
) -> AttributeGraph:
    """Return the graph of a corpus by these rules. `fixed` are those of the distance that no parameter changes."""
    corpus, distances = Documents.of(dataset), cache(lambda: AttributeDistances(weighted, dataset))
    return AttributeGraph(
        corpus.documents["id"],
        lambda: _nearest(distances(), neighbours),
        distances=distances,
        fixed_distances=cache(lambda: AttributeDistances(fixed, dataset)),
        captions=corpus.column("title") if corpus.has("title") and corpus.column("title").dtype == pl.String else None,
        facts=facts,
        notes=notes,
    )


@dataclass
class _Store:
    """The tiles of similarities that have been computed. Once it is full, the rest are computed at each use."""

    tiles: dict[tuple[Rule, int], Tile] = field(default_factory=dict)
    n_bytes: int = 0

    def tile(self, rule: Rule, rows: slice, compute: Similarity) -> Tile:
        tile = self.tiles.get((rule, rows.start))
        if tile is None:
            tile = _as_tile(compute(rows))
            size = sum(part.nbytes for part in tile) if isinstance(tile, tuple) else tile.nbytes
            if self.n_bytes + size <= KEPT_BYTES:
                self.n_bytes += size
                self.tiles[rule, rows.start] = tile
        return tile


class AttributeDistances(Distances):
    """1 minus the weighted mean of the similarities. No matrix is held unless one is asked for."""

    unrelated = 1.0

    def __init__(self, weighted: Weighted, dataset: Dataset) -> None:
        total = sum(weight for _, weight in weighted)
        self._parts = [(rule, similarity(dataset, rule), np.float32(weight / total)) for rule, weight in weighted]
        self._store = dataset.memo(_Store, _Store)
        self._n = len(Documents.of(dataset))

    def __len__(self) -> int:
        return self._n

    def block(self, rows: Rows, columns: Rows = slice(None)) -> Floats:
        nodes = np.arange(self._n)[rows]
        block = np.empty((len(nodes), self._n), np.float32)
        _combine([(_as_tile(compute(nodes)), weight) for _, compute, weight in self._parts], nodes, block)
        return block[:, columns].astype(np.float64)

    def dense(self, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        from clustrum_plugins.numerics import in_threads

        n = self._n
        mend = "Use fewer documents, or a method that uses edges, such as leiden."
        require_memory(n * n * np.dtype(dtype).itemsize, f"A matrix of all distances between {n:,} documents", mend)
        matrix = np.empty((n, n), np.float32)

        def fill(rows: slice) -> None:
            tiles = [(self._store.tile(rule, rows, compute), weight) for rule, compute, weight in self._parts]
            _combine(tiles, np.arange(rows.start, rows.stop), matrix[rows])

        height = max(32, TILE_CELLS // n)
        in_threads(fill, [slice(start, min(start + height, n)) for start in range(0, n, height)])
        return matrix.astype(dtype, copy=False)


def _as_tile(scores: Scores | sparse.csr_array) -> Tile:
    if isinstance(scores, np.ndarray):
        return scores
    height, width = scores.shape
    if scores.nnz > SPARSE_SHARE * height * width:
        return scores.toarray()
    return np.repeat(np.arange(height) * width, np.diff(scores.indptr)) + scores.indices, scores.data


def _combine(tiles: list[tuple[Tile, np.float32]], nodes: NDArray[np.intp], out: Scores) -> None:
    """Write the distances of these nodes to `out`."""
    out.fill(1)
    for tile, weight in tiles:
        if isinstance(tile, tuple):
            out.ravel()[tile[0]] -= weight * tile[1]
        else:
            kernels.subtract(out.ravel(), weight, tile.ravel())
    out[out < 1e-6] = 0  # rounding leaves identical documents a little off zero
    out[np.arange(len(nodes)), nodes] = 0


def _nearest(distances: Distances, count: int) -> sparse.csr_array:
    """Link each document to its most similar ones, by their similarity."""
    n = len(distances)
    if (count := min(count, n - 1)) < 1:
        return sparse.csr_array((n, n))
    found, apart = nearest(distances, count)
    chosen = neighbour_links(found, 1 - apart)
    return chosen.maximum(chosen.T)
