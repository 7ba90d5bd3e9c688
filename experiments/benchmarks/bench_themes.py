"""Themes: the whole command, the consensus, the graph of text at scale, and embedding."""

import importlib.util
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import clustrum
from experiments.benchmarks import bertopic_peer
from experiments.benchmarks.harness import CLUSTRUM, DATA, SCRATCH, Row, measured, timed

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = sorted((DATA / "wos_ble").iterdir())
SOURCES = ("wos_ble", "bibliometrix/management.xlsx", "labelled/cvpr2019.csv.gz", "labelled/aaai14.csv")
RELATED, CHECKED = 30, 500
_BUILD = """
import sys, clustrum
job = clustrum.Job.from_params({"dataset.files": [sys.argv[1]], "graph": "text"})
clustrum.build_graph(job.graph, clustrum.load_dataset(job.dataset)).weights
"""


def run(seed: int) -> Iterator[Row]:
    """Yield the rows. Those beside BERTopic and sentence-transformers have a peer only if BERTOPIC_PYTHON is set."""
    yield from whole_command()
    yield consensus(seed)
    yield from at_scale(seed)
    yield from embedding()


def whole_command() -> Iterator[Row]:
    work = "`experiment=themes`, 4,071 records"
    ours = measured(CLUSTRUM, *FILES, "experiment=themes", "tracking=none", repeats=2)
    plain = measured(sys.executable, Path(__file__).with_name("plain_themes.py"), *FILES)
    yield Row(work, ours.seconds, "scikit-learn and igraph", plain.seconds, 2, ours.megabytes)
    if bertopic_peer.PYTHON:
        theirs = measured(bertopic_peer.PYTHON, bertopic_peer.__file__, *FILES)
        yield Row(work, ours.seconds, f"BERTopic, {theirs.megabytes:,.0f} MB", theirs.seconds, 20, ours.megabytes)


def consensus(seed: int) -> Row:
    graph = _graph(DATA / "wos_ble")
    network, clusterer = graph.to_igraph(), clustrum.create("clusterer", "consensus", runs=20)
    ours, _ = timed(lambda: clusterer.cluster(graph, np.random.default_rng(seed)))
    theirs, _ = timed(lambda: [network.community_leiden("modularity", "weight") for _ in range(20)])
    return Row(f"`consensus=20`, {len(graph):,} papers", ours, "20 runs of igraph's Leiden", theirs, 5)


def at_scale(seed: int) -> Iterator[Row]:
    from clustrum_plugins.corpus.text.space import TextSpace
    from clustrum_plugins.numerics.neighbours.similar import most_similar

    small, large = (measured(sys.executable, "-c", _BUILD, abstracts(n, seed)) for n in (10_000, 100_000))
    space = _graph(abstracts(100_000, seed)).distances
    assert isinstance(space, TextSpace)
    vectors, k = space.vectors[0], space.neighbours
    rows = np.random.default_rng(seed).choice(len(space), CHECKED, replace=False)
    exact = (vectors[rows] @ vectors.T).toarray()
    exact[np.arange(CHECKED), rows] = 0
    found = np.take_along_axis(exact, most_similar(vectors, k)[0][rows], axis=1)
    recall = np.mean(found >= np.partition(exact, -k, axis=1)[:, -k, None])
    agreement = f"{recall:.1%} of the exact neighbours"
    work, peer = "`graph=text`, 100,000 abstracts", "15 times that of 10,000"
    yield Row(work, large.seconds, peer, 15 * small.seconds, 1, large.megabytes, agreement, bool(recall >= 0.95))


def embedding() -> Iterator[Row]:
    if not importlib.util.find_spec("onnxruntime"):
        return
    from clustrum_plugins.graphs.text_embedding import encoder
    from clustrum_plugins.graphs.text_model import find_model
    from clustrum_plugins.numerics.kernels.jit import in_threads

    texts, encode = bertopic_peer.texts_of(_documents(DATA / "wos_ble")[::10]), encoder(find_model(MODEL))
    ours, vectors = timed(lambda: np.array(in_threads(encode, texts)), 2)
    work = f"Embedding {len(texts):,} abstracts"
    if not bertopic_peer.PYTHON:
        yield Row(work, ours)
        return
    with tempfile.TemporaryDirectory() as folder:
        (given := Path(folder, "texts.json")).write_text(json.dumps(texts))
        measured(bertopic_peer.PYTHON, bertopic_peer.__file__, "--embed", given, saved := Path(folder, "found.npz"))
        theirs, expected = float(np.load(saved)["seconds"]), np.load(saved)["vectors"]
    cosine = float(np.mean(np.sum(vectors * expected, axis=1)))
    yield Row(work, ours, "sentence-transformers", theirs, 2, None, f"mean cosine {cosine:.3f}", cosine > 0.97)


def abstracts(n: int, seed: int) -> Path:
    """Return a file of n made-up papers, each of runs of four words from 30 neighbours of one real paper."""
    file, rng = SCRATCH / f"abstracts_{n}_{seed}.parquet", np.random.default_rng(seed)
    if file.exists():
        return file
    with tempfile.TemporaryDirectory() as folder:
        real = pl.concat(_documents(DATA / name).select("title", "abstract") for name in SOURCES).drop_nulls()
        real.with_row_index("id").write_parquet(source := Path(folder, "real.parquet"))
        graph = _graph(source)
    real, links = real[graph.nodes.cast(pl.Int64)], graph.weights
    around = rng.integers(len(real), size=(n, 1))
    made = {}
    for field, length in {"title": 3, "abstract": 45}.items():
        runs = real[field].str.extract_all(r"(\S+\s*){1,4}")
        sizes = runs.list.len().to_numpy().astype(np.int64)
        reach = np.minimum(np.diff(links.indptr), RELATED)[around]
        papers = links.indices[links.indptr[around] + rng.integers(reach, size=(n, length))]
        places = (np.cumsum(sizes) - sizes)[papers] + rng.integers(sizes[papers])
        made[field] = runs.explode().gather(places.ravel()).reshape((n, length)).arr.join(" ")
    SCRATCH.mkdir(parents=True, exist_ok=True)
    pl.DataFrame(made).with_row_index("id").write_parquet(file)
    return file


def _documents(path: Path) -> pl.DataFrame:
    documents = clustrum.load_dataset(clustrum.Job.from_params({"dataset.files": [str(path)]}).dataset).documents
    assert documents is not None
    return documents


def _graph(path: Path) -> clustrum.Graph:
    job = clustrum.Job.from_params({"dataset.files": [str(path)], "graph": "text"})
    return clustrum.build_graph(job.graph, clustrum.load_dataset(job.dataset))
