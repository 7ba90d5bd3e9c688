"""Doing away with clusters that are too small."""

import heapq

import numpy as np
from scipy import sparse

from clustrum_plugins.numerics.partitions.parts import membership


def absorb_small(weights: sparse.csr_array, labels: np.ndarray, mass: np.ndarray, least: int) -> np.ndarray:
    """Join the smallest cluster to the one that it is most tied to for that one's mass, until none is too small."""
    if not weights.nnz:
        return labels
    sizes, masses = np.bincount(labels), np.bincount(labels, mass)
    member = membership(labels).T.tocsr()
    between = (member @ (weights / weights.data.max()) @ member.T).tocsr()
    home = np.arange(len(sizes))
    held = {cluster: [cluster] for cluster in home.tolist()}
    waiting = sorted((size, cluster) for cluster, size in enumerate(sizes.tolist()) if size < least)
    while waiting:
        size, small = heapq.heappop(waiting)
        if size != sizes[small]:  # it has grown since
            continue
        edges = np.concatenate([np.arange(*between.indptr[each : each + 2]) for each in held[small]])
        others, places = np.unique(home[between.indices[edges]], return_inverse=True)
        ties = np.bincount(places, between.data[edges]) / masses[others] * (others != small)
        if ties.any():
            best = int(others[ties.argmax()])
            home[held[small]] = best
            held[best] += held.pop(small)
            sizes[best], masses[best] = sizes[best] + size, masses[best] + masses[small]
            if sizes[best] < least:
                heapq.heappush(waiting, (int(sizes[best]), best))
    return home[labels]
