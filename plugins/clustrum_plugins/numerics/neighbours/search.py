"""The k-d tree's search. The queries of one leaf walk the tree together, a vector lane each.

Lengths are summed a dimension at a time with no reordering, as SciPy's `cdist` sums them, so the same pairs tie.
Summed so, the length to a box never rounds above the length to a point in it, and no neighbour is missed.
"""

from typing import NamedTuple

import numpy as np

from clustrum.helpers import Floats, Integers
from clustrum_plugins.numerics.kernels.jit import kernel
from clustrum_plugins.numerics.kernels.lanes import lowest_lane
from clustrum_plugins.numerics.neighbours import lanes

LEAF = lanes.WIDTH
NO_INDEX = np.iinfo(np.int32).max
ROUNDING = 1 + 1e-15  # sums of squares this much apart may have the same root
MAX_DEPTH = 64
_step = kernel(inner=True, forceinline=True, _nrt=False)  # counting references would cost as much as the search


class Boxes(NamedTuple):
    """The tree: its points by leaf, dimension and lane, and each node's bounding box and lowest index."""

    leaves: Floats
    order: Integers
    low: Floats
    high: Floats
    first: Integers
    manhattan: bool


class Groups(NamedTuple):
    """The group at each place, the range of groups under each node, and how far each group's searches go."""

    of: Integers
    least: Integers
    greatest: Integers
    reach: Floats


class Task(NamedTuple):
    """Ascending places, each with a row in `found` and `lengths` for its `wanted` nearest in or outside its group."""

    inside: bool
    places: Integers
    wanted: Integers
    found: Integers
    lengths: Floats


class _Batch(NamedTuple):
    """The queries of one leaf, by lane, and room for their work."""

    queries: Floats  # by dimension and lane
    group: Integers
    worst: Floats  # the length, and on a tie the index, that a point must come before to be taken
    worst_index: Integers
    to_box: Floats
    to_points: Floats
    stack: Integers


def search(boxes: Boxes, groups: Groups, task: Task) -> None:
    """Fill in the task's rows, whose `found` must be -1."""
    worst, to_box, to_points = np.zeros((3, LEAF))
    group, worst_index, stack = np.zeros((3, MAX_DEPTH), np.int32)
    queries = np.zeros(boxes.leaves.shape[1:])
    _search(boxes, groups, task, _Batch(queries, group, worst, worst_index, to_box, to_points, stack))


@kernel(_nrt=False)
def _search(boxes: Boxes, groups: Groups, task: Task, batch: _Batch) -> None:
    places, stop = task.places, 0
    while stop < len(places):
        start, home = stop, places[stop] // LEAF
        while stop < len(places) and places[stop] // LEAF == home:
            lane, group = stop - start, groups.of[places[stop]]
            batch.group[lane], batch.worst[lane], batch.worst_index[lane] = group, groups.reach[group], NO_INDEX
            for rank in range(task.wanted[stop]):
                task.lengths[stop, rank] = batch.worst[lane]
            for axis in range(len(batch.queries)):
                batch.queries[axis, lane] = boxes.leaves[home, axis, places[stop] % LEAF]
            stop += 1
        _walk(boxes, groups, task, batch, start, stop)
        if not task.inside:  # a thread may overwrite another's shorter reach, which costs time and changes no result
            for lane in range(stop - start):
                groups.reach[batch.group[lane]] = min(groups.reach[batch.group[lane]], batch.worst[lane])


@_step
def _walk(boxes: Boxes, groups: Groups, task: Task, batch: _Batch, start: int, stop: int) -> None:
    """Visit, nearer child first, every node from which some query of the batch may gain."""
    stack, first_leaf, in_use = batch.stack, len(boxes.first) // 2, (1 << (stop - start)) - 1
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        node = stack[depth]
        if boxes.first[node] == NO_INDEX:
            continue
        least, greatest = groups.least[node], groups.greatest[node]
        near = _queries_near_box(boxes, node, batch) & in_use
        while near:
            lane, near = lowest_lane(near), near & (near - 1)
            if batch.to_box[lane] == batch.worst[lane] and boxes.first[node] >= batch.worst_index[lane]:
                continue
            group = batch.group[lane]
            if not (least <= group <= greatest if task.inside else least != group or greatest != group):
                continue
            if node < first_leaf:
                nearer = _nearer_child(boxes, node, batch.queries, lane)
                stack[depth], stack[depth + 1] = nearer ^ 1, nearer
                depth += 2
                break
            _scan_leaf(boxes, node - first_leaf, groups, task, start + lane, batch, lane)


