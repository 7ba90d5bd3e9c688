"""One partition out of many, in memory that grows with the nodes and not with their pairs."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from clustrum import number_by_size
from clustrum_plugins.numerics import largest_in_row, membership

ROUNDS = 5


def agreed(runs: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return labels, and for each node the mean share of the runs that put it with another member of its cluster."""
    counts = [int(labels.max()) + 1 for labels in runs]
    firsts = np.cumsum([0, *counts])
    n, columns = len(runs[0]), np.column_stack(runs) + firsts[:-1]
    held = sparse.csr_array((np.ones(columns.size, np.float32), columns.ravel(), np.arange(n + 1) * len(runs)))
    members = held.T.tocsr()
    clusters = members[_cores(members, members @ held, np.repeat(np.arange(len(runs)), counts))]
    labels = np.zeros(n, np.int32)
    for _ in range(ROUNDS):
        shares = sparse.diags_array(1 / np.diff(clusters.indptr)) @ (clusters @ held)
        previous, labels = labels, number_by_size(largest_in_row(held @ shares.T))
        clusters = membership(labels, np.float32).T.tocsr()
        if np.array_equal(labels, previous):
            break
    company = (clusters @ held)[np.repeat(labels, len(runs)), columns.ravel()].reshape(n, -1).mean(axis=1, dtype=float)
    others = np.bincount(labels)[labels] - 1
    alone = (np.diff(members.indptr)[columns] == 1).mean(axis=1)
    return labels, np.where(others > 0, (company - 1) / np.maximum(others, 1), alone)


def _cores(members: sparse.csr_array, shared: sparse.csr_array, run_of: np.ndarray) -> list[int]:
    """Choose among all runs' clusters, the best recurring first, each one that is mostly new."""
    sizes, pairs = np.diff(members.indptr), shared.tocoo()
    best = np.zeros((len(sizes), run_of[-1] + 1))
    np.maximum.at(best, (pairs.row, run_of[pairs.col]), pairs.data / (sizes[pairs.row] + sizes[pairs.col] - pairs.data))
    is_covered, cores = np.zeros(members.shape[1], bool), []
    order = np.argsort(-best.sum(axis=1), kind="stable")
    is_stray = (sizes == 1) & ((best == 1).mean(axis=1) < 0.5)  # a node that only a few runs leave alone
    for cluster in order[~is_stray[order]].tolist():
        nodes = members.indices[members.indptr[cluster] : members.indptr[cluster + 1]]
        if 2 * np.count_nonzero(is_covered[nodes]) < len(nodes):
            is_covered[nodes] = True
            cores.append(cluster)
    return cores
