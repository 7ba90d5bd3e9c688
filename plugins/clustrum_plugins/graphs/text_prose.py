"""The graph of text in a methods section."""

from pathlib import PurePath

from clustrum import Result
from clustrum.helpers import listing, views_used
from clustrum_plugins.toolkit.text.space import CLOSE, FIELD_WEIGHTS, PAIR_WEIGHT, least_holders
from clustrum_plugins.toolkit.wording import noted


def describe_text_graph(run: Result, model: str | None, model_share: float) -> str:
    """Say how the papers were represented, which were left out, and how they were linked."""
    k, fields = noted(run.record.inputs, r"^Each paper is linked to the ([\d,]+) most alike in (.*)\.$")[0].groups()
    doubled = [name for name in FIELD_WEIGHTS if name in fields]
    sentences = [
        f"Each paper was represented by the words and word pairs of its {fields}"
        + (f" ({listing(doubled)} counted twice)" if doubled else "")
        + ", after removal of copyright lines, section headings and stop words, and Snowball stemming. Terms in more "
        f"than half of the papers or in fewer than {least_holders(run.record.counts['nodes'])} were dropped; the "
        "others were weighted by the logarithm of their frequency and the square root of their inverse document "
        f"frequency, and pairs by a further {PAIR_WEIGHT}."
    ]
    if model:
        name = PurePath(model).name if PurePath(model).is_absolute() else model.partition("@")[0]
        named = f"the sentence-embedding model {name} (revision {run.record.versions['model'][:12]})"
        if model_share == 1:
            sentences = [f"Each paper was represented by the centred embedding of its {fields} in {named}."]
        else:
            sentences.append(
                f"The same text was embedded with {named}. The cosines of the centred embeddings and those of the "
                f"terms were scaled to equal spread and averaged, with a weight of {model_share:g} for the former."
            )
    for short in noted(run.record.warnings, r"^Left out for too little text: ([\d,]+ papers?) "):
        sentences.append(f"We left out {short[1]} with too little text.")
    if "weights" in views_used(run):
        sentences.append(
            f"Each paper was linked to its {k} nearest by cosine similarity, and shared a weight of 1 among them by "
            f"their {'cubed' if model else 'squared'} cosines, the nearest {CLOSE} counting alike. An edge had the sum "
            "of its two shares, divided by the geometric mean of the total weights at its ends."
        )
    if "distances" in views_used(run):
        sentences.append("The distance between two papers was one less their cosine.")
    return " ".join(sentences)
