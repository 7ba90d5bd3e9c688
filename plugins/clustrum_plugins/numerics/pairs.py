"""How often the columns of an incidence matrix occur together, and the edge weights that follow from it."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from clustrum import SparseDistances, UserError, threads
from clustrum.helpers import Floats, ranks_within, require_memory

MAX_PAIRS = 50_000_000
MAX_SIGHTINGS = 20_000_000_000  # of a pair in a row; a thousand papers by 5,000 authors make 12 billion
BYTES_A_PAIR = 100  # at the peak of weighing the counts
FEWER_PAIRS = "Raise graph.min_frequency or graph.min_count."
_SORTED_SIGHTINGS = 12_000_000
_BLOCK_STEPS = 1 << 20  # multiplications in one block of rows, which bound its memory


def count_pairs(incidence: sparse.csr_array, min_count: int = 1, mend: str = FEWER_PAIRS) -> sparse.csr_array:
    """Return, for each two columns, the number of rows that hold both: symmetric int32 CSR with no diagonal.

    Pairs seen fewer than `min_count` times are dropped as they are counted. Each row's indices must be sorted.
    `mend` tells the user what to change if there are too many pairs.
    """
    lengths = np.diff(incidence.indptr).astype(np.int64)
    sightings = lengths @ (lengths - 1) // 2
    if not sightings:
        return sparse.csr_array((incidence.shape[1],) * 2, dtype=np.int32)
    if sightings <= _SORTED_SIGHTINGS:
        return _mirrored(_count_by_sorting(incidence, lengths, min_count))
    return _mirrored(_sum_by_products(incidence, None, min_count, mend))


def strongest_pairs(incidence: sparse.csr_array, min_count: int, most: int, mend: str) -> sparse.csr_array:
    """Return those of `count_pairs` that are among the `most` with the largest cosine of either of their columns.

    The others are dropped as they are counted, so memory grows with the columns alone.
    """
    roots = np.sqrt(np.bincount(incidence.indices, minlength=incidence.shape[1]))

    def strongest(block: sparse.csr_array, rows: np.ndarray) -> sparse.csr_array:
        block = keep_entries(block, (block.indices != rows) & (block.data >= min_count))
        if (partners := np.diff(block.indptr)).max(initial=0) <= most:
            return block
        block.sort_indices()  # so that ties go to the first column
        ranks = ranks_within(np.repeat(np.arange(len(partners)), partners), block.data / roots[block.indices])
        return keep_entries(block, ranks < most)

    if np.diff(incidence.indptr).max(initial=0) < 2:
        return count_pairs(incidence)
    chosen = _products(incidence, None, strongest, mend)
    return chosen.maximum(chosen.T)


def document_weights(incidence: sparse.csr_array, mend: str = "Raise graph.min_frequency.") -> sparse.csr_array:
    """Return co-occurrences in which a document of m terms gives each ordered pair 1 / (m (m - 1)); no diagonal.

    So every document with two or more terms adds 1 to the total, however long its list.
    """
    shares = document_shares(incidence)
    if not shares.any():
        return sparse.csr_array((incidence.shape[1],) * 2)
    return _mirrored(_sum_by_products(incidence, shares, 0, mend))


def document_shares(incidence: sparse.csr_array) -> Floats:
    """Return what each document gives each of its ordered pairs: 1 / (m (m - 1)), or 0 if it has no pair."""
    lengths = np.diff(incidence.indptr).astype(np.float64)
    return np.divide(1, lengths * (lengths - 1), out=np.zeros(len(lengths)), where=lengths > 1)


def weigh(counts: sparse.csr_array, frequency: NDArray[np.integer[Any]], weight: str) -> sparse.csr_array:
    """Turn counts into the named weight. Each is one division of exact integers, so equal fractions tie exactly."""
    together = counts.data.astype(np.float64)
    if weight != "count":
        sizes = frequency.astype(np.float64)
        first, second = np.repeat(sizes, np.diff(counts.indptr)), sizes[counts.indices]
        match weight:
            case "equivalence":
                together = together**2 / (first * second)
            case "cosine":
                together = np.sqrt(together**2 / (first * second))
            case "association":
                together /= first * second
            case "jaccard":
                together /= first + second - together
            case "inclusion":
                together /= np.minimum(first, second)
            case _:
                raise ValueError(f"The weight {weight!r} does not follow from counts")
    return sparse.csr_array((together, counts.indices, counts.indptr), counts.shape)


def set_distances(
    counts: sparse.csr_array, frequency: NDArray[np.integer[Any]], rows: int, distance: str
) -> SparseDistances:
    """Return the "jaccard" or simple "matching" distances between the columns, from all their counts."""
    if distance == "jaccard":
        return SparseDistances(np.full(len(frequency), 0.5), weigh(counts, frequency, "jaccard"))
    return SparseDistances(frequency.astype(np.float64), 2 * weigh(counts, frequency, "count"), float(rows))


def keep_entries(matrix: sparse.csr_array, kept: NDArray[np.bool_]) -> sparse.csr_array:
    """Return a CSR matrix with only the stored entries that a mask keeps."""
    if kept.all():
        return matrix
    positions = np.flatnonzero(kept)
    starts = np.searchsorted(positions, matrix.indptr).astype(np.int32)
    return sparse.csr_array((matrix.data[positions], matrix.indices[positions], starts), matrix.shape)


def _count_by_sorting(incidence: sparse.csr_array, lengths: np.ndarray, least: int) -> sparse.csr_array:
    """List every pair of every row and sort the list: several times faster than a product, while the list fits."""
    n = incidence.shape[1]
    key_type = np.int32 if n * n < 2**31 else np.int64
    by_length = np.argsort(lengths.astype(np.min_scalar_type(lengths.max())), kind="stable")
    bounds = np.cumsum(np.bincount(lengths))
    listed = []
    for length in np.flatnonzero(np.diff(bounds)[1:]) + 2:
        starts = incidence.indptr[by_length[bounds[length - 1] : bounds[length]]]
        columns = incidence.indices[starts + np.arange(length)[:, None]].astype(key_type, copy=False)
        listed += [(columns[place] * n + columns[place + 1 :]).ravel() for place in range(length - 1)]
    keys = np.concatenate(listed)
    del listed
    keys.sort()
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    counts = np.diff(firsts, append=len(keys)).astype(np.int32)
    lower, higher = (ends.astype(np.int32) for ends in np.divmod(keys[firsts[counts >= least]], n))
    return sparse.csr_array((counts[counts >= least], (lower, higher)), (n, n))


def _sum_by_products(incidence: sparse.csr_array, shares: Floats | None, least: int, mend: str) -> sparse.csr_array:
    """Return the upper triangle of the matrix times itself."""
    longest = int(np.diff(incidence.indptr).max())
    if least <= 1 and longest * (longest - 1) > 2 * MAX_PAIRS:
        raise _too_many_pairs(mend)

    def lower_triangle(block: sparse.csr_array, rows: np.ndarray) -> sparse.csr_array:
        return keep_entries(block, (block.indices < rows) & (block.data >= least))

    return _products(incidence, shares, lower_triangle, mend)


def _products(incidence: sparse.csr_array, shares: Floats | None, thin: Callable, mend: str) -> sparse.csr_array:
    """Multiply the matrix by itself, some rows at a time. `thin` is given each block, and the row of each entry."""
    lengths = np.diff(incidence.indptr).astype(np.int64)
    if lengths @ lengths > 2 * MAX_SIGHTINGS:
        raise UserError(f"Pairs occur over {MAX_SIGHTINGS:,} times in all, which is the limit. {mend}")
    rows = np.flatnonzero(lengths > 1)
    if shares is not None:  # equal shares are added together, so the sums do not depend on the order of documents
        rows = rows[np.argsort(lengths[rows], kind="stable")]
    holding = incidence[rows]
    held_by = holding.T.tocsr()
    steps = np.cumsum(held_by @ lengths[rows])
    if shares is not None:
        held_by.data = shares[rows][held_by.indices]
        holding = holding.astype(np.float64)
    cuts = np.unique([0, *np.searchsorted(steps, np.arange(0, steps[-1], _BLOCK_STEPS)), incidence.shape[1]])

    def thinned(span: tuple[int, int]) -> sparse.csr_array:
        block = held_by[span[0] : span[1]] @ holding
        return thin(block, np.repeat(np.arange(*span, dtype=np.int32), np.diff(block.indptr)))

    blocks, pairs = [], 0
    with ThreadPoolExecutor(threads()) as pool:
        for block in pool.map(thinned, pairwise(cuts.tolist())):
            blocks.append(block)
            pairs += block.nnz
            if pairs > MAX_PAIRS:
                pool.shutdown(cancel_futures=True)
                raise _too_many_pairs(mend)
    require_memory(pairs * BYTES_A_PAIR, f"A graph of {pairs:,} pairs", mend)
    return sparse.vstack(blocks, format="csr").T.tocsr()  # transposing sorts the indices


def _too_many_pairs(mend: str) -> UserError:
    return UserError(f"The graph would link over {MAX_PAIRS:,} pairs, which is the limit. {mend}")


def _mirrored(upper: sparse.csr_array) -> sparse.csr_array:
    return upper + upper.T.tocsr()
