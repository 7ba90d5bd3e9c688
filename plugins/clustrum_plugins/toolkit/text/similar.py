"""Each paper's most similar others, by the dot products of rows of length 1. Ties go to the lower row."""

import numpy as np
from scipy import sparse

import clustrum
from clustrum_plugins.toolkit.kernels.jit import in_threads, kernel

ROWS_AT_ONCE = 256
# A paper's search reads about this many entries of the index, those of its rarest terms. If that leaves terms unread,
# the best so many candidates for each neighbour wanted are compared in full.
BUDGET, CANDIDATES = 120_000, 10


def most_similar(
    vectors: sparse.csr_array, k: int, dense: np.ndarray | None = None, budget: int = BUDGET
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's k most similar others, the most similar first, and the similarities; these are 0 for none.

    `dense` has further columns of the same rows.
    """
    n = vectors.shape[0]
    found, similarity = np.zeros((n, k), np.int32), np.zeros((n, k), np.float32)
    by_paper, by_term = _arrays(vectors), _arrays(vectors.tocsc())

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
    listed = np.empty(len(found), np.int32)
    for row in range(start, stop):
        entries = range(row_bounds[row], row_bounds[row + 1])
        commonest = _commonest_read(terms[row_bounds[row] : row_bounds[row + 1]], term_bounds, budget)
        is_exact = True
        if len(given):
            for other in range(len(scores)):
                scores[other] = given[row - start, other]
        for entry in entries:
            term, weight = terms[entry], weights[entry]
            first, last = term_bounds[term], term_bounds[term + 1]
            if last - first > commonest:
                own[term], is_exact = weight, False
                continue
            for place in range(np.uint64(first), np.uint64(last)):
                scores[holders[place]] += weight * held[place]
        scores[row] = 0
        count = _list_best(scores, found.shape[1] * (1 if is_exact else CANDIDATES), listed)
        for other in listed[:count]:
            score = scores[other]
            if not is_exact:
                for place in range(np.uint64(row_bounds[other]), np.uint64(row_bounds[other + 1])):
                    score += own[terms[place]] * weights[place]
            _offer(other, score, found[row], similarity[row])
        scores[:] = 0
        for entry in entries:
            own[terms[entry]] = 0


@kernel()
def _commonest_read(terms: np.ndarray, term_bounds: np.ndarray, budget: int) -> int:
    """Return how many papers a term may have, so that a paper's terms up to there fit the budget."""
    low, high = 1, budget
    while low < high:
        middle, cost = (low + high + 1) // 2, 0
        for term in terms:
            size = term_bounds[term + 1] - term_bounds[term]
            cost += size if size <= middle else 0
        low, high = (middle, high) if cost <= budget else (low, middle - 1)
    return low


@kernel()
def _list_best(scores: np.ndarray, wanted: int, listed: np.ndarray) -> int:
    """List, in order, the rows whose positive scores reach a bar that at least `wanted` reach; return how many."""
    bar, step = np.float32(0.5), 0.7
    while bar > 1e-6:  # counting is many times quicker than sorting
        count = 0
        for place in range(len(scores)):
            count += scores[place] >= bar
        if count >= wanted:
            break
        step = 0.5 if count * 30 < wanted else 0.8 if count * 3 < wanted else 0.93
        bar = np.float32(bar * step)
    count = 0
    for place in range(len(scores)):
        if scores[place] >= bar:
            listed[count] = place
            count += 1
    return count


@kernel(inline="always")
def _offer(other: int, score: float, found: np.ndarray, similarity: np.ndarray) -> None:
    place = len(found) - 1
    if score > similarity[place]:
        while place and score > similarity[place - 1]:
            found[place], similarity[place] = found[place - 1], similarity[place - 1]
            place -= 1
        found[place], similarity[place] = other, score
