"""Each paper's most similar others, by the dot products of rows of length 1. Ties go to the lower row."""

import numpy as np
from scipy import sparse

import clustrum
from clustrum_plugins.numerics.kernels.jit import in_threads, kernel

ROWS_AT_ONCE = 256
# A paper's search reads about this many entries of the index, those of its rarest terms. If that leaves terms unread,
# the best so many candidates for each neighbour wanted are compared in full.
BUDGET, CANDIDATES = 100_000, 8


def most_similar(
    vectors: sparse.csr_array, k: int, dense: np.ndarray | None = None, budget: int = BUDGET
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's k most similar others, the most similar first, and the similarities; these are 0 for none.

    `dense` has further columns of the same rows.
    """
    n = vectors.shape[0]
    found, similarity = np.zeros((n, k), np.int32), np.zeros((n, k), np.float32)
    columns = vectors.tocsc()
    columns = columns[:, np.argsort(-np.diff(columns.indptr), kind="stable")]  # the commonest terms first
    by_paper, by_term = _arrays(columns.tocsr()), _arrays(columns)

    def search(start: int) -> None:
        if n > 50 * ROWS_AT_ONCE:
            clustrum.progress(f"Finding similar papers ({start:,} of {n:,})")
        rows = slice(start, min(n, start + ROWS_AT_ONCE))
        given = np.zeros((0, 0), np.float32) if dense is None else dense[rows] @ dense.T
        _search(*by_paper, *by_term, given, rows.start, rows.stop, budget, found, similarity)

    in_threads(search, range(0, n, ROWS_AT_ONCE))
    return found, similarity


def _arrays(matrix: sparse.csr_array | sparse.csc_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unsigned indices spare the kernel a test for negative ones."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data.astype(np.float32)


@kernel()
def _search(
    row_bounds: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    term_bounds: np.ndarray,
    holders: np.ndarray,
    held: np.ndarray,
    given: np.ndarray,
    start: int,
    stop: int,
    budget: int,
    found: np.ndarray,
    similarity: np.ndarray,
) -> None:
    scores, own = np.zeros(len(found), np.float32), np.zeros(len(term_bounds) - 1, np.float32)
    listed = np.empty(len(found) + 1, np.int32)
    for row in range(start, stop):
        if len(given):
            for other in range(len(scores)):
                scores[other] = given[row - start, other]
        left, unread = budget, 0  # the terms below `unread` are too common to be read
        for entry in range(row_bounds[row + 1] - 1, row_bounds[row] - 1, -1):
            term, weight = terms[entry], weights[entry]
            first, last = term_bounds[term], term_bounds[term + 1]
            if left < 0:
                own[term], unread = weight, max(unread, term + 1)
                continue
            left -= last - first
            for place in range(np.uint64(first), np.uint64(last)):
                scores[holders[place]] += weight * held[place]
        scores[row] = 0
        count = _list_best(scores, found.shape[1] * (CANDIDATES if unread else 1), listed)
        for other in listed[:count]:
            score = scores[other]
            for place in range(np.uint64(row_bounds[other]), np.uint64(row_bounds[other + 1])):
                if terms[place] >= unread:
                    break
                score += own[terms[place]] * weights[place]
            if score >= similarity[row, -1]:
                _offer(other, score, found[row], similarity[row])
        scores[:] = 0
        own[:unread] = 0


@kernel(inner=True)
def _list_best(scores: np.ndarray, wanted: int, listed: np.ndarray) -> int:
    """List the rows with the `wanted` best positive scores and a few more; return how many.

    The scores are folded into columns, whose largest values set a bar without sorting. As integers, positive floats
    keep their order, and the compiler compares many at once.
    """
    bits, width = scores.view(np.int32), min(len(scores), 4 * wanted)
    largest = np.zeros(width, np.int32)
    for first in range(0, len(bits), width):
        stretch = bits[first : first + width]
        for column in range(len(stretch)):
            largest[column] = max(largest[column], stretch[column])
    bar, count = 1 if width <= wanted else _bar(largest, wanted), 0
    for column in range(width):
        if largest[column] >= bar:
            for row in range(column, len(bits), width):
                listed[count] = row
                count += bits[row] >= bar
    return count


@kernel(inner=True)
def _bar(values: np.ndarray, wanted: int) -> int:
    """Return a positive number that `wanted` values reach, or 1, and that is near the greatest such."""
    bar = np.int32(0)
    for bit in range(30, 14, -1):
        trial, count = np.int32(bar | 1 << bit), 0
        for place in range(len(values)):
            count += values[place] >= trial
        bar = trial if count >= wanted else bar
    return max(int(bar), 1)


@kernel(inner=True, inline="always")
def _offer(other: int, score: float, found: np.ndarray, similarity: np.ndarray) -> None:
    place = len(found)
    while place and (score > similarity[place - 1] or (score == similarity[place - 1] and other < found[place - 1])):
        place -= 1
        if place + 1 < len(found):
            found[place + 1], similarity[place + 1] = found[place], similarity[place]
    if place < len(found):
        found[place], similarity[place] = other, score
