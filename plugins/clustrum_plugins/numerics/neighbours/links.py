"""From each node's neighbours to a matrix of weights."""

import numpy as np
from scipy import sparse


def neighbour_links(found: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """Return the weight that each node gives to each of the neighbours `found`, a row a node, with sorted columns."""
    n, k = found.shape
    starts = np.arange(n + 1, dtype=sparse.get_index_dtype(maxval=n * k)) * k
    given = sparse.csr_array((weights.ravel(), found.ravel(), starts), (n, n))
    return given.T.tocsr().T.tocsr()  # quicker than sorting
