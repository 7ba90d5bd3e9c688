"""What MST-kNN asks of the distances, whatever form they have."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from clustrum.helpers import Floats, Integers


class Edges(NamedTuple):
    """Edges between places."""

    one: Integers
    other: Integers
    distance: Floats

    def take(self, chosen: np.ndarray) -> "Edges":
        """Return the edges that a mask or a list of indices picks."""
        return Edges(self.one[chosen], self.other[chosen], self.distance[chosen])


class Space(Protocol):
    """Nodes at places of the space's own choosing. Edges rank by distance, then lower node, then higher node.

    order: the node at each place.
    tree: the minimum spanning tree, or a forest if some nodes are unrelated.
    first_neighbours: each place's `most_neighbours(n)` nearest places, nearest first; -1 where there are no more.
    """

    order: Integers
    tree: Edges
    first_neighbours: Integers

    def neighbours(self, places: Integers, groups: Integers, wanted: Integers) -> Integers:
        """Return such a row for each of the ascending `places`: its `wanted` nearest within its own group."""


def most_neighbours(size: ArrayLike) -> Integers:
    """Return the largest k for sets of these sizes: ln n rounded down, but at least 1."""
    return np.log(np.maximum(size, 3)).astype(np.int32)
