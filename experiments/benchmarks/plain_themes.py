"""Themes as a plain script would find them, with as many runs and resamples as the recipe. It writes no report."""

import sys

import igraph
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.neighbors import kneighbors_graph

RUNS, RESAMPLES = 40, 10


def cluster(counts: sparse.csr_matrix, k: int, runs: int) -> np.ndarray:
    """Return Leiden's clusters on the edges, each weighted by how often the runs keep it inside a cluster."""
    near = kneighbors_graph(
        TfidfTransformer(sublinear_tf=True).fit_transform(counts), k, mode="distance", metric="cosine"
    )
    near.data = 1 - near.data
    edges = sparse.triu(near + near.T).tocoo()
    network = igraph.Graph(counts.shape[0], np.column_stack([edges.row, edges.col]).tolist())

    def leiden(weights: np.ndarray) -> np.ndarray:
        return np.array(network.community_leiden("modularity", weights.tolist()).membership)

    found = [leiden(edges.data) for _ in range(runs - 1)]
    kept = np.mean([labels[edges.row] == labels[edges.col] for labels in found], axis=0) if found else 1
    return leiden(edges.data * (0.02 + kept**2))


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return each cluster's best Jaccard index."""
    shared = pd.crosstab(first, second).to_numpy()
    return (shared / (shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared)).max(axis=1)


def main() -> None:
    """Print each theme's size and terms, and the mean stabilities."""
    records = pd.concat(pd.read_csv(file, sep="\t", quoting=3, index_col=False, dtype=str) for file in sys.argv[1:])
    vectorizer = CountVectorizer(ngram_range=(1, 2), stop_words="english", min_df=5, max_df=0.5)
    counts = vectorizer.fit_transform(records[["TI", "DE", "TI", "DE", "AB"]].fillna("").agg(". ".join, axis=1))
    terms, n, rng = vectorizer.get_feature_names_out(), counts.shape[0], np.random.default_rng(0)
    themes, parts = cluster(counts, 39, RUNS), np.zeros(n, int)
    large = [np.flatnonzero(themes == theme) for theme in np.flatnonzero(np.bincount(themes) >= 50)]
    for papers in large:
        parts[papers] = cluster(counts[papers], round(1.5 * len(papers) ** 0.5), RUNS)
        telling = np.asarray(counts[papers].sum(axis=0))[0] ** 2 / np.asarray(counts.sum(axis=0))[0]
        print(len(papers), *terms[np.argsort(-telling)[:3]], sep=", ")
    for _ in range(RESAMPLES):
        drawn = np.unique(rng.integers(n, size=n))
        print(overlap(themes[drawn], cluster(counts[drawn], 31, RUNS)).mean())
        for papers in (np.intersect1d(each, drawn) for each in large):
            print(overlap(parts[papers], cluster(counts[papers], round(1.5 * len(papers) ** 0.5), 1)).mean())


if __name__ == "__main__":
    main()
