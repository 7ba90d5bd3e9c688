"""Exact nearest neighbours. Of two nodes at the same distance, the one of lower index is the nearer."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from clustrum import Distances, VectorDistances
from clustrum.helpers import Floats, Integers

if TYPE_CHECKING:
    from clustrum_plugins.numerics.neighbours.tree import KdTree

# Up to these sizes, reading all pairs takes less time than loading the tree's kernels.
FEW_POINTS, FEW_PRODUCTS = 3000, 1e9
BLOCK_CELLS = 1 << 20


def nearest(distances: Distances, k: int) -> tuple[Integers, Floats]:
    """Return each node's k nearest others, nearest first, and their distances. k must be less than the nodes."""
    if (tree := search_tree(distances)) is not None:
        places, lengths = tree.nearest(k)
        found, apart = np.empty_like(places), np.empty_like(lengths)
        found[tree.order], apart[tree.order] = tree.order[places], tree.distances_of(lengths)
        return found, apart
    nodes = np.arange(len(distances), dtype=np.int32)
    return nearest_among(distances, nodes, nodes, k)


def search_tree(distances: Distances) -> KdTree | None:
    """Return a tree over the vectors, or None if there are none or too few to repay it."""
    if not isinstance(distances, VectorDistances):
        return None
    if len(distances) <= FEW_POINTS and len(distances) * distances.vectors.size <= FEW_PRODUCTS:
        return None
    from clustrum_plugins.numerics.neighbours.tree import KdTree

    return KdTree(distances)


def nearest_among(distances: Distances, nodes: Integers, members: Integers, k: int) -> tuple[Integers, Floats]:
    """Return the k nearest other members for each of `nodes`, which are among the ascending `members`."""
    found, apart = np.empty((len(nodes), k), np.int32), np.empty((len(nodes), k))
    columns = slice(None) if len(members) == len(distances) else members
    height = max(1, BLOCK_CELLS // len(members))
    for start in range(0, len(nodes), height):
        rows = slice(start, start + height)
        block = np.array(distances.block(nodes[rows], columns))
        block[np.arange(len(block)), np.searchsorted(members, nodes[rows])] = np.inf
        least = _least(block, k)
        found[rows], apart[rows] = members[least], np.take_along_axis(block, least, axis=1)
    return found, apart


def _least(block: Floats, k: int) -> np.ndarray:
    """Return the columns of each row's k least values, in order, without sorting whole rows."""
    kth = np.partition(block, k - 1, axis=1)[:, k - 1 : k]
    chosen = block <= kth
    if np.count_nonzero(chosen) > k * len(block):  # of those that tie for the last places, take the first
        tied = block == kth
        places = k - np.count_nonzero(block < kth, axis=1, keepdims=True)
        chosen &= ~tied | (tied.cumsum(axis=1, dtype=np.int32) <= places)
    columns = np.flatnonzero(chosen).reshape(-1, k) % block.shape[1]
    order = np.argsort(np.take_along_axis(block, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)
