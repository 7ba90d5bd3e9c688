"""A k-d tree that finds exact neighbours inside or outside a point's group, in memory linear in the points.

The tree keeps the points in its own order, in which near points stand together: `order[place]` is the index of the
point at a place. Every LEAF places make a leaf. Node 1 is the root, and node i has the children 2i and 2i + 1.
In many dimensions little can be ruled out, and a search becomes a scan of all pairs with vector instructions.
"""

import numpy as np

import clustrum
from clustrum import VectorDistances
from clustrum.helpers import Floats, Integers
from clustrum_plugins.numerics.kernels.jit import in_threads
from clustrum_plugins.numerics.kernels.lanes import aligned_zeros
from clustrum_plugins.numerics.neighbours.search import LEAF, NO_INDEX, Boxes, Groups, Task, search

SUBTREE = LEAF << 11  # places that one thread arranges, within its cache
PARTS_A_THREAD = 8  # searches differ in cost, so each thread takes several parts


class KdTree:
    """Searches among vectors. Cosine and correlation distances rank as Euclidean ones between unit vectors do."""

    def __init__(self, distances: VectorDistances) -> None:
        self._metric = distances.metric
        columns = _coordinates(distances)
        self.order = _arrange(columns)
        self._boxes = _box_up(columns, self.order, self._metric == "manhattan")

    def __len__(self) -> int:
        return len(self.order)

    def nearest(self, k: int) -> tuple[Integers, Floats]:
        """Return, for each place, the places of its k nearest others and the lengths to them."""
        n = len(self)
        places, groups = np.arange(n, dtype=np.int32), np.zeros(n, np.int32)
        return _search(self._boxes, groups, np.full(1, np.inf), True, places, np.full(n, k, np.int32))

    def inside(self, places: Integers, groups: Integers, wanted: Integers) -> Integers:
        """Return, for ascending places, the places of the `wanted` nearest others in their own groups, then -1.

        `groups` has a number from 0 for each place of the tree.
        """
        # A small group is lost among the others' points, so these groups get boxes of their own, one after another.
        asked = np.bincount(groups[places], minlength=groups.max() + 1) > 0
        members = np.flatnonzero(asked[groups]).astype(np.int32)
        members = members[np.argsort(groups[members], kind="stable")]
        columns = self._boxes.leaves[members // LEAF, :, members % LEAF].T
        boxes = _box_up(columns, self.order[members], self._boxes.manhattan)
        row_at = np.full(len(self), -1, np.int32)
        row_at[places] = np.arange(len(places))
        queries = np.flatnonzero(row_at[members] >= 0).astype(np.int32)
        rows = row_at[members[queries]]
        found, _ = _search(boxes, groups[members], np.full(len(asked), np.inf), True, queries, wanted[rows])
        return np.where(found < 0, found, members[found])[np.argsort(rows)]

    def outside(self, places: Integers, groups: Integers, reach: Floats) -> tuple[Integers, Floats]:
        """Return, for ascending places, the place of the nearest point in another group, and the length to it.

        It serves to find each group's shortest way out. `reach` holds a length for each group and shrinks with each
        find. A place with nothing within reach gets -1, and a length that its nearest such point exceeds.
        """
        found, lengths = _search(self._boxes, groups, reach, False, places, np.ones(len(places), np.int32))
        return found[:, 0], lengths[:, 0]

    def distances_of(self, lengths: Floats) -> Floats:
        """Return the distances that lengths in the tree stand for."""
        return lengths**2 / 2 if self._metric in ("cosine", "correlation") else lengths


def _search(
    boxes: Boxes, groups: Integers, reach: Floats, inside: bool, places: Integers, wanted: Integers
) -> tuple[Integers, Floats]:
    shape = len(places), wanted.max(initial=1)
    found, lengths = np.full(shape, -1, np.int32), np.empty(shape)
    spans = Groups(groups, _by_node(np.minimum, groups, NO_INDEX), _by_node(np.maximum, groups, -1), reach)
    step = max(LEAF, -(-len(places) // (PARTS_A_THREAD * clustrum.threads())))
    in_threads(
        lambda part: search(boxes, spans, Task(inside, places[part], wanted[part], found[part], lengths[part])),
        (slice(start, start + step) for start in range(0, len(places), step)),
    )
    return found, lengths


def _box_up(columns: Floats, order: Integers, manhattan: bool) -> Boxes:
    """Return the tree of points in this order. Any order gives right answers; near points together give them fast."""
    spare = -len(order) % LEAF  # the last leaf is filled up with copies, which are never reported
    by_leaf = np.pad(columns, [(0, 0), (0, spare)], "edge").reshape(len(columns), -1, LEAF).transpose(1, 0, 2)
    leaves = aligned_zeros(by_leaf.shape, np.float64)
    leaves[...] = by_leaf
    return Boxes(
        leaves=leaves,
        order=order,
        low=_by_node(np.minimum, columns.T, np.inf),
        high=_by_node(np.maximum, columns.T, -np.inf),
        first=_by_node(np.minimum, order, NO_INDEX),
        manhattan=manhattan,
    )


def _coordinates(distances: VectorDistances) -> Floats:
    """Return a new array with a row for each dimension."""
    vectors = distances.vectors
    if distances.metric == "correlation":
        vectors = vectors - vectors.mean(axis=1, keepdims=True)
    if distances.metric in ("cosine", "correlation"):
        vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.array(vectors.T, np.float64, order="C")


def _node_count(n: int) -> int:
    """Return twice the number of leaves in a full tree; those past the last point are empty."""
    return 2 << ((n - 1) // LEAF).bit_length()


def _arrange(columns: Floats) -> Integers:
    """Put the points in the tree's order, and return their former indices."""
    order = np.arange(columns.shape[1], dtype=np.int32)
    _split_nodes(columns, order, SUBTREE)
    subtrees = (slice(start, start + SUBTREE) for start in range(0, len(order), SUBTREE))
    in_threads(lambda part: _split_nodes(columns[:, part], order[part], LEAF), subtrees)
    return order


def _split_nodes(columns: Floats, order: Integers, smallest: int) -> None:
    """Halve all the nodes of a level at a time, down to those of `smallest` places."""
    dimensions, n = columns.shape
    size = _node_count(n) // 2 * LEAF
    while size > smallest:
        whole, moves = n - n % size, np.arange(n)
        if whole:
            moves[:whole] = _halved(columns[:, :whole].reshape(dimensions, -1, size), size // 2)
        if n - whole > size // 2:
            moves[whole:] = whole + _halved(columns[:, None, whole:], size // 2)
        for values in (*columns, order):
            values[:] = values.take(moves)
        size //= 2


def _halved(nodes: Floats, left: int) -> np.ndarray:
    """Return the order that puts first, in each node, the `left` points that lie lowest along its widest side."""
    _, count, size = nodes.shape
    widest = np.ptp(nodes, axis=2).argmax(axis=0)
    return (np.argpartition(nodes[widest, np.arange(count)], left) + size * np.arange(count)[:, None]).ravel()


def _by_node(extreme: np.ufunc, values: np.ndarray, empty: float) -> np.ndarray:
    """Return, for each node, the least or the greatest of the values at its places."""
    by_leaf = extreme.reduceat(values, np.arange(0, len(values), LEAF))
    nodes = np.full((_node_count(len(values)), *values.shape[1:]), empty, values.dtype)
    width = len(nodes) // 2
    nodes[width : width + len(by_leaf)] = by_leaf
    while width := width // 2:
        extreme(nodes[2 * width : 4 * width : 2], nodes[2 * width + 1 : 4 * width : 2], out=nodes[width : 2 * width])
    return nodes
