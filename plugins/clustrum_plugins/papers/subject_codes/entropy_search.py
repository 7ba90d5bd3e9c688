"""The local search behind the entropy clusterer.

A document that holds c of a cluster's n terms costs g(c, n), and g(0, n) is 0. So the cluster costs the sum over c of
tail[c] * step(c, n), where tail[c] counts the documents that hold more than c of its terms, and step(c, n) is
g(c + 1, n) - g(c, n). The tails are whole numbers, so nothing drifts and the order of the documents does not matter.

A term's tally says the same of its own documents: tally[c, cluster] of them hold more than c other terms of the
cluster. It prices every move of the term. Frequent terms keep theirs up to date, so that only a move reads documents.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import clustrum
from clustrum import Graph, threads
from clustrum.helpers import Floats, Integers
from clustrum_plugins.numerics import in_threads
from clustrum_plugins.papers.subject_codes.entropy_moves import ANY, END, Clusters, Corpus, Tallies, sweep_terms

RARE = 8  # a term in fewer documents is tallied anew for each trial


@dataclass(frozen=True)
class Search:
    """Where one search ended, and its objective at the start and after each sweep."""

    labels: Integers
    curve: list[float]
    converged: bool


def best_search(graph: Graph, k: int, rng: np.random.Generator, n_init: int, **settings: Any) -> Search:
    """Return the search that ends lowest. Each has its own seed, so threads do not change the result."""
    corpus = graph.memo("entropy corpus", lambda: _corpus(graph))
    seeds = rng.integers(2**63, size=n_init).tolist()
    batches = (seeds[first : first + threads()] for first in range(0, len(seeds), threads()))
    searches = (each for batch in batches for each in in_threads(partial(_search, corpus, k, **settings), batch))
    return min(searches, key=lambda search: search.curve[-1])


def _search(corpus: Corpus, k: int, seed: int, proposal: str, objective: str, max_sweeps: int) -> Search:
    n, rng = len(corpus.frequency), np.random.default_rng(seed)
    tails = np.zeros((k, corpus.longest.max() + 1), np.int64)
    clusters = Clusters(np.full(n, k, np.int32), np.zeros(k, np.int64), tails, *np.zeros((3, k)))
    slopes = _slopes(n) if objective == "entropy" else np.empty(0)
    least_gain = max(1e-12 * n, 1e-14 * corpus.frequency.sum())  # above rounding, or tied moves could go on for ever
    tallies = _empty_tallies(corpus, k)

    def sweep(targets: np.ndarray, shift: bool = False) -> int:
        return sweep_terms(corpus, clusters, slopes, tallies, rng.permutation(n), targets, shift, least_gain)

    sweep(rng.permutation(n) % k)
    curve = [float(clusters.cost.sum() / n)]
    try_all = proposal == "best" or k == 1
    while len(curve) <= max_sweeps:
        clustrum.progress(f"Entropy sweep {len(curve)}: {curve[-1]:,.6g}")
        moves = sweep(np.full(n, ANY)) if try_all else sweep(rng.integers(1, k, n), shift=True)
        curve.append(float(clusters.cost.sum() / n))
        if try_all and not moves:
            return Search(clusters.labels, curve, converged=True)
        try_all = proposal == "best" or not moves
    return Search(clusters.labels, curve, converged=False)


def _empty_tallies(corpus: Corpus, k: int) -> Tallies:
    """Keep the tallies that spare most reading for their size, in memory proportional to the corpus."""
    documents, shared_rows = np.diff(corpus.first_document), int(corpus.longest.max())
    frequent = np.flatnonzero(documents >= RARE)
    frequent = frequent[np.argsort(corpus.longest[frequent] / documents[frequent], kind="stable")]
    ends = np.cumsum(corpus.longest[frequent])
    fits = ends * (k + 1) <= max(1 << 22, 4 * len(corpus.terms))
    starts = np.zeros(len(documents), np.int32)
    starts[frequent[fits]] = shared_rows + ends[fits] - corpus.longest[frequent[fits]]
    table = np.zeros((shared_rows + ends[fits].max(initial=0), k + 1), np.int32)
    return Tallies(table, starts, np.zeros(k + 1, np.int32))


def _slopes(n: int) -> Floats:
    """Return (i + 1) ln(i + 1) - i ln(i) for i from 0 to n, in a form that cancels no digits."""
    i = np.arange(1.0, n + 1)
    return np.r_[0, np.log1p(i) + i * np.log1p(1 / i)]


def _corpus(graph: Graph) -> Corpus:
    incidence = graph.incidence
    lengths = np.diff(incidence.indptr)
    shared = np.flatnonzero(lengths > 1)
    # In order of length, the processor foresees where each document ends.
    shared = shared[np.argsort(np.minimum(lengths[shared], 255).astype(np.uint8), kind="stable")]
    rows = incidence[shared]
    terms = np.insert(rows.indices.astype(np.int32), rows.indptr[1:], END)
    longest = np.ones(len(graph), np.int32)
    np.maximum.at(longest, rows.indices, np.repeat(lengths[shared], lengths[shared]))
    rows.data = np.repeat((rows.indptr[:-1] + np.arange(len(shared))).astype(np.uint32), lengths[shared])
    by_term = rows.tocsc()
    frequency = np.bincount(incidence.indices, minlength=len(graph))
    return Corpus(frequency, terms, by_term.data, by_term.indptr.astype(np.int64), longest)
