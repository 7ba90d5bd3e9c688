"""The Result of one run, fresh from the pipeline or read from its folder."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from clustrum.base.errors import UserError
from clustrum.drawing.static import draw_map
from clustrum.drawing.style import PALETTE
from clustrum.runs.job import Job
from clustrum.runs.record import Record
from clustrum.values.clustering import Clustering
from clustrum.values.dataset import Dataset
from clustrum.values.graph import Graph

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas
    import polars as pl
    from matplotlib.figure import Figure


class Result:
    """One run: its record, its three values, and what the analyses added.

    `clusters` has a row a node, in the graph's order: `node`, `cluster` (-1 for noise), and `frequency` for
    terms. For a graph, an array or a frame of points given in Python, that order is the caller's.
    A result that was read from a folder loads these on first use. Only its `dataset` needs the data.
    """

    job: Job
    dataset: Dataset
    graph: Graph
    clustering: Clustering
    clusters: pl.DataFrame
    tables: Mapping[str, pl.DataFrame]

    def __init__(self, record: Record, folder: Path | None = None) -> None:
        self.record = record
        self.folder = folder
        self.figures: Mapping[str, Figure] = {}

    def __repr__(self) -> str:
        scores = ", ".join(f"{name}={value:.4g}" for name, value in self.metrics.items())
        return f"Result({self.params.get('clusterer')}: {scores if self.finished else self.record.error})"

    @property
    def finished(self) -> bool:
        """Whether the run gave clusters. If not, `record.error` says why."""
        return self.record.status == "finished"

    @property
    def params(self) -> dict[str, Any]:
        """The job's flat parameters."""
        return self.record.params

    @property
    def metrics(self) -> dict[str, float]:
        """The scores that have a value. `record.missing` gives the reason for each of the others."""
        return self.record.metrics

    @property
    def papers(self) -> pl.DataFrame | None:
        """The documents, if the data are records. A stored run has only those of their fields that a page shows."""
        return self.dataset.documents

    @property
    def labels(self) -> np.ndarray:
        """Each node's cluster, or -1 for noise, in the order of `keys`."""
        return self.clusters["cluster"].to_numpy()

    @property
    def keys(self) -> list[Any]:
        """Each node as the caller knows it: a NetworkX node, a row's number or index, or else its name."""
        names = self.clusters["node"]
        if self.record.in_memory:
            with suppress(UserError):  # a stored run has only the names
                if self.dataset.keys is not None:
                    known = dict(zip(self.dataset.names, self.dataset.keys, strict=True))
                    return [known.get(name, name) for name in names]
        return names.to_list()

    @property
    def partition(self) -> pl.DataFrame:
        """`clusters` as the scores see it, with each node of noise a cluster of its own."""
        has_noise = "noise" in self.record.counts
        return self.clusters.with_columns(cluster=self.clustering.labels) if has_noise else self.clusters

    @property
    def palette(self) -> Sequence[str]:
        """The clusters' colours: the usual ones, unless the table `cluster_name` has a `colour` for each."""
        table = self.tables.get("cluster_name")
        if table is None or not {"cluster", "colour"} <= set(table.columns):
            return PALETTE
        colours = table.sort("cluster")["colour"].cast(str).str.extract("^#[0-9A-Fa-f]{6}$", 0).drop_nulls()
        return colours.to_list() if len(colours) == self.clustering.n_clusters else PALETTE

    def facts(self, step: str) -> dict[str, Any]:
        """Return the values that a step recorded of what it did: "dataset", "graph", or an analysis by its name."""
        return self.record.facts.get(step, {})

    def node_attributes(self) -> pl.DataFrame:
        """Return `clusters`, and where known each node's `caption` and `reference` label."""
        texts = {"caption": self.graph.captions, "reference": self.graph.reference}
        return self.clusters.with_columns(**{name: column for name, column in texts.items() if column is not None})

    def to_pandas(self) -> pandas.DataFrame:
        """Return `clusters` as a pandas frame."""
        return self.clusters.to_pandas()

    def to_igraph(self) -> igraph.Graph:
        """Return the graph, with each node's `name` and `cluster` and each edge's `weight`."""
        converted = self.graph.to_igraph(directed=True)
        for column in self.node_attributes().drop("node"):
            converted.vs[column.name] = column.to_list()
        return converted

    def to_networkx(self) -> networkx.Graph:
        """Return the graph, with each node's `cluster` and each edge's `weight`. NetworkX must be installed."""
        try:
            import networkx
        except ImportError:
            raise UserError("NetworkX is not installed. Run: pip install networkx") from None

        converted = networkx.DiGraph() if self.graph.has("arcs") else networkx.Graph()
        keys = self.keys
        for key, row in zip(keys, self.node_attributes().drop("node").iter_rows(named=True), strict=True):
            converted.add_node(key, **{name: value for name, value in row.items() if value is not None})
        edges = zip(*(part.tolist() for part in self.graph.edges(directed=True)), strict=True)
        converted.add_weighted_edges_from((keys[one], keys[other], weight) for one, other, weight in edges)
        return converted

    def plot(self, **options: Any) -> Figure:
        """Return a map of the clusters. The options are those of `clustrum.draw_map`."""
        return draw_map(self.graph, self.clustering, **{"palette": self.palette, **options})
