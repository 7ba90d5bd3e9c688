"""The graph of documents that cite one another."""

from __future__ import annotations

from dataclasses import dataclass

from clustrum import Dataset, Graph, GraphBuilder, Result, parameter
from clustrum.helpers import views_used
from clustrum_plugins.graphs.given import DIRECTION_KEPT


@dataclass(frozen=True)
class DirectCitation(GraphBuilder):
    """Link each document to those of the corpus that it cites (direct citation).

    References are matched to documents by DOI, by a database's number, or by author, year and place of publication.
    Every citation weighs the same, and distances are Jaccard's between neighbourhoods. Its arcs lead from the
    citing to the cited, and `analyses=[main_path]` follows them.
    """

    name = "citation"
    reads = ("documents",)

    largest_component: bool = parameter(True, help="Keep only the documents of the largest connected component.")
    directed: bool = parameter(True, before=False, help="Keep the direction, for Infomap and modularity.")

    def build(self, dataset: Dataset) -> Graph:
        from clustrum_plugins.graphs.citation_building import citation_graph

        return citation_graph(dataset, self.largest_component, self.directed)

    def node_noun(self) -> str:
        return "papers"

    def methods_text(self, run: Result) -> str:
        kept = " Only the largest connected component was kept." if self.largest_component else ""
        text = f"References were matched to the documents, and two documents were linked if one cites the other.{kept}"
        text += f" {DIRECTION_KEPT}" if self.directed else ""
        if "distances" in views_used(run):
            text += " The distance between two was the Jaccard distance of their neighbourhoods, each including itself."
        return text
