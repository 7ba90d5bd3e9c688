"""The graph of documents that share references or terms."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from clustrum import Dataset, Graph, GraphBuilder, Result, parameter
from clustrum_plugins.graphs.cooccurrence import (
    CLEAN_HELP,
    SEARCH_HELP,
    Distance,
    Weight,
)

if TYPE_CHECKING:
    from clustrum_plugins.corpus import Vocabulary


@dataclass(frozen=True)
class Coupling(GraphBuilder):
    """Link documents that share references (bibliographic coupling) or other terms.

    The weights are those of cooccurrence, with c the terms that two documents share and x, y the lengths of their
    lists; `document` gives a term held by m documents 1/(m(m-1)) for each pair of them. A term in m documents
    links all their pairs, so in a large corpus set `neighbours` or `max_frequency`. The limit is 50 million pairs.
    """

    name = "coupling"
    reads = ("documents",)
    vocabulary = ("field", "thesaurus", "clean", "search_terms")

    field: str | tuple[str, ...] | None = parameter(
        None, help="What documents share: any column, or a list of them. By default references, or else keywords."
    )
    weight: Weight = parameter("cosine", help="How shared terms become edge weights.")
    distance: Distance = parameter(
        "jaccard", help="For methods that use distances. It counts all shared terms, whatever the edge thresholds."
    )
    max_frequency: int | None = parameter(None, minimum=2, help="Ignore terms that more documents than this hold.")
    min_count: int = parameter(1, minimum=1, help="Link documents that share this many terms.")
    threshold: float = parameter(0.0, minimum=0, help="Keep edges whose weight is strictly above this.")
    thesaurus: str | None = parameter(None, file=True, help="Synonyms and stop terms, as for cooccurrence.")
    clean: bool = parameter(True, before=False, help=CLEAN_HELP)
    search_terms: tuple[str, ...] | None = parameter(None, before=None, help=SEARCH_HELP)
    neighbours: int | None = parameter(
        None, minimum=1, before=None, help="Keep only each document's links to so many others, the nearest by cosine."
    )

    def _words(self, dataset: Dataset) -> Vocabulary:
        from clustrum_plugins.corpus import USUAL_FIELDS, Choice, vocabulary_of

        chosen = {name: getattr(self, name) for name in Coupling.vocabulary}
        return vocabulary_of(dataset, Choice(**chosen, usual=("references", *USUAL_FIELDS)))

    def tables(self, dataset: Dataset, graph: Graph) -> dict[str, tuple[Any, str]]:
        from clustrum_plugins.corpus import accounts

        words = self._words(dataset)
        return accounts(dataset, graph, words.terms, words.searched, words.merges)

    def check(self, dataset: Dataset) -> None:
        self._words(dataset)

    def build(self, dataset: Dataset) -> Graph:
        from clustrum_plugins.graphs.building import Links, document_graph

        links = Links(self.weight, self.distance, self.min_count, self.threshold, self.neighbours)
        return document_graph(dataset, self._words(dataset), links, self.max_frequency)

    def node_noun(self) -> str:
        return "papers"

    def title_remark(self, run: Result) -> str:
        from clustrum_plugins.graphs.methods_text import stand_in

        return "".join(f"linked by shared {used}, not {wanted}" for wanted, used in stand_in(run))

    def shared_files(self) -> Mapping[str, Any]:
        from clustrum_plugins.corpus import shared_thesaurus

        return shared_thesaurus(self.thesaurus)

    def methods_text(self, run: Result) -> str:
        from clustrum_plugins.graphs.methods_text import describe_links, describe_vocabulary, term_noun

        noun = term_noun(run)
        sentences = describe_vocabulary(run)
        if common := run.facts("graph").get("too_common"):
            sentences.append(f"Those in more than {self.max_frequency:,} documents ({common:,}) were ignored.")
        means = "bibliographic coupling" if noun == "cited references" else f"their shared {noun}"
        sentences.append(f"A graph of the documents was built by {means}.")
        sentences += describe_links(run, "documents", noun, self.weight, self.min_count, self.threshold, self.distance)
        if self.neighbours:
            sentences.append(
                f"A link was kept if it was among the {self.neighbours:,} with the largest cosine of either document."
            )
        return " ".join(sentences)
