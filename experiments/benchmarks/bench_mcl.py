"""Markov clustering beside van Dongen's `mcl` program, both on two threads."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

import clustrum
from clustrum_plugins.papers.subject_codes.mcl import Mcl
from experiments.benchmarks import mcl_peer
from experiments.benchmarks.harness import CLUSTRUM, DATA, Row, Usage, measured, subject_codes, timed

PEER = "`mcl --abc -te 2`"
TWO_THREADS = {"OMP_NUM_THREADS": "2"}
IN_PYTHON = """
import sys, clustrum
edges, inflation, out = sys.argv[1:]
result = clustrum.run(edges, dataset="edges", clusterer=clustrum.create("clusterer", "mcl").with_values(
    inflation=inflation), metrics=[], analyses=[])
result.clusters.write_parquet(out)
"""


def run(seed: int) -> Iterator[Row]:
    """Yield the comparisons."""
    with tempfile.TemporaryDirectory() as scratch:
        for rows in (_paper_scale, _from_csv, _co_words, _large_and_sparse):
            yield from rows(seed, Path(scratch))


def _paper_scale(seed: int, folder: Path) -> Iterator[Row]:
    _, edges = subject_codes(seed)
    graph = clustrum.run(edges, dataset="edges", clusterer="mcl", metrics=[], analyses=[]).graph
    for inflation in (1.5, 2.0):
        work = f"Paper scale, inflation {inflation:g}"
        peer = measured(*mcl_peer.command(edges, folder / "peer", inflation), repeats=3)
        yield _compare(f"{work}: clustering", *_warm(graph, inflation), peer, folder, 8)
        yield _compare(f"{work}: edge file, in a running Python", *_read_again(edges, inflation), peer, folder, None)
        command = _command(folder, edges, "dataset=edges", f"clusterer.inflation={inflation}")
        yield _compare(f"{work}: edge file, whole command", *command, peer, folder, 3)


def _from_csv(seed: int, folder: Path) -> Iterator[Row]:
    corpus, _ = subject_codes(seed)
    peer = measured(sys.executable, mcl_peer.__file__, corpus, folder / "peer")
    graph = ("graph.field=codes", "graph.weight=count", "graph.min_frequency=1")
    ours = _command(folder, corpus, *graph, "clusterer.inflation=1.5")
    yield _compare("Paper scale: CSV to clusters, whole command", *ours, peer, folder, 2, "Polars + SciPy + `mcl`")


def _co_words(seed: int, folder: Path) -> Iterator[Row]:
    for frequency in (1, 3):
        params = {"graph.field": "keywords", "graph.min_frequency": frequency}
        params |= {"graph.clean": False, "graph.weight": "cosine"}
        graph = clustrum.run(DATA / "wos_ble", clusterer="mcl", metrics=[], analyses=[], params=params).graph
        mcl_peer.write_edges(folder / "words.abc", graph.nodes, graph.weights)
        peer = measured(*mcl_peer.command(folder / "words.abc", folder / "peer", 2), repeats=2)
        yield _compare(f"{len(graph):,} real keywords: clustering", *_warm(graph, 2), peer, folder, 2)


def _large_and_sparse(seed: int, folder: Path) -> Iterator[Row]:
    """The groups are well apart because, with more edges between them, the program takes many minutes."""
    n, edges, tiny = 200_000, folder / "groups.abc", folder / "tiny.abc"
    mcl_peer.write_edges(edges, pl.Series(range(n)).cast(pl.String), mcl_peer.planted_groups(seed, n, 25, 0.01))
    tiny.write_text("a\tb\t1\n")
    start_up, _ = _in_python(tiny, 2, folder)
    peer = measured(*mcl_peer.command(edges, folder / "peer", 2))
    ours, clusters = _in_python(edges, 2, folder, repeats=1)
    work = f"{n:,} nodes of degree 20 in 8,000 groups: edge file, new Python process (memory beyond start-up)"
    yield _compare(work, Usage(ours.seconds, ours.megabytes - start_up.megabytes), clusters, peer, folder, 2)


def _warm(graph: clustrum.Graph, inflation: float) -> tuple[Usage, pl.DataFrame]:
    seconds, clustering = timed(lambda: Mcl(inflation=inflation).cluster(graph, np.random.default_rng(0)))
    return Usage(seconds, 0), graph.nodes.to_frame().with_columns(cluster=clustering.labels)


def _read_again(edges: Path, inflation: float) -> tuple[Usage, pl.DataFrame]:
    """With libraries and kernels loaded, as for all but the first job of a sweep."""

    def work() -> pl.DataFrame:
        clustrum.forget_inputs()
        return clustrum.run(edges, clusterer=Mcl(inflation=inflation), metrics=[], analyses=[]).clusters

    seconds, clusters = timed(work)
    return Usage(seconds, 0), clusters


def _in_python(edges: Path, inflation: float, folder: Path, repeats: int = 2) -> tuple[Usage, pl.DataFrame]:
    out = folder / "clusters.parquet"
    usage = measured(sys.executable, "-c", IN_PYTHON, edges, str(inflation), out, repeats=repeats, env=TWO_THREADS)
    return usage, pl.read_parquet(out)


def _command(folder: Path, *arguments: str | Path) -> tuple[Usage, pl.DataFrame]:
    """Each repeat writes to a new folder, so that none reuses a finished run."""
    outs = [Path(tempfile.mkdtemp(dir=folder)) / "run" for _ in range(2)]
    common = ("clusterer=mcl", "tracking=none", "report=false")
    usages = [measured(CLUSTRUM, *arguments, *common, f"out={out}", env=TWO_THREADS) for out in outs]
    return min(usages, key=lambda usage: usage.seconds), pl.read_parquet(outs[0] / "clusters.parquet")


def _compare(
    work: str,
    ours: Usage,
    clusters: pl.DataFrame,
    peer: Usage,
    folder: Path,
    target: float | None,
    peer_name: str = PEER,
) -> Row:
    ari = adjusted_rand_score(mcl_peer.read_labels(folder / "peer", clusters["node"]), clusters["cluster"])
    named = f"{peer_name}, {peer.megabytes:,.0f} MB" if ours.megabytes else peer_name
    return Row(work, ours.seconds, named, peer.seconds, target, ours.megabytes, f"ARI {ari:.4f}", ari >= 0.99)
