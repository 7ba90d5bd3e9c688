"""The networks that a review maps, and how each is built."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from clustrum import Dataset, Graph, Job, UserError, build_graph

LEAST_COVERAGE = 0.1  # of the records, below which a map would not be of this corpus
_BY_MEMBERS = ("bootstrap", "structure")
_BY_SUBJECT = ("subjects", *_BY_MEMBERS)  # where the members' own names, such as "Roy 1993", do not tell it
EXPORT = {
    "keywords": "Export the authors' keywords too.",
    "authors": "Export the authors too.",
    "institutions": "Export the authors' addresses or affiliations too.",
    "countries": "Export the authors' addresses or affiliations too.",
}


@dataclass(frozen=True)
class Network:
    """`field` is what the records must have, and `settings` are those of its job.

    `leading` is the table whose first note also leads the page.
    """

    title: str
    field: str
    settings: Mapping[str, Any]
    analyses: tuple[str, ...] = _BY_MEMBERS
    leading: str | None = None

    @property
    def filed(self) -> tuple[str, ...]:
        """Its members are shown, as a ranking, unless the description has ranked them or they are papers."""
        is_ranking = self.settings.get("graph.field") in ("keywords", "cited_authors", "cited_sources")
        return () if is_ranking else ("members", "historiograph_papers")

    def graph_of(self, job: Job, dataset: Dataset) -> Graph:
        """Return its graph, or say what to export."""
        from clustrum_plugins.corpus import EXPORTING_REFERENCES, Corpus, cut_references

        corpus = Corpus(dataset)
        filled = int(corpus.filled(self.field).sum())
        if filled < LEAST_COVERAGE * len(dataset):
            held = f"Only {filled:,} of the {len(dataset):,} records have" if filled else "The records have no"
            raise UserError(f"{held} {self.field}. {EXPORT.get(self.field, EXPORTING_REFERENCES)}")
        if self.field == "references" and (cut := cut_references(corpus.documents)):
            raise UserError(cut)
        return build_graph(job.graph, dataset)


def _cited(field: str, top: int) -> dict[str, Any]:
    return _signed(field, top) | {"graph.weight": "cosine", "graph.min_frequency": 2}


def _signed(field: str, top: int) -> dict[str, Any]:
    # Each paper gives the same weight in all, however many signed it.
    return {"graph": "cooccurrence", "graph.field": field, "graph.weight": "document", "graph.top": top}


_COUPLING = {"graph": "coupling", "graph.field": "references", "graph.min_count": 2, "graph.max_frequency": 200}
_COUPLING |= {"graph.neighbours": 100}  # so that the edges grow only as the papers do
_AUTHORS = _signed("distinct_authors", 300) | {"analysis.subjects.rename": False}
NETWORKS = {
    "keywords": Network("Keywords", "keywords", {"graph": "cooccurrence", "graph.field": "keywords"}),
    "cocitation": Network("Co-cited works", "references", _cited("references", 300), _BY_SUBJECT, "clusters"),
    "cited_authors": Network("Co-cited authors", "references", _cited("cited_authors", 200), _BY_SUBJECT),
    "cited_sources": Network("Co-cited sources", "references", _cited("cited_sources", 150), _BY_SUBJECT),
    "coupling": Network("Coupling", "references", _COUPLING, _BY_SUBJECT),
    "citation": Network(
        "Direct citation",
        "references",
        {"graph": "citation", "graph.directed": False},
        (*_BY_SUBJECT, "main_path"),
        "main_path",
    ),
    "authors": Network("Co-authors", "authors", _AUTHORS, _BY_SUBJECT),
    "institutions": Network("Institutions", "institutions", _signed("distinct_institutions", 200)),
    "countries": Network("Countries", "countries", _signed("countries", 100), leading="pairs"),
}
