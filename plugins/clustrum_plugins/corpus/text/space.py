"""Papers as directions, from their terms or from a model, and the graph that links each to its nearest."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Distances, Graph
from clustrum.helpers import Floats, require_memory
from clustrum_plugins.corpus.text.phrases import find_phrases
from clustrum_plugins.corpus.text.words import FIELDS, Words
from clustrum_plugins.numerics import membership, most_similar, neighbour_links

FIELD_WEIGHTS = {"title": 2, "keywords": 2}  # what authors chose to say in few words; other fields count once
COMMONEST_SHARE = 0.9
PAIR_WEIGHT = 1.3  # a pair of words is less ambiguous than a word that is as rare
POWERS = (2.5, 3)  # of the cosines that weigh neighbours: by terms alone, and with embeddings, which differ less
CLOSE = 3  # neighbours that weigh alike
BYTES_A_NEIGHBOUR = 80
SPREAD_SAMPLE = 700
GRID = 2.0**24
SEARCHED_ONCE = 10_000  # papers, from which samples take their neighbours from one search of the whole


def count_terms(words: Words, longest: int = 2) -> sparse.csr_array:
    """Return by paper 1 + the logarithm of the weighted uses of the words and phrases that papers share."""
    phrases = find_phrases(words, longest)
    counts = phrases.counts({name: FIELD_WEIGHTS.get(name, 1) for name in words.fields})
    counts.data = (1 + np.log(counts.data)) * np.where(phrases.lengths > 1, PAIR_WEIGHT, 1).astype("f4")[counts.indices]
    return counts


def least_holders(counts: sparse.csr_array) -> int:
    """Return in how many papers a term must stand: 2 in little text, and 5 from about 400 abstracts."""
    return min(max(round(counts.nnz**0.5 / 35), 2), 5)


def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Weigh `count_terms` by rarity, without terms that too few or many papers have. Rows have length 1 or 0."""
    n = counts.shape[0]
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    kept = np.flatnonzero((holders >= least_holders(counts)) & (holders <= max(COMMONEST_SHARE * n, 2)))
    weights, share = counts[:, kept], (holders[kept] + 1) / (n + 2)
    # A term of most papers is usually what was searched for. It fades and is not cut, as one theme may be most papers.
    rarity = (np.sqrt(1 - np.log(share)) * np.minimum(1, 2 * (1 - share)) ** 3).astype(np.float32)
    weights.data = weights.data * rarity[weights.indices]
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))
    return weights


def usual_neighbours(n: int) -> int:
    """Return how many neighbours each of n papers gets by default.

    More give steadier and broader clusters. So they grow to 61 at 1,700 papers, and then fall to 25, since a larger
    body of papers holds more themes.
    """
    return max(2, round(min(1.5 * n**0.5, max(25, 2500 / max(n, 1) ** 0.5))))


def neighbours_in_sample(neighbours: int, share: float) -> int:
    """Return the k that gives a random share of the papers clusters as broad as all have."""
    return max(1, round(neighbours * share**0.5))


