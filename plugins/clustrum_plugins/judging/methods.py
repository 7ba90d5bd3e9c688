"""Which of the registered methods a comparison runs on a graph."""

from dataclasses import replace

from clustrum import Clusterer, Graph, Job, components
from clustrum_plugins.evaluation import default_method, stands_alone

LARGE_NODES, LARGE_INCIDENCE = 5_000, 100_000


def methods_for(job: Job, graph: Graph) -> tuple[list[Job], list[str]]:
    """Return the job once for each method, and a sentence on those that are too costly. A typed method always runs."""
    if "clusterer" in job.typed:
        return [_steered(job, job.clusterer)], []
    typed = {name: value for name, value in job.clusterer.values().items() if f"clusterer.{name}" in job.typed}
    jobs, costly = [], []
    for method in sorted(components("clusterer"), key=lambda method: method.name != default_method()):
        clusterer = method(**{name: value for name, value in typed.items() if name in method.parameters()})
        steered = _steered(job, clusterer)
        if not stands_alone(clusterer) or steered.mismatch():
            continue
        if clusterer.is_affordable(graph, steered.match_k):
            jobs.append(steered)
        else:
            costly.append(clusterer.name)
    reason = f"Left out as too slow for {len(graph):,} nodes: {', '.join(costly)}. A list in clusterer= overrides that."
    return jobs, [reason] if costly else []


def is_large(graph: Graph) -> bool:
    """Say whether runs on this graph take long enough to be sparing with them."""
    return len(graph) > LARGE_NODES or (graph.has("incidence") and graph.incidence.nnz > LARGE_INCIDENCE)


def is_free(job: Job) -> bool:
    """Say whether the job's method has a parameter for its granularity that the user has left open."""
    granularity = job.clusterer.granularity
    return granularity is not None and f"clusterer.{granularity.parameter}" not in job.typed


def _steered(job: Job, clusterer: Clusterer) -> Job:
    """Return the job with this method, aimed at the job's number of clusters unless it cannot be or the user set it."""
    job = replace(job, clusterer=clusterer)
    return job if is_free(job) or (clusterer.granularity and "match_k" in job.typed) else replace(job, match_k=None)
