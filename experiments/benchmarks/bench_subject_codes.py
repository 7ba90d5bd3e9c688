"""The subject-code study at the paper's size: entropy clustering, average linkage and the whole recipe."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import fastcluster
import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster

import clustrum
from clustrum_plugins.corpus.terms.terms import cooccurrences
from clustrum_plugins.numerics.pairs import set_distances
from clustrum_plugins.numerics.partitions.agreement import ari
from clustrum_plugins.papers.subject_codes.dendrogram import average_linkage
from clustrum_plugins.papers.subject_codes.entropy import Entropy
from clustrum_plugins.papers.subject_codes.metrics import ExpectedEntropy
from experiments.benchmarks.harness import CLUSTRUM, Row, measured, subject_codes, timed

K = 136
MEMORY_LIMIT = 2000  # megabytes


def run(seed: int) -> Iterator[Row]:
    corpus, edges = subject_codes(seed)
    job = clustrum.Job.from_params({"dataset.files": [str(corpus)], "graph.field": "codes"})
    graph = clustrum.build_graph(job.graph, clustrum.load_dataset(job.dataset))
    yield _entropy(graph, seed, measured("mcl", edges, "--abc", "-I", "1.5", "-te", "2", "-o", "clusters").seconds)
    for distance in ("jaccard", "matching"):
        yield _linkage(graph, distance, seed)
    del graph
    clustrum.forget_inputs()
    usage = measured(CLUSTRUM, corpus, "experiment=subject_codes", "tracking=none")
    yield Row(
        "The subject-code recipe, paper scale, whole process",
        usage.seconds,
        megabytes=usage.megabytes,
        agreement=f"the limit is {MEMORY_LIMIT:,} MB",
        agrees=usage.megabytes < MEMORY_LIMIT,
    )


def _entropy(graph: clustrum.Graph, seed: int, mcl_seconds: float) -> Row:
    def search() -> clustrum.Clustering:
        unused = clustrum.Graph(graph.nodes, None, incidence=graph.incidence)  # keeps nothing from an earlier search
        return Entropy(k=K).cluster(unused, np.random.default_rng(seed))

    seconds, found = timed(search, repeats=2)
    tracked, recounted = list(found.curves["entropy"].values())[-1], ExpectedEntropy().score(graph, found)
    return Row(
        f"Entropy clustering to a local optimum, paper scale, K = {K}",
        seconds,
        "mcl at inflation 1.5",
        mcl_seconds,
        target=1,
        agreement=f"{found.metrics['sweeps']} sweeps; entropy {tracked:.6f}, and {recounted:.6f} when recounted",
        agrees=bool(found.metrics["converged"] and np.isclose(tracked, recounted, rtol=1e-10)),
    )


def _linkage(graph: clustrum.Graph, distance: str, seed: int) -> Row:
    """Both sides start from the co-occurrence counts and end with K clusters."""
    assert graph.frequency is not None
    distances = partial(set_distances, cooccurrences(graph), graph.frequency, graph.incidence.shape[0], distance)

    def ours(given: clustrum.SparseDistances) -> np.ndarray:
        return average_linkage(given).cut(K)

    def theirs(given: clustrum.SparseDistances) -> np.ndarray:
        return fcluster(fastcluster.linkage(_condensed(given), "average", preserve_input=False), K, "maxclust")

    seconds, labels = timed(lambda: ours(distances()))
    peer_seconds, peer_labels = timed(lambda: theirs(distances()), repeats=2)
    tied = distances()  # the two break ties differently, so they must agree exactly only once noise has removed them
    noise = np.random.default_rng(seed).random(len(tied)) * 1e-7
    untied = replace(tied, offsets=tied.offsets + noise)
    exact = ari(ours(untied), theirs(untied))
    return Row(
        f"Average linkage, paper scale, {distance} distance",
        seconds,
        "a condensed matrix + fastcluster",
        peer_seconds,
        target=2,
        agreement=f"ARI at K = {K}: {ari(labels, peer_labels):.4f} with ties, {exact:.4f} without",
        agrees=exact > 1 - 1e-12,
    )


def _condensed(distances: clustrum.SparseDistances) -> np.ndarray:
    """Write the upper triangle in place, with no square matrix in between."""
    n, offsets = len(distances), distances.offsets / distances.scale
    starts = np.r_[0, np.cumsum(np.arange(n - 1, 0, -1))]
    condensed = np.empty(starts[-1])
    for row in range(n - 1):
        np.add(offsets[row], offsets[row + 1 :], out=condensed[starts[row] : starts[row + 1]])
    upper = sparse.triu(distances.closeness, format="coo")
    condensed[starts[upper.row] + upper.col - upper.row - 1] -= upper.data / distances.scale
    return condensed
