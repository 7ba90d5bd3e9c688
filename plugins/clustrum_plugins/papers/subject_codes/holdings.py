"""What the metrics count: how many terms of each cluster the documents hold. Each count is made once and shared."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from clustrum import Clustering, Graph
from clustrum.helpers import Floats, Integers
from clustrum_plugins.corpus import cooccurrences
from clustrum_plugins.numerics import keep_entries, membership, weigh


class Holdings(NamedTuple):
    """Row by row, so many `documents` hold so many `terms` of a cluster of that `size`."""

    documents: Floats
    terms: np.ndarray
    size: np.ndarray
    holding_documents: int  # with a term
    linking_documents: int  # with two or more
    weight_inside: float  # of the document-normalised graph, within clusters


def holdings(graph: Graph, clustering: Clustering) -> Holdings:
    """Count in time linear in the incidence. The counts are whole, so the order of the documents does not matter."""
    return clustering.memo(("holdings", graph), lambda: _count(graph, clustering))


def _count(graph: Graph, clustering: Clustering) -> Holdings:
    n, sizes, labels = len(graph), clustering.sizes, clustering.labels
    linking, lengths, alone = graph.memo("linking documents", lambda: _split(graph))
    held = linking @ membership(labels, np.int32)

    # A cluster of n terms has n bins: for documents that hold 1 of them, 2, and so on.
    first_bin = (np.cumsum(sizes) - sizes).astype(np.int32)
    documents = np.bincount(first_bin[held.indices] + held.data - 1, minlength=n).astype(np.float64)
    documents[first_bin] += np.bincount(labels, alone)
    terms = np.arange(1, n + 1) - np.repeat(first_bin, sizes)

    held.data *= held.data - 1
    pairs = np.bincount(lengths, held @ np.ones(len(sizes), np.int32))[2:]  # ordered pairs, by length of document
    length = np.arange(2, len(pairs) + 2)
    inside = float((pairs / (length * (length - 1))).sum())
    return Holdings(documents, terms, np.repeat(sizes, sizes), len(lengths) + int(alone.sum()), len(lengths), inside)


def _split(graph: Graph) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Return the documents with two terms or more, their lengths, and how often each term is a document's only one."""
    incidence = graph.incidence
    lengths = np.diff(incidence.indptr)
    alone = np.bincount(incidence.indices[incidence.indptr[:-1][lengths == 1]], minlength=len(graph))
    return incidence[np.flatnonzero(lengths > 1)], lengths[lengths > 1], alone


def jaccard_indices(graph: Graph) -> tuple[Integers, Integers, Floats]:
    """Return each pair of terms that share a document, once, and its Jaccard index."""

    def compute() -> tuple[Integers, Integers, Floats]:
        frequency = np.bincount(graph.incidence.indices, minlength=len(graph))
        counts = cooccurrences(graph)
        upper = np.repeat(np.arange(len(graph), dtype=np.int32), np.diff(counts.indptr)) < counts.indices
        pairs = weigh(keep_entries(counts, upper), frequency, "jaccard").tocoo(copy=False)
        return pairs.row, pairs.col, pairs.data

    return graph.memo("jaccard indices", compute)
