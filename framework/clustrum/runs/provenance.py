"""Identifying a job, its code and its clusters, so that a result is reused only when nothing has changed."""

import hashlib
import platform
from functools import cache
from importlib import metadata
from typing import Any

from clustrum.base.files import digest_of
from clustrum.base.processes import this_place
from clustrum.plugin.registry import Entry, registry
from clustrum.plugin.sources import digest_source
from clustrum.runs.analysis import Analysis
from clustrum.runs.inputs import digest_inputs, fingerprint, load_dataset
from clustrum.runs.job import LISTS, Job
from clustrum.runs.record import Record
from clustrum.values.clustering import Clustering
from clustrum.values.graph import Graph

LIBRARIES = ("clustrum", "numpy", "scipy", "polars", "igraph", "numba")


def new_record(job: Job) -> Record:
    """Return the record of a job that starts now."""
    digests = input_digests(job) | {"code": digest_code(job)}
    record = Record(key=job_key(job), title=job.title, params=job.params, versions=versions(job), digests=digests)
    record.in_memory, record.place = job.dataset._held is not None, this_place()
    return record


def input_digests(job: Job) -> dict[str, str]:
    """Return the digests of what the job's graph is built from, and of all its components with their files."""
    return {
        "graph": digest_inputs(job.graph, _digest_held(job) or fingerprint(job.dataset)),
        "files": digest_of([fingerprint(component) for component in job.components()]),
    }


def job_key(job: Job) -> str:
    """Return a digest of the job's parameters, the content of its files and the versions of its code."""
    content = [fingerprint(component) for component in job.components()]
    content += [type(component).__qualname__ for component in job.parts() if not registry().origin(component)]
    return digest_of([job.params, content, _digest_held(job), versions(job)])


def _digest_held(job: Job) -> str | None:
    return None if job.dataset._held is None else load_dataset(job.dataset).digest


def has_same_code(record: Record, job: Job) -> bool:
    """Say whether the source of a job's plugins is what made a record."""
    return record.digests.get("code") == digest_code(job)


def versions(job: Job) -> dict[str, str]:
    """Return the versions of the libraries, and of the plugins that the job names or may use by default."""
    entries = [registry().origin(component) for component in job.parts()] + _defaults(job)
    others = {name: version for component in job.parts() for name, version in component.depends_on().items()}
    return _library_versions() | {entry.package: entry.version for entry in entries if entry} | others


def _defaults(job: Job) -> list[Entry]:
    """An analysis that runs only when it is named has no part in other jobs, so editing it reruns none of them."""
    entries = [entry for key, kind in LISTS.items() if getattr(job, key) is None for entry in registry().entries(kind)]
    described_by = {name for part in job.clusterer.parts() for name in getattr(part, "described_by", ())}
    return [entry for entry in entries if _may_join(entry.component) or entry.component.name in described_by]


def _may_join(component: Any) -> bool:
    hooks = ("by_default", "in_single_run")
    return component.kind == "metric" or any(getattr(component, each) is not getattr(Analysis, each) for each in hooks)


def digest_code(job: Job) -> str:
    """Return a digest of the source of the components that a job names or may use by default."""
    registered = {entry.component: True for entry in _defaults(job)}
    registered |= {type(component): registry().origin(component) is not None for component in job.parts()}
    return digest_of(sorted({digest_source(each, is_registered=known) for each, known in registered.items()}))


@cache
def _library_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in LIBRARIES}


def digest_clusters(clustering: Clustering) -> str:
    """Return a digest that is equal for equal partitions of one graph."""
    return hashlib.sha256(clustering.labels.astype("<i4").tobytes()).hexdigest()[:32]


def digest_edges(graph: Graph) -> str:
    """Return a cheap digest of a graph's weights, rounded so that it holds on another processor."""
    return digest_of([graph.weights.nnz, f"{graph.weights.data.sum():.7g}"])
