"""How much of a partition of points is backed by gaps between its clusters."""

import numpy as np

from clustrum import Clustering, Distances, VectorDistances
from clustrum.helpers import Floats, Integers


def distinct_points(distances: Distances) -> tuple[np.ndarray, Distances]:
    """Return the first of each set of copies, and the distances among those."""
    if isinstance(distances, VectorDistances):
        kept = np.sort(np.unique(distances.vectors, axis=0, return_index=True)[1])
    else:
        kept = np.unique(np.concatenate([(block == 0).argmax(axis=1) for _, block in distances.blocks()]))
    kept = kept if len(kept) >= 4 else np.arange(len(distances))  # so few places are groups, and no grid
    return kept, distances if len(kept) == len(distances) else distances.in_order(kept)


def halves(distances: Distances, clustering: Clustering) -> np.ndarray:
    """Cut each cluster across its length, and mark the points of one half."""
    marked = np.zeros(len(clustering), bool)
    for members in clustering.members()[: np.count_nonzero(clustering.sizes > 1)]:
        from_one_end = distances.block(members[[distances.block(members[:1], members).argmax()]], members)[0]
        along = from_one_end - distances.block(members[[from_one_end.argmax()]], members)[0]
        marked[members[np.argsort(along, kind="stable")[: len(members) // 2]]] = True
    return marked


def backed_bits(clustering: Clustering, half: np.ndarray, found: Integers, apart: Floats, needed: float) -> float:
    """Return the partition's entropy, each bit weighted by the depth of the gap that it rests on, less `needed`.

    `found` and `apart` are each point's nearest neighbours and their distances.
    """
    labels, k = clustering.labels.astype(np.int64), clustering.n_clusters
    spacing = apart.mean(axis=1)
    # Copies of a point would be infinitely dense.
    spacing = np.maximum(spacing, spacing[spacing > 0].min() if spacing.any() else 1)
    start, end = np.repeat(np.arange(len(labels)), found.shape[1]), found.ravel()
    density = np.square(spacing.min() / np.maximum(spacing[start], spacing[end]))
    one, other = labels[start], labels[end]
    crosses = one != other
    through_middle = np.bincount(one, density * (~crosses & (half[start] != half[end])), k)
    pairs, border = np.unique((np.minimum(one, other) * k + np.maximum(one, other))[crosses], return_inverse=True)
    first, second = np.divmod(pairs, k)
    across = np.bincount(border, density[crosses], len(pairs))
    thinner = np.minimum(through_middle[first], through_middle[second])
    shallowness = np.divide(across, thinner, out=np.ones(len(pairs)), where=across < thinner)

    shares = clustering.sizes / len(labels)
    score = (1 - needed) * float(_bits(shares).sum())
    joined = list(range(k))
    for place in np.argsort(-shallowness, kind="stable").tolist():
        a, b = _root(joined, first[place]), _root(joined, second[place])
        if a != b:
            score -= shallowness[place] * (_bits(shares[a]) + _bits(shares[b]) - _bits(shares[a] + shares[b]))
            joined[b] = a
            shares[a] += shares[b]
    return float(score)


def _bits(share: Floats) -> Floats:
    return -share * np.log2(share)


def _root(joined: list[int], cluster: int) -> int:
    while joined[cluster] != cluster:
        joined[cluster] = joined[joined[cluster]]
        cluster = joined[cluster]
    return cluster
