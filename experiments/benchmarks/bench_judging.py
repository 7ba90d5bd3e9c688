"""Judging: the held-out gain against its plain definition, and what baselines, resampling and comparing cost."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from scipy import optimize, sparse

import clustrum
from clustrum.runs.record import Record
from clustrum_plugins.judging.chance import Chance
from clustrum_plugins.judging.comparison import Leaderboard
from clustrum_plugins.judging.gain import held_out_gain
from experiments.benchmarks.harness import CLUSTRUM, DATA, Row, measured, subject_codes, timed
from experiments.benchmarks.records import once_and_tenfold


def run(seed: int) -> Iterator[Row]:
    yield from paper_scale(seed)
    yield from comparisons(seed)
    usage = measured(CLUSTRUM, f"seed={seed}", repeats=2)
    yield Row("The bare command: a comparison on the demo, with MLflow and the report", usage.seconds)
    usage = measured(CLUSTRUM, DATA / "wos_ble", "experiment=compare", "ranks=2", f"seed={seed}")
    yield Row("experiment=compare on 4,070 Web of Science records, 2 ranks", usage.seconds)
    once, ten = (measured(CLUSTRUM, file, "experiment=compare") for file in once_and_tenfold(seed))
    work = "experiment=compare on 40,680 records"
    yield Row(work, ten.seconds, "10 times that of 4,068", 10 * once.seconds, 1, ten.megabytes)
    seconds, _ = timed(lambda: clustrum.run(DATA / "wos_ble", bootstrap=50, seed=seed), repeats=1)
    yield Row("bootstrap=50 with Leiden on those records", seconds)


def paper_scale(seed: int) -> Iterator[Row]:
    """Time the scores on a corpus of three million documents."""
    params = {"graph.field": "codes", "graph.weight": "count"}
    result = clustrum.run(subject_codes(seed)[0], clusterer="mcl", params=params, holdout=0.2)
    yield Row("holdout=0.2 with MCL, paper scale: what it adds to the run", result.record.seconds["analyses"])
    seconds, _ = timed(lambda: Chance().analyse(result, np.random.default_rng(seed)), repeats=1)
    yield Row("The default scores by chance, paper scale", seconds)

    documents, labels = result.graph.incidence[::5], result.clustering.labels
    seconds, gain = timed(lambda: held_out_gain(documents, labels))
    peer_seconds, expected = timed(lambda: plain_gain(documents, labels))
    work, peer = f"The gain on {documents.shape[0]:,} documents", "its definition in SciPy"
    agreement = f"{gain:.6f} and {expected:.6f}"
    yield Row(work, seconds, peer, peer_seconds, agreement=agreement, agrees=abs(gain - expected) < 1e-6)
    clustrum.forget_inputs()


def plain_gain(documents: sparse.csr_array, labels: np.ndarray) -> float:
    """Return the gain from the matrix of all pairs."""
    lengths = np.diff(documents.indptr)
    pairs = (documents.T @ sparse.diags_array(1 / np.maximum(lengths * (lengths - 1.0), 1)) @ documents).tocoo()
    apart = pairs.row != pairs.col
    first, second, weight = labels[pairs.row[apart]], labels[pairs.col[apart]], pairs.data[apart]
    weight /= weight.sum()
    lift = (first == second) / np.bincount(first, weight)[first]
    return -optimize.minimize_scalar(lambda t: -weight @ np.log(1 - t + t * lift), bounds=(0, 1)).fun


def comparisons(seed: int) -> Iterator[Row]:
    """Time the comparison of stored runs, without saving its figures."""
    for settings, nodes in ((6, 500), (100, 500), (6, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            runs = stored_runs(Path(folder), settings, nodes, np.random.default_rng(seed))
            seconds, _ = timed(lambda runs=runs: Leaderboard().compare(runs), repeats=2)  # type: ignore[misc]
        yield Row(f"Comparing {len(runs):,} runs of {nodes:,} nodes", seconds)


def stored_runs(folder: Path, settings: int, nodes: int, rng: np.random.Generator) -> list[clustrum.Result]:
    """Write the folders of a sweep over resolutions, two weights and five seeds, with random clusters and scores."""
    names, template = pl.int_range(nodes, eager=True).cast(pl.String), Record(counts={"nodes": nodes})
    base, runs = clustrum.Job.from_params({"holdout": 0.2}).params, []
    for number, (setting, weight, seed) in enumerate(product(range(1, settings + 1), ("count", "cosine"), range(5))):
        (run := folder / str(number)).mkdir()
        labels = rng.integers(setting + 1, size=nodes, dtype=np.int32)
        pl.DataFrame({"node": names, "cluster": labels}).write_parquet(run / "clusters.parquet")
        replace(
            template,
            params=base | {"clusterer.resolution": setting, "graph.weight": weight, "seed": seed},
            metrics={"n_clusters": setting + 1, "held_out_gain": rng.random(), "held_out_documents": 500},
            digests={"dataset": "made up", "graph": weight, "clusters": str(number)},
        ).write(run / "run.json")
        runs.append(clustrum.load(run))
    return runs
