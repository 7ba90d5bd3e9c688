"""A run's clusters, as all that report on them see them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

from clustrum import Result, Undefined, name_clusters
from clustrum_plugins.evaluation.stability import GRADES
from clustrum_plugins.numerics import membership, places_of


@dataclass(frozen=True)
class Clusters:
    """Each cluster's name, papers and stability.

    names: as `clustrum.name_clusters` gives them. is_named: the name was given, and is no list of leading members.
    of_papers: each document's cluster, or -1. Where the nodes are terms, it is the cluster that has most of the
        paper's, and on a tie the smaller and more specific one.
    grades: "stable", "doubtful" or "unstable", or null where the run has not tested it.
    is_unrelated: it is a likely false hit of the search, and should make no headline.
    """

    names: pl.Series
    is_named: np.ndarray
    of_papers: np.ndarray
    grades: pl.Series
    is_unrelated: np.ndarray

    @classmethod
    def of(cls, result: Result) -> Clusters:
        """Describe a run whose nodes are papers or their terms, or raise Undefined."""
        if result.papers is None:
            raise Undefined("the data are not records")
        graph, labels, of_papers = result.graph, result.clustering.labels, np.full(len(result.papers), -1)
        if graph.node_kind == "documents":
            of_papers[places_of(graph.nodes, result.papers["id"])] = labels
        elif graph.has("incidence") and graph.incidence.shape[0] == len(of_papers):
            held = (graph.incidence @ membership(labels)).tocoo()
            order = np.lexsort((held.col, held.data))  # the last stands
            of_papers[held.row[order]] = held.col[order]
        else:
            raise Undefined("the graph's nodes are neither papers nor their terms (see graph=text)")
        names, tables = name_clusters(result)["name"], result.tables
        named = tables["cluster_name"]["cluster"].to_numpy() if "cluster_name" in tables else np.empty(0)
        untested = pl.repeat(None, len(names), dtype=pl.Enum(GRADES), eager=True)
        grades = tables["cluster_stability"]["grade"] if "cluster_stability" in tables else untested
        strays = tables["unrelated"]["theme"].to_numpy() if "unrelated" in tables else np.empty(0)
        numbers = np.arange(len(names))
        return cls(names, np.isin(numbers, named), of_papers, grades, np.isin(numbers, strays))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> np.ndarray:
        """Each cluster's number of papers."""
        return np.bincount(self.of_papers + 1, minlength=len(self) + 1)[1:]

    @property
    def is_unstable(self) -> np.ndarray:
        """Which clusters are too unstable to interpret."""
        return self.grades.eq_missing(GRADES[-1]).to_numpy()

    @property
    def marked_names(self) -> pl.Series:
        """The names for a figure, which is read without the tables."""
        marks = np.select([self.is_unrelated, self.is_unstable], ["(unrelated) ", "(unstable) "], "")
        return pl.Series(marks) + self.names
