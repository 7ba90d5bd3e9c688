"""The graph of papers whose text is alike."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from clustrum import Dataset, Graph, GraphBuilder, Result, UserError, parameter

MAX_PAPERS = 1_000_000


@dataclass(frozen=True)
class Text(GraphBuilder):
    """Link each paper to those whose title, keywords and abstract are most like its own.

    Papers are compared by the cosine of their stemmed words and pairs of words, weighted by TF-IDF. Copyright lines
    and the headings of structured abstracts are ignored. With `model`, embeddings have half of the say.
    A paper with too little text is left out, and named.
    The search is exact up to several thousand abstracts, and pruned beyond. The limit is a million papers.
    """

    name = "text"
    reads = ("documents",)
    vocabulary = ("fields",)

    fields: tuple[str, ...] = parameter(
        ("title", "keywords", "abstract"), help="The columns that hold the text. Title and keywords count twice."
    )
    k: int | None = parameter(
        None,
        minimum=1,
        help="Neighbours of each paper; more give broader clusters. By default 61 at most.",
    )
    model: str | None = parameter(
        None,
        help="A sentence-embedding model in ONNX: a folder, or OWNER/NAME[@REVISION] on the Hugging Face Hub, such as "
        "Xenova/all-MiniLM-L6-v2. Needs the extra `embeddings`.",
    )
    model_share: float = parameter(
        0.5, above=0, maximum=1, help="The model's say, against the words'. Use 1 for a multilingual model and corpus."
    )

    def depends_on(self) -> Mapping[str, str]:
        if not self.model:
            return {}
        from clustrum_plugins.graphs.text_model import find_model

        model = find_model(self.model)
        return {
            "model": model.revision,
            "model_file": model.network,
            "model_pooling": " and ".join(model.settings.poolings),
            "model_tokens": str(model.settings.most_tokens),
        }

    def check(self, dataset: Dataset) -> None:
        from clustrum_plugins.graphs.text_building import check_fields

        if len(dataset) > MAX_PAPERS:
            raise UserError(
                f"graph=text takes up to {MAX_PAPERS:,} papers. Screen these {len(dataset):,}, or sample them."
            )
        check_fields(dataset, self.fields, are_typed=self.fields != self.parameters()["fields"].default)

    def build(self, dataset: Dataset) -> Graph:
        from clustrum_plugins.graphs.text_building import text_graph

        self.check(dataset)
        return text_graph(dataset, self.fields, self.k, self.model, self.model_share)

    def for_sample(self, share: float, dataset: Dataset, graph: Graph) -> GraphBuilder:
        from clustrum_plugins.corpus import neighbours_in_sample

        return self.with_values(k=neighbours_in_sample(graph.facts["neighbours"], share))

    def node_noun(self) -> str:
        return "papers"

    def methods_text(self, run: Result) -> str:
        from clustrum_plugins.graphs.text_prose import describe_text_graph

        return describe_text_graph(run, self.model, self.model_share)
