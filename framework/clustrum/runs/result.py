"""The Result of one run, fresh from the pipeline or read from its folder."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustrum.base.errors import UserError
from clustrum.drawing.static import draw_map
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

    `clusters` has a row a node, in the graph's order: `node`, `cluster`, and `frequency` for terms.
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
        converted = self.graph.to_igraph()
        for column in self.node_attributes().drop("node"):
            converted.vs[column.name] = column.to_list()
        return converted

    def to_networkx(self) -> networkx.Graph:
        """Return the graph, with each node's `cluster` and each edge's `weight`. NetworkX must be installed."""
        try:
            import networkx
        except ImportError:
            raise UserError("NetworkX is not installed. Run: pip install networkx") from None

        converted = networkx.Graph()
        for row in self.node_attributes().iter_rows(named=True):
            converted.add_node(row.pop("node"), **{name: value for name, value in row.items() if value is not None})
        lower, higher, weight = self.graph.edges()
        names = self.graph.nodes
        converted.add_weighted_edges_from(zip(names.gather(lower), names.gather(higher), weight.tolist(), strict=True))
        return converted

    def plot(self, **options: Any) -> Figure:
        """Return a map of the clusters. The options are those of `clustrum.draw_map`."""
        return draw_map(self.graph, self.clustering, **options)
