"""MST-kNN beside the R package's recorded time, and beside quitefastmst, which does only the first pass."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import quitefastmst

import clustrum
from clustrum_plugins.numerics.neighbours.tree import KdTree
from clustrum_plugins.papers.mst_knn.in_tree import TreeSpace
from experiments.benchmarks.harness import CLUSTRUM, Row, measured, timed
from experiments.benchmarks.plain_mst_knn import plain_mst_knn

R_SECONDS = 96.0  # mstknnclust 0.3.2 on 1,000 points in 20 groups, recorded once on two cores of an AMD EPYC


def blobs(rng: np.random.Generator, n: int, dimensions: int) -> np.ndarray:
    """Return points in 20 Gaussian groups."""
    return rng.normal(size=(n, dimensions)) + rng.uniform(-10, 10, (20, dimensions))[rng.integers(20, size=n)]


def timed_clustering(points: np.ndarray, repeats: int) -> tuple[float, clustrum.Clustering]:
    """Time the graph, the clusterer and its tables. Each call builds a new graph, so that no tree is reused."""
    dataset = clustrum.Dataset(vectors=points)
    builder, clusterer = clustrum.create("graph", "neighbours"), clustrum.create("clusterer", "mst_knn")
    return timed(lambda: clusterer.cluster(builder.build(dataset), np.random.default_rng(0)), repeats)


def beside_r(points: np.ndarray) -> Row:
    """R is not run here, so the partition is checked against a plain implementation."""
    seconds, clustering = timed_clustering(points, repeats=5)
    expected, _ = plain_mst_knn(clustrum.VectorDistances(points).dense())
    same = {frozenset(members.tolist()) for members in clustering.members()} == expected
    agreement = f"{clustering.n_clusters} clusters, {'the same as' if same else 'unlike'} a plain implementation's"
    work = "MST-kNN, 1,000 points in 20 groups"
    return Row(work, seconds, "R mstknnclust (recorded)", R_SECONDS, 1000, agreement=agreement, agrees=same)


def beside_quitefastmst(points: np.ndarray, shape: str) -> Row:
    """The peer finds the tree and the first neighbours; ours also recurses and makes its tables."""
    n, dimensions = points.shape
    k = int(math.log(n))
    seconds, _ = timed_clustering(points, repeats=1)
    tree_seconds, (lengths, _) = timed(lambda: quitefastmst.mst_euclid(points), repeats=1)
    neighbour_seconds, (_, neighbours) = timed(lambda: quitefastmst.knn_euclid(points, k), repeats=1)
    ours = TreeSpace(KdTree(clustrum.VectorDistances(points)))
    same = np.allclose(np.sort(ours.tree.distance), np.sort(lengths), rtol=1e-9, atol=0)
    same &= np.array_equal(ours.order[ours.first_neighbours], neighbours[ours.order])
    return Row(
        f"MST-kNN, {n:,} x {dimensions}, {shape}",
        seconds,
        "quitefastmst: tree and neighbours only",
        tree_seconds + neighbour_seconds,
        target=2,
        agreement=f"{'the same' if same else 'other'} edge lengths and {k} neighbours",
        agrees=bool(same),
    )


def whole_command(points: np.ndarray) -> Row:
    """Run the command, to show how memory grows with the points."""
    with tempfile.TemporaryDirectory() as folder:
        pl.DataFrame(points).write_parquet(file := Path(folder) / "points.parquet")
        usage = measured(CLUSTRUM, file, "clusterer=mst_knn", "metrics=[]", "tracking=none", "report=false")
    return Row(f"MST-kNN, {len(points):,} x 2, file to run folder", usage.seconds, megabytes=usage.megabytes)


def run(seed: int) -> Iterator[Row]:
    """Yield the rows, after loading the kernels."""
    rng = np.random.default_rng(seed)
    timed_clustering(blobs(rng, 5000, 2), repeats=1)
    yield beside_r(blobs(rng, 1000, 10))
    yield beside_quitefastmst(blobs(rng, 100_000, 10), "20 groups")
    yield beside_quitefastmst(rng.random((100_000, 10)), "uniform")
    yield beside_quitefastmst(blobs(rng, 1_000_000, 2), "20 groups")
    yield beside_quitefastmst(rng.random((1_000_000, 2)), "uniform")
    yield beside_quitefastmst(blobs(rng, 10_000, 100), "20 groups")
    for n in (250_000, 1_000_000):
        yield whole_command(blobs(rng, n, 2))
