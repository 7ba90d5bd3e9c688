"""The terms whose fortunes are followed in time: keywords, or failing those the phrases of the text."""

from collections.abc import Sequence

import numpy as np

from clustrum import Result, Undefined, UserError
from clustrum_plugins.corpus import PROSE_FIELDS, Corpus, TermGraph, Terms, holds_keywords
from clustrum_plugins.review.coverage import Comparable, comparable
from clustrum_plugins.review.years import Years

LEAST_COVERAGE = 0.5  # of the papers


def subjects_in_time(
    result: Result, field: str | None, years: Years, rng: np.random.Generator
) -> tuple[Terms, str, Comparable]:
    """Return terms with a row for each document, what they are in words, and the papers that can be compared."""
    terms, what, text_fields = subjects_of(result, field)
    return terms, what, comparable(Corpus(result.dataset), years, terms.lengths > 0, noun_of(what), text_fields, rng)


def noun_of(what: str) -> str:
    """Return what terms are, without how they were got: "keywords" for "cleaned keywords"."""
    return what.removeprefix("cleaned ").removesuffix(" of the run")


def subjects_of(result: Result, field: str | None) -> tuple[Terms, str, Sequence[str]]:
    """Return the terms, what they are, and the fields of text that they were drawn from."""
    corpus = Corpus(result.dataset)
    prose = tuple(filter(corpus.has, PROSE_FIELDS))
    if field is None and result.graph.has("incidence"):
        graph = TermGraph.of(result.graph)
        return (
            graph.all_terms,
            f"{result.job.graph.node_noun()} of the run",
            [name for name in prose if name in graph.fields],
        )
    if field is None and corpus.has("keywords") and (corpus.filled("keywords").mean() >= LEAST_COVERAGE or not prose):
        field = "keywords"
    if field is not None and field != "text":
        what = field.replace("_", " ")
        return corpus.field_terms(field), f"cleaned {what}" if holds_keywords(field) else what, ()
    if not prose:
        raise Undefined("the records have no keywords, titles or abstracts: export them")
    try:
        return corpus.field_terms(prose), "phrases of titles and abstracts", prose
    except UserError:
        raise Undefined("the papers share no phrases: export more records, with their abstracts") from None
