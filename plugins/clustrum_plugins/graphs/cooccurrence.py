"""The graph of terms that occur in the same documents."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from clustrum import Dataset, Graph, GraphBuilder, Result, parameter

if TYPE_CHECKING:
    from clustrum_plugins.corpus import Terms, Vocabulary

Weight = Literal["count", "document", "equivalence", "association", "cosine", "jaccard", "inclusion"]
Distance = Literal["jaccard", "matching"]
CLEAN_HELP = (
    "Merge keywords and phrases that differ in hyphens, number or British and American spelling, or by an acronym "
    "that the corpus defines. Codes, names and references are never touched."
)
SEARCH_HELP = "Terms that link nothing; [] for none. By default the cleaned keywords that stand in much of the corpus."


@dataclass(frozen=True)
class Cooccurrence(GraphBuilder):
    """Link terms, such as keywords, codes, authors or references, that occur in the same documents.

    With c the documents that two terms share and x, y their frequencies, the weights are: count c; equivalence
    c²/xy; association c/xy; cosine c/√xy; jaccard c/(x+y-c); inclusion c/min(x,y); and document, in which a
    document of m terms gives each of its pairs 1/(m(m-1)). Counts favour frequent terms, and association rare ones.
    The weight context instead links each term to those whose documents have the most similar text.
    A term left without edges stays, alone. Time grows with the sum of the documents' squared lengths. Limits:
    10,000 kept terms in a document, and 50 million pairs.
    """

    name = "cooccurrence"
    reads = ("documents",)
    provides = ("incidence",)
    vocabulary = ("field", "thesaurus", "prefix", "clean", "search_terms")

    field: str | tuple[str, ...] | None = parameter(
        None,
        help="keywords, codes, authors, distinct_authors (initials joined to a given name), references, "
        "cited_authors, cited_sources, title, abstract, any column, or a list of them. By default keywords, or "
        "the evident terms of a corpus that has none.",
    )
    weight: Literal["auto", "context", Weight] = parameter(
        "auto",
        help="How edges are weighted. auto is context for 30 to 5,000 free keywords or phrases with no edge "
        "threshold, and otherwise cosine.",
    )
    distance: Distance = parameter(
        "jaccard", help="For methods that use distances. It counts all co-occurrences, whatever the edge thresholds."
    )
    min_frequency: int | None = parameter(
        None,
        minimum=1,
        help="Keep terms that occur in this many documents. By default from 1 to 5, by the size of the vocabulary, "
        "and 1 for codes.",
    )
    min_count: int = parameter(1, minimum=1, help="Link terms that share this many documents.")
    threshold: float = parameter(0.0, minimum=0, help="Keep edges whose weight is strictly above this.")
    prefix: int | None = parameter(
        None, minimum=1, help="Cut codes to this many characters, such as 2 or 3 for the upper levels of the MSC."
    )
    thesaurus: str | None = parameter(
        None, file=True, help="A table of `label` and `replace by`, as in VOSviewer. An empty replacement drops a term."
    )
    names: str | None = parameter(None, file=True, help="A table of names for the codes: a code, then its name.")
    largest_component: bool = parameter(
        False, before=False, help="Keep only the terms of the largest connected component, after the edge thresholds."
    )
    clean: bool = parameter(True, before=False, help=CLEAN_HELP)
    search_terms: tuple[str, ...] | None = parameter(None, before=None, help=SEARCH_HELP)
    top: int | None = parameter(
        None, minimum=1, before=None, help="Keep only so many of the commonest terms. Ties go by the alphabet."
    )

    def node_noun(self) -> str:
        field = self.field[0] if isinstance(self.field, tuple) and len(self.field) == 1 else self.field
        known: tuple[str, ...] = ("keywords", "codes", "authors", "references", "cited_authors", "cited_sources")
        known += ("institutions", "countries", "distinct_authors", "distinct_institutions", "distinct_sources")
        return str(field).removeprefix("distinct_").replace("_", " ") if field in known else "terms"

    def title_remark(self, run: Result) -> str:
        from clustrum_plugins.graphs.methods_text import stand_in

        return "".join(f"({used}, as the records have no {wanted})" for wanted, used in stand_in(run))

    def terms(self, dataset: Dataset) -> Terms:
        words = self._words(dataset)
        return words.terms.select(~words.searched)

    def tables(self, dataset: Dataset, graph: Graph) -> dict[str, tuple[Any, str]]:
        from clustrum_plugins.corpus import accounts

        words = self._words(dataset)
        return accounts(dataset, graph, words.terms, words.searched, words.merges)

    def _words(self, dataset: Dataset) -> Vocabulary:
        from clustrum_plugins.corpus import Choice, vocabulary_of

        return vocabulary_of(dataset, Choice(**{name: getattr(self, name) for name in Cooccurrence.vocabulary}))

    def for_sample(self, share: float, dataset: Dataset, graph: Graph) -> GraphBuilder:
        def scaled(least: int) -> int:
            return max(1, round(least * share))

        threshold, weight = self.threshold, graph.facts["weight"]
        match weight:  # the other weights are ratios of like quantities
            case "count":
                threshold = scaled(math.floor(threshold) + 1) - 1
            case "document":
                threshold *= share
            case "association":
                threshold /= share
        if (least := self.min_frequency) is None:  # the default depends on the data: take the whole's
            assert graph.frequency is not None
            frequency = self._words(dataset).terms.frequency
            least = int(frequency[frequency < graph.frequency.min()].max(initial=0)) + 1
        least, together = scaled(least), scaled(self.min_count)
        return self.with_values(min_frequency=least, min_count=together, threshold=threshold, weight=weight)

    def check(self, dataset: Dataset) -> None:
        self._words(dataset)

    def build(self, dataset: Dataset) -> Graph:
        from clustrum_plugins.graphs.building import Cut, Links, term_graph

        links = Links(self.weight, self.distance, self.min_count, self.threshold)
        cut = Cut(self.min_frequency, self.top, self.largest_component)
        return term_graph(dataset, self._words(dataset), links, cut, self.names)

    def shared_files(self) -> Mapping[str, Any]:
        from clustrum_plugins.corpus import shared_thesaurus

        return shared_thesaurus(self.thesaurus)

    def methods_text(self, run: Result) -> str:
        from clustrum_plugins.graphs.methods_text import describe_links, describe_vocabulary, term_noun

        noun, facts = term_noun(run), run.facts("graph")
        kept, by_context = "all of them", "context" in facts
        if "min_frequency" in facts:
            kept = f"the {facts['kept']:,} {noun} that occur in at least {facts['min_frequency']} documents"
        elif "kept" in facts:
            kept = f"the {facts['kept']:,} commonest {noun}"
        weight = "context" if by_context else self.weight.replace("auto", "cosine")
        sentences = [
            *describe_vocabulary(run, self.prefix),
            f"A {'' if by_context else 'co-occurrence '}graph was built of {kept}.",
            *describe_links(run, noun, "documents", weight, self.min_count, self.threshold, self.distance),
        ]
        if self.largest_component:
            sentences.append("Only the largest connected component was kept.")
        own_labels = run.params.get("dataset.labels") or "dataset.files" not in run.params
        if noun == "codes" and run.record.counts.get("labelled_nodes") and not own_labels:
            sentences.append("Each code's top-level class served as its reference label.")
        return " ".join(sentences)
