"""How right and how steady themes are: `python -m experiments.benchmarks.themes_quality [METHOD ...]`.

AMI is against a corpus's labels, at the number of themes that the method chose. Seeds is the mean ARI between runs with
different seeds, and 90% that between a run on all papers and one on a random nine tenths.
"""

import itertools
import sys
from collections.abc import Callable

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import clustrum
from experiments.benchmarks import bertopic_peer
from experiments.benchmarks.harness import DATA

CORPORA = {
    "AAAI-14": ("aaai14.csv", "groups"),
    "VIS": ("ieee_vis_2006_2015.csv.gz", "label"),
    "CVPR-19": ("cvpr2019.csv.gz", "label"),
}
MODEL = "Xenova/all-MiniLM-L6-v2"
REPEATS = 5
Method = Callable[[pl.DataFrame, int], np.ndarray]


def themes(papers: pl.DataFrame, seed: int, model: str | None = None) -> np.ndarray:
    """Return each paper's theme by the recipe, or -1."""
    params = {"graph.model": model, "analysis.themes.subthemes": False}
    result = clustrum.run(papers, experiment="themes", seed=seed, metrics=[], params=params)
    return papers["id"].replace_strict(result.clusters["node"], result.clusters["cluster"], default=-1).to_numpy()


METHODS: dict[str, tuple[Method, str]] = {
    "words": (themes, "0.36, 0.95, 0.82"),
    "model": (lambda papers, seed: themes(papers, seed, MODEL), "0.38, 0.95, 0.86"),
    "bertopic": (bertopic_peer.topics, ""),
}


def measure(method: Method, file: str, column: str) -> tuple[float, float, float, float, float]:
    """Return AMI, the agreement of seeds and with nine tenths, the number of themes, and the share with none."""
    job = clustrum.Job.from_params({"dataset.files": [str(DATA / "labelled" / file)]})
    documents = clustrum.load_dataset(job.dataset).documents
    assert documents is not None
    papers = documents.select(name for name in ("id", "title", "keywords", "abstract") if name in documents.columns)
    is_labelled = (~documents[column].str.contains("\n")).fill_null(False).to_numpy()  # in exactly one group
    labels = documents[column].to_numpy()[is_labelled]
    runs = [method(papers, seed) for seed in range(REPEATS)]
    with_fewer = []
    for seed, whole in enumerate(runs):
        rows = np.sort(np.random.default_rng(seed).permutation(len(papers))[: len(papers) * 9 // 10])
        with_fewer.append(adjusted_rand_score(whole[rows], method(papers[rows], seed + REPEATS)))
    return (
        float(np.mean([adjusted_mutual_info_score(labels, run[is_labelled]) for run in runs])),
        float(np.mean([adjusted_rand_score(*pair) for pair in itertools.combinations(runs, 2)])),
        float(np.mean(with_fewer)),
        float(np.mean([run.max() + 1 for run in runs])),
        float(np.mean(np.array(runs) < 0)),
    )


def main() -> None:
    """Print a Markdown table for the named methods. `bertopic` must be run where it is installed."""
    names = sys.argv[1:] or ["words", "model"]
    print(f"| Method | {' | '.join(CORPORA)} | Mean AMI | Seeds | 90% | Targets | Themes | With no theme |")
    print("|---" * (len(CORPORA) + 7) + "|")
    for name in names:
        method, targets = METHODS[name]
        found = np.array([measure(method, *corpus) for corpus in CORPORA.values()])
        scores = " | ".join(f"{score:.3f}" for score in (*found[:, 0], *found[:, :3].mean(axis=0)))
        counts = ", ".join(f"{count:.0f}" for count in found[:, 3])
        print(f"| {name} | {scores} | {targets} | {counts} | {found[:, 4].mean():.0%} |", flush=True)


if __name__ == "__main__":
    main()
