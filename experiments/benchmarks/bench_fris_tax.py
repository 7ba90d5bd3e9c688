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
from clustrum.helpers import cluster_colour, new_figure
from clustrum_plugins.numerics.partitions.agreement import ari
from experiments.benchmarks.harness import CLUSTRUM, SCRATCH, Row, measured, timed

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
    seconds, clustering = timed(lambda: method.cluster(graph, rng), repeats=5)
    single = matrix.astype(np.float32)
    peer_seconds, medoids = min(
        (timed(lambda given=given: kmedoids.pam_build(given, MAX_K)) for given in (matrix, single)),  # type: ignore[misc]
        key=lambda timing: timing[0],
    )
    # The two maximise different sums, so they agree only where the groups are plain, as these are.
    agreement = ari(clustering.labels, medoids.labels)
    work = f"FRiS-Tax, {DOCUMENTS:,} objects, every k to {MAX_K}"
    yield Row(
        work, seconds, "kmedoids.pam_build", peer_seconds, 3, agreement=f"ARI {agreement:.3f}", agrees=agreement > 0.95
    )


def _search(seed: int) -> Iterator[Row]:
    counts = [2**power for power in range(8) if 2**power <= max(2, len(os.sched_getaffinity(0)))]
    SCRATCH.mkdir(parents=True, exist_ok=True)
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
                usage.megabytes,
                f"{'the same' if same else 'other'} clusters in each job; efficiency {efficiency:.2f}",
                same,
            )
    draw_scaling(seconds, SCRATCH / "fris-tax-scaling.png")


def draw_scaling(seconds: dict[int, float], file: Path) -> None:
    """Draw the speed-up, T1 / Tp, and the efficiency, speed-up / p, by the number of ranks p."""
    ranks = np.array(list(seconds))
    speed_up = seconds[1] / np.array(list(seconds.values()))
    figure, left = new_figure(width=7.5, height=3.2)
    grid = figure.add_gridspec(1, 2)
    left.set_subplotspec(grid[0])
    right = figure.add_subplot(grid[1])
    for axes, title, values, ideal in (
        (left, "Speed-up", speed_up, ranks),
        (right, "Efficiency", speed_up / ranks, np.ones(len(ranks))),
    ):
        axes.plot(ranks, ideal, "--", color="grey", label="ideal")
        axes.plot(ranks, values, "o-", color=cluster_colour(0), label="genetic search")
        axes.annotate(f"{values[-1]:.2f}", (ranks[-1], values[-1]), (0, -15), textcoords="offset points", ha="center")
        axes.set(xticks=ranks, xlabel="Computing ranks", ylim=(0, 1.1 * ideal.max()))
        axes.set_title(title, loc="left", fontweight="bold")
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color("lightgrey")
        axes.tick_params(color="lightgrey", labelcolor="dimgrey", labelsize=9)
    left.legend(frameon=False, loc="lower right")
    figure.savefig(file, dpi=150)
