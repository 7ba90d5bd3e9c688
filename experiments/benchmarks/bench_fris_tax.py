"""FRiS-Tax beside k-medoids' greedy build, and the genetic search's speed-up and efficiency by ranks."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import kmedoids
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

import clustrum
from clustrum_plugins.numerics.partitions.agreement import ari
from experiments.benchmarks.harness import CLUSTRUM, Row, measured, timed

DOCUMENTS = 2837  # as in the paper's first experiment
MAX_K = 20
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


def run(seed: int) -> Iterator[Row]:
    """Yield the clusterer's rows, then one for each number of ranks."""
    yield from _clusterer(seed)
    yield from _search(seed)


def _clusterer(seed: int) -> Iterator[Row]:
    points, _ = make_blobs(DOCUMENTS, 10, centers=MAX_K, random_state=seed)
    matrix = cdist(points, points)
    graph = clustrum.Graph([str(node) for node in range(DOCUMENTS)], None, distances=clustrum.MatrixDistances(matrix))
    method, rng = clustrum.create("clusterer", "fris_tax", max_k=MAX_K), np.random.default_rng(seed)
    seconds, _ = timed(lambda: method.cluster(graph, rng), repeats=5)
    single = matrix.astype(np.float32)
    peer_seconds, medoids = min(
        (timed(lambda given=given: kmedoids.pam_build(given, MAX_K)) for given in (matrix, single)),  # type: ignore[misc]
        key=lambda timing: timing[0],
    )
    # The two maximise different sums, so they agree only where the groups are plain, as these are.
    # The peer is told k, whereas FRiS-Tax may choose another.
    agreement = ari(method.with_values(k=MAX_K).cluster(graph, rng).labels, medoids.labels)
    work = f"FRiS-Tax, {DOCUMENTS:,} objects, every k to {MAX_K}"
    verdict = f"ARI {agreement:.3f} at k = {MAX_K}"
    yield Row(work, seconds, "kmedoids.pam_build", peer_seconds, 3, agreement=verdict, agrees=agreement > 0.95)


def _search(seed: int) -> Iterator[Row]:
    counts = [2**power for power in range(8) if 2**power <= max(2, len(os.sched_getaffinity(0)))]
    seconds, answers = {}, {}
    for ranks in counts:
        with tempfile.TemporaryDirectory() as folder:
            usage = measured(
                *(CLUSTRUM, "dataset=demo", f"dataset.documents={DOCUMENTS}", "dataset.labels=topic"),
                *("experiment=fris_tax", "study.target=null", f"seed={seed}"),
                *(f"ranks={ranks}", "tracking=none", "report=false", f"out={folder}/sweep"),
                env=ONE_THREAD,
            )
            sweep = clustrum.load_sweep(Path(folder, "sweep"))
        seconds[ranks], answers[ranks] = usage.seconds, [each.record.digests["clusters"] for each in sweep.results]
        if ranks > 1:
            same, efficiency = answers[ranks] == answers[1], seconds[1] / usage.seconds / ranks
            yield Row(
                f"Genetic search, {DOCUMENTS:,} documents, {len(sweep.results)} jobs, {ranks} ranks, whole process",
                usage.seconds,
                "itself on 1 rank with 1 thread",
                seconds[1],
                1.8 if ranks == 2 else None,
                agreement=f"{'the same' if same else 'other'} clusters in each job; efficiency {efficiency:.2f}",
                agrees=same,
            )