@_step
def _queries_near_box(boxes: Boxes, node: int, batch: _Batch) -> int:
    """Measure from all queries to a node's box, and return as bits those for which it is within their worst."""
    total = zero = lanes.repeated(0.0)
    for axis in range(len(batch.queries)):
        query = lanes.load(batch.queries, axis)
        below = lanes.minus(lanes.repeated(boxes.low[node, axis]), query)
        above = lanes.minus(query, lanes.repeated(boxes.high[node, axis]))
        gap = lanes.larger(lanes.larger(below, above), zero)
        total = lanes.plus(total, gap if boxes.manhattan else lanes.times(gap, gap))
    total = total if boxes.manhattan else lanes.root(total)
    lanes.store(batch.to_box, 0, total)
    return lanes.at_most(total, lanes.load(batch.worst, 0))


@_step
def _nearer_child(boxes: Boxes, node: int, queries: Floats, lane: int) -> int:
    """Return the child to try first. On a tie it is the one with the lowest index, which ends a search among copies."""
    left, right, lead = 2 * node, 2 * node + 1, 0.0
    for axis in range(len(queries)):
        query = queries[axis, lane]
        lead += max(max(boxes.low[right, axis] - query, query - boxes.high[right, axis]), 0.0) ** 2
        lead -= max(max(boxes.low[left, axis] - query, query - boxes.high[left, axis]), 0.0) ** 2
    return left if lead > 0 or (lead == 0 and boxes.first[left] < boxes.first[right]) else right


@_step
def _scan_leaf(boxes: Boxes, leaf: int, groups: Groups, task: Task, row: int, batch: _Batch, lane: int) -> None:
    """Offer a leaf's points to one query."""
    order, worst, worst_index, last = boxes.order, batch.worst, batch.worst_index, task.wanted[row] - 1
    hits = _points_near_query(boxes, leaf, batch, lane) & ((1 << min(LEAF, len(order) - leaf * LEAF)) - 1)
    while hits:
        point, hits = lowest_lane(hits), hits & (hits - 1)
        place, length = leaf * LEAF + point, batch.to_points[point]
        if length > worst[lane] or (length == worst[lane] and order[place] > worst_index[lane]):
            continue
        if (groups.of[place] == batch.group[lane]) == task.inside and place != task.places[row]:
            _insert(task.found, task.lengths, row, last, place, length, order)
            if task.found[row, last] >= 0:
                worst[lane], worst_index[lane] = task.lengths[row, last], order[task.found[row, last]]


@_step
def _points_near_query(boxes: Boxes, leaf: int, batch: _Batch, lane: int) -> int:
    """Return as bits a leaf's points that may be within a query's worst. If any is, leave the lengths in the batch."""
    dimensions, limit, manhattan = len(batch.queries), batch.worst[lane], boxes.manhattan
    total = zero = lanes.repeated(0.0)
    for axis in range(dimensions):
        gap = lanes.minus(lanes.load(boxes.leaves, leaf * dimensions + axis), lanes.repeated(batch.queries[axis, lane]))
        total = lanes.plus(total, lanes.larger(gap, lanes.minus(zero, gap)) if manhattan else lanes.times(gap, gap))
    hits = lanes.at_most(total, lanes.repeated(limit if manhattan else limit * limit * ROUNDING))
    if hits:
        lanes.store(batch.to_points, 0, total if manhattan else lanes.root(total))
    return hits


@_step
def _insert(found: Integers, lengths: Floats, row: int, rank: int, place: int, length: float, order: Integers) -> None:
    """Put a place into its row, which is sorted by length and index, and drop what stood at `rank`."""
    while rank > 0:
        ahead = found[row, rank - 1]
        if lengths[row, rank - 1] < length:
            break
        if lengths[row, rank - 1] == length and ahead >= 0 and order[ahead] < order[place]:
            break
        found[row, rank], lengths[row, rank] = ahead, lengths[row, rank - 1]
        rank -= 1
    found[row, rank], lengths[row, rank] = place, length
