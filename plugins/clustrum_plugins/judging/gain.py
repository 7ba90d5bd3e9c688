"""The held-out gain: how well clusters of terms predict the pairs in other documents."""

import numpy as np
from scipy import sparse

from clustrum import Undefined, UserError
from clustrum_plugins.corpus import TermGraph
from clustrum_plugins.evaluation import Original, match_terms
from clustrum_plugins.numerics import document_shares, membership

LEAST_FREQUENCY = 2  # in the training documents, for a term to be predicted
_HALVINGS = 50


def score_held_out(original: Original, share: float) -> tuple[float, int, np.ndarray]:
    """Return the gain of a run's method, the number of held-out documents that it rests on, and the labels scored."""
    dataset, builder, seed = original.dataset, original.job.graph, original.job.seed
    terms = builder.terms(dataset) or TermGraph.of(original.graph).terms
    shuffled = original.rows_by_id()[np.random.default_rng([seed, *b"holdout"]).permutation(len(dataset))]
    held_out, training = map(np.sort, np.split(shuffled, [round(share * len(dataset))]))
    if not (len(held_out) and len(training)):
        raise Undefined(f"{len(dataset):,} documents are too few to hold out {share:.0%} of them")

    try:
        graph, clustering = original.repeat_on(training, seed, keep_sample=True)
    except UserError as error:
        raise Undefined(f"the method cannot run on the training documents. {error}") from None

    def prepare() -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
        seen = terms.incidence[training]
        vocabulary = np.flatnonzero(np.bincount(seen.indices, minlength=len(terms)) >= LEAST_FREQUENCY)
        return match_terms(graph, terms.names, seen), vocabulary, terms.incidence[held_out][:, vocabulary]

    term_of, vocabulary, unseen = graph.memo("held-out documents", prepare)
    labels = clustering.n_clusters + np.arange(len(terms))  # a term that the clustering lacks is alone
    labels[term_of[term_of >= 0]] = clustering.labels[term_of >= 0]
    documents = int(np.count_nonzero(np.diff(unseen.indptr) > 1))
    return held_out_gain(unseen, labels[vocabulary]), documents, clustering.labels


def held_out_gain(incidence: sparse.csr_array, labels: np.ndarray) -> float:
    """Return the gain of these labels, one a column, on these documents. It is linear in the incidence."""
    shares = document_shares(incidence)
    if not shares.any():
        raise Undefined("no held-out document has two terms that the training documents repeat")
    shares /= np.count_nonzero(shares)
    held = incidence @ membership(labels, np.int64)
    document = np.repeat(np.arange(held.shape[0]), np.diff(held.indptr))
    weight = shares[document] * held.data  # times a number of partners, it is the weight of those pairs
    inside = np.bincount(held.indices, weight * (held.data - 1))
    volume = np.bincount(held.indices, weight * (np.diff(incidence.indptr)[document] - 1))
    inside, volume = inside[inside > 0], volume[inside > 0]
    # The last entry is for the pairs between clusters.
    return best_mixture(np.append(inside, max(0.0, 1 - inside.sum())), np.append(1 / volume - 1, -1))


def best_mixture(weights: np.ndarray, lifts: np.ndarray) -> float:
    """Maximise the weighted ln(1 + t lift) over t, the chance that a cluster supplies a draw. It is concave in t."""
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        t = (low + high) / 2
        low, high = (t, high) if weights @ (lifts / (1 + t * lifts)) > 0 else (low, t)
    return max(0.0, round(float(weights @ np.log1p(low * lifts)), 12))
