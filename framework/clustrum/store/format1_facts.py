"""The facts of a run of format 1, which stored only sentences. Their wording is fixed for good."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from clustrum.runs.record import Record

Facts = dict[str, dict[str, Any]]


def _number(text: str | None) -> int:
    return int((text or "0").replace(",", ""))


def _names(listed: str) -> list[str]:
    return re.split(", | and ", listed)


def _shares(listed: str) -> dict[str, float]:
    return {name: int(share) / 100 for name, share in re.findall(r"(.+?) \((\d+)%\)(?:; |$)", listed)}


def _weighted(listed: str) -> list[str]:
    return [each.partition(" ")[0] for each in listed.split(", ")]


_N = r"([\d,]*\d)"
_PATHS = rf" is estimated from the paths that start at {_N} of"
# The step, its sentence, and for each group of that the fact and how to read it. A sentence with no group is a flag.
_SENTENCES: list[tuple[str, str, dict[str, Callable[[Any], Any]]]] = [
    ("dataset", " were gathered into ", {"gathered": bool}),
    ("dataset", rf"^Of these, {_N} shared no identifier", {"merged_by_title": _number}),
    ("dataset", rf"^Kept the .+, and left out {_N}(?:, {_N} of)?", {"other_years": _number, "undated": _number}),
    ("graph", r"^The records have no (\w+), so the field '(.+)' is used", {"wanted": str, "stand_in": str}),
    ("graph", r"^The field '(.+)' is prose", {"cut_at_punctuation": str}),
    ("graph", rf"^Merged {_N} variants? in spelling", {"variants": _number}),
    ("graph", rf"^Matched {_N} spellings of references to {_N}", {"spellings": _number, "works": _number}),
    ("graph", rf"thesaurus's .* rules, {_N} replace a term, {_N} drop", {"replaced": _number, "dropped": _number}),
    ("graph", r"^Search terms, which link nothing: (.+)\.$", {"search_terms": _shares}),
    ("graph", rf"^The graph keeps the {_N} that occur in (\d+)", {"kept": _number, "min_frequency": _number}),
    ("graph", rf"^The graph keeps the {_N} commonest", {"kept": _number}),
    ("graph", rf"^Each is linked to the {_N} whose .* alike in (.+) \(", {"neighbours": _number, "context": _names}),
    ("graph", rf"^The {_N} in more than [\d,]+ documents are ignored", {"too_common": _number}),
    (
        "graph",
        rf"^Each paper is linked to the {_N} most alike in (.*), by terms of at least (\d+)",
        {"neighbours": _number, "text_fields": _names, "min_frequency": _number},
    ),
    ("graph", rf"^Left out for too little text: {_N}", {"too_little_text": _number}),
    ("graph", "^The weights were taken as [Ep]-values", {"logarithms": bool}),
    ("graph", rf"^Repeated or reversed pairs merged: {_N}", {"repeats": _number}),
    ("graph", rf"^Loops left out: {_N}", {"loops": _number}),
    ("graph", rf"^Pairs of weight zero left out: {_N}", {"zeros": _number}),
    ("graph", "compare the nodes' neighbourhoods", {"by_neighbours": bool}),
    ("graph", "^Documents were compared with the weights: (.+)", {"attributes": _weighted}),
    ("graph", "^The reference labels come from (.+), so it was not", {"withheld": _names}),
    ("cluster_graph", f"^The betweenness that labels the clusters{_PATHS}", {"sampled": _number}),
    ("vertex_measures", f"^Betweenness{_PATHS}", {"sampled": _number}),
    ("small_world", f"^The mean path length{_PATHS}", {"sampled": _number}),
    ("atoms", rf"too large to decompose whole.* leading {_N} nodes", {"leading": _number}),
    ("bootstrap", r"^(\d+) of \d+ resamples are left out", {"refused": _number}),
    ("quick_bootstrap", r"^(\d+) of \d+ resamples are left out", {"refused": _number}),
]


def facts_of(record: Record) -> Facts:
    """Return what the steps of a run would record today."""
    sentences = [*record.inputs, *record.notes, *record.warnings]
    facts: Facts = defaultdict(dict)

    def found(pattern: str) -> list[re.Match[str]]:
        return [match for sentence in sentences if (match := re.search(pattern, sentence))]

    for step, pattern, readers in _SENTENCES:
        for match in found(pattern):
            texts = match.groups() or [match[0]]
            facts[step] |= {name: read(text) for (name, read), text in zip(readers.items(), texts, strict=True)}
    formats = Counter[str]()
    for read in found(rf"^Read {_N} records? from (?:[\d,]+ files|.+) \(([^()]+)\)(?:\.$|: )"):
        formats[read[2]] += _number(read[1])
    facts["dataset"] |= {
        "formats": dict(formats),
        "queries": [match[1] for match in found(r" was fetched with the query (.+)\.$")],
        "weights": list(dict.fromkeys(match[1] or "" for match in found(r", (?:unweighted|weighted by '(.*)')"))),
    }
    facts["graph"]["fields"] = {
        match[2]: {"documents": _number(match[1]), "terms": _number(match[3])}
        for match in found(rf"^{_N} of [\d,]+ documents have (.+): {_N} distinct")
    }
    for step in ("bursts", "periods"):
        if terms := re.search(r"The terms are (.*?)\.$", record.captions.get(step, "")):
            facts[step]["terms"] = terms[1]
    return dict(facts)
