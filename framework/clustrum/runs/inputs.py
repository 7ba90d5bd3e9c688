"""Loading datasets and building graphs, once for all the jobs that share them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from clustrum.base.errors import UserError
from clustrum.base.feedback import progress
from clustrum.base.files import digest_files, digest_of, expand_paths, from_home
from clustrum.base.machine import memory_in_use
from clustrum.plugin.component import Component
from clustrum.plugin.contract import calling, expect, plugin_error
from clustrum.plugin.kinds import DatasetLoader, GraphBuilder
from clustrum.values.dataset import Dataset
from clustrum.values.graph import Graph
from clustrum.values.matching import labels_by_node, overlaps_by_node

T = TypeVar("T")
KEPT_DATASETS, KEPT_GRAPHS = 2, 4
KEPT_MEMORY_SHARE = 0.5  # of the machine's memory or a quota in use, past which nothing older is kept

_datasets: dict[Any, Dataset] = {}
_graphs: dict[Any, Graph] = {}
_held_graphs: WeakValueDictionary[Any, Graph] = WeakValueDictionary()  # also older ones, while anyone holds them


def fingerprint(component: Component, further: Mapping[str, Any] | None = None) -> str:
    """Return a digest of a component's name and parameters, and any `further` ones. A file counts by its content."""
    values = component.values()
    for name, declared in component.parameters().items():
        if values[name] == declared.before:  # so that a new parameter leaves the digests of stored runs as they are
            del values[name]
        elif declared.wraps:
            values[name] = fingerprint(values[name])
        elif declared.file and values[name]:
            if isinstance(values[name], tuple):
                values[name] = digest_files(expand_paths(values[name]))
            elif from_home(values[name]).is_file():
                values[name] = digest_files(expand_paths([values[name]]))
    return digest_of([component.name, {**values, **(further or {})}, *sorted(component.depends_on().items())])


def load_dataset(loader: DatasetLoader) -> Dataset:
    """Return the loader's dataset, reading it only if its files or parameters are new."""
    if loader._held is not None:
        return loader._held.dataset(loader)
    digest = fingerprint(loader)

    def load() -> Dataset:
        progress("Reading the data")
        with calling(loader):
            dataset = expect(loader, loader.load(), Dataset)
        if dataset.holds != loader.holds:
            raise plugin_error(loader, f"declares that it holds {loader.holds}, but returned {dataset.holds}")
        return replace(dataset, digest=dataset.digest or digest)

    # The notes name the files, so the same content under other names is another entry.
    return _reuse(_datasets, (type(loader), repr(loader), digest), load, KEPT_DATASETS)


def build_graph(builder: GraphBuilder, dataset: Dataset) -> Graph:
    """Return the builder's graph of a dataset. That of a sample, which has no digest, is not kept."""

    def build() -> Graph:
        progress(f"Building the graph ({builder.name})")
        with calling(builder):
            graph = expect(builder, builder.build(dataset), Graph)
        if not len(graph):
            raise UserError(f"graph={builder.name} has no nodes on these data. Lower its thresholds.")
        if graph.nodes.null_count() or (graph.nodes is not dataset.names and graph.nodes.n_unique() < len(graph)):
            raise plugin_error(builder, "returned nodes whose names are missing or repeated")
        return _in_callers_order(_with_labels(graph, dataset), dataset)

    if not dataset.digest:
        return build()
    key = (digest_inputs(builder, dataset.digest), type(builder))
    if (held := _held_graphs.get(key)) is not None and not held.is_intact():
        held = None
        _graphs.pop(key, None)
    _held_graphs[key] = graph = _reuse(_graphs, key, build if held is None else lambda: held, KEPT_GRAPHS)
    return graph


def digest_inputs(builder: GraphBuilder, dataset_digest: str) -> str:
    """Return a digest of all that a graph is built from."""
    return digest_of([dataset_digest, fingerprint(builder)])


def graph_in_memory(digest: str) -> Graph | None:
    """Return the graph that was built from the inputs of this digest, if this process still has it."""
    return next((graph for key, graph in list(_held_graphs.items()) if key[0] == digest and graph.is_intact()), None)


def forget_inputs() -> None:
    """Drop the datasets and graphs that this process keeps for reuse."""
    _datasets.clear()
    _graphs.clear()
    _held_graphs.clear()


def _reuse(kept: dict[Any, T], key: Any, make: Callable[[], T], capacity: int) -> T:
    if key in kept:
        kept[key] = kept.pop(key)  # the most recent stands last
        return kept[key]
    if kept and memory_in_use() > KEPT_MEMORY_SHARE:
        kept.clear()
    while len(kept) >= capacity:
        del kept[next(iter(kept))]
    kept[key] = make()
    return kept[key]


def _with_labels(graph: Graph, dataset: Dataset) -> Graph:
    if dataset.labels is None:
        return graph
    found, overlaps = labels_by_node(graph, dataset.labels), overlaps_by_node(graph, dataset.labels)
    return graph.with_reference(found, overlaps) if found.count() or overlaps is not None else graph


def _in_callers_order(graph: Graph, dataset: Dataset) -> Graph:
    names, nodes = dataset.names, graph.nodes
    if dataset.keys is None or len(graph) != len(dataset) or graph.has("incidence") or nodes.equals(names):
        return graph
    places = names.replace_strict(nodes, np.arange(len(graph)), default=-1).to_numpy()
    return graph.in_order(places) if places.min() >= 0 else graph
