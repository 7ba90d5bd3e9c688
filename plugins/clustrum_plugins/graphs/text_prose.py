"""The graph of text in a methods section."""

from collections.abc import Mapping
from pathlib import PurePath

from clustrum import Result
from clustrum.helpers import counted, listing, views_used
from clustrum_plugins.corpus import CLOSE, COMMONEST_SHARE, FIELD_WEIGHTS, PAIR_WEIGHT, POWERS
from clustrum_plugins.graphs.text_model import EIGHT_BIT_NETWORKS

ALWAYS_EXACT = 1000  # papers; among so few, the search for neighbours can afford every term of an abstract


def describe_text_graph(run: Result, model: str | None, model_share: float) -> str:
    """Say how the papers were represented, which were left out, and how they were linked."""
    facts = run.facts("graph")
    k, fields, least = facts["neighbours"], listing(facts["text_fields"], None), facts["min_frequency"]
    doubled = [name for name in FIELD_WEIGHTS if name in facts["text_fields"]]
    sentences = [
        f"Each paper was represented by the words and word pairs of its {fields}"
        + (f" ({listing(doubled)} counted twice)" if doubled else "")
        + ", after removal of copyright lines, section headings and stop words, and Snowball stemming. Terms in "
        f"fewer than {least} papers or in over {COMMONEST_SHARE:.0%} were dropped, and those in more than half were "
        "faded out. A term's weight was 1 plus the natural logarithm of its frequency in the paper, times the square "
        "root of its smoothed inverse document frequency (1 less the logarithm of its share of the papers), and for a "
        f"pair {PAIR_WEIGHT} times that."
    ]
    if model:
        name = PurePath(model).name if PurePath(model).is_absolute() else model.partition("@")[0]
        named = f"the sentence-embedding model {name} ({_model_details(run.record.versions)})"
        if model_share == 1:
            sentences = [f"Each paper was represented by the centred embedding of its {fields} in {named}."]
        else:
            sentences.append(
                f"The same text was embedded with {named}. The cosines of the centred embeddings and those of the "
                f"terms were scaled to equal spread and averaged, with a weight of {model_share:g} for the former."
            )
    if short := facts.get("too_little_text"):
        sentences.append(f"We left out {counted(short, 'papers')} with too little text.")
    if "weights" in views_used(run):
        close = min(CLOSE, (k + 1) // 2)
        alike = f", the nearest {close} counting alike" if close > 1 else ""
        sentences.append(
            f"Each paper was linked to its {k:,} nearest by cosine similarity, and shared a weight of 1 among them by "
            f"their cosines to the power {POWERS[bool(model)]}{alike}. An edge had the "
            "sum of its two shares, divided by the geometric mean of the total weights at its ends."
        )
        if run.record.counts["nodes"] > ALWAYS_EXACT:
            sentences.append("Where a paper's terms were very common, its nearest were shortlisted by its rarer ones.")
    if "distances" in views_used(run):
        sentences.append("The distance between two papers was one less their cosine.")
    return " ".join(sentences)


def _model_details(versions: Mapping[str, str]) -> str:
    details = [f"revision {versions['model'][:12]}"]
    if file := versions.get("model_file"):  # earlier runs recorded only the revision
        details.append(f"{file}, with weights quantised to 8 bits" if file in EIGHT_BIT_NETWORKS else file)
        details.append(f"{versions['model_pooling']} pooling of at most {versions['model_tokens']} tokens")
    return "; ".join(details)
