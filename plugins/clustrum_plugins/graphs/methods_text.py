"""How the graphs of terms and of documents were built, for a methods section."""

from clustrum import Result
from clustrum.helpers import counted, listing, views_used
from clustrum_plugins.corpus import with_shares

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
    fields = list(run.facts("graph").get("fields", ()))
    if len(fields) == 1 and fields[0].startswith("phrases"):
        return "phrases"
    if len(fields) == 1 and fields[0].endswith("s"):
        return "cited references" if fields == ["references"] else fields[0].removeprefix("distinct_").replace("_", " ")
    return "terms"


def stand_in(run: Result) -> list[tuple[str, str]]:
    """Return the usual field and the one that stood in for it, if one did."""
    facts = run.facts("graph")
    return [(facts["wanted"], facts["stand_in"].replace("_", " "))] if "stand_in" in facts else []


def describe_vocabulary(run: Result, prefix: int | None = None) -> list[str]:
    """Say how the terms were changed, and how many documents have them."""
    sentences = [f"The records had no {wanted}, so their {used} were used instead." for wanted, used in stand_in(run)]
    facts = run.facts("graph")
    if prose := facts.get("cut_at_punctuation"):
        sentences.append(f"Each {prose} was cut into terms at its punctuation.")
    if term_noun(run) == "phrases" or "phrases" in facts.get("fields", ()):
        sentences.append(
            "Terms were the stemmed phrases of up to five words that stand by themselves, between stop words or "
            "punctuation, in the corpus's titles or keywords."
        )
    if variants := facts.get("variants"):
        sentences.append(
            f"We merged {counted(variants, 'variants')} into their commonest forms, by hyphenation, number, British "
            "or American spelling, and acronyms that the corpus defines."
        )
    if "works" in facts:
        sentences.append(
            f"The {facts['spellings']:,} spellings of cited references were matched to "
            f"{counted(facts['works'], 'works')} by identifier, or by first author and year with volume and page, "
            "title or source."
        )
    if facts.get("replaced") or facts.get("dropped"):
        sentences.append(f"A thesaurus replaced {facts['replaced']:,} of the terms and removed {facts['dropped']:,}.")
    if prefix:
        sentences.append(f"Codes were cut to their first {counted(prefix, 'characters')}.")
    for field, held in facts.get("fields", {}).items():
        what = (
            field.replace("_", " ")
            if field.endswith("s") or field.startswith("phrases")
            else f"values of the field {field}"
        )
        what = what.removeprefix("distinct ")
        sentences.append(f"We found {held['terms']:,} different {what} in {counted(held['documents'], 'documents')}.")
    if searched := with_shares(facts.get("search_terms", {})):
        sentences.append(f"The search terms gave no links; with their share of those documents, they were {searched}.")
    return sentences


def describe_links(
    run: Result, nodes: str, shared: str, weight: str, min_count: int, threshold: float, distance: str
) -> list[str]:
    """Define the edges and the distances, each only if the run used them."""
    sentences, views = [], views_used(run)
    uses_edges = "weights" in views or run.params.get("graph.largest_component")
    weak = f" Edges of weight {threshold:g} or less were dropped." if threshold else ""
    if uses_edges and weight == "context":
        facts = run.facts("graph")
        few = f" Pairs that shared fewer than {min_count} {shared} were dropped." if min_count > 1 else ""
        sentences.append(
            f"Each was described by the mean TF-IDF vector of its documents' {listing(facts['context'], None)} (up to "
            "2,000 word stems), less the corpus's mean and averaged with its neighbours' vectors, and linked to the "
            f"{facts['neighbours']:,} nearest by their squared cosine, halved where only one chose the other."
            f"{few}{weak}"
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
