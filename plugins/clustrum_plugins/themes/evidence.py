"""Whether a body of papers has themes at all. A clusterer divides any graph, also one of shuffled words."""

import numpy as np
from scipy import sparse

from clustrum import Graph, create
from clustrum_plugins.toolkit.job_order import default_method
from clustrum_plugins.toolkit.node_order import row_names
from clustrum_plugins.toolkit.text.space import TextSpace, count_terms
from clustrum_plugins.toolkit.text.words import Words

MOST_PAPERS, MOST_SPLITS = 1500, 8


def text_structure(words: Words, rows: np.ndarray, rng: np.random.Generator) -> float:
    """Cluster papers by a random half of the vocabulary; return these clusters' modularity on the other half's graph.

    It is 0 if words occur independently of one another, and 0.1 to 0.3 for abstracts on several subjects.
    """
    rows = rows[np.sort(rng.permutation(len(rows))[:MOST_PAPERS])]
    counts, clusterer = count_terms(words, longest=1)[rows], create("clusterer", default_method())
    scores = []
    for _ in range(min(MOST_SPLITS, MOST_PAPERS // len(rows))):
        is_first = rng.random(counts.shape[1]) < 0.5
        halves = [TextSpace(counts[:, np.flatnonzero(half)]).links() for half in (is_first, ~is_first)]
        for seen, unseen in (halves, halves[::-1]):
            scores.append(_modularity(unseen, clusterer.cluster(Graph(row_names(len(rows)), seen), rng).labels))
    return float(np.mean(scores))


def _modularity(weights: sparse.csr_array, labels: np.ndarray) -> float:
    if not weights.nnz:
        return 0.0
    edges = (weights / weights.sum()).tocoo()
    inside = edges.data[labels[edges.row] == labels[edges.col]].sum()
    return float(inside - np.sum(np.bincount(labels[edges.row], edges.data) ** 2))
