"""How the graphs of terms and of documents were built, for a methods section."""

from pathlib import Path

from clustrum import Result
from clustrum.helpers import counted, views_used
from clustrum_plugins.toolkit.wording import noted

_WEIGHTS = {
    "count": "the number of shared {shared}",
    "document": "fractional counting, in which each shared {one} with m {nodes} adds 1/(m(m-1))",
    "equivalence": "the equivalence coefficient c²/(xy)",
    "association": "the association strength c/(xy)",
    "cosine": "the cosine c/√(xy)",
    "jaccard": "the Jaccard index c/(x+y-c)",
    "inclusion": "the inclusion index c/min(x, y)",
}
_DISTANCES = {"jaccard": "Jaccard", "matching": "simple-matching"}


def term_noun(run: Result) -> str:
    """Return what the terms are, from the fields that were used, which need not be those asked for."""
    fields = [field for _, field, _ in _fields(run)]
    if len(fields) == 1 and fields[0].startswith("phrases"):
        return "phrases"
    if len(fields) == 1 and fields[0].endswith("s"):
        return "cited references" if fields == ["references"] else fields[0].removeprefix("distinct_").replace("_", " ")
    return "terms"


def stand_in(run: Result) -> list[tuple[str, str]]:
    """Return the usual field and the one that stood in for it, if one did."""
    found = noted(run.record.inputs, r"^The records have no (\w+), so the field '(.+)' is used")
    return [(match[1], match[2].replace("_", " ")) for match in found]


def describe_vocabulary(run: Result, thesaurus: str | None, prefix: int | None = None) -> list[str]:
    """Say how the terms were changed, and how many documents have them."""
    sentences = [f"The records had no {wanted}, so their {used} were used instead." for wanted, used in stand_in(run)]
    for prose in noted(run.record.warnings, r"^The field '(.+)' is prose"):
        sentences.append(f"Each {prose[1]} was cut into terms at its punctuation.")
    if any(field.startswith("phrases") for _, field, _ in _fields(run)):
        sentences.append(
            "Terms were the stemmed phrases of up to five words that stand by themselves, between stop words or "
            "punctuation, in the corpus's titles or keywords."
        )
    for variants in noted(run.record.inputs, r"^Merged ([\d,]+ variants?) in spelling"):
        sentences.append(
            f"We merged {variants[1]} into their commonest forms, by hyphenation, number, British or American "
            "spelling, and acronyms that the corpus defines."
        )
    for works in noted(run.record.inputs, r"^Matched ([\d,]+) spellings of references to ([\d,]+ works?)"):
        sentences.append(
            f"The {works[1]} spellings of cited references were matched to {works[2]} by identifier, or by first "
            "author and year with volume and page, title or source."
        )
    for rules in noted(run.record.inputs, r"thesaurus's .* rules, ([\d,]+) replace a term, ([\d,]+) drop"):
        name = Path(thesaurus or "").name
        if rules.groups() != ("0", "0"):
            sentences.append(f"A thesaurus ({name}) replaced {rules[1]} of the terms and removed {rules[2]}.")
    if prefix:
        sentences.append(f"Codes were cut to their first {counted(prefix, 'characters')}.")
    for covered, field, distinct in _fields(run):
        what = (
            field.replace("_", " ")
            if field.endswith("s") or field.startswith("phrases")
            else f"values of the field {field}"
        )
        sentences.append(f"Of the documents, {covered} had {what} ({distinct} distinct, ignoring case).")
    for searched in noted(run.record.inputs, r"^Search terms, which link nothing: (.+)\.$"):
        sentences.append(
            f"The search terms gave no links; with their share of those documents, they were {searched[1]}."
        )
    return sentences


def describe_links(
    run: Result, nodes: str, shared: str, weight: str, min_count: int, threshold: float, distance: str
) -> list[str]:
    """Define the edges and the distances, each only if the run used them."""
    sentences, views = [], views_used(run)
    uses_edges = "weights" in views or run.params.get("graph.largest_component")
    weak = f" Edges of weight {threshold:g} or less were dropped." if threshold else ""
    for context in (
        noted(run.record.inputs, r"^Each is linked to the ([\d,]+) whose .* alike in (.+) \(") if uses_edges else ()
    ):
        few = f" Pairs that shared fewer than {min_count} {shared} were dropped." if min_count > 1 else ""
        sentences.append(
            f"Each was described by the mean TF-IDF vector of its documents' {context[2]} (up to 2,000 word stems), "
            "less the corpus's mean and averaged with its neighbours' vectors, and linked to the "
            f"{context[1]} nearest by their squared cosine, halved where only one chose the other.{few}{weak}"
        )
    if uses_edges and weight != "context":
        formula = _WEIGHTS[weight].format(shared=shared, one=shared.removesuffix("s"), nodes=nodes)
        if "c/" in formula or "c²" in formula:
            formula += f", where c is the number of shared {shared}, and x and y are the two totals"
        linked = f"Two {nodes} were linked if they shared at least {counted(min_count, shared)}"
        sentences.append(f"{linked}, with edges weighted by {formula}.{weak}")
    if "distances" in views:
        sentences.append(f"The distance between two {nodes} was the {_DISTANCES[distance]} distance of their {shared}.")
    return sentences


def _fields(run: Result) -> list[tuple[str, ...]]:
    found = noted(run.record.inputs, r"^([\d,]+) of [\d,]+ documents have (.+): ([\d,]+) distinct")
    return [match.groups() for match in found]
