"""The inner loops of the entropy search. `entropy_search` explains the tails and tallies.

They allocate nothing, so Numba's reference counting is off (`_nrt`): it would take most of the time of a trial.
"""

from typing import NamedTuple

import numpy as np

from clustrum.helpers import Floats, Integers
from clustrum_plugins.numerics import kernel

END = -1
ANY = -1  # as a target: whichever cluster is best


class Corpus(NamedTuple):
    """The documents that hold two terms or more. The others count only in the terms' frequencies."""

    frequency: np.ndarray
    terms: Integers  # each document's terms, closed by END
    documents: np.ndarray  # where in `terms` each document starts, grouped by term
    first_document: np.ndarray  # where each term's group starts
    longest: Integers  # the length of each term's longest document


class Clusters(NamedTuple):
    """A partition, with what is needed to price a move. A term that is in no cluster has the label k."""

    labels: Integers
    sizes: np.ndarray
    tails: np.ndarray
    cost: Floats
    growth: Floats  # what a cluster's own documents cost more when it gains a term that is in none of them
    entry: Floats  # what each document of a new term costs if it holds no other term of the cluster


class Tallies(NamedTuple):
    """The tallies that are kept, one below the other. The terms that keep none share the one that starts at 0."""

    table: Integers
    starts: Integers
    held: Integers  # scratch space: how many terms of each cluster one document holds


@kernel(_nrt=False)
def sweep_terms(
    corpus: Corpus,
    clusters: Clusters,
    slopes: Floats,
    tallies: Tallies,
    order: np.ndarray,
    targets: np.ndarray,
    shift: bool,
    least_gain: float,
) -> int:
    """Take each term out, and put it back where it was or, if that costs less, in its target. Return the moves.

    With `shift`, a target is counted from the term's own cluster. A term that is in none always goes to its target.
    """
    labels, k = clusters.labels, len(clusters.sizes)
    moves = 0
    for term in order:
        own, frequency = int(labels[term]), corpus.frequency[term]
        if own < k and clusters.sizes[own] == 1:
            continue  # absorbing a singleton never helps
        labels[term] = k
        tally = tallies.table[tallies.starts[term] :]  # it ends at a row of zeros
        if not tallies.starts[term]:
            _tally(corpus, labels, term, tally, tallies.held, 1)
        target = (own + targets[term]) % k if shift else targets[term]
        if own < k:
            _resize(clusters, slopes, own, tally, frequency, -1)
            if target == ANY:
                target = _cheapest(clusters, slopes, tally, frequency)
            staying = _price(clusters, slopes, own, tally, frequency)
            if staying - _price(clusters, slopes, target, tally, frequency) <= least_gain:
                target = own
        _resize(clusters, slopes, target, tally, frequency, 1)
        if not tallies.starts[term]:
            _tally(corpus, labels, term, tally, tallies.held, -1)  # leaves the shared tally empty
        if target != own:
            _update_tallies(corpus, labels, tallies, term, own, target)
            moves += 1
        labels[term] = target
    return moves


@kernel(inner=True, _nrt=False)
def _tally(corpus: Corpus, labels: Integers, term: int, tally: Integers, held: np.ndarray, sign: int) -> None:
    """Add the term's documents to a tally, or take them off it."""
    terms = corpus.terms
    for index in range(corpus.first_document[term], corpus.first_document[term + 1]):
        start = end = np.int64(corpus.documents[index])
        while terms[end] != END:
            cluster = labels[terms[end]]
            tally[held[cluster], cluster] += sign
            held[cluster] += 1
            end += 1
        for place in range(start, end):
            held[labels[terms[place]]] = 0


@kernel(inner=True, _nrt=False)
def _update_tallies(corpus: Corpus, labels: Integers, tallies: Tallies, term: int, left: int, joined: int) -> None:
    """Tell the other terms of a term's documents that it has moved. Unsigned indices spare Numba's checks."""
    terms, table, starts, one = corpus.terms, tallies.table, tallies.starts, np.uint64(1)
    for index in range(corpus.first_document[term], corpus.first_document[term + 1]):
        place = end = np.uint64(corpus.documents[index])
        in_left = in_joined = 0
        while terms[end] != END:
            cluster = labels[np.uint32(terms[end])]
            in_left += cluster == left
            in_joined += cluster == joined
            end += one
        while place < end:
            other = np.uint32(terms[place])
            change = np.int32((other != term) & (starts[other] != 0))
            start, cluster = starts[other], labels[other]
            table[np.uint32(start + in_left - (cluster == left)), np.uint32(left)] -= change
            table[np.uint32(start + in_joined - (cluster == joined)), np.uint32(joined)] += change
            place += one


@kernel(inner=True, _nrt=False)
def _cheapest(clusters: Clusters, slopes: Floats, tally: Integers, frequency: int) -> int:
    """Return the cluster in which a term costs least."""
    growth, entry = clusters.growth, clusters.entry
    best, least = 0, np.inf
    for cluster in range(len(growth)):
        price = growth[cluster] + frequency * entry[cluster]
        if tally[0, cluster]:
            price = _price(clusters, slopes, cluster, tally, frequency)
        if price < least:
            best, least = cluster, price
    return best


@kernel(inner=True, _nrt=False)
def _step(slopes: Floats, c: int, n: int) -> float:
    """Return g(c + 1, n) - g(c, n): for entropy, or with no slopes for Hamming distance, where g is 2c(1 - c/n)."""
    return slopes[n - c - 1] - slopes[c] if len(slopes) else 2 - (4 * c + 2) / n


@kernel(inner=True, _nrt=False)
def _price(clusters: Clusters, slopes: Floats, cluster: int, tally: Integers, frequency: int) -> float:
    """Return how much more a cluster costs with a term than without."""
    n = clusters.sizes[cluster] + 1
    price = clusters.growth[cluster] + frequency * clusters.entry[cluster]
    for c in range(len(tally)):
        if not tally[c, cluster]:
            break
        price += tally[c, cluster] * (_step(slopes, c + 1, n) - _step(slopes, c, n))
    return price


@kernel(inner=True, _nrt=False)
def _resize(clusters: Clusters, slopes: Floats, cluster: int, tally: Integers, frequency: int, sign: int) -> None:
    """Add a term to a cluster, or with a sign of -1 take it out."""
    tail, at_least = clusters.tails[cluster], frequency
    for c in range(len(tail)):
        if not at_least:
            break
        tail[c] += sign * (at_least - tally[c, cluster])  # the term's documents that hold exactly c others
        at_least = tally[c, cluster]
    clusters.sizes[cluster] += sign
    n, cost, growth = clusters.sizes[cluster], 0.0, 0.0
    for c in range(len(tail)):
        if not tail[c]:
            break
        cost += tail[c] * _step(slopes, c, n)
        growth += tail[c] * (_step(slopes, c, n + 1) - _step(slopes, c, n))
    clusters.cost[cluster], clusters.growth[cluster] = max(cost, 0.0), growth
    clusters.entry[cluster] = _step(slopes, 0, n + 1)
