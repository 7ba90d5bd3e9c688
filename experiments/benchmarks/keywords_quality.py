"""How well each weight maps keywords: `python -m experiments.benchmarks.keywords_quality [WEIGHT ...]`.

A cell has the mean ARI between seeds, the mean stability over bootstrap resamples, and the mean held-out gain.
"""

import itertools
import sys
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

import clustrum
from experiments.benchmarks.harness import DATA

CORPORA = {
    "Bluetooth (Web of Science)": "wos_ble",
    "Management (Web of Science)": "bibliometrix/management.xlsx",
    "IoT gateways (Scopus)": "scopus_csv/old_scientopy_2017.csv.gz",
    "Patterned media (Scopus, no abstracts)": "ris/scopus_wostools.ris.gz",
    "PubMed": "pubmed/metaknowledge.medline",
    "AAAI-14": "labelled/aaai14.csv",
    "IEEE VIS": "labelled/ieee_vis_2006_2015.csv.gz",
}
WEIGHTS = ("context", "cosine", "association", "equivalence", "count")
SEEDS, RESAMPLES = 10, 3  # resamples for each seed


def measure(file: str, weight: str) -> tuple[float, float, float]:
    """Return the ARI between seeds, the stability and the held-out gain."""
    params: dict[str, Any] = {"graph.weight": weight, "holdout": 0.2, "bootstrap": RESAMPLES}
    runs = [clustrum.run(DATA / file, seed=seed, metrics=[], analyses=[], params=params) for seed in range(SEEDS)]
    pairs = itertools.combinations([run.clustering.labels for run in runs], 2)
    stability, gain = (
        np.mean([run.metrics[score] for run in runs if score in run.metrics] or [np.nan])
        for score in ("mean_stability", "held_out_gain")
    )
    return float(np.mean([adjusted_rand_score(*pair) for pair in pairs])), float(stability), float(gain)


def main() -> None:
    """Print the table of the manual."""
    weights = sys.argv[1:] or WEIGHTS

    def row(name: str, cells: Any) -> None:
        texts = ("{:.2f}, {:.2f}, {:.3f}".format(*cell).replace("nan", "none") for cell in cells)
        print(f"| {name} |", " | ".join(texts), "|", flush=True)

    print("| Corpus |", " | ".join(f"`{weight}`" for weight in weights), "|\n|" + "---|" * (len(weights) + 1))
    found = []
    for name, file in CORPORA.items():
        found.append([measure(file, weight) for weight in weights])
        row(name, found[-1])
    row("Mean", np.nanmean(found, axis=0))


if __name__ == "__main__":
    main()
