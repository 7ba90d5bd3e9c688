"""CPCL beside igraph's Leiden, the co-occurrence graph beside Polars and SciPy, and the recipe on a large corpus."""

from collections.abc import Iterator

import igraph
import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import clustrum
from experiments.benchmarks.harness import CLUSTRUM, Row, measured, subject_codes, timed
from experiments.benchmarks.records import once_and_tenfold

CHECKED_LEVELS = 3
MEMORY_LIMIT = 2000  # megabytes


def run(seed: int) -> Iterator[Row]:
    documents = pl.read_csv(subject_codes(seed)[0], infer_schema=False).with_columns(pl.col("codes").str.split(";"))

    def build() -> clustrum.Graph:
        builder = clustrum.create("graph", "cooccurrence", weight="equivalence", clean=False)
        graph = builder.build(clustrum.Dataset(documents=documents))
        _ = graph.weights
        return graph

    seconds, graph = timed(build, 2)
    peer_seconds, expected = timed(lambda: _equivalence_by_product(documents["codes"]), 2)
    same = (graph.weights != expected).nnz == 0
    agreement = "equal weights" if same else "the weights differ"
    yield Row("Co-occurrence graph, paper scale", seconds, "Polars + SciPy", peer_seconds, None, None, agreement, same)
    yield _cpcl("CPCL, all levels, paper scale", graph)

    corpus = once_and_tenfold(seed)[1]
    usage = measured(CLUSTRUM, corpus, "experiment=coword", "tracking=none")
    within = usage.megabytes < MEMORY_LIMIT
    yield Row(
        "Co-word recipe, 40,680 records, whole process",
        usage.seconds,
        megabytes=usage.megabytes,
        agreement=f"{'under' if within else 'over'} 2 GB",
        agrees=within,
    )


def _cpcl(work: str, graph: clustrum.Graph) -> Row:
    def leiden() -> igraph.VertexClustering:
        lower, higher, weight = graph.edges()
        network = igraph.Graph(len(graph), zip(lower.tolist(), higher.tolist(), strict=True))
        return network.community_leiden("modularity", weights=weight.tolist(), n_iterations=2)

    seconds, clustering = timed(lambda: clustrum.create("clusterer", "cpcl").cluster(graph, np.random.default_rng()))
    same = all(map(np.array_equal, clustering.levels[1:], _first_rounds(graph)))
    agreement = f"levels 1 to {CHECKED_LEVELS} {'equal' if same else 'differ from'} the paper's rounds"
    return Row(work, seconds, "igraph's Leiden", timed(leiden, 2)[0], 2, None, agreement, same)


def _first_rounds(graph: clustrum.Graph) -> Iterator[np.ndarray]:
    """CPCL as the paper states it, round by round."""
    lower, higher, weight = graph.edges()
    labels = np.arange(len(graph))
    for _ in range(CHECKED_LEVELS):
        one, other, best = labels[lower], labels[higher], np.zeros(len(graph))
        for end in (one, other):
            np.maximum.at(best, end, weight * (one != other))
        taken = (weight == best[one]) & (weight == best[other])
        selected = sparse.coo_array((weight[taken], (one[taken], other[taken])), graph.weights.shape)
        labels = connected_components(selected, directed=False)[1][labels]
        yield clustrum.number_by_size(labels)


def _equivalence_by_product(codes: pl.Series) -> sparse.csr_array:
    flat = codes.explode()
    columns = flat.cast(pl.Enum(flat.unique().sort())).to_physical().to_numpy().astype(np.int32)
    starts = np.append(0, codes.list.len().cum_sum().to_numpy()).astype(np.int32)
    incidence = sparse.csr_array((np.ones(len(columns)), columns, starts))
    counts = (incidence.T.tocsr() @ incidence).tocoo()
    frequency = counts.diagonal()
    counts.data = (counts.row != counts.col) * counts.data**2 / (frequency[counts.row] * frequency[counts.col])
    return counts.tocsr()
