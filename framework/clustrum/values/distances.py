"""A graph's pairwise dissimilarities, in the cheapest form that they have."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clustrum.base.machine import require_memory
from clustrum.values.arrays import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Nodes = slice | NDArray[np.integer[Any]]
ALL = slice(None)
_BLOCK_CELLS = 1 << 22


class Distances(ABC):
    """Symmetric, non-negative and zero on the diagonal. `block` serves any method; a subclass shows a cheaper form."""

    unrelated: ClassVar[float] = math.inf  # nodes this far apart share nothing, and no method should chain them

    @abstractmethod
    def __len__(self) -> int:
        """Return the number of nodes."""

    @abstractmethod
    def block(self, rows: Nodes, columns: Nodes = ALL) -> Floats:
        """Return the distances between two sets of nodes, each a slice or an index array. Do not write to it."""

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Yield all rows, about 32 MB at a time, each block with the slice of nodes that it covers."""
        height = max(1, _BLOCK_CELLS // max(1, len(self)))
        for start in range(0, len(self), height):
            rows = slice(start, min(start + height, len(self)))
            yield rows, self.block(rows)

    def dense(self, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        """Return a new n x n matrix, or refuse if it would not fit in memory."""
        n = len(self)
        mend = "Use fewer nodes, or a method that needs no full matrix."
        require_memory(n * n * np.dtype(dtype).itemsize, f"A matrix of all distances between {n:,} nodes", mend)
        matrix = np.empty((n, n), dtype)
        for rows, block in self.blocks():
            matrix[rows] = block
        return matrix

    def in_order(self, nodes: np.ndarray) -> Distances:
        """Return the distances among these nodes, in their order, and in the same form if possible."""
        return PartDistances(self, nodes)

    def _zero_diagonal(self, block: Floats, rows: Nodes, columns: Nodes) -> Floats:
        nodes = np.arange(len(self))
        block[nodes[rows][:, None] == nodes[columns]] = 0
        return block


@dataclass(frozen=True, eq=False)
class MatrixDistances(Distances):
    """Distances held as a full matrix."""

    matrix: NDArray[np.floating[Any]]

    def __len__(self) -> int:
        return len(self.matrix)

    def in_order(self, nodes: np.ndarray) -> Distances:
        return MatrixDistances(self.matrix[np.ix_(nodes, nodes)])

    def block(self, rows: Nodes, columns: Nodes = ALL) -> Floats:
        both_listed = not isinstance(rows, slice) and not isinstance(columns, slice)
        cells: Any = (rows, columns)
        return np.asarray(self.matrix[np.ix_(*cells) if both_listed else cells], np.float64)


@dataclass(frozen=True, eq=False)
class VectorDistances(Distances):
    """Distances between the rows of `vectors`."""

    vectors: Floats
    metric: Literal["euclidean", "manhattan", "cosine", "correlation"] = "euclidean"

    def __len__(self) -> int:
        return len(self.vectors)

    def in_order(self, nodes: np.ndarray) -> Distances:
        return VectorDistances(self.vectors[nodes], self.metric)

    def block(self, rows: Nodes, columns: Nodes = ALL) -> Floats:
        from scipy.spatial.distance import cdist

        metric = "cityblock" if self.metric == "manhattan" else self.metric
        block = cdist(self.vectors[rows], self.vectors[columns], metric)
        if metric in ("cosine", "correlation"):  # rounding leaves these a little off zero
            return self._zero_diagonal(np.maximum(block, 0, out=block), rows, columns)
        return block


@dataclass(frozen=True, eq=False)
class SparseDistances(Distances):
    """Distances of the form (offsets[i] + offsets[j] - closeness[i, j]) / scale, with `closeness` sparse.

    Jaccard distance has offsets of 0.5 and the Jaccard index as closeness. Simple matching has the frequencies as
    offsets, twice the co-occurrences as closeness and the number of documents as scale.
    `closeness` is symmetric and positive, with no diagonal. Nodes with no entry are unrelated.
    """

    offsets: Floats
    closeness: csr_array
    scale: float = 1.0

    @classmethod
    def from_weights(cls, weights: csr_array) -> SparseDistances:
        """Return 1 - weight / largest weight, which is 1 where there is no edge."""
        largest = float(weights.data.max()) if weights.nnz else 1.0
        return cls(np.full(weights.shape[0], largest / 2), weights, largest)

    def __len__(self) -> int:
        return len(self.offsets)

    def in_order(self, nodes: np.ndarray) -> Distances:
        return SparseDistances(self.offsets[nodes], self.closeness[nodes][:, nodes].sorted_indices(), self.scale)

    def block(self, rows: Nodes, columns: Nodes = ALL) -> Floats:
        block = self.offsets[rows][:, None] + self.offsets[columns]
        block -= self.closeness[rows][:, columns].toarray()
        block /= self.scale
        return self._zero_diagonal(block, rows, columns)


@dataclass(frozen=True, eq=False)
class PartDistances(Distances):
    """The distances among some of the nodes."""

    whole: Distances
    nodes: np.ndarray

    def __len__(self) -> int:
        return len(self.nodes)

    def block(self, rows: Any, columns: Any = slice(None)) -> Floats:
        return self.whole.block(self.nodes[rows], self.nodes[columns])
