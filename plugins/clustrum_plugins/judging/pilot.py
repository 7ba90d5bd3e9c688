"""Choosing the score and the number of clusters at which a comparison is made."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustrum import Clustering, Graph, Job, Undefined, create, load_dataset, progress, recluster
from clustrum_plugins.judging.criteria import Criterion
from clustrum_plugins.judging.holdout import HELD_OUT_GAIN
from clustrum_plugins.judging.methods import is_large

RESOLUTIONS = {
    HELD_OUT_GAIN: (0.5, 0.7, 1.0, 1.4, 2.0, 3.0, 5.0),
    "silhouette": (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 2.0),  # a graph of neighbours is parted finely at 1
    "modularity": (1.0,),
}
SPLITS = 3
SEED_OFFSET = 1_000_003  # the pilot has splits of its own, so that it tunes nothing to those that rank the methods


@dataclass(frozen=True)
class Choice:
    """A number of clusters, or None to leave each method to itself; why; and each trial with its `score`."""

    k: int | None
    reason: str
    trials: Sequence[dict[str, Any]] = ()
    score: str = ""


def criterion_for(job: Job, graph: Graph) -> Criterion:
    """Return the fairest score that these data allow."""
    declined = "holdout" in job.typed and "holdout" not in job.params
    if hasattr(job.graph, "terms") and graph.has("incidence") and not declined:
        return Criterion.named(HELD_OUT_GAIN)
    if graph.reference is not None and 1 < graph.classes.max() + 1 < graph.reference.count():
        return Criterion.named("ami")
    return Criterion.named("silhouette" if job.dataset.holds in ("vectors", "distances") else "modularity")


def choose_k(job: Job, graph: Graph, criterion: Criterion) -> Choice:
    """Return the number of reference classes if they rank the runs, else the number at which Leiden scores best."""
    if criterion.declared.evidence == "labels":
        k = int(graph.classes.max()) + 1
        return Choice(k, f"The methods are compared at {k:,} clusters, the number of reference classes.")
    trials: list[dict[str, Any]] = []
    for resolution in RESOLUTIONS[criterion.name]:
        progress(f"Choosing the number of clusters: resolution {resolution:g}")
        trial = replace(job, clusterer=create("clusterer", "leiden", resolution=resolution), match_k=None)
        _, clustering = recluster(trial, graph)
        if 1 < clustering.n_clusters < len(graph):
            with suppress(Undefined):
                score = _score(trial, graph, clustering, criterion)
                trials.append({"resolution": resolution, "clusters": clustering.n_clusters, criterion.name: score})
    if not trials:
        return Choice(
            None, "A trial with Leiden found no number of clusters to aim at, so each method chooses its own."
        )
    k = max(trials, key=lambda trial: (trial[criterion.name], trial["resolution"] == 1))["clusters"]
    reason = f"The methods are compared at {k:,} clusters, where a trial with Leiden had its best {criterion.words}."
    return Choice(k, reason, trials, criterion.words)


def _score(job: Job, graph: Graph, clustering: Clustering, criterion: Criterion) -> float:
    if criterion.name != HELD_OUT_GAIN:
        return create("metric", criterion.name).score(graph, clustering)
    from clustrum_plugins.judging.gain import score_held_out
    from clustrum_plugins.judging.resampling import Original

    dataset, share = load_dataset(job.dataset), job.params.get("holdout") or job.params["analysis.holdout.share"]
    seeds = job.seed + SEED_OFFSET + np.arange(1 if is_large(graph) else SPLITS)
    originals = (Original(replace(job, seed=int(seed)), dataset, graph, clustering) for seed in seeds)
    return float(np.mean([score_held_out(original, share)[0] for original in originals]))
