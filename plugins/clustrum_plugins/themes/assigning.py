"""Giving papers the themes of other papers, by a linear classifier on the words that themes are found by."""

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Graph
from clustrum_plugins.corpus import TextGraph, TextSpace, Words, count_terms

DOUBTFUL_MARGIN = 0.25  # between the two best themes' scores, where a sure paper has about 2
LEAST_EXAMPLES = 8  # of excluded papers, and of kept ones
LEAST_THIN = 0.01  # of the papers


def vectors_of(graph: Graph, words: Words, rows: np.ndarray) -> sparse.csr_array:
    """Return a row for each node. `rows` are their places in `words`."""
    terms, dense = (graph.space if isinstance(graph, TextGraph) else TextSpace(count_terms(words)[rows])).vectors
    return terms if dense is None else sparse.hstack([terms, sparse.csr_array(dense)], format="csr")


def assigned(vectors: sparse.csr_array, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the labels with one for each that is -1, and a mask of those of them that are doubtful."""
    is_known, filled, is_doubtful = labels >= 0, labels.copy(), np.zeros(len(labels), bool)
    if is_known.all() or len(np.unique(labels[is_known])) < 2 or not vectors.shape[1]:
        return np.where(is_known, labels, labels.max(initial=0)), is_doubtful
    from sklearn.svm import LinearSVC

    rows = sparse.csr_matrix((vectors.data, vectors.indices.astype("i4"), vectors.indptr.astype("i4")), vectors.shape)
    classifier = LinearSVC(random_state=0).fit(rows[is_known], labels[is_known])
    scores = classifier.decision_function(rows[~is_known])
    scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    filled[~is_known] = classifier.classes_[scores.argmax(axis=1)]
    is_doubtful[~is_known] = np.diff(np.sort(scores)[:, -2:])[:, 0] < DOUBTFUL_MARGIN
    return filled, is_doubtful


def like_the_excluded(known: pl.DataFrame, new: pl.DataFrame) -> np.ndarray:
    """Mark the `new` papers whose `title` and `source` resemble those of the `known` ones with a reason to `exclude`.

    The excluded papers are not in the graph, so these two are all that is left of them.
    """
    is_out = known["exclude"].is_not_null().to_numpy()
    texts = pl.concat_str("title", "source", separator=" ", ignore_nulls=True)
    taught, asked = (papers.select(texts).to_series() for papers in (known, new))
    if new.is_empty() or min(is_out.sum(), (~is_out).sum()) < LEAST_EXAMPLES or not taught.str.contains(r"\w\w").any():
        return np.zeros(len(new), bool)
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    classifier = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(class_weight="balanced", random_state=0))
    return np.asarray(classifier.fit(taught, is_out).predict(asked))


def has_only_a_title(words: Words, rows: np.ndarray) -> np.ndarray:
    """Mark the papers with no words but their title's, if they could make a theme and enough others have more."""
    in_title = np.array(words.fields) == "title"
    has_more = np.bincount(words.paper, (words.stem >= 0) & ~in_title[words.field], words.n_papers)[rows] > 0
    return ~has_more & (max(50, len(rows) / 4) <= has_more.sum() <= (1 - LEAST_THIN) * len(rows))
