"""graph=attributes: documents compared by a weighted mean of their attributes' similarities."""

import math
from dataclasses import dataclass
from typing import Any, Literal, Self

from clustrum import Dataset, Graph, GraphBuilder, Result, UserError, parameter
from clustrum.helpers import counted, listing, views_used
from clustrum_plugins.papers.fris_tax.citation import MANSUROVA_2016
from clustrum_plugins.papers.fris_tax.rules import MOST_EDITS, Rule

MAX_DOCUMENTS = 200_000  # comparing all their pairs takes a quarter of an hour or more

# Each attribute, with the parameters besides its weight that say how it is compared.
ATTRIBUTES = {
    "authors": ("authors_match", "max_edits", "lists"),
    "title": ("title_match", "max_edits"),
    "keywords": ("keywords_match", "max_edits", "lists"),
    "abstract": ("abstract_match",),
    "codes": (),
    "venue": (),
    "year": (),
    "text": ("rank", "text_fields"),
}


def _weight(default: float, of: str) -> float:
    return parameter(default, minimum=0, help=f"The weight of {of}.")


@dataclass(frozen=True)
class Attributes(GraphBuilder):
    """Link documents by their authors, title, keywords, abstract, codes, venue, year and text.

    The similarity is a weighted mean of a score from 0 to 1 for each attribute, and the distance is 1 minus it. A
    weight of 0 leaves an attribute out, as does a corpus that lacks it or takes its reference labels from it. `text`
    is not in the paper: it is the cosine between documents in a TF-IDF space of low rank. Ranks near the number of
    groups are worth trying, and experiment=fris_tax searches all of these. Costs n^2 steps for each attribute.
    """

    name = "attributes"
    prose_name = "a weighted mean of their attributes' similarities"
    citation = MANSUROVA_2016
    reads = ("documents",)

    authors: float = _weight(1.0, "shared authors")
    title: float = _weight(0.0, "matching titles")
    keywords: float = _weight(1.0, "shared keywords")
    abstract: float = _weight(0.0, "matching abstracts")
    codes: float = _weight(1.0, "sharing any code, such as UDC or MSC")
    venue: float = _weight(0.0, "appearing in the same journal or series")
    year: float = _weight(0.0, "appearing in the same year")
    text: float = _weight(3.0, "the cosine in the text space")
    authors_match: Literal["exact", "levenshtein"] = parameter("exact", help="How two authors' names match.")
    title_match: Literal["exact", "levenshtein", "words"] = parameter(
        "words", help="How titles match. `words` is the Jaccard index of their words."
    )
    keywords_match: Literal["exact", "levenshtein"] = parameter("exact", help="How two keywords match.")
    abstract_match: Literal["exact", "words"] = parameter("words", help="How abstracts match.")
    max_edits: int = parameter(1, minimum=0, maximum=MOST_EDITS, help="The most edits of a Levenshtein match.")
    lists: Literal["share", "any"] = parameter(
        "share", help="Whether authors and keywords score the share of their items that match, or 1 for any match."
    )
    rank: int = parameter(8, minimum=2, maximum=512, help="The dimensions of the text space.")
    text_fields: tuple[str, ...] = parameter(
        ("title", "keywords", "abstract"), help="The columns whose words make the text space."
    )
    neighbours: int = parameter(
        15, minimum=1, help="How many of its most similar documents each is linked to, for methods that use edges."
    )

    def check(self, dataset: Dataset) -> None:
        from clustrum_plugins.corpus import find_field

        if len(dataset) > MAX_DOCUMENTS:
            raise UserError(
                f"graph=attributes compares all pairs, and takes at most {MAX_DOCUMENTS:,} documents, not "
                f"{len(dataset):,}. Use graph=coupling, or fewer documents."
            )
        if self.text_fields != Attributes.text_fields:
            for field in self.text_fields:
                find_field(dataset, field)
        if not self.rules(dataset):
            present = [name for name in ATTRIBUTES if self.rule(name, dataset)]
            mend = f"Give a weight to any of: {', '.join(present)}; as in graph.{present[0]}=1." if present else ""
            mend = mend or "Name columns of words with graph.text_fields=[NAME], or use graph=coupling."
            raise UserError(f"graph=attributes has nothing to compare these documents by. {mend}")

    def build(self, dataset: Dataset) -> Graph:
        from clustrum_plugins.papers.fris_tax.document_graph import document_graph
        from clustrum_plugins.papers.fris_tax.documents import Documents

        self.check(dataset)
        rules, withheld = self.rules(dataset), Documents.of(dataset).withheld
        weights = ", ".join(f"{name} {getattr(self, name):g}" for name in rules)
        notes = [f"Documents were compared with the weights: {weights}."]
        if absent := [name for name in ATTRIBUTES if getattr(self, name) and name not in {*rules, *withheld}]:
            notes.append(f"The records have no {' and no '.join(absent)}.")
        if unseen := sorted(withheld & {*ATTRIBUTES, *self.text_fields}):
            notes.append(f"The reference labels come from {unseen[0]}, so it was not compared.")
        fixed = next(each for each in (Attributes(), Attributes(venue=1, year=1), self) if each.rules(dataset))
        facts = {"attributes": list(rules), "withheld": unseen}
        return document_graph(dataset, self._weighted(dataset), fixed._weighted(dataset), self.neighbours, facts, notes)

    def _weighted(self, dataset: Dataset) -> list[tuple[Rule, float]]:
        return [(rule, getattr(self, name)) for name, rule in self.rules(dataset).items()]

    def rule(self, attribute: str, dataset: Dataset) -> Rule | None:
        """Return how an attribute is compared, or None if this corpus does not offer it."""
        from clustrum_plugins.papers.fris_tax.documents import Documents

        fields = Documents.of(dataset).usable(self.text_fields if attribute == "text" else (attribute,))
        if not fields:
            return None
        if attribute == "text":
            return Rule(fields, "text", self.rank)
        match = getattr(self, f"{attribute}_match", "exact")
        if match == "words":
            return Rule(fields, "words")
        method = self.lists if "lists" in ATTRIBUTES[attribute] else "any"
        return Rule(fields, method, self.max_edits if match == "levenshtein" else 0)

    def rules(self, dataset: Dataset) -> dict[str, Rule]:
        """Return the rule of each attribute that has a weight and that this corpus offers."""
        weighted = {name: self.rule(name, dataset) for name in ATTRIBUTES if getattr(self, name)}
        return {name: rule for name, rule in weighted.items() if rule}

    def idle_parameters(self, dataset: Dataset) -> set[str]:
        """Return the parameters that can change nothing on this corpus."""
        return _settings_of(list(ATTRIBUTES)) - _settings_of([name for name in ATTRIBUTES if self.rule(name, dataset)])

    def simplified(self, dataset: Dataset) -> Self:
        """Return the one builder that stands for all those whose graph of this corpus is the same."""
        rules = self.rules(dataset)
        weights = [getattr(self, name) for name in rules]
        divisor = math.gcd(*map(int, weights)) if all(weight.is_integer() for weight in weights) else 1
        values: dict[str, Any] = {name: getattr(Attributes, name) for name in _settings_of(list(ATTRIBUTES))}
        values |= dict.fromkeys(ATTRIBUTES, 0)
        for name, rule in rules.items():
            own = {setting: getattr(self, setting) for setting in ATTRIBUTES[name]}
            if "max_edits" in own and not rule.size:
                del own["max_edits"]
                own[f"{name}_match"] = "words" if rule.method == "words" else "exact"
            values |= own | {name: getattr(self, name) / divisor}
        return self.with_values(**values)

    def node_noun(self) -> str:
        return "papers"

    def methods_text(self, run: Result) -> str:
        used, withheld = run.facts("graph")["attributes"], run.facts("graph").get("withheld", ())
        parts = [f"{name} (weight {getattr(self, name):g}; {self._score_in_prose(name)})" for name in used]
        text = f"Documents were compared by {self.in_prose()}: {listing(parts, None)}."
        if "text" in used:
            fields = listing((field for field in self.text_fields if field not in withheld), None)
            text += (
                f" The text similarity, which is not part of the cited method, was (1 + cosine)/2 on the first "
                f"{self.rank} principal axes of the TF-IDF vectors of the {fields}, where present."
            )
        views = views_used(run)
        if "distances" in views:
            text += " The distance was 1 minus the weighted mean."
        if "weights" in views:
            nearest = counted(min(self.neighbours, run.record.counts["nodes"] - 1), "most similar documents")
            text += f" Each document was linked to its {nearest}, with the weighted mean as the edge's weight."
        return text

    def _score_in_prose(self, attribute: str) -> str:
        match = getattr(self, f"{attribute}_match", "exact")
        if attribute == "text" or match == "words":
            return "TF-IDF" if attribute == "text" else "Jaccard index of the words"
        near = match == "levenshtein" and self.max_edits
        how = f"within a Levenshtein distance of {self.max_edits}" if near else "exactly"
        if "lists" in ATTRIBUTES[attribute] and self.lists == "share":
            return f"share of the items that match {how}"
        return f"1 if {'any match' if attribute.endswith('s') else 'they match'} {how}"


def _settings_of(attributes: list[str]) -> set[str]:
    return {setting for name in attributes for setting in (name, *ATTRIBUTES[name])}