@dataclass(frozen=True, eq=False)
class TextSpace(Distances):
    """One less the cosine between papers, by the `counts` of their terms in `fields`, and perhaps by `embeddings`.

    Terms are weighted, and embeddings centred, among just these papers, so what they all share counts for nothing.
    Embeddings have `model_share` of the say, once both kinds of cosine are scaled to the same spread.
    `known` are each paper's nearest others and their cosines, as `most_similar` gives them, if they need no search.
    """

    counts: sparse.csr_array
    k: int | None = None
    fields: tuple[str, ...] = FIELDS
    embeddings: np.ndarray | None = None
    model_share: float = 0.5
    known: tuple[np.ndarray, np.ndarray] | None = None

    def __len__(self) -> int:
        return self.counts.shape[0]

    @cached_property
    def vectors(self) -> tuple[sparse.csr_array, np.ndarray | None]:
        """The sparse and the dense columns of a row a paper, which together have a length of at most 1."""
        terms = tf_idf(self.counts)
        if self.embeddings is None:
            return terms, None
        dense = self.embeddings - self.embeddings.mean(axis=0)
        dense /= np.maximum(np.linalg.norm(dense, axis=1, keepdims=True), 1e-6)
        sample = slice(None, None, 1 + len(self) // SPREAD_SAMPLE)
        by_terms = (1 - self.model_share) / _spread((terms[sample] @ terms[sample].T).toarray())
        by_model = self.model_share / _spread(dense[sample] @ dense[sample].T)
        share = by_model / (by_model + by_terms)
        return terms * np.float32((1 - share) ** 0.5), dense * np.float32(share**0.5)

    @property
    def neighbours(self) -> int:
        """How many papers each is linked to, at most."""
        return max(1, min(self.k or usual_neighbours(len(self)), len(self) - 1))

    def among(self, papers: np.ndarray, k: int | None = None) -> TextSpace:
        """Return the space of some papers, as if the others had not been there."""
        embeddings = None if self.embeddings is None else self.embeddings[papers]
        return replace(self, counts=self.counts[papers], embeddings=embeddings, k=k, known=None)

    def sample(self, papers: np.ndarray) -> TextSpace:
        """Return the space of a bootstrap sample, which has most of the papers and so weighs terms much as all do."""
        space = self.among(papers, neighbours_in_sample(self.neighbours, len(papers) / len(self)))
        if len(self) < SEARCHED_ONCE:
            return space
        place = np.full(len(self), -1, np.int32)
        place[papers] = np.arange(len(papers))
        found, similarity = place[self._twice_as_many[0][papers]], self._twice_as_many[1][papers]
        drawn_first = np.argsort(found < 0, axis=1, kind="stable")[:, : space.neighbours]
        found, similarity = (np.take_along_axis(each, drawn_first, axis=1) for each in (found, similarity))
        return replace(space, known=(found.clip(0), np.where(found < 0, 0, similarity)))

    @cached_property
    def _twice_as_many(self) -> tuple[np.ndarray, np.ndarray]:
        return most_similar(self.vectors[0], 2 * self.neighbours, self.vectors[1])

    def by_likeness(self, labels: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Keep the labels of the `known` papers. Give each other paper that of the known ones most like it in terms."""
        terms = self.vectors[0]
        centres = terms[known].T @ membership(labels[known])
        lengths = np.sqrt(centres.power(2).sum(axis=0)).clip(1e-30)
        alike = (terms[~known] @ centres * (1 / lengths)).tocsr()
        found = labels.copy()
        found[~known] = np.where(np.diff(alike.indptr) > 0, alike.argmax(axis=1), labels[~known])
        return found

    def block(self, rows: Any, columns: Any = slice(None)) -> Floats:
        terms, dense = self._exact
        distances = 1 - (terms[rows] @ terms[columns].T).toarray()
        if dense is not None:
            distances -= dense[rows] @ dense[columns].T
        return self._zero_diagonal(np.maximum(distances, 0, out=distances), rows, columns)

    @cached_property
    def _exact(self) -> tuple[sparse.csr_array, np.ndarray | None]:
        """The vectors on a grid, which makes their products the same in any order of summation."""
        terms, dense = self.vectors
        terms = (terms.astype(np.float64) * GRID).rint() / GRID
        return terms, None if dense is None else np.rint(dense.astype(np.float64) * GRID) / GRID

    def links(self) -> sparse.csr_array:
        """Return symmetric weights: each paper shares out 1 among its neighbours, by a power of their cosines.

        An edge has the sum of its two shares, over the geometric mean of all such sums at its two ends.
        """
        n, k = len(self), self.neighbours
        require_memory(n * k * BYTES_A_NEIGHBOUR, f"A graph of {n:,} papers with {k:,} neighbours", "Lower graph.k.")
        found, similarity = self.known or most_similar(self.vectors[0], k, self.vectors[1])
        # Copies of a paper would otherwise take nearly all its weight, and make a cluster of their own.
        level = similarity[np.arange(n), np.clip(np.count_nonzero(similarity, axis=1), 1, min(CLOSE, (k + 1) // 2)) - 1]
        shares = np.minimum(similarity, level[:, None], dtype=np.float64) ** POWERS[self.embeddings is not None]
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)
        given = neighbour_links(found, shares)
        weights = given + given.T
        # A general paper is near to many, and would tie their themes together.
        scale = 1 / np.sqrt(np.maximum(weights.sum(axis=1), 1e-30))
        weights.data *= np.repeat(scale, np.diff(weights.indptr)) * scale[weights.indices]
        return weights


def _spread(cosines: np.ndarray) -> float:
    """Return the standard deviation of the cosines between different papers."""
    between = cosines[np.triu_indices(len(cosines), 1)]
    return max(float(between.std()) if len(between) else 0, 1e-3)


class TextGraph(Graph):
    """The graph of the papers of a `space`. A part of it is weighted and linked anew, as if it were all."""

    def __init__(self, nodes: pl.Series, space: TextSpace, **views: Any) -> None:
        super().__init__(nodes, space.links, distances=space, node_kind="documents", **views)
        self.space = space

    def among(self, nodes: np.ndarray) -> TextGraph:
        return TextGraph(self.nodes.gather(nodes), self.space.among(nodes))

    def resampled(self, nodes: np.ndarray) -> TextGraph:
        return TextGraph(self.nodes.gather(nodes), self.space.sample(nodes))
