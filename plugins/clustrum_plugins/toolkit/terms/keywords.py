"""A corpus's keywords with their variants merged, and which of them are its search terms."""

from __future__ import annotations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from clustrum import Dataset
from clustrum.helpers import term_keys
from clustrum_plugins.toolkit.terms.terms import Terms, find_field, ruled, written_terms
from clustrum_plugins.toolkit.terms.thesaurus import rules_of, under_rules
from clustrum_plugins.toolkit.terms.variants import find_merges

SEARCH_SHARE, SEARCH_DOCUMENTS = 0.15, 10
SEARCH_LEAD, LEADING_TERMS = 2.5, 40


def holds_keywords(field: str) -> bool:
    """Say whether a field has words for subjects. Codes, names and references have none, and are never cleaned."""
    return field == "index_terms" or "keyword" in field.casefold()


def clean_keywords(dataset: Dataset, field: str = "keywords") -> Terms:
    """Return a field's terms, each under its commonest form, with a row of `incidence` for each document.

    Hyphens, plurals, British and American spellings, and acronyms that the corpus defines are merged, and the
    dataset's thesaurus is applied.
    `search_terms` marks those that the corpus was searched for. A missing or empty field is a UserError.
    """
    field = find_field(dataset, field)

    def clean() -> Terms:
        merges = under_rules(merges_of(dataset, field), rules_of(dataset))
        return ruled(dataset, field, merged(written_terms(dataset, field), merges))

    return dataset.memo(("keywords", field), clean)


def merges_of(dataset: Dataset, field: str) -> pl.DataFrame:
    """Return the variants in a field, as `label`, `replace by` and `documents`. A sample has the whole's."""
    if dataset.drawn_from:
        return merges_of(dataset.drawn_from[0], field)

    return dataset.memo(("merges", field), lambda: merges_among(dataset, written_terms(dataset, field)))


def merges_among(dataset: Dataset, terms: Terms) -> pl.DataFrame:
    """Return the variants among any terms, with the acronyms that the dataset's titles and abstracts define."""
    assert dataset.documents is not None
    prose = [dataset.documents[name] for name in ("title", "abstract") if name in dataset.documents]
    return find_merges(terms, pl.concat([pl.Series([""]), *(each for each in prose if each.dtype == pl.String)]))


def merged(terms: Terms, merges: pl.DataFrame) -> Terms:
    """Return the terms after some merges."""
    if merges.is_empty():
        return terms
    labels = term_keys(merges["label"])
    return terms.renamed(term_keys(terms.names).replace_strict(labels, merges["replace by"], default=terms.names))


def search_terms(terms: Terms) -> NDArray[np.bool_]:
    """Return a mask of the terms that describe the whole corpus, and so tell none of its subjects apart.

    They stand in over 15% of the documents that have terms, in at least 10, and 2.5 times as often as the median of
    the 40 commonest terms. The last spares a small vocabulary, in which every term is common.
    """
    frequency = terms.frequency
    usual = np.median(np.sort(frequency)[-LEADING_TERMS:]) if len(terms) else 0
    return (frequency > SEARCH_SHARE * terms.covered) & (frequency >= max(SEARCH_DOCUMENTS, SEARCH_LEAD * usual))
