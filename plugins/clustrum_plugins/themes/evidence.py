"""Whether a body of papers has themes at all. A clusterer divides any graph, also one of shuffled words."""

import numpy as np

from clustrum import Graph, create
from clustrum_plugins.corpus import TextSpace, Words, count_terms
from clustrum_plugins.evaluation import default_method
from clustrum_plugins.numerics import row_names

MOST_PAPERS, MOST_SPLITS = 1500, 8


def text_structure(words: Words, rows: np.ndarray, rng: np.random.Generator) -> float:
    """Cluster papers by a random half of the vocabulary; return these clusters' modularity on the other half's graph.

    It is 0 if words occur independently of one another, and 0.1 to 0.3 for abstracts on several subjects.
    """
    rows = rows[np.sort(rng.permutation(len(rows))[:MOST_PAPERS])]
    counts, clusterer = count_terms(words, longest=1)[rows], create("clusterer", default_method())
    nodes, modularity = row_names(len(rows)), create("metric", "modularity")
    scores = []
    for _ in range(min(MOST_SPLITS, MOST_PAPERS // len(rows))):
        is_first = rng.random(counts.shape[1]) < 0.5
        halves = [Graph(nodes, TextSpace(counts[:, np.flatnonzero(half)]).links()) for half in (is_first, ~is_first)]
        for seen, unseen in (halves, halves[::-1]):
            found = clusterer.cluster(seen, rng)
            scores.append(modularity.score(unseen, found) if unseen.weights.nnz else 0.0)
    return float(np.mean(scores))
