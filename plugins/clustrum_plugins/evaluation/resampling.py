"""Repeating a run on a sample of its documents, so that its settings mean there what they do on the whole."""

import hashlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import (
    Clusterer,
    Clustering,
    Dataset,
    Graph,
    GraphBuilder,
    Job,
    Result,
    UserError,
    build_graph,
    progress,
    recluster,
)
from clustrum.helpers import reused, term_keys
from clustrum_plugins.corpus import TermGraph, cooccurrences

# What a dataset keeps of its samples for the other jobs of a sweep: some hundreds of megabytes, or the latest alone.
KEPT_CELLS, KEPT_ITEMS = 8_000_000, 400
CELLS_A_DOCUMENT = 350
Labeller = Callable[[Graph, int], np.ndarray]


class Resample(NamedTuple):
    """The `places` of the nodes that a sample has, and their `labels` in it; or its `refusal` to be clustered.

    The labels have a row for each level, if the sample was clustered at several.
    """

    places: np.ndarray
    labels: np.ndarray
    refusal: str | None = None


@dataclass(frozen=True)
class Original:
    """A job, and what it made of all the documents."""

    job: Job
    dataset: Dataset
    graph: Graph
    clustering: Clustering | None  # None for a trial that has not been run on the whole

    def rows_by_id(self) -> np.ndarray:
        """Return the documents' rows in an order that does not depend on the order of the records."""
        return self.dataset.memo("rows by id", lambda: self.dataset.names.arg_sort().to_numpy())

    def repeat_on(self, rows: np.ndarray, seed: int, *, keep_sample: bool = False) -> tuple[Graph, Clustering]:
        """Build and cluster on these documents. With `keep_sample`, other graphs of them need not read them again."""
        graph = self.graph_on(rows, keep_sample=keep_sample)
        return graph, self.cluster(graph, seed)

    def graph_on(self, rows: np.ndarray, *, keep_sample: bool = False) -> Graph:
        """Build the graph of these documents."""
        drawn = hashlib.sha256(rows.tobytes()).digest()

        def build() -> Graph:
            builder = self.builder_for(len(rows) / len(self.dataset))
            if not keep_sample:
                return build_graph(builder, self.dataset.sample(rows))
            return build_graph(builder, _reuse(self.dataset, drawn, lambda: self.dataset.sample(rows), _dataset_cells))

        return self._built(drawn, build)

    def repeat(self, key: Hashable, build: Callable[[], Graph], seed: int) -> tuple[Graph, Clustering]:
        """Cluster the graph of a sample or an altered copy of the documents, which `key` identifies."""
        graph = self._built(key, build)
        return graph, self.cluster(graph, seed)

    def _built(self, key: Hashable, build: Callable[[], Graph]) -> Graph:
        # The whole graph stands for the content of the builder's files, which may be edited between two runs.
        return _reuse(self.dataset, (key, self.graph.memo("identity", object)), build, _graph_cells)

    def resamples(
        self, turns: int, rng: np.random.Generator, label: Labeller, kept_as: tuple[Result, str] | None = None
    ) -> Iterator[Resample]:
        """Yield what `label` makes of the graph of each of so many bootstrap samples, given a seed.

        kept_as: the run that this is, and a name for `label`, so that a corrected review need not repeat them.
        """
        graph, are_nodes = self.graph, self.graph.node_kind == "documents"
        population = match_names(graph.nodes, self.dataset.names) if are_nodes else self.rows_by_id()

        def labelled(drawn: np.ndarray, seed: int) -> list[pl.DataFrame]:
            if are_nodes and (sample := graph.resampled(drawn)) is not None:
                places = drawn
            else:
                places = _places(sample := self.graph_on(population[drawn]), graph, population[drawn])
            return [pl.DataFrame({"place": places, "labels": label(sample, seed).T}).filter(places >= 0)]

        for turn in range(turns):
            progress(f"Resampling ({turn + 1} of {turns})")
            drawn = rng.integers(len(population), size=len(population))
            drawn = np.sort(drawn) if graph.node_kind == "terms" else np.unique(drawn)  # a paper is at most one node
            seed = int(rng.integers(2**32))
            compute = partial(labelled, drawn, seed)
            try:
                [found] = reused(kept_as[0], (kept_as[1], population, drawn, seed), compute) if kept_as else compute()
            except UserError as error:
                yield Resample(drawn[:0], drawn[:0], str(error))
            else:
                yield Resample(found["place"].to_numpy(writable=True), found["labels"].to_numpy().T.copy())

    def cluster(self, sample: Graph, seed: int) -> Clustering:
        """Cluster the graph of a sample as coarsely as the whole was."""
        return recluster(replace(self.job, clusterer=self._clusterer_for(sample), seed=seed, match_k=None), sample)[1]

    def builder_for(self, share: float) -> GraphBuilder:
        """Return the builder, with its thresholds in proportion to a sample that has this share of the documents."""
        return self.job.graph.for_sample(share, self.dataset, self.graph)

    def _clusterer_for(self, sample: Graph) -> Clusterer:
        """Return the job's clusterer, as coarse or fine as it was on the whole."""
        clusterer, granularity = self.job.clusterer, self.job.clusterer.granularity
        if granularity is None:
            return clusterer
        name = granularity.parameter
        found = {} if self.clustering is None else self.clustering.metrics
        value = found.get(granularity.found_as, clusterer.flat_values()[name])
        if value is not None and granularity.coarsest is None:
            # A sample falls into more parts, each of which uses up a cluster of a method that follows the links.
            more_parts = _count_parts(sample, clusterer.uses) - _count_parts(self.graph, clusterer.uses)
            value = min(len(sample), max(min(int(value), 2), int(value) + more_parts))
        return clusterer.with_values(**{name: value})


