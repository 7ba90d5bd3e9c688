"""The held-out scores that docs/fris-tax.md reports. Run: python -m experiments.benchmarks.fris_tax_quality [CORPUS]"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

import clustrum
from clustrum_plugins.numerics.partitions.agreement import ami, purity
from experiments.benchmarks.harness import CLUSTRUM, DATA

PAPER_ATTRIBUTES = ("authors", "title", "keywords", "abstract", "codes", "venue", "year")
SAMPLE_SIZE, SAMPLE_CLASSES = 522, 8  # as in the paper's second experiment
KMEANS_SEEDS = 10


def vis(folder: Path) -> tuple[Path, str, int]:
    """Return the file, its column of labels and the number of classes."""
    return DATA / "labelled" / "ieee_vis_2006_2015.csv.gz", "label", 3


def aaai(folder: Path) -> tuple[Path, str, int]:
    """Cluster all papers, and label those that are in exactly one group."""
    return DATA / "labelled" / "aaai14.csv", "groups", 21


def msc(folder: Path) -> tuple[Path, str, int]:
    """Sample the largest top-level classes evenly, since one of them holds half of the bibliography."""
    documents = _documents(DATA / "msc" / "mathscinet_spdes.bib.gz").drop_nulls("primary_class").sort("id")
    largest = documents["primary_class"].value_counts(sort=True)["primary_class"][:SAMPLE_CLASSES]
    shuffled = documents[np.random.default_rng(0).permutation(len(documents))]
    shuffled = shuffled.filter(pl.col("primary_class").is_in(largest.to_list()))
    sample = shuffled.sort(pl.int_range(pl.len()).over("primary_class"), maintain_order=True).head(SAMPLE_SIZE)
    sample.select("id", "title", "authors", "year", "venue", "codes").write_parquet(folder / "msc.parquet")
    return folder / "msc.parquet", "primary_class", SAMPLE_CLASSES


def rows(file: Path, labels: str, max_k: int, folder: Path) -> Iterator[tuple[str, int, float, float]]:
    """Yield each method's name, clusters, held-out purity and held-out AMI."""

    def run(name: str, *overrides: str) -> Path:
        common = [f"dataset.labels={labels}", "tracking=none", "report=false", f"out={folder / name}"]
        subprocess.run([CLUSTRUM, file, *common, *overrides], check=True, stdout=sys.stderr)
        return folder / name

    search = "experiment=fris_tax", f"clusterer.max_k={max_k}", "ranks=2"
    winner = clustrum.load(run("recipe", *search) / "best")
    k = winner.clustering.n_clusters
    single = "graph=attributes", "clusterer=fris_tax", f"clusterer.k={k}", "label_split=0.5"
    results = {
        "The recipe": winner,
        "The paper's genes alone": clustrum.load(run("paper", *search, "graph.text=0") / "best"),
        "Equal weights": clustrum.load(
            run("equal", *single, "graph.text=0", *(f"graph.{a}=1" for a in PAPER_ATTRIBUTES))
        ),
        "Default weights": clustrum.load(run("default", *single)),
    }
    for name, result in results.items():
        yield name, result.clustering.n_clusters, result.metrics["held_out_purity"], result.metrics["held_out_ami"]
    scores = np.array(list(_kmeans(_documents(file), winner.tables["label_split"].filter("held_out"), k)))
    for name, (kmeans_purity, kmeans_ami) in {"mean": scores.mean(axis=0), "best": scores.max(axis=0)}.items():
        yield f"TF-IDF k-means, {name} of its seeds", k, kmeans_purity, kmeans_ami


def _kmeans(documents: pl.DataFrame, held_out: pl.DataFrame, k: int) -> Iterator[tuple[float, float]]:
    """Cluster all documents by the words that the text mode reads, and score the same held-out ones."""
    fields = documents.select(pl.col("^(title|keywords|abstract)$")).with_columns(pl.col("^keywords$").list.join(" "))
    texts = fields.select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)).to_series()
    weights = TfidfVectorizer(stop_words="english", sublinear_tf=True, min_df=2).fit_transform(texts)
    scored = held_out.join(documents.select(node="id").with_row_index(), "node")
    classes = scored["label"].rank("dense").to_numpy()
    for seed in range(KMEANS_SEEDS):
        clusters = KMeans(k, n_init=10, random_state=seed).fit_predict(weights)[scored["index"].to_numpy()]
        yield purity(clusters, classes), ami(clusters, classes)


def _documents(file: Path) -> pl.DataFrame:
    documents = clustrum.load_dataset(clustrum.create("dataset", "records", files=(file,))).documents
    assert documents is not None
    return documents


def main() -> None:
    """Print a Markdown table for the named corpora, or for all."""
    corpora = {corpus.__name__: corpus for corpus in (vis, aaai, msc)}
    print("| Corpus | Method | k | Purity | AMI |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or corpora:
        with tempfile.TemporaryDirectory() as folder:
            for method, k, *scores in rows(*corpora[name](Path(folder)), Path(folder)):
                print(f"| {name} | {method} | {k} | {scores[0]:.3f} | {scores[1]:.3f} |", flush=True)


if __name__ == "__main__":
    main()
