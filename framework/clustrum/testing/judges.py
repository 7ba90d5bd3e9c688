"""Checks for metrics, analyses, comparisons and studies."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from clustrum.base.errors import Undefined
from clustrum.plugin.kinds import Metric
from clustrum.runs.analysis import Analysis, Comparison, Study
from clustrum.runs.findings import Findings, check_names
from clustrum.runs.in_memory import Held
from clustrum.runs.job import Job
from clustrum.runs.pipeline import run_job
from clustrum.runs.result import Result
from clustrum.testing import samples
from clustrum.testing.shared import fitting, only_if, rng, unchanged
from clustrum.values.clustering import Clustering

_DEGENERATE = (np.zeros(len(samples.GROUPS), int), np.arange(len(samples.GROUPS)))
_BATCHES_TRIED = 2


def gives_a_number_or_a_reason(metric: Metric) -> None:
    """On any partition, even one cluster or all singletons, it is finite or raises Undefined. It is never NaN."""
    for graph in fitting(metric, samples.ordinary_graphs()):
        for labels in (samples.GROUPS, *_DEGENERATE):
            try:
                value = metric.score(graph, Clustering(labels))
            except Undefined as reason:
                assert str(reason), "Undefined needs a reason"
            else:
                assert math.isfinite(value), f"it gave {value}; raise Undefined with the reason instead"
                assert value == metric.score(graph, Clustering(labels)), "it gave two values for one partition"


@only_if(lambda metric: metric.better)
def prefers_the_planted_groups(metric: Metric) -> None:
    """In its declared direction, the true groups beat the same sizes shuffled."""
    compared = 0
    for graph in fitting(metric, samples.ordinary_graphs()):
        with suppress(Undefined):
            true, mixed = (
                metric.score(graph, Clustering(g)) for g in (samples.GROUPS, rng().permutation(samples.GROUPS))
            )
            assert true > mixed if metric.better == "higher" else true < mixed, f"true groups {true}, shuffled {mixed}"
            compared += 1
    assert compared, "it was undefined on every planted graph"


def leaves_the_graph_unchanged(metric: Metric) -> None:
    """Jobs share one graph."""
    for graph in fitting(metric, samples.ordinary_graphs()):
        with unchanged(graph), suppress(Undefined):
            metric.score(graph, Clustering(samples.GROUPS))


def _result(**params: Any) -> Result:
    job = Job.from_params({"dataset": "records", "analyses": [], "graph.min_frequency": 1, **params})
    return run_job(job.holding(Held(samples.dataset("documents"))))


def _plain(findings: Findings) -> list[Any]:
    tables = {name: table.rows() for name, table in findings.tables.items()}
    return [repr(dict(findings.metrics)), repr(tables), list(findings.figures), list(findings.notes)]


def _analysed(analysis: Analysis, result: Result) -> list[Any] | str:
    try:
        return _plain(check_names(analysis, analysis.analyse(result, rng())))
    except Undefined as reason:
        return str(reason)


def follows_the_seed(analysis: Analysis) -> None:
    """The same run and seed give the same findings, and the run is left as it was."""
    with unchanged((result := _result()).graph):
        assert _analysed(analysis, result) == _analysed(analysis, result), "one seed gave different findings"


def handles_degenerate_clusterings(analysis: Analysis) -> None:
    """One cluster, or all singletons, gives findings or a reason."""
    for labels in _DEGENERATE:
        result = _result()
        result.clustering = Clustering(labels)
        result.clusters = result.clusters.with_columns(cluster=result.clustering.labels)
        assert _analysed(analysis, result), "Undefined needs a reason"


def compares_the_same_twice(comparison: Comparison) -> None:
    """The same runs give the same findings."""
    results = [_result(seed=seed, **{"graph.weight": weight}) for seed in (0, 1) for weight in ("count", "cosine")]
    first, second = (_plain(check_names(comparison, comparison.compare(results))) for _ in range(2))
    assert first == second, "the same runs gave different findings"


def yields_the_same_jobs_twice(study: Study) -> None:
    """On the demo corpus its first batches are lists of jobs that depend on the seed alone, so a sweep can resume."""
    results: dict[str, Result] = {}

    def first_batches() -> list[list[dict[str, Any]]]:
        batches = study.conduct([Job.from_params({"analyses": []})], rng())
        asked = [next(batches)]
        with suppress(StopIteration):
            while len(asked) < _BATCHES_TRIED:
                assert all(isinstance(job, Job) for job in asked[-1]), "it yielded something other than jobs"
                results.update({repr(job): run_job(job) for job in asked[-1] if repr(job) not in results})
                asked.append(batches.send([results[repr(job)] for job in asked[-1]]))
        return [[job.params for job in batch] for batch in asked]

    assert first_batches() == first_batches(), "one seed gave different jobs; draw only from `rng`"


CHECKS = {
    "metric": (gives_a_number_or_a_reason, prefers_the_planted_groups, leaves_the_graph_unchanged),
    "analysis": (follows_the_seed, handles_degenerate_clusterings),
    "comparison": (compares_the_same_twice,),
    "study": (yields_the_same_jobs_twice,),
}
