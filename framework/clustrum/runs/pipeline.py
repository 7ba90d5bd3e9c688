"""One job, from data to scores. It knows nothing of Hydra, MLflow, MPI or folders."""

import json
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cached_property, partial
from numbers import Real
from typing import Any

import numpy as np

from clustrum.base.budget import deadline, peak_memory
from clustrum.base.errors import Undefined, UserError
from clustrum.base.feedback import progress
from clustrum.base.warmup import warm_up
from clustrum.base.words import listing
from clustrum.drawing.settings import check_font, figures_as_in
from clustrum.plugin.adapter import Adapter
from clustrum.plugin.component import Component
from clustrum.plugin.contract import calling, expect, plugin_error
from clustrum.plugin.kinds import Clusterer, DatasetLoader, Metric
from clustrum.plugin.registry import registry
from clustrum.runs.analysis import Analysis
from clustrum.runs.findings import Findings, check_names
from clustrum.runs.flags import flags
from clustrum.runs.inputs import build_graph, fingerprint, load_dataset
from clustrum.runs.job import Job
from clustrum.runs.match_k import match_k
from clustrum.runs.provenance import digest_clusters, digest_edges, new_record
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.values.clustering import Clustering
from clustrum.values.dataset import Dataset
from clustrum.values.graph import EXTRAS, Graph

_LACKING = {
    "documents": "the data are not records",
    "incidence": "the graph's nodes are not terms of documents",
    "reference": "no node has a reference label (see dataset.labels)",
}


def run_job(job: Job, *, in_sweep: bool = False, time_limit: float | None = None) -> Result:
    """Run a job, and write nothing. A job of a sweep leaves its dataset's tables to the sweep.

    If clustering takes longer than `time_limit`, the whole process ends.
    """
    if mismatch := job.mismatch():
        raise UserError(mismatch)
    check_analyses(job)
    if job.is_trial:
        return _Trial(job)
    with figures_as_in(job.params):
        return _run(job, in_sweep, time_limit)


def _run(job: Job, in_sweep: bool, time_limit: float | None) -> Result:
    result = Result(record := new_record(job))
    result.job, timed = job, partial(_timed, record, in_sweep)
    with timed("dataset"):
        dataset = result.dataset = load_dataset(job.dataset)
    with timed("graph"):
        graph = result.graph = build_graph(job.graph, dataset)
        if job.clusterer.uses in ("weights", "distances"):
            with calling(job.graph):
                getattr(graph, job.clusterer.uses)  # lazy, but the graph's cost
    with (
        peak_memory(record.memory) if in_sweep else nullcontext(),  # it resets a figure that a caller may be reading
        timed("clusterer"),
        deadline(time_limit) if time_limit else nullcontext(),
    ):
        clustering = cluster(job, graph)
    _describe(result)
    _take(clustering, result)

    findings = Findings(clustering.metrics, clustering.curves, clustering.tables, warnings=clustering.warnings)
    check_names(job.clusterer, findings)
    if not in_sweep:
        findings |= account_of(job.dataset, dataset) | _account_of_graph(result)
    result.tables = findings.tables
    analyses = _analyses(result, in_sweep)
    with timed("analyses"):
        for analysis in (each for each in analyses if "clusters" in each.gives):
            _attempt(_analyse, analysis, result)
    with timed("metrics"):
        for metric in _chosen(job.metrics, "metric", result):
            _attempt(_score, metric, result)
    findings.enter_in(record)
    with timed("analyses"):
        for analysis in (each for each in analyses if "clusters" not in each.gives):
            _attempt(_analyse, analysis, result)
    if graph.is_ready("weights"):  # a method that uses distances alone never pays for the edges
        record.counts["edges"] = graph.weights.nnz // 2
        record.digests["edges"] = digest_edges(graph)
    record.ended = time.time()
    record.hide_secrets()
    return result


class _Trial(Result):
    """The scores that a job lists. Its graph is clustered only if one of them asks, which a held-out score does not."""

    def __init__(self, job: Job) -> None:
        super().__init__(Record(params=job.params))
        self.job, self.dataset, self.tables = job, load_dataset(job.dataset), {}
        self.graph = build_graph(job.graph, self.dataset)
        for metric in job.metrics or ():
            _attempt(_score, metric, self)
        for analysis in (*(job.analyses or ()), *job.extras):
            _attempt(_analyse, analysis, self)
        self.record.hide_secrets()

    @cached_property
    def clustering(self) -> Clustering:  # type: ignore[override]
        _take(clustering := cluster(self.job, self.graph), self)
        return clustering


def check_analyses(job: Job) -> None:
    """Refuse what the job's analyses can see to be wrong before any data are read, and a missing font."""
    check_font(dict(job.figure_settings))
    for analysis in (*(job.analyses or ()), *job.extras):
        analysis.check()


