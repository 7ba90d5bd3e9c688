"""Each attribute's similarity, as a function from some documents to their scores against all."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

import clustrum
from clustrum import Dataset
from clustrum.helpers import Floats, term_keys
from clustrum_plugins.papers.fris_tax import text_space
from clustrum_plugins.papers.fris_tax.documents import Documents
from clustrum_plugins.papers.fris_tax.rules import MOST_EDITS, Rule

Rows = slice | NDArray[np.integer[Any]]
Scores = NDArray[np.float32]
Similarity = Callable[[Rows], Scores | sparse.csr_array]


SHARED_RANK = 32  # one decomposition serves every rank up to this


def similarity(dataset: Dataset, rule: Rule) -> Similarity:
    """Return the similarity that a rule describes. A document that lacks the attribute scores 0."""
    makers = {"any": _items, "share": _items, "words": _words, "text": _text}
    return dataset.memo((similarity, rule), lambda: makers[rule.method](dataset, rule))


def _items(dataset: Dataset, rule: Rule) -> Similarity:
    """Score the share of two documents' items that have a match in the other, or 1 if any has."""
    terms = Documents.of(dataset).items(rule.fields[0])
    holds = matches = terms.incidence.astype(np.float32)
    if rule.size:
        edits = dataset.memo((_edits, rule.fields), lambda: _edits(term_keys(terms.names).to_list()))
        near = sparse.csr_array((edits.data <= rule.size, edits.indices, edits.indptr), edits.shape)
        matches = (holds + holds @ near + holds @ near.T).sign()
    holders, matchers, sizes = holds.T.tocsr(), matches.T.tocsr(), np.diff(holds.indptr).astype(np.float32)

    def scores(rows: Rows) -> sparse.csr_array:
        matched = holds[rows] @ matchers + matches[rows] @ holders
        if rule.method == "any":
            return matched.astype(bool)  # a quarter of the memory to keep, and to read again
        matched.data /= np.repeat(sizes[rows], np.diff(matched.indptr)) + sizes[matched.indices]
        return matched

    return scores


def _edits(texts: list[str], height: int = 512) -> sparse.csr_array:
    """Return the Levenshtein distance of each pair of texts within the highest threshold, each pair once."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    order = np.argsort([len(text) for text in texts], kind="stable")
    texts = [texts[index] for index in order]
    lengths = np.array([len(text) for text in texts])
    found = []
    for start in range(0, len(texts), height):
        some = texts[start : start + height]
        rest = texts[start : np.searchsorted(lengths, len(some[-1]) + MOST_EDITS, side="right")]
        edits = cdist(
            some, rest, scorer=Levenshtein.distance, score_cutoff=MOST_EDITS, dtype=np.uint8, workers=clustrum.threads()
        )
        rows, columns = np.nonzero(np.triu(edits <= MOST_EDITS, 1))
        found.append((edits[rows, columns], order[start + rows], order[start + columns]))
    distances, ones, others = map(np.concatenate, zip(*found, strict=True))
    return sparse.csr_array((distances, (ones, others)), (len(texts), len(texts)))


def _words(dataset: Dataset, rule: Rule) -> Similarity:
    """Score the Jaccard index of two documents' sets of words."""
    holds = Documents.of(dataset).word_counts(rule.fields).sign()
    sizes = np.diff(holds.indptr).astype(np.float32)
    holds = holds[:, holds.sum(axis=0) > 1]  # only these can be shared

    def scores(rows: Rows) -> Scores:
        shared = np.ascontiguousarray((holds @ holds[rows].T.toarray(order="C")).T)
        return shared / np.maximum(sizes[rows, None] + sizes - shared, 1)

    return scores


def _text(dataset: Dataset, rule: Rule) -> Similarity:
    """Score the cosine in the text space, brought from -1..1 to 0..1."""
    decomposed = max(SHARED_RANK, 1 << (rule.size - 1).bit_length())
    coordinates = dataset.memo(
        (_text, rule.fields, decomposed),
        lambda: text_space.principal_coordinates(
            text_space.tf_idf(Documents.of(dataset).word_counts(rule.fields)), decomposed
        ),
    )
    directions = text_space.directions(coordinates[:, : rule.size])
    # One more coordinate adds the 1 of (1 + cosine) / 2, and leaves a document that has no direction at 0.
    vectors: Floats = np.column_stack([directions, directions.any(axis=1)])

    def scores(rows: Rows) -> Scores:
        return (vectors[rows] / 2 @ vectors.T).astype(np.float32)

    return scores
