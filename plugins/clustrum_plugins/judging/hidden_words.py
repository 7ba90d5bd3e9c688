"""The held-out gain of clusters of papers: how well they predict the words that were hidden from them."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset, Graph, Undefined, UserError, build_graph
from clustrum_plugins.corpus import FIELDS, Words, words_of
from clustrum_plugins.evaluation import Original, match_names
from clustrum_plugins.judging.gain import LEAST_FREQUENCY, best_mixture
from clustrum_plugins.numerics import membership


def score_hidden_words(original: Original, share: float) -> tuple[float, int, np.ndarray]:
    """Return the gain of a run's method, the number of papers that it rests on, and the labels that were scored."""
    dataset, job = original.dataset, original.job
    try:
        words = words_of(dataset, original.graph.facts.get("text_fields", FIELDS))

        def hide() -> np.ndarray:
            return _hidden(words, original.rows_by_id(), share, np.random.default_rng([job.seed, *b"holdout"]))

        def build() -> Graph:
            return build_graph(job.graph, _without(dataset, words, hide()))

        graph, clustering = original.repeat((share, job.seed), build, job.seed)
    except UserError as error:
        raise Undefined(f"the method cannot run once words are hidden. {error}") from None

    def prepare() -> tuple[sparse.csr_array, sparse.csr_array]:
        rows, hidden = match_names(graph.nodes, dataset.names), hide()
        return _holdings(words, ~hidden)[rows], _holdings(words, hidden)[rows]

    seen, unseen = graph.memo("hidden words", prepare)
    papers = int(np.count_nonzero(np.diff(unseen.indptr)))
    return word_gain(seen, unseen, clustering.labels), papers, clustering.labels


def word_gain(seen: sparse.csr_array, unseen: sparse.csr_array, labels: np.ndarray) -> float:
    """Return the gain in nats a hidden word. The matrices say which words each paper shows, and which it hides."""
    holders, lengths = np.bincount(seen.indices, minlength=seen.shape[1]), np.diff(seen.indptr)
    paper, word = unseen.nonzero()
    is_known = holders[word] >= LEAST_FREQUENCY
    if not is_known.any():
        raise Undefined("no hidden word stands in two other papers")
    paper, word = paper[is_known], word[is_known]
    in_cluster = membership(labels).T.tocsr() @ seen
    in_cluster.sort_indices()
    others = np.bincount(labels, lengths)[labels[paper]] - lengths[paper]
    overall = holders[word] / (lengths.sum() - lengths[paper])
    # A paper that is alone has only the whole corpus to go by.
    lifts = np.divide(in_cluster[labels[paper], word], others * overall, out=np.ones(len(word)), where=others > 0)
    return best_mixture(np.full(len(word), 1 / len(word)), lifts - 1)


def _hidden(words: Words, rows_by_id: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Mark every use of a share of each paper's distinct words, whatever the order of the records."""
    is_word = words.stem >= 0
    uses = np.argsort(rows_by_id)[words.paper[is_word]].astype(np.int64) * len(words.stems) + words.stem[is_word]
    distinct, place = np.unique(uses, return_inverse=True)
    hidden = np.zeros(len(is_word), bool)
    hidden[is_word] = (rng.random(len(distinct)) < share)[place]
    return hidden


def _holdings(words: Words, marked: np.ndarray) -> sparse.csr_array:
    marked = marked & (words.stem >= 0)
    places = words.paper[marked], words.stem[marked]
    return sparse.csr_array((np.ones(len(places[0]), bool), places), (words.n_papers, len(words.stems)))


def _without(dataset: Dataset, words: Words, hidden: np.ndarray) -> Dataset:
    """Write the papers again with a comma for each hidden word, so that no builder or model can read it."""
    assert dataset.documents is not None
    spaced = pl.select(pl.when(words.forms.str.starts_with("-")).then(words.forms).otherwise(" " + words.forms))
    forms = pl.concat([spaced.to_series(), pl.Series([" ,"])])
    columns = []
    for place, name in enumerate(words.fields):
        own = words.field == place  # every paper has at least the full stop that ends the field
        form = forms.gather(np.where(hidden[own], len(forms) - 1, words.form[own]))
        tokens = pl.DataFrame({"paper": words.paper[own], name: form})
        text = tokens.group_by("paper").agg(pl.col(name).str.join("")).sort("paper")[name]
        text = text.str.strip_suffix(" .").str.strip_chars().replace("", None)
        columns.append(text.str.split(" ; ") if dataset.documents.schema[name] == pl.List else text)
    # Its tables stay, since the thesaurus is one of them.
    return replace(dataset, documents=dataset.documents.with_columns(columns), digest="")