def _analyses(result: Result, in_sweep: bool) -> list[Analysis]:
    job = result.job
    extras = [analysis.name for analysis in job.extras]
    listed = [analysis for analysis in _chosen(job.analyses, "analysis", result) if analysis.name not in extras]
    if job.analyses is None and not in_sweep:
        usual = (each() for each in registry().as_registered("analysis"))
        taken = [*extras, *(analysis.name for analysis in listed)]
        listed += [each for each in usual if each.name not in taken and each.in_single_run(result)]
    waiting = [*listed, *job.extras]
    waiting.sort(key=lambda each: ("clusters" not in each.gives, "names" not in each.gives, not each.gives))
    ordered = []
    while waiting:
        to_come = {gift for each in waiting for gift in each.gives}
        ordered.append(next((each for each in waiting if to_come.isdisjoint(each.needs)), waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def account_of(loader: DatasetLoader, dataset: Dataset) -> Findings:
    """Return the tables that a loader's dataset carries."""
    return check_names(loader, Findings(tables=dataset.tables, captions=dataset.captions))


def _account_of_graph(result: Result) -> Findings:
    with calling(builder := result.job.graph):
        given = builder.tables(result.dataset, result.graph)
    tables = {name: table for name, (table, _) in given.items()}
    captions = {name: caption for name, (_, caption) in given.items()}
    return check_names(builder, Findings(tables=tables, captions=captions))


def recluster(job: Job, data: Dataset | Graph) -> tuple[Graph, Clustering]:
    """Build and cluster as a job does, on other data such as `dataset.sample(rows)`, or on a graph already built."""
    graph = data if isinstance(data, Graph) else build_graph(job.graph, data)
    return graph, cluster(job, graph)


def cluster(job: Job, graph: Graph) -> Clustering:
    """Cluster a graph with the job's clusterer, seed and `match_k`."""
    if graph.canonical:
        return cluster(job, graph.canonical[0]).in_order(graph.canonical[1])

    def once(clusterer: Clusterer) -> Clustering:
        clusterer = job.wrapped(clusterer)
        graph.looked_at.clear()
        with calling(clusterer, graph):
            clustering = expect(clusterer, clusterer.cluster(graph, np.random.default_rng(job.seed)), Clustering)
        if len(clustering) != len(graph):
            raise plugin_error(clusterer, f"returned {len(clustering):,} labels for {len(graph):,} nodes")
        clustering.warnings += _ignored(job.clusterer, graph)
        return clustering

    progress(f"Clustering {len(graph):,} nodes ({job.clusterer.name})")
    if job.match_k is None or job.clusterer.granularity is None:
        return once(job.clusterer)
    name = job.clusterer.granularity.parameter
    # Jobs that differ only in their seed need not repeat the search of a method that ignores it.
    whole = job.wrapped(job.clusterer)
    search = (type(job.clusterer), fingerprint(whole), job.match_k, job.seed if whole.seeded else None)
    found: list[float] = graph.memo(search, list)
    if found:
        value, clustering = found[0], once(job.clusterer.with_values(**{name: found[0]}))
    else:
        value, clustering = match_k(job.clusterer, job.match_k, once)
        found.append(value)
    clustering.metrics |= {job.clusterer.granularity.found_as: value, "k_reached": clustering.n_found}
    if clustering.n_found != job.match_k:
        clustering.warnings += (f"match_k={job.match_k} was not reached: the nearest was {clustering.n_found}.",)
    return clustering


def _ignored(clusterer: Clusterer, graph: Graph) -> tuple[str, ...]:
    """Say what the graph has that a clusterer has not looked at: not now, nor for what it kept from an earlier job."""
    method = tuple(repr(part if isinstance(part, Adapter) else type(part)) for part in clusterer.parts())
    seen: set[str] = graph.memo(("looked at by", method), set)
    seen |= graph.looked_at
    ignored = [words for view, words in EXTRAS.items() if graph.has(view) and view not in seen]
    return (f"clusterer={clusterer.name} ignores {listing(ignored)}.",) if ignored and not clusterer.draws_on() else ()


def random_stream(seed: int, name: str) -> np.random.Generator:
    """Return the generator for one component, so that its draws depend on the seed alone."""
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def _describe(result: Result) -> None:
    record, dataset, graph = result.record, result.dataset, result.graph
    record.counts = {name: int(count) for name, count in dataset.counts.items()}
    if dataset.documents is not None:
        record.counts = {"records_read": len(dataset), **record.counts, "documents": len(dataset)}
    record.counts["nodes"] = len(graph)
    if graph.arcs is not None:
        record.counts["arcs"] = graph.arcs.nnz
    if graph.sides is not None:
        record.counts["second_side"] = int(graph.sides.sum())
    if graph.features is not None:
        record.counts["features"] = graph.features.shape[1]
    _record_facts(result.job.dataset, "dataset", dataset.facts, record)
    _record_facts(result.job.graph, "graph", graph.facts, record)
    record.inputs = [*dataset.notes, *graph.notes]
    record.warnings += [*dataset.warnings, *graph.warnings]
    if graph.reference is not None:
        record.counts["labelled_nodes"] = graph.reference.count()
        record.inputs.append(f"{graph.reference.count():,} of {len(graph):,} nodes have a reference label.")
    elif getattr(result.job.dataset, "labels", None):
        record.warnings.append(f"The reference labels name none of the graph's nodes, which are {graph.node_kind}.")
    if result.job.clusterer.ignores_weights and np.ptp(graph.weights.data if graph.weights.nnz else [0]):
        record.warnings.append(f"clusterer={result.job.clusterer.name} ignores the weights of the graph's edges.")
    record.digests["dataset"] = dataset.digest


def _record_facts(component: Component, step: str, facts: Mapping[str, Any], record: Record) -> None:
    """Keep them as the folder will give them back, so that a fresh run and a stored one are described alike."""
    try:
        record.facts[step] = json.loads(json.dumps(dict(facts), allow_nan=False, default=lambda number: number.item()))
    except (AttributeError, TypeError, ValueError):
        raise plugin_error(component, "gave facts that JSON cannot hold") from None


def _take(clustering: Clustering, result: Result) -> None:
    """Make these the run's clusters."""
    result.clustering, graph = clustering, result.graph
    result.clusters = graph.nodes.to_frame().with_columns(cluster=clustering.with_noise())
    if graph.frequency is not None:
        result.clusters = result.clusters.with_columns(frequency=graph.frequency)
    if clustering.noise.any():
        result.record.counts["noise"] = int(clustering.noise.sum())
    result.record.flags = flags(graph, clustering)
    result.record.digests["clusters"] = digest_clusters(clustering)


def _chosen(listed: tuple | None, kind: str, result: Result) -> list:
    if listed is not None:
        return list(listed)
    defaults = (component() for component in registry().as_registered(kind))
    fitting = (each for each in defaults if not _lack(each, result))
    return [each for each in fitting if each.by_default(result.graph) or each.name in result.job.clusterer.described_by]


def _lack(component: Component, result: Result) -> str | None:
    there = {result.dataset.holds, *result.record.given}
    lacking = (need for need in component.needs if need not in there and not result.graph.has(need))
    return next((_LACKING.get(need, f"neither the graph nor an analysis gives {need}") for need in lacking), None)


def _attempt(work: Callable[[Any, Result], None], component: Component, result: Result) -> None:
    """Do a metric's or an analysis's work, or record why it has no value."""
    try:
        if lack := _lack(component, result):
            raise Undefined(lack)
        with calling(component, result.graph):
            work(component, result)
    except Undefined as reason:
        result.record.missing[component.name] = str(reason)


def _score(metric: Metric, result: Result) -> None:
    progress(f"Scoring ({metric.name})")
    value = metric.score(result.graph, result.clustering)
    if not isinstance(value, Real):
        raise plugin_error(metric, f"returned a {type(value).__name__}, not a number")
    note = metric.note(result.graph)
    Findings({metric.name: float(value)}, notes=[note] if note else []).enter_in(result.record)


def _analyse(analysis: Analysis, result: Result) -> None:
    if analysis.gives and set(analysis.gives) <= set(result.record.given):
        return
    progress(f"Analysing ({analysis.name})")
    findings = check_names(analysis, analysis.analyse(result, random_stream(result.job.seed, analysis.name)))
    for other, found in result.record.found.items():
        for name in sorted({*findings.tables, *findings.figures}.intersection(found["exhibits"])):
            raise UserError(f"The analyses {other} and {analysis.name} both give '{name}'. List one of them.")
    result.record.given += [gift for gift in analysis.gives if gift not in result.record.given]
    if findings.clustering is not None:
        result.record.facts["clusterer"] = {"sizes": result.clustering.sizes.tolist()}
        _take(findings.clustering, result)
    findings.enter_in(result.record)
    _record_facts(analysis, analysis.name, findings.facts, result.record)
    result.record.analysed.append(analysis.name)
    result.record.found[analysis.name] = findings.listed()
    result.tables = {**result.tables, **findings.tables}
    result.figures = {**result.figures, **findings.figures}


@contextmanager
def _timed(record: Record, is_compared: bool, stage: str) -> Iterator[None]:
    start = time.perf_counter()
    with warm_up(imports=is_compared) as paid_once:
        yield
    record.seconds[stage] = round(record.seconds.pop(stage, 0) + time.perf_counter() - start - paid_once(), 4)
    record.seconds["warm_up"] = round(record.seconds.pop("warm_up", 0) + paid_once(), 4)
