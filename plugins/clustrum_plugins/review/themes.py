"""A run's clusters as groups of papers, under their names."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from clustrum import Result, Undefined
from clustrum_plugins.toolkit.node_order import places_of
from clustrum_plugins.toolkit.partitions.membership import membership
from clustrum_plugins.toolkit.partitions.stability import GRADES

NAMING_TERMS = 3


@dataclass(frozen=True)
class Themes:
    """`of_papers` has each document's theme, or -1. `names` has each theme's name."""

    of_papers: np.ndarray
    names: pl.Series
    is_unstable: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        """Each theme's number of papers."""
        return np.bincount(self.of_papers + 1, minlength=len(self.names) + 1)[1:]

    @property
    def marked_names(self) -> pl.Series:
        """The names for a figure, which is read without the tables."""
        return pl.Series(np.where(self.is_unstable, "(unstable) ", "")) + self.names


def clusters_of_papers(result: Result) -> np.ndarray:
    """Return each document's cluster, or -1. If these are of terms, it is the one that has most of the paper's."""
    graph, labels, of_papers = result.graph, result.clustering.labels, np.full(len(result.dataset), -1)
    if graph.node_kind == "documents":
        of_papers[places_of(graph.nodes, result.dataset.names)] = labels
    elif graph.has("incidence") and graph.incidence.shape[0] == len(of_papers):
        held = (graph.incidence @ membership(labels)).tocoo()
        order = np.lexsort((held.col, held.data))  # the last stands: on a tie, the smaller and more specific cluster
        of_papers[held.row[order]] = held.col[order]
    else:
        raise Undefined("the graph's nodes are neither papers nor their terms (see graph=text)")
    return of_papers


def themes_of(result: Result) -> Themes:
    """Return the run's clusters."""
    graph, k, of_papers = result.graph, result.clustering.n_clusters, clusters_of_papers(result)
    if graph.node_kind == "documents" or graph.frequency is None:
        names = pl.Series([f"Theme {number}" for number in range(k)])
    else:
        names = leading_terms(graph.nodes, graph.frequency, result.clustering.labels, NAMING_TERMS)
    if (given := result.tables.get("cluster_name")) is not None:
        names = names.scatter(given["cluster"], given["name"])
    grades = result.tables["cluster_stability"]["grade"] if "cluster_stability" in result.tables else None
    is_unstable = np.zeros(k, bool) if grades is None else grades.eq_missing(GRADES[-1]).to_numpy()
    return Themes(of_papers, names.alias("name"), is_unstable)


def leading_terms(terms: pl.Series, frequency: np.ndarray, labels: np.ndarray, count: int) -> pl.Series:
    """Return the most frequent terms of each cluster, as one text."""
    table = pl.DataFrame({"cluster": labels, "term": terms, "frequency": frequency})
    table = table.sort("cluster", "frequency", "term", descending=[False, True, False])
    return table.group_by("cluster", maintain_order=True).agg(pl.col("term").head(count).str.join("; "))["term"]
