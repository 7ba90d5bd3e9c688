"""FRiS-Class: joining clusters whose border is no emptier than their insides."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from clustrum.helpers import Integers
from clustrum_plugins.papers.fris_tax.kernels import Matrix, two_nearest
from clustrum_plugins.papers.fris_tax.rivals import rival_similarity


def merge_into_classes(matrix: Matrix, pillars: Integers, border: float, ratio: float) -> Integers:
    """Return the class of each pillar's cluster.

    A node is on the border with its nearest rival if its rival similarity is below `border`. Two clusters are linked
    if the narrowest gap across their border is within `ratio` of the spacing on both sides of it.
    """
    cluster, own, rival = two_nearest(matrix, pillars)
    sizes = np.bincount(cluster)
    zones: dict[tuple[int, int], list[int]] = {}
    for node in np.flatnonzero((rival_similarity(own, rival) < border) & (sizes[cluster] > 1)):
        to_pillars = matrix[node, pillars]
        to_pillars[cluster[node]] = np.inf
        zones.setdefault((int(cluster[node]), int(to_pillars.argmin())), []).append(int(node))

    def spacing(node: int) -> float:
        mates = cluster == cluster[node]
        mates[node] = False
        return float(matrix[node, mates].min())

    links = sparse.dok_array((len(pillars), len(pillars)), dtype=bool)
    for (one, other), near_side in zones.items():
        if one < other and (far_side := zones.get((other, one))):
            gaps = matrix[np.ix_(near_side, far_side)]
            row, column = np.unravel_index(gaps.argmin(), gaps.shape)
            here, there = spacing(near_side[row]), spacing(far_side[column])
            if here < ratio * there and there < ratio * here and gaps[row, column] < ratio * (here + there) / 2:
                links[one, other] = True
    return connected_components(links, directed=False)[1]