def resamples(result: Result, turns: int, rng: np.random.Generator) -> Iterator[Resample]:
    """Yield a run's clusters on each of so many bootstrap samples of its documents."""
    original = Original(result.job, result.dataset, result.graph, result.clustering)
    return original.resamples(
        turns, rng, lambda sample, seed: original.cluster(sample, seed).labels, kept_as=(result, "bootstrap")
    )


def _places(sample: Graph, whole: Graph, rows: np.ndarray) -> np.ndarray:
    """Return the place in the whole graph of each node of a resample, or -1."""
    if not whole.has("incidence"):
        return match_names(sample.nodes, whole.nodes)
    return sample.memo("places in the whole", lambda: match_terms(sample, whole.nodes, whole.incidence[rows]))


def match_terms(sample: Graph, names: pl.Series, incidence: sparse.csr_array) -> np.ndarray:
    """Return the place among `names` of each node of a sample, or -1. `incidence` has the sample's rows of them."""
    places = match_names(term_keys(sample.nodes), term_keys(names))
    lost = np.flatnonzero(places < 0)
    free = np.setdiff1d(np.arange(len(names)), places)
    if len(lost) and len(free):
        # A cited work may go by another spelling in a sample. It is known by the documents that hold it.
        marks = np.random.default_rng(0).integers(2**40, size=incidence.shape[0])
        twins: dict[int, list[int]] = {}
        for place, mark in zip(free.tolist(), (marks @ incidence)[free].tolist(), strict=True):
            twins.setdefault(mark, []).append(place)
        places[lost] = [(twins.get(mark) or [-1]).pop() for mark in (marks @ sample.incidence)[lost].tolist()]
    return places


def match_names(names: pl.Series, among: pl.Series) -> np.ndarray:
    """Return the place of each name among the others, or -1."""
    numbered = among.alias("name").to_frame().with_row_index("place").unique("name", keep="first")
    found = names.alias("name").to_frame().join(numbered, "name", "left", maintain_order="left")
    return found["place"].cast(pl.Int64).fill_null(-1).to_numpy(writable=True)


def _count_parts(graph: Graph, view: str) -> int:
    """Return the number of unconnected parts that a method sees, where thinner evidence could make more of them."""
    from scipy.sparse.csgraph import connected_components

    if not graph.has("incidence") or view == "incidence":
        return 1
    links = graph.weights if view == "weights" else cooccurrences(graph)
    return graph.memo(("number of parts", view), lambda: connected_components(links, directed=False)[0])


def _dataset_cells(sample: Dataset) -> int:
    assert sample.documents is not None
    return len(sample) * sample.documents.width


def _graph_cells(graph: Graph) -> int:
    if not graph.has("incidence"):  # it holds its neighbours, and what each document says
        return CELLS_A_DOCUMENT * len(graph)
    every = TermGraph.of(graph).all_terms  # of which its nodes may be a small part
    return 2 * every.incidence.nnz + 4 * len(every) + 4 * graph.weights.nnz


def _reuse(dataset: Dataset, key: Hashable, make: Callable[[], Any], cells: Callable) -> Any:
    kept: dict[Hashable, tuple[Any, int]] = dataset.memo("samples", dict)
    if key in kept:
        kept[key] = kept.pop(key)  # the most recent stands last
    else:
        made = make()
        kept[key] = made, cells(made)
    while len(kept) > 1 and (len(kept) > KEPT_ITEMS or sum(size for _, size in kept.values()) > KEPT_CELLS):
        del kept[next(iter(kept))]
    return kept[key][0]
