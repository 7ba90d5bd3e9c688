"""Documents as directions in a TF-IDF space of low rank."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from threadpoolctl import threadpool_limits

from clustrum.helpers import Floats

COMMONEST_SHARE = 0.5  # a word of more documents is a stop word, in whatever language
SMALL_CORPUS = 20  # up to here, a word of most documents may well be a topic
GRID = 2.0**24


def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Return rows of length 1, with logarithmic term frequencies and smoothed inverse document frequencies."""
    n = counts.shape[0]
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    kept = (holders > 1) & (holders <= max(COMMONEST_SHARE * n, SMALL_CORPUS))
    weights = counts[:, kept].astype(np.float64)
    weights.data = (1 + np.log(weights.data)) * (1 + np.log((1 + n) / (1 + holders[kept])))[weights.indices]
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))
    return weights


def principal_coordinates(weights: sparse.csr_array, rank: int) -> Floats:
    """Return the documents' coordinates on their first principal axes. A document with no word is at the origin."""
    worded = np.diff(weights.indptr) > 0
    rows, n = weights[worded], int(worded.sum())
    coordinates = np.zeros((len(worded), min(rank, n)))
    columns = rows.T.tocsr()

    def centred_gram(vectors: Floats) -> Floats:
        product = rows @ (columns @ (vectors - vectors.mean(axis=0)))
        return product - product.mean(axis=0)

    if n < 2 or not (rows != rows[np.zeros(n, int)]).nnz:  # all alike, so there is no axis
        return coordinates
    with threadpool_limits(1):  # so that the rounding is the same on any number of threads
        if n <= 8 * rank:
            variances, axes = np.linalg.eigh(centred_gram(np.eye(n)))
        else:
            start = np.random.default_rng(0).standard_normal(n)
            variances, axes = eigsh(LinearOperator((n, n), centred_gram, dtype=float), rank, v0=start, tol=1e-10)
    variances[variances < 1e-10 * variances.max()] = 0
    coordinates[worded] = (axes * np.sqrt(variances))[:, np.argsort(-variances, kind="stable")[:rank]]
    return coordinates


def directions(coordinates: Floats) -> Floats:
    """Return the rows scaled to length 1, on a grid that makes their dot products exact in any order of summation."""
    lengths = np.linalg.norm(coordinates, axis=1, keepdims=True)
    return np.rint(coordinates / np.where(lengths > 1e-9, lengths, np.inf) * GRID) / GRID
