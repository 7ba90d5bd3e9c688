"""Every level of CPCL from one pass over the edges, heaviest first.

Call a group the nodes that edges heavier than w connect. Until a group has become one cluster, each of its parts has
an edge heavier than w, so no edge of weight w can be the strongest there. Such an edge is therefore taken one level
after the later of its two groups is whole. That gives each edge of a maximum spanning forest its level, with no
rounds to repeat.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from clustrum.helpers import Floats, Integers
from clustrum_plugins.numerics import Sets, kernel


@dataclass(frozen=True)
class Forest:
    """The edges of a maximum spanning forest, in the order of the levels at which CPCL merges along them."""

    n_nodes: int
    lower: Integers
    higher: Integers
    weight: Floats
    level: Integers

    @property
    def last_level(self) -> int:
        """The level after which nothing merges."""
        return int(self.level.max(initial=0))

    def labels(self, levels: ArrayLike) -> list[Integers]:
        """Return the labels at each of these levels, which must ascend."""
        sets, rows = Sets(self.n_nodes), []
        for start, stop in pairwise([0, *np.searchsorted(self.level, levels, side="right")]):
            sets.join(self.lower[start:stop], self.higher[start:stop])
            rows.append(sets.numbers())
        return rows


def merge_forest(n_nodes: int, lower: Integers, higher: Integers, weight: Floats) -> Forest:
    """Return the forest of a graph's edges. Among equal choices it takes the edge that is listed first."""
    level = _merge_levels(n_nodes, lower, higher, weight, np.argsort(-weight))
    taken = np.flatnonzero(level)
    taken = taken[np.lexsort((-weight[taken], level[taken]))]
    return Forest(n_nodes, lower[taken], higher[taken], weight[taken], level[taken])


@kernel(inner=True)
def _root(parent: Integers, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel(inner=True)
def _sort(values: np.ndarray) -> None:
    """Shell's sort, in place. NumPy's takes over a second to compile."""
    gap = len(values)
    while gap > 1:
        gap = max(1, gap * 4 // 9)
        for last in range(gap, len(values)):
            value, place = values[last], last
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value


@kernel()
def _merge_levels(n_nodes: int, lower: Integers, higher: Integers, weight: Floats, falling: np.ndarray) -> Integers:
    """Return the level at which each edge merges two clusters, or 0 if it never does."""
    n_edges = len(weight)
    parent = np.arange(n_nodes).astype(np.int32)
    whole_at = np.zeros(n_nodes, np.int32)
    level = np.zeros(n_edges, np.int32)
    tied = np.empty(n_edges, np.int64)
    n_tied = 0
    for position in range(n_edges):
        edge = falling[position]
        one, other = _root(parent, lower[edge]), _root(parent, higher[edge])
        if one != other:
            tied[n_tied] = (max(whole_at[one], whole_at[other]) + 1) * n_edges + edge
            n_tied += 1
        if position + 1 < n_edges and weight[falling[position + 1]] == weight[edge]:
            continue
        # Edges of one weight all look at the groups as they stood before it, and merge in the order of their levels.
        _sort(tied[:n_tied])
        for entry in tied[:n_tied]:
            edge = entry % n_edges
            one, other = _root(parent, lower[edge]), _root(parent, higher[edge])
            if one != other:
                parent[max(one, other)] = min(one, other)
                level[edge] = whole_at[min(one, other)] = entry // n_edges
        n_tied = 0
    return level
