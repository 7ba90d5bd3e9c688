"""Reading edges, points and distances, and scoring against reference labels, beside the usual libraries."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import igraph
import numpy as np
import pandas as pd
import polars as pl
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics

import clustrum
from clustrum_plugins.numerics.partitions import agreement
from experiments.benchmarks.harness import Row, subject_codes, timed


def run(seed: int) -> Iterator[Row]:
    rng = np.random.default_rng(seed)
    yield _edges(subject_codes(seed)[1])
    with TemporaryDirectory() as folder:
        yield _points(Path(folder) / "points.csv", rng.normal(size=(1_000_000, 2)))
        yield _distances(Path(folder) / "distances.csv", squareform(pdist(rng.normal(size=(2000, 5)))))
        yield _wide(Path(folder) / "wide.csv", rng.normal(size=(20, 20_000)))
    yield _agreement(rng, 1_000_000, 100, 30)
    yield _agreement(rng, 50_000, 3000, 300)


def _load(name: str, file: Path) -> clustrum.Dataset:
    clustrum.forget_inputs()
    return clustrum.load_dataset(clustrum.create("dataset", name, files=[file]))


def _edges(file: Path) -> Row:
    seconds, ours = timed(lambda: clustrum.build_graph(clustrum.create("graph", "given"), _load("edges", file)).weights)
    peer_seconds, peer = timed(lambda: igraph.Graph.Read_Ncol(str(file), directed=False))
    same = np.allclose(np.sort(ours.sum(axis=1)), np.sort(peer.strength(weights="weight")))
    same &= ours.nnz == 2 * peer.ecount()
    work = f"An edge list of {peer.ecount():,} lines, from file to weights"
    verdict = f"the same edge count and weighted degrees: {same}"
    return Row(work, seconds, "igraph Read_Ncol", peer_seconds, 2, agreement=verdict, agrees=same)


def _points(file: Path, points: np.ndarray) -> Row:
    pl.DataFrame(points, ["x", "y"]).write_csv(file)
    return _beside_pandas(f"Reading {len(points):,} points in 2 dimensions", "points", file, None)


def _distances(file: Path, matrix: np.ndarray) -> Row:
    names = [f"object {i}" for i in range(len(matrix))]
    pl.DataFrame(matrix, names).insert_column(0, pl.Series("id", names)).write_csv(file)
    return _beside_pandas(f"Reading and checking the distances of {len(matrix):,} objects", "distances", file, 0)


def _wide(file: Path, points: np.ndarray) -> Row:
    pd.DataFrame(points).add_prefix("gene").to_csv(file, index=False)
    return _beside_pandas(f"Reading {len(points)} points in {points.shape[1]:,} dimensions", "points", file, None)


def _beside_pandas(work: str, name: str, file: Path, index: int | None) -> Row:
    seconds, dataset = timed(lambda: _load(name, file))
    peer_seconds, peer = timed(lambda: pd.read_csv(file, index_col=index).to_numpy())
    gap = float(np.abs(getattr(dataset, dataset.holds) - peer).max())
    verdict = f"numbers within {gap:.0e}"
    return Row(work, seconds, "pandas read_csv", peer_seconds, 1.5, agreement=verdict, agrees=gap < 1e-12)


def _agreement(rng: np.random.Generator, n: int, groups: int, classes: int) -> Row:
    first = (groups * rng.random(n) ** 3).astype(np.int32)
    second = np.where(rng.random(n) < 0.7, first % classes, rng.integers(classes, size=n))
    peers = (metrics.adjusted_rand_score, metrics.normalized_mutual_info_score, metrics.adjusted_mutual_info_score)
    seconds, ours = timed(lambda: [score(first, second) for score in (agreement.ari, agreement.nmi, agreement.ami)])
    peer_seconds, peer = timed(lambda: [score(first, second) for score in peers], repeats=1)
    gap = float(np.abs(np.subtract(ours, peer)).max())
    work = f"ARI, NMI and AMI of {n:,} nodes, {groups:,} clusters and {classes} classes"
    return Row(work, seconds, "scikit-learn", peer_seconds, 2, agreement=f"scores within {gap:.0e}", agrees=gap < 1e-8)
