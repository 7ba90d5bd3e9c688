"""A partition as a sparse matrix."""

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse


def membership(labels: np.ndarray, dtype: DTypeLike = np.float64) -> sparse.csr_array:
    """Return nodes by clusters, with a 1 for each node's own. `matrix @ membership` sums columns by cluster."""
    return sparse.csr_array((np.ones(len(labels), dtype), labels, np.arange(len(labels) + 1, dtype=np.int32)))
