"""The tree and the neighbours from vectors, by Boruvka's algorithm on a k-d tree, in linear memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from clustrum.helpers import Floats, Integers
from clustrum_plugins.numerics import Sets, kernel
from clustrum_plugins.papers.mst_knn.space import Edges, most_neighbours

if TYPE_CHECKING:
    from clustrum_plugins.numerics import KdTree


class TreeSpace:
    """A Space with the k-d tree's places, at which near points stand together in memory."""

    def __init__(self, points: KdTree) -> None:
        self._points, self.order = points, points.order
        self.first_neighbours, lengths = points.nearest(int(most_neighbours(len(points))))
        self.tree = _boruvka(points, self.first_neighbours, lengths)

    def neighbours(self, places: Integers, groups: Integers, wanted: Integers) -> Integers:
        return self._points.inside(places, groups, wanted)


def _boruvka(points: KdTree, neighbours: Integers, lengths: Floats) -> Edges:
    """Join each group to its nearest other, round by round, until one is left.

    The neighbour lists give most ways out. A point whose list lies wholly in its own group searches the tree, and
    only if what is known of it leaves a chance to beat its group's best.
    """
    n = len(points)
    sets, groups, rounds = Sets(n), np.arange(n, dtype=np.int32), []
    listed = np.arange(n, dtype=np.int32)  # the places whose lists may still lead out of their groups
    at_least = np.full(n, np.inf)  # for the others, a length within which nothing outside lies
    while (count := groups.max() + 1) > 1:
        best = Edges(np.full(count, -1, np.int32), np.full(count, -1, np.int32), np.full(count, np.inf))
        found, length = _first_outside(neighbours, lengths, listed, groups)
        _offer(best, groups, points.order, listed, found, length)
        at_least[listed[found < 0]] = length[found < 0]
        listed = listed[found >= 0]

        # The largest group would search longest, and the rounds progress without it.
        largest, reach = np.bincount(groups).argmax(), best.distance.copy()
        reach[largest] = -1
        hopeful = at_least <= reach[groups]
        hopeful[listed] = False
        if len(places := np.flatnonzero(hopeful).astype(np.int32)):
            found, at_least[places] = points.outside(places, groups, reach)
            _offer(best, groups, points.order, places, found, at_least[places])
        best.other[largest] = -1
        rounds.append(best.take(sets.join(best.one, best.other)))
        groups = sets.numbers()
    one, other, length = map(np.concatenate, zip(*rounds, strict=True))
    return Edges(one, other, points.distances_of(length))


@kernel()
def _first_outside(
    neighbours: Integers, lengths: Floats, places: Integers, groups: Integers
) -> tuple[Integers, Floats]:
    """Return each place's first neighbour in another group and the length to it, or -1 and its list's last length."""
    found, length = np.empty(len(places), np.int32), np.empty(len(places))
    for row in range(len(places)):
        place, rank = places[row], 0
        while rank < neighbours.shape[1] - 1 and groups[neighbours[place, rank]] == groups[place]:
            rank += 1
        found[row] = -1 if groups[neighbours[place, rank]] == groups[place] else neighbours[place, rank]
        length[row] = lengths[place, rank]
    return found, length


@kernel()
def _offer(best: Edges, groups: Integers, order: Integers, places: Integers, found: Integers, lengths: Floats) -> None:
    """Keep, for each group, whichever ranks first: its best edge so far, or one from its places to what they found."""
    one, other, distance = best
    for row in range(len(places)):
        group = groups[places[row]]
        if found[row] < 0 or lengths[row] > distance[group]:
            continue
        if lengths[row] == distance[group]:
            this, that, held, held_too = order[places[row]], order[found[row]], order[one[group]], order[other[group]]
            if (min(this, that), max(this, that)) > (min(held, held_too), max(held, held_too)):
                continue
        one[group], other[group], distance[group] = places[row], found[row], lengths[row]
