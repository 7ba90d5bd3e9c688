"""Papers as directions, from their terms or from a model, and the graph that links each to its nearest."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from clustrum import Distances
from clustrum.helpers import Floats, require_memory
from clustrum_plugins.toolkit.text.phrases import find_phrases
from clustrum_plugins.toolkit.text.similar import most_similar
from clustrum_plugins.toolkit.text.words import Words

FIELD_WEIGHTS = {"title": 2, "keywords": 2}  # what authors chose to say in few words; other fields count once
COMMONEST_SHARE = 0.5  # a term of more papers is the search term, or a stop word
FEW_PAPERS = 200  # below this, a term that just two papers share is evidence
CLOSE = 3  # neighbours that weigh alike
BYTES_A_NEIGHBOUR = 80
GRID = 2.0**24


def count_terms(words: Words) -> sparse.csr_array:
    """Return the weighted uses, by paper, of the words and the pairs of words that papers share."""
    return find_phrases(words, longest=2).counts({name: FIELD_WEIGHTS.get(name, 1) for name in words.fields})


def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Return rows of length 1, or empty ones, without the terms that too few or too many of these papers have."""
    n = counts.shape[0]
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    is_kept = (holders >= (2 if n < FEW_PAPERS else 3)) & (holders <= max(COMMONEST_SHARE * n, 2))
    weights = counts[:, np.flatnonzero(is_kept)]
    rarity = np.sqrt(1 + np.log((1 + n) / (1 + holders[is_kept]))).astype(np.float32)
    weights.data = (1 + np.log(weights.data)) * rarity[weights.indices]
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))
    return weights


def usual_neighbours(n: int) -> int:
    """Return how many neighbours each of n papers gets by default."""
    return int(np.clip(round(1.5 * n**0.5), 2, 60))


@dataclass(frozen=True, eq=False)
class TextSpace(Distances):
    """One less the cosine between papers. `features` are sparse counts of terms, or a model's dense embeddings.

    Terms are weighted, and embeddings centred, among just these papers, so what they all share counts for nothing.
    """

    features: sparse.csr_array | np.ndarray
    k: int | None = None

    def __len__(self) -> int:
        return self.features.shape[0]

    @cached_property
    def vectors(self) -> Any:
        """A row a paper, of length 1, or of zeros for one that has nothing in common with the others."""
        if not isinstance(self.features, np.ndarray):
            return tf_idf(self.features)
        centred = self.features - self.features.mean(axis=0)
        return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)

    @property
    def neighbours(self) -> int:
        """How many papers each is linked to, at most."""
        return max(1, min(self.k or usual_neighbours(len(self)), len(self) - 1))

    def among(self, papers: np.ndarray) -> TextSpace:
        """Return the space of some papers, as if the others had not been there."""
        return replace(self, features=self.features[papers])

    def block(self, rows: Any, columns: Any = slice(None)) -> Floats:
        cosines = self._exact[rows] @ self._exact[columns].T
        distances = 1 - (cosines if isinstance(cosines, np.ndarray) else cosines.toarray())
        return self._zero_diagonal(np.maximum(distances, 0, out=distances), rows, columns)

    @cached_property
    def _exact(self) -> Any:
        """The vectors on a grid, which makes their products the same in any order of summation."""
        exact = self.vectors.astype(np.float64)
        values = exact if isinstance(exact, np.ndarray) else exact.data
        values[:] = np.rint(values * GRID) / GRID
        return exact

    def links(self) -> sparse.csr_array:
        """Return symmetric weights: each paper shares out 1 among its neighbours, by their squared cosines.

        An edge has the sum of its two shares, over the geometric mean of all such sums at its two ends.
        """
        n, k = len(self), self.neighbours
        require_memory(n * k * BYTES_A_NEIGHBOUR, f"A graph of {n:,} papers with {k:,} neighbours", "Lower graph.k.")
        found, similarity = most_similar(self.vectors, k)
        # Copies of a paper would otherwise take nearly all its weight, and make a cluster of their own.
        level = similarity[np.arange(n), np.clip(np.count_nonzero(similarity, axis=1), 1, min(CLOSE, (k + 1) // 2)) - 1]
        shares = np.square(np.minimum(similarity, level[:, None]), dtype=np.float64)
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)
        given = sparse.csr_array((shares.ravel(), found.ravel(), np.arange(n + 1, dtype=np.int32) * k), (n, n))
        given.eliminate_zeros()
        received = given.T.tocsr()
        weights = received + received.T.tocsr()
        # A general paper is near to many, and would tie their themes together.
        scale = 1 / np.sqrt(np.maximum(weights.sum(axis=1), 1e-30))
        weights.data *= np.repeat(scale, np.diff(weights.indptr)) * scale[weights.indices]
        return weights
