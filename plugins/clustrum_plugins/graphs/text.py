"""The graph of papers whose text is alike."""

from __future__ import annotations

from dataclasses import dataclass

from clustrum import Dataset, Graph, GraphBuilder, Result, parameter
from clustrum.helpers import counted, listing, views_used
from clustrum_plugins.toolkit.wording import noted


@dataclass(frozen=True)
class Text(GraphBuilder):
    """Link each paper to those whose title, keywords and abstract are most like its own.

    Papers are compared by the cosine of their stemmed words and pairs of words, weighted by TF-IDF. Copyright lines
    and the headings of structured abstracts are ignored. A paper with too little text is left out, and named.
    The search is exact up to about 10,000 abstracts, and pruned beyond.
    """

    name = "text"
    reads = ("documents",)

    fields: tuple[str, ...] = parameter(
        ("title", "keywords", "abstract"), help="The columns that hold the text. Title and keywords count twice."
    )
    k: int | None = parameter(
        None,
        minimum=1,
        help="Neighbours of each paper; more give broader clusters. By default up to 60, by their number.",
    )

    def check(self, dataset: Dataset) -> None:
        from clustrum_plugins.graphs.text_building import check_fields

        check_fields(dataset, self.fields, are_typed=self.fields != self.parameters()["fields"].default)

    def build(self, dataset: Dataset) -> Graph:
        from clustrum_plugins.graphs.text_building import text_graph

        self.check(dataset)
        return text_graph(dataset, self.fields, self.k)

    def node_noun(self) -> str:
        return "papers"

    def methods_text(self, run: Result) -> str:
        read = noted(run.record.inputs, r"^Each paper is linked to the ([\d,]+) most alike in (.*)\.$")[0]
        doubled = [name for name in ("title", "keywords") if name in read[2]]
        twice = f" ({listing(doubled)} counted twice)" if doubled else ""
        sentences = [
            f"Each paper was represented by the words and word pairs of its {read[2]}{twice}, after removing copyright "
            "lines, section headings and stop words, and Snowball stemming. Terms in more than half of the papers or "
            "fewer than three (two, among fewer than 200 papers) were dropped; the others were weighted by the "
            "logarithm of their frequency and the square root of their inverse document frequency."
        ]
        for short in noted(run.record.warnings, r"^Left out for too little text: ([\d,]+) "):
            sentences.append(f"We left out {counted(int(short[1].replace(',', '')), 'papers')} with too little text.")
        if "weights" in views_used(run):
            sentences.append(
                f"Each paper was linked to its {read[1]} nearest by cosine similarity, and shared a weight of 1 among "
                "them in proportion to the squared cosines; an edge had the sum of the shares from its two ends."
            )
        if "distances" in views_used(run):
            sentences.append("The distance between two papers was one less their cosine.")
        return " ".join(sentences)
