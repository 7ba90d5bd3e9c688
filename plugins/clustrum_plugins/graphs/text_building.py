"""Building the graph of papers from their text, and saying which papers it could not serve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from clustrum import Dataset, Graph, UserError
from clustrum.helpers import abridged, counted, listing, unknown
from clustrum_plugins.corpus import (
    SEARCHED_ONCE,
    Corpus,
    TextGraph,
    TextSpace,
    Words,
    count_terms,
    field_texts,
    least_holders,
    text_fields,
    words_of,
)
from clustrum_plugins.numerics import natural_order

LEAST_WORDS = 2
NAMED = 3


def check_fields(dataset: Dataset, fields: Sequence[str], *, are_typed: bool) -> None:
    """Refuse a misspelt field, and records that have no text."""
    assert dataset.documents is not None
    for name in fields if are_typed else ():
        if name not in dataset.documents.columns:
            raise unknown("field", name, dataset.documents.columns)
    text_fields(dataset, fields)


def text_graph(dataset: Dataset, fields: Sequence[str], k: int | None, model: str | None, model_share: float) -> Graph:
    """Return the graph of the papers that have enough text."""
    assert dataset.documents is not None
    words, rows = words_of(dataset, fields), natural_order(dataset.names)
    rows = rows[np.bincount(words.paper[words.stem >= 0], minlength=len(rows))[rows] >= LEAST_WORDS]
    space = TextSpace(count_terms(words)[rows], k, words.fields)
    if model and len(rows):
        space = replace(space, embeddings=_embeddings(dataset, words.fields, rows, model), model_share=model_share)
    # Leaving out a paper that shares no term changes which terms count for the others.
    while not model and len(rows) and not (shares := np.diff(space.vectors[0].indptr) > 0).all():
        rows, space = rows[shares], space.among(np.flatnonzero(shares), k)
    if len(rows) < 2:
        raise UserError(
            f"The {counted(len(dataset), 'records')} have too little text in common, or all the same text, in their "
            f"{listing(words.fields)}. Export more records, with their abstracts."
        )
    titles = dataset.documents["title"].cast(pl.String) if "title" in dataset.documents.columns else None
    linked = f"Each paper is linked to the {space.neighbours:,} most alike in {listing(words.fields)}"
    facts = {"neighbours": space.neighbours, "text_fields": words.fields, "min_frequency": least_holders(space.counts)}
    facts |= {"searched_once": SEARCHED_ONCE} if len(space) >= SEARCHED_ONCE else {}
    notes = [f"{linked}, by terms of at least {facts['min_frequency']} papers."]
    return TextGraph(
        dataset.names.gather(rows),
        space,
        captions=None if titles is None else titles.gather(rows),
        facts=facts | {"too_little_text": len(dataset) - len(rows)},
        notes=notes + _without_abstracts(words),
        warnings=[*_left_out(dataset, rows), *_other_languages(words, rows), *_labels_read(dataset, words)],
    )


def _embeddings(dataset: Dataset, fields: Sequence[str], rows: np.ndarray, model: str) -> np.ndarray:
    from clustrum_plugins.graphs.text_embedding import embed
    from clustrum_plugins.graphs.text_model import find_model

    assert dataset.documents is not None
    parts = field_texts(dataset.documents, fields, Corpus(dataset).thesaurus)[rows]
    parts = parts.select(pl.all().str.strip_chars(" .").replace("", None))
    texts = parts.select(pl.concat_str(pl.all(), separator=". ", ignore_nulls=True)).to_series()
    return embed(texts.to_list(), find_model(model))


def _without_abstracts(words: Words) -> list[str]:
    if "abstract" not in words.fields:
        return []
    in_abstract = (words.field == words.fields.index("abstract")) & (words.stem >= 0)
    lacking = np.count_nonzero(np.bincount(words.paper[in_abstract], minlength=words.n_papers) == 0)
    return [f"No abstract: {lacking:,} of {counted(words.n_papers, 'papers')}."] if lacking else []


def _left_out(dataset: Dataset, rows: np.ndarray) -> list[str]:
    ids = dataset.names.gather(np.setdiff1d(np.arange(len(dataset)), rows)).sort().to_list()
    return [f"Left out for too little text: {counted(len(ids), 'papers')} ({abridged(ids, NAMED)})."] if ids else []


def _other_languages(words: Words, rows: np.ndarray) -> list[str]:
    spoken, main = words.languages.gather(rows), words.main_language
    others = spoken.filter(spoken != main).value_counts().sort("count", "language", descending=[True, False])
    if others.is_empty():
        return []
    which = abridged([f"{count:,} in {language.title()}" for language, count in others.iter_rows()], 5)
    return [f"Not in {main.title()}: {which}. Such papers may be linked by their language more than by their subject."]


def _labels_read(dataset: Dataset, words: Words) -> list[str]:
    if dataset.label_source not in words.fields:
        return []
    return [f"The reference labels come from {dataset.label_source}, which the graph reads. Drop it from graph.fields."]
