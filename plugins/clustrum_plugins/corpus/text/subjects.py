"""Titles and abstracts as terms: the phrases in them that name a subject."""

from __future__ import annotations

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset, UserError
from clustrum.helpers import listing
from clustrum_plugins.corpus.terms.terms import Terms
from clustrum_plugins.corpus.text.phrases import Phrases, find_phrases
from clustrum_plugins.corpus.text.words import FIELDS, words_of

LONGEST = 5
# Of the papers that use a phrase, the share in whose title or keywords it must stand by itself.
PHRASE_SHARE, WORD_SHARE = 0.05, 0.1


def phrase_terms(dataset: Dataset, fields: tuple[str, ...]) -> Terms:
    """Return the subjects that these fields mention. A phrase does not count where it is part of a longer one."""
    words = words_of(dataset, tuple(dict.fromkeys([*FIELDS, *fields])))
    phrases = find_phrases(words, LONGEST)
    of_use = np.repeat(np.arange(len(phrases)), np.diff(phrases.bounds))
    is_wanted = np.isin(words.fields, fields)[words.field[phrases.starts]]
    uses = np.flatnonzero(are_subjects(phrases)[of_use] & is_wanted) if len(phrases) else of_use
    starts, ends = phrases.starts[uses], phrases.starts[uses] + phrases.lengths[of_use[uses]]
    order = np.lexsort((-ends, starts))
    uses = uses[order][np.diff(np.maximum.accumulate(ends[order]), prepend=0) > 0]
    if not len(uses):
        raise UserError(
            f"The records share no phrase in their {listing(fields)}. Export more, or choose another field."
        )
    kept, columns = np.unique(of_use[uses], return_inverse=True)
    held = np.ones(len(uses), np.int32), (words.paper[phrases.starts[uses]], columns)
    names = pl.Series("node", [phrases.text(phrase) for phrase in kept.tolist()])
    return Terms(names, sparse.csr_array(held, (len(dataset), len(kept)))).renamed(names)


def are_subjects(phrases: Phrases) -> np.ndarray:
    """Mark the phrases that stand by themselves, between stop words or punctuation, in titles or keywords.

    "Contact tracing" does. "Digital contact" never does, and "good results" only in abstracts.
    """
    words, first, of_use = phrases.words, phrases.starts, np.repeat(np.arange(len(phrases)), np.diff(phrases.bounds))
    alone = phrases.stand_alone & ~phrases.are_vague

    def papers_with(marked: np.ndarray) -> np.ndarray:
        pairs = np.unique(of_use[marked] * words.n_papers + words.paper[first[marked]])
        return np.bincount(pairs // words.n_papers, minlength=len(phrases))

    def alone_in(*fields: str) -> np.ndarray:
        return papers_with(alone & np.isin(words.fields, fields)[words.field[first]])

    as_phrase, as_word = alone_in("title", "keywords"), alone_in("keywords")
    if not as_phrase.any():
        as_phrase = papers_with(alone)
    if as_word.sum() < words.n_papers / 2:  # many a word stands alone in some title, but there is no better witness
        as_word = as_phrase
    papers = np.bincount(phrases.counts().indices, minlength=len(phrases))
    return np.where(phrases.lengths > 1, as_phrase >= PHRASE_SHARE * papers, as_word >= WORD_SHARE * papers)
