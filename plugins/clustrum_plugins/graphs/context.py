"""Linking terms by the text of the papers that hold them.

Most pairs of keywords share one paper or none, so their co-occurrence is mostly chance. The abstracts of five papers
hold hundreds of words, which say far more steadily what a keyword is about.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from clustrum import Dataset, UserError
from clustrum.helpers import require_memory
from clustrum_plugins.corpus import FIELDS, count_terms, holds_keywords, tf_idf, words_of
from clustrum_plugins.numerics import most_similar, neighbour_links

WORDS = 2000  # the commonest; a rarer one says too little about a few papers
MOST_TERMS = 50_000
GRID = 2048  # on it, sums and products are exact, and so the same in any order and on any machine


def context_fields(dataset: Dataset, own: tuple[str, ...]) -> tuple[str, ...]:
    """Return the fields whose words describe the terms of the fields `own`."""
    assert dataset.documents is not None
    wanted = dict.fromkeys([*(name for name in FIELDS if name != dataset.label_source), *filter(holds_keywords, own)])
    if not (fields := tuple(name for name in wanted if name in dataset.documents)):
        raise UserError("graph.weight=context needs titles, keywords or abstracts. Try graph.weight=cosine.")
    return fields


def neighbours_of(terms: int) -> int:
    """Return to how many others each of so many terms is linked."""
    return max(1, min(round(1.25 * terms**0.5), terms - 1))


def context_weights(dataset: Dataset, fields: tuple[str, ...], incidence: sparse.csr_array) -> sparse.csr_array:
    """Link each column to those with the nearest profiles. An empty column gets no link.

    A profile is the mean TF-IDF of a term's documents less that of all documents, averaged with its neighbours'.
    """
    frequency = np.bincount(incidence.indices, minlength=incidence.shape[1])
    if len(frequency) > MOST_TERMS:
        raise UserError(f"graph.weight=context takes up to {MOST_TERMS:,} terms. Raise graph.min_frequency.")
    require_memory(32 * WORDS * len(frequency), f"The contexts of {len(frequency):,} terms", "Set graph.top.")
    papers = tf_idf(_word_counts(dataset, fields))
    holders = np.bincount(papers.indices, minlength=papers.shape[1])
    papers = (papers[:, np.sort(np.argsort(-holders, kind="stable")[:WORDS])].astype(np.float64) * GRID).rint()
    sums = (incidence.T.tocsr() @ papers * len(dataset)).toarray()
    # Terms whose documents have none of the words would all be alike, in lacking them.
    sums -= np.outer(frequency * sums.any(axis=1), papers.sum(axis=0))
    profiles = _directions(sums)
    k = neighbours_of(int(np.count_nonzero(frequency)))
    # A rare term's profile is noisy, and its neighbours' errors are others.
    return _nearest(_directions(profiles + _directions(_nearest(profiles, k) @ profiles)), k)


def _word_counts(dataset: Dataset, fields: tuple[str, ...]) -> sparse.csr_array:
    if dataset.drawn_from:
        whole, rows = dataset.drawn_from
        return _word_counts(whole, fields)[rows]
    return dataset.memo(("word counts", fields), lambda: count_terms(words_of(dataset, fields), longest=1))


def _directions(rows: np.ndarray) -> np.ndarray:
    """Return the rows at a length of 1, on the grid. They are overwritten, as copies would take most of the time."""
    rows *= GRID / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64)), 1e-30)[:, None]
    return np.divide(np.rint(rows, out=rows), GRID, dtype=np.float32)


def _nearest(profiles: np.ndarray, k: int) -> sparse.csr_array:
    """Return the squared cosine of each pair that are among each other's k nearest, and half of it if only one is."""
    n = len(profiles)
    with threadpool_limits(1):  # the search has threads of its own, and BLAS's would fight them
        found, cosines = most_similar(sparse.csr_array((n, 1), dtype=np.float32), k, profiles)
    given = neighbour_links(found, np.minimum(cosines, 1, dtype=np.float64) ** 2 / 2)
    return given + given.T
