"""The terms whose fortunes are followed in time: keywords, or failing those the phrases of the text."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from clustrum import Dataset, Result, Undefined
from clustrum_plugins.review.actors import has
from clustrum_plugins.review.coverage import Comparable, comparable
from clustrum_plugins.review.years import Years
from clustrum_plugins.toolkit.terms.keywords import clean_keywords, holds_keywords
from clustrum_plugins.toolkit.terms.terms import TermGraph, Terms, field_terms, ruled
from clustrum_plugins.toolkit.text.corpus import words_of
from clustrum_plugins.toolkit.text.phrases import find_phrases

LEAST_COVERAGE = 0.5  # of the papers
MOST_PHRASES, LONGEST, LEAST_PAPERS = 2000, 4, 3
LEAST_WHOLE = 0.2  # of a phrase's uses, that must be no part of a longer one


def subjects_in_time(
    result: Result, field: str | None, years: Years, rng: np.random.Generator
) -> tuple[Terms, str, Comparable]:
    """Return terms with a row for each document, what they are in words, and the papers that can be compared."""
    terms, what, text_fields = _subjects(result, field)
    having = what.removeprefix("cleaned ").removesuffix(" of the run")
    return terms, what, comparable(result.dataset, years, np.diff(terms.incidence.indptr) > 0, having, text_fields, rng)


def _subjects(result: Result, field: str | None) -> tuple[Terms, str, Sequence[str]]:
    """Return the terms, what they are, and the fields of text that they were drawn from."""
    dataset, has_text = result.dataset, has(result.dataset, "title") or has(result.dataset, "abstract")
    if field is None and isinstance(graph := result.graph, TermGraph):
        text_fields = graph.fields if "abstract" in graph.fields else ()
        return graph.all_terms, f"{result.job.graph.node_noun()} of the run", text_fields
    if field is None and has(dataset, "keywords"):
        covered = field_terms(dataset, "keywords").covered
        field = "keywords" if covered >= LEAST_COVERAGE * len(dataset) or not has_text else None
    if field not in (None, "text"):
        assert field is not None
        if holds_keywords(field):
            return clean_keywords(dataset, field), f"cleaned {field.replace('_', ' ')}", ()
        return field_terms(dataset, field), field.replace("_", " "), ()
    if not has_text:
        raise Undefined("the records have no keywords, titles or abstracts: export them")
    phrases = dataset.memo("subject phrases", lambda: ruled(dataset, "phrases", _phrases(dataset)))
    return phrases, "phrases of titles and abstracts", words_of(dataset).fields


def _phrases(dataset: Dataset) -> Terms:
    """Return the commonest phrases that name a subject: they stand by themselves, and in some title."""
    words = words_of(dataset)
    phrases = find_phrases(words, LONGEST, LEAST_PAPERS)
    if not len(phrases):
        raise Undefined("the papers share no phrases: export more records, with their abstracts")
    starts, uses = phrases.starts, np.diff(phrases.bounds)
    last = starts + np.repeat(phrases.lengths, uses) - 1
    is_general = words.is_general()

    def share(marked: np.ndarray) -> np.ndarray:
        return np.add.reduceat(marked, phrases.bounds[:-1], dtype=np.int32) / uses

    is_whole = share((words.stem[starts - 1] < 0) & (words.stem[last + 1] < 0)) >= LEAST_WHOLE
    is_heading = share((np.array(words.fields) != "abstract")[words.field[starts]]) > 0
    is_subject = is_whole & (is_heading | (words.fields == ("abstract",))) & (phrases.lengths > 1)
    held = phrases.counts().sign().astype(np.int32)
    chosen = np.flatnonzero(is_subject & (share(is_general[starts] & is_general[last]) < 0.5))
    chosen = chosen[np.argsort(-held.sum(axis=0)[chosen], kind="stable")[:MOST_PHRASES]]
    names = pl.Series("node", [phrases.text(phrase) for phrase in chosen.tolist()], pl.String)
    return Terms(names, held[:, chosen]).renamed(names)
