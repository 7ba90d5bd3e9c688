"""Rival similarity: how much nearer a node is to its own pillar than to the nearest rival."""

import numpy as np
from numpy.typing import ArrayLike

from clustrum import Distances
from clustrum.helpers import Floats, Integers


def rival_similarity(own: ArrayLike, rival: ArrayLike) -> Floats:
    """Return 1 at the own pillar, 0 midway and -1 at the rival, from the distances to the two."""
    own, rival = np.asarray(own, np.float64), np.asarray(rival, np.float64)
    both = own + rival
    return (rival - own) / np.where(both > 0, both, 1)


def pillar_distances(distances: Distances, labels: Integers, pillars: Integers) -> tuple[Floats, Floats]:
    """Return each node's distance to the nearest pillar of its own cluster, and to the nearest of any other."""
    own, rival = np.full(len(labels), np.inf), np.full(len(labels), np.inf)
    for some in _batches(pillars, len(labels)):
        block, same = distances.block(some), labels[some, None] == labels
        np.minimum(own, block.min(axis=0, where=same, initial=np.inf), out=own)
        np.minimum(rival, block.min(axis=0, where=~same, initial=np.inf), out=rival)
    return own, rival


def medoid(distances: Distances, members: Integers) -> int:
    """Return the member with the least total distance to the others."""
    if len(members) < 3:
        return int(members[0])
    totals = [distances.block(some, members).sum(axis=1) for some in _batches(members, len(distances))]
    return int(members[np.concatenate(totals).argmin()])


def _batches(nodes: Integers, row_length: int) -> list[Integers]:
    """Split nodes so that the distances of each part take about 32 MB."""
    return np.array_split(nodes, min(len(nodes), 1 + len(nodes) * row_length // (1 << 22)))
