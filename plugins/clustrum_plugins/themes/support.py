"""Choosing themes among the clusters of several resolutions, by how well each recurs in resamples."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from clustrum_plugins.evaluation import Resample, adjusted_overlap
from clustrum_plugins.numerics import largest_in_row, membership

LADDER = (0.5, 0.7, 1, 1.4, 2, 3, 5, 9)  # times the clusterer's resolution
USUAL = LADDER.index(1)
PLAIN = (USUAL, USUAL + 1)  # the levels whose clusters may be themes without being firm
LEAST_ISLAND = 8  # papers
MOST_SHARE = 0.3  # of the papers, unless the usual resolution has a larger cluster
SIZE_POWER = 0.2  # of two clusters that recur alike, the larger is taken
FIRM = 0.78  # support that should prove stable on other samples
FIRM_BONUS, LEAST_FIRM = 0.3, 0.003  # what that adds to a score, and the least share of the papers
ISLAND_SUPPORT, ISLAND_INSIDE, ISLAND_SHARE = 0.8, 0.6, 0.03  # the second is of its links' weight
FREE = 0.75  # of a cluster's papers, which no theme may have taken yet
REST = 0.02  # of the papers: what is left of a usual cluster stays a theme from here
ROUNDS, WHOLE_VOTES = 2, 5  # of voting, and the say of all papers against one sample's


def choose(weights: sparse.csr_array, levels: np.ndarray, samples: Sequence[Resample], least: int) -> np.ndarray:
    """Return each paper's theme. `levels` has a row of labels for each step of LADDER, as each sample has.

    Only a firm cluster may have fewer than `least` papers.
    """
    papers, pool = levels.shape[1], _pool(levels)
    sizes, level = np.diff(pool.indptr), np.repeat(np.arange(len(levels)), levels.max(axis=1) + 1)
    support = np.mean([_overlaps(pool, sample).max(axis=1).toarray() for sample in samples], axis=0)
    inside = (pool @ weights).multiply(pool).sum(axis=1) / np.maximum(pool @ weights.sum(axis=1), 1e-30)
    is_island = (support >= ISLAND_SUPPORT) & (inside >= ISLAND_INSIDE) & (sizes < ISLAND_SHARE * papers)
    is_island &= sizes >= LEAST_ISLAND
    most = max(MOST_SHARE * papers, 1.1 * np.bincount(levels[USUAL]).max())
    is_firm = (support >= FIRM) & (sizes >= max(min(least, LEAST_ISLAND), LEAST_FIRM * papers))
    may_be = is_island | (is_firm & (sizes <= most)) | (np.isin(level, PLAIN) & (sizes >= least))
    labels = np.full(papers, -1)
    order = np.lexsort((-support * sizes**SIZE_POWER - FIRM_BONUS * is_firm, ~is_island))
    for cluster in order[may_be[order]]:
        members = pool.indices[pool.indptr[cluster] : pool.indptr[cluster + 1]]
        if len(free := members[labels[members] < 0]) >= FREE * len(members):
            labels[free] = cluster
    rests = np.bincount(levels[USUAL], labels < 0)[levels[USUAL]]
    labels = np.where((labels < 0) & (rests >= max(least, REST * papers)), len(sizes) + levels[USUAL], labels)
    labels = _by_links(weights, labels, levels[USUAL])
    for _ in range(ROUNDS):
        labels = _by_votes(labels, [*samples, *[Resample(np.arange(papers), levels)] * WHOLE_VOTES])
        is_kept = np.bincount(labels)[labels] >= min(LEAST_ISLAND, least)
        labels = _by_links(weights, np.where(is_kept, labels, -1), levels[USUAL])
    return labels


def _pool(levels: np.ndarray) -> sparse.csr_array:
    """Return a row for each cluster of each level, and a column for each paper."""
    return sparse.vstack([membership(labels, np.float64).T for labels in levels], format="csr")


def _overlaps(clusters: sparse.csr_array, sample: Resample) -> sparse.csr_array:
    """Return each cluster's overlap beyond chance with each of a sample's."""
    ours, theirs = clusters[:, sample.places], _pool(sample.labels)
    shared = (ours @ theirs.T).tocoo()
    size, other = np.diff(ours.indptr)[shared.row], np.diff(theirs.indptr)[shared.col]
    overlap = adjusted_overlap(shared.data / (size + other - shared.data), size, other, len(sample.places))
    return sparse.csr_array((overlap, shared.coords), shared.shape)


def _by_votes(labels: np.ndarray, samples: Sequence[Resample]) -> np.ndarray:
    """Move each paper to the theme whose counterparts in the samples held it most often."""
    themes = membership(labels, np.float64).T.tocsr()
    votes = membership(labels, np.float64) / 100  # a tie moves no paper
    for sample in samples:
        held = _pool(sample.labels)[_overlaps(themes, sample).argmax(axis=1)].tocoo()
        votes += sparse.csr_array((held.data, (sample.places[held.col], held.row)), votes.shape)
    return largest_in_row(votes)


def _by_links(weights: sparse.csr_array, labels: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Give each paper with no theme the one that it is most tied to for that one's weight, or its `usual` cluster."""
    labels = np.where(labels < 0, -1, np.searchsorted(np.unique(labels[labels >= 0]), labels))
    while len(free := np.flatnonzero(labels < 0)) and labels.max() >= 0:
        themes = membership(labels + 1, np.float64)[:, 1:]
        pull = weights[free] @ themes
        pull.data /= (themes.T @ weights.sum(axis=1))[pull.indices]
        if not (is_tied := np.diff(pull.indptr) > 0).any():
            break
        labels[free[is_tied]] = largest_in_row(pull[is_tied])
    return np.unique(np.where(labels < 0, len(labels) + usual, labels), return_inverse=True)[1]
