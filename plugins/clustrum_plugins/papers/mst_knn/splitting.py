"""The recursion of MST-kNN, with all the sets of one depth treated in one pass.

A part's minimum spanning tree is its parent's, cut, so the tree is built once. And ranks only improve as a set
shrinks, so a part can split again only under a smaller k than its parent's: there are at most ln n passes, and a pass
needs fewer neighbours than the one before.
"""

from typing import NamedTuple

import numpy as np

from clustrum.helpers import Integers
from clustrum_plugins.numerics import Sets, kernel
from clustrum_plugins.papers.mst_knn.space import Edges, Space, most_neighbours


class Outcome(NamedTuple):
    """The cluster at each place, the edges kept, the largest k of the first pass, and the passes that cut an edge."""

    groups: Integers
    forest: Edges
    first_k: int
    passes: int


def split(space: Space, max_k: int | None) -> Outcome:
    """Cut the tree until no set splits."""
    n, forest, neighbours = len(space.order), space.tree, space.first_neighbours.copy()
    groups = _components(n, forest)
    allowed = min(max_k or n, neighbours.shape[1])
    parent_k = np.full(groups.max() + 1, allowed + 1, np.int32)  # 0 for a set that is finished
    passes = first_k = 0
    while True:
        sizes = np.bincount(groups)
        limit = np.minimum(most_neighbours(sizes), allowed)
        useful = np.where(sizes > 1, np.minimum(limit, parent_k - 1), 0).astype(np.int32)
        places = np.flatnonzero(useful[groups] > 0).astype(np.int32)
        if len(short := places[_keep_own_group(neighbours, places, groups, useful)]):
            found = space.neighbours(short, groups, useful[groups[short]])
            neighbours[short] = -1
            neighbours[short, : found.shape[1]] = found
        k = np.minimum(limit, _connecting_k(neighbours, places, groups, sizes, useful))
        k[k > useful] = 0  # no smaller than the parent's, so nothing would be cut
        first_k = first_k or int(k.max())
        kept = _are_neighbours(neighbours, forest.one, forest.other, groups, k)
        if kept.all():
            return Outcome(groups, forest, first_k, passes)

        has_split = np.bincount(groups[forest.one[~kept]], minlength=len(k)) > 0
        forest, passes = forest.take(kept), passes + 1
        parents, groups = groups, _components(n, forest)
        parent_k = np.empty(groups.max() + 1, np.int32)
        parent_k[groups] = (k * has_split)[parents]


def _components(n: int, forest: Edges) -> Integers:
    sets = Sets(n)
    sets.join(forest.one, forest.other)
    return sets.numbers()


def _connecting_k(
    neighbours: Integers, places: Integers, groups: Integers, sizes: np.ndarray, useful: Integers
) -> Integers:
    """Return the least k that connects each group's neighbour graph, or `useful` + 1 if none up to `useful` does."""
    sets, pieces, k = Sets(len(groups)), sizes.copy(), np.ones(len(sizes), np.int32)
    searching = useful > 0
    for rank in range(useful.max()):
        merged = sets.join(places, neighbours[:, rank][places])
        pieces -= np.bincount(groups[places[np.flatnonzero(merged)]], minlength=len(sizes))
        k += searching & (pieces > 1)
        if (ended := searching & ((pieces == 1) | (k > useful))).any():
            searching &= ~ended
            places = places[searching[groups[places]]]
    return k


@kernel()
def _keep_own_group(neighbours: Integers, places: Integers, groups: Integers, useful: Integers) -> np.ndarray:
    """Strike from these places' lists the nodes that were cut off, and say which lists are now too short."""
    short = np.empty(len(places), np.bool_)
    for row in range(len(places)):
        place, count = places[row], 0
        for rank in range(neighbours.shape[1]):
            neighbour = neighbours[place, rank]
            if neighbour < 0:
                break
            neighbours[place, rank] = -1
            if groups[neighbour] == groups[place]:
                neighbours[place, count] = neighbour
                count += 1
        short[row] = count < useful[groups[place]]
    return short


@kernel()
def _are_neighbours(neighbours: Integers, one: Integers, other: Integers, groups: Integers, k: Integers) -> np.ndarray:
    """Say of each edge whether either end has the other among its first k. A k of 0 keeps every edge."""
    kept = np.empty(len(one), np.bool_)
    for edge in range(len(one)):
        this, that = one[edge], other[edge]
        kept[edge] = k[groups[this]] == 0
        for rank in range(k[groups[this]]):
            if neighbours[this, rank] == that or neighbours[that, rank] == this:
                kept[edge] = True
                break
    return kept
