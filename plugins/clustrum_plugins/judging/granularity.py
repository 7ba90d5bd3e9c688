"""Choosing the score of a comparison, and the granularity at which each method enters it."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from clustrum import (
    Clustering,
    Graph,
    Job,
    Result,
    Undefined,
    UserError,
    components,
    create,
)
from clustrum_plugins.evaluation import Objective, Search
from clustrum_plugins.judging.criteria import DEGENERATE, Criterion, criteria
from clustrum_plugins.judging.holdout import Holdout
from clustrum_plugins.judging.methods import is_large
from clustrum_plugins.judging.search import Effort, Trial, search

REPEATS = 2
SEED_OFFSET = 1_000_003  # the search has seeds and splits of its own, so that it tunes nothing to those that rank
# A held-out score has one broad peak and is dear. A score of fit may have several peaks.
THOROUGH, BRISK, SPARING = Effort(16, 3, 6), Effort(10, 2, 2), Effort(4, 1, 2)


def criterion_for(job: Job, graph: Graph, rank_by: str | None) -> Criterion | None:
    """Return the score named, or else the fairest that these data allow among results of any number of clusters."""
    if rank_by:
        return Criterion.named(rank_by)
    return next((each for each in criteria() if each.declared.preference and can_choose(each, job, graph)), None)


def can_choose(criterion: Criterion, job: Job, graph: Graph) -> bool:
    """Say whether a score is defined on these data, and can tell a good number of clusters from a bad one."""
    if criterion.name in Holdout.scores:
        is_declined = Holdout.name in job.typed and Holdout.name not in job.params
        return not is_declined and Holdout.suits(job, graph)
    metric = metric_of(criterion, job)
    if metric is None or criterion.declared.depends_on_count:
        return False
    if not all(need == job.dataset.holds or graph.has(need) for need in metric.needs):
        return False
    if metric.uses == "distances" and job.dataset.holds not in ("vectors", "distances"):  # they are only derived
        return False
    if criterion.declared.evidence == "labels":
        return bool(1 < graph.classes.max() + 1 < np.count_nonzero(graph.classes >= 0))
    with suppress(Undefined):
        metric.score(graph, Clustering(np.arange(len(graph)) % 2))
        return True
    return False


def metric_of(criterion: Criterion, job: Job) -> Any:
    """Return the metric that gives a score, with the job's settings; None if an analysis gives it."""
    known = (*(job.metrics or ()), *(each() for each in components("metric")))
    return next((each for each in known if each.name == criterion.name), None)


def at_its_best(job: Job, graph: Graph, criterion: Criterion) -> Search[tuple[Job, list[dict[str, Any]]]]:
    """Return the job with its method at the granularity that scores best, and a row for each trial."""
    granularity = job.clusterer.granularity
    assert granularity is not None
    name, is_count = granularity.parameter, granularity.coarsest is None
    is_split = criterion.name in Holdout.scores
    is_repeated = (is_split or job.clusterer.seeded) and not is_large(graph)
    seeds = [job.seed + SEED_OFFSET + turn for turn in range(REPEATS if is_repeated else 1)]

    objective = Objective(criterion.name)
    lean = replace(objective.lean(job), is_trial=True)
    if not is_split:
        lean = replace(lean, metrics=(*(lean.metrics or ()), create("metric", "n_clusters")))

    def attempt(value: Any) -> Search[Trial | None]:
        try:
            clusterer = job.clusterer.with_values(**{name: value})
        except UserError:
            return None
        if is_count and not clusterer.is_affordable(graph, value):
            return None
        results = yield [replace(lean, clusterer=clusterer, seed=seed) for seed in seeds]
        score = fmean(map(objective.merit, results))
        if not math.isfinite(score):  # a method that cannot run at all says why in its own job
            return None
        counts, flags = zip(*map(_scored_clusters, results), strict=True)
        flaws = () if criterion.bears_out(criterion.sign * score) else DEGENERATE & set().union(*flags)
        return Trial(fmean(counts), score, frozenset(flaws))

    effort = _effort(is_split, is_large(graph))
    best, trials = yield from search(job.clusterer, len(graph), attempt, effort)
    rows = [
        {"method": job.clusterer.name, "parameter": name, "value": value and float(value), "clusters": trial.clusters}
        | {criterion.name: criterion.sign * trial.score, "chosen": value == best}
        for value, trial in sorted(trials.items(), key=lambda item: item[1].clusters)
    ]
    return job.with_params({f"clusterer.{name}": best}), rows


def _effort(is_split: bool, large: bool) -> Effort:
    if is_split and large:
        return SPARING
    return BRISK if is_split or large else THOROUGH


def _scored_clusters(trial: Result) -> tuple[float, Iterable[str]]:
    """Return the number and the flags of the clusters that earned a trial's score."""
    if facts := trial.facts(Holdout.name):
        return facts["clusters"], facts["flags"]
    return trial.metrics["n_clusters"], trial.record.flags
