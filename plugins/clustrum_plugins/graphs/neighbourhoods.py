"""A distance for graphs whose edges all weigh the same."""

import numpy as np
from scipy import sparse

from clustrum import SparseDistances
from clustrum.helpers import require_memory


def count_paths(weights: sparse.csr_array) -> int:
    """Return the paths of two edges, which bound the pairs that share a neighbour."""
    return int(np.square(np.diff(weights.indptr) + 1.0).sum())


def neighbourhood_distances(weights: sparse.csr_array, mend: str) -> SparseDistances:
    """Return 1 - shared / all neighbours, with each node among its own, so that an edge alone brings two closer."""
    n = weights.shape[0]
    require_memory(40 * min(count_paths(weights), n * n), "Comparing neighbourhoods", mend)
    near = sparse.csr_array((weights > 0) + sparse.eye_array(n, dtype=bool), dtype=np.float64)
    sizes, shared = np.diff(near.indptr), near @ near
    shared.setdiag(0)
    shared.eliminate_zeros()
    shared.sort_indices()
    shared.data /= np.repeat(sizes, np.diff(shared.indptr)) + sizes[shared.indices] - shared.data
    shared.indices, shared.indptr = shared.indices.astype(np.int32), shared.indptr.astype(np.int32)
    return SparseDistances(np.full(n, 0.5), shared)
