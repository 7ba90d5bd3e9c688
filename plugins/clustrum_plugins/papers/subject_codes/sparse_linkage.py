"""Exact average linkage in memory linear in the edges.

With distances of the form offset[i] + offset[j] - closeness[i, j], the mean distance between two clusters is the sum
of their mean offsets, less their total closeness over the product of their sizes. So a cluster's nearest is one of its
neighbours, or else the cluster of least mean offset. A chain of nearest clusters ends in two that are each other's
nearest, and those can be merged at once, since no other merge brings a cluster closer to them.

A cluster bears the number of its first node, and of two equally near clusters the lower number is the nearer.

A hub absorbs its neighbours one by one, and reading them all after each merge would take quadratic time. So a cluster
that has been read often becomes the hub: its neighbours move from its list into a tournament, by their closeness for
their size. Where all offsets are equal, the winner is its nearest, however much the hub has grown.
"""

from typing import NamedTuple

import numpy as np

from clustrum import SparseDistances
from clustrum.helpers import Floats, Integers
from clustrum_plugins.numerics import kernel

HUB_READINGS = 64  # of a cluster's neighbours, which cost several times as much as moving them into the tournament


class _Hub(NamedTuple):
    """Each cluster's total closeness to the hub, minus that over its size, and the tournament of those keys."""

    totals: Floats
    keys: Floats
    winners: Integers


def sparse_linkage(distances: SparseDistances) -> tuple[np.ndarray, Floats]:
    """Return the pairs of clusters in the order in which they merge, and their distances."""
    closeness = distances.closeness
    least = float(distances.offsets.min())  # taken off, so that equal offsets have exactly equal means
    pairs, heights = _merge_all(
        np.array(distances.offsets - least, np.float64),
        np.array(closeness.indptr, np.int64),
        np.array(closeness.indices, np.uint32),
        np.array(closeness.data, np.float64),
        float(HUB_READINGS) if distances.offsets.max() == least else np.inf,
    )
    order = np.lexsort((pairs[:, 1], pairs[:, 0], heights))
    return pairs[order], np.maximum(heights[order] + 2 * least, 0) / distances.scale


@kernel()
def _merge_all(
    offsets: Floats, starts: np.ndarray, indices: np.ndarray, data: Floats, hub_readings: float
) -> tuple[np.ndarray, Floats]:
    n = len(offsets)
    neighbours = [indices[starts[node] : starts[node + 1]] for node in range(n)]
    closeness = [data[starts[node] : starts[node + 1]] for node in range(n)]
    parent, sizes, offset_sums = np.empty(n, np.uint32), np.ones(n), offsets.copy()
    winners = np.zeros(2 * n, np.int32)
    for node in range(n):
        parent[node] = winners[n + node] = node
    for node in range(n):
        _set_offset(winners, offsets, node, offsets[node])

    pairs, heights = np.empty((n - 1, 2), np.int64), np.empty(n - 1)
    chain, links, in_chain = np.zeros(n, np.int64), np.empty(n), np.zeros(n, np.bool_)
    totals = np.zeros(n)
    hub, around, read = -1, _Hub(np.zeros(n), np.zeros(n), winners.copy()), np.zeros(n)
    length = merged = 0
    while merged < n - 1:
        length = max(length, 1)  # the chain starts from cluster 0, which outlives every merge
        in_chain[0] = True
        last = chain[length - 1]
        if last != hub:
            count = _gather(last, neighbours[last], closeness[last], parent, totals)
            neighbours[last], closeness[last] = neighbours[last][:count], closeness[last][:count]
            read[last] += count
            if count > hub_readings and read[last] > hub_readings * count:
                if hub >= 0:
                    neighbours[hub], closeness[hub] = _take_out(around)
                hub, read[last] = last, 0
                _put_in(around, neighbours[last], totals, sizes)
        if last == hub:  # its list holds only the winner, whose total is 0 if no neighbour is left
            winner = around.winners[1]
            totals[winner] = around.totals[winner]
            neighbours[last] = np.full(int(totals[winner] > 0), winner, np.uint32)
            closeness[last] = np.zeros(len(neighbours[last]))
        nearest, distance = _nearest(last, neighbours[last], closeness[last], totals, sizes, offsets, winners)
        if not in_chain[nearest]:
            chain[length], links[length], in_chain[nearest] = nearest, distance, True
            length += 1
            continue

        # The nearest is the one before it in the chain, or by rounding an earlier one that is as near.
        length -= 2
        kept, gone = min(last, chain[length]), max(last, chain[length])
        pairs[merged, 0], pairs[merged, 1], heights[merged] = kept, gone, links[length + 1]
        merged += 1
        parent[gone], in_chain[kept] = kept, False
        sizes[kept] += sizes[gone]
        offset_sums[kept] += offset_sums[gone]
        _set_offset(winners, offsets, kept, offset_sums[kept] / sizes[kept])
        _set_offset(winners, offsets, gone, np.inf)
        if hub in (kept, gone):
            hub, absorbed = kept, kept + gone - hub
            _set_total(around, absorbed, 0.0, 1.0)
            count = _gather(hub, neighbours[absorbed], closeness[absorbed], parent, totals)
            _put_in(around, neighbours[absorbed][:count], totals, sizes)
        else:
            total = around.totals[kept] + around.totals[gone]
            if total > 0:
                _set_total(around, kept, total, sizes[kept])
                _set_total(around, gone, 0.0, 1.0)
            neighbours[kept] = _joined(neighbours[kept], neighbours[gone])
            closeness[kept] = _joined(closeness[kept], closeness[gone])
        neighbours[gone], closeness[gone] = indices[:0], data[:0]
    return pairs, heights


@kernel(inner=True)
def _gather(cluster: int, neighbours: np.ndarray, closeness: Floats, parent: np.ndarray, totals: Floats) -> int:
    """List each cluster that the neighbours now belong to once, with its closeness in `totals`. Return how many."""
    count = 0
    for index in range(len(neighbours)):
        other = neighbours[index]
        while parent[other] != other:
            parent[other] = parent[parent[other]]
            other = parent[other]
        if other != cluster:
            neighbours[np.uint32(count)] = other
            count += totals[other] == 0
            totals[other] += closeness[index]
    return count


@kernel(inner=True)
def _nearest(
    cluster: int,
    neighbours: np.ndarray,
    closeness: Floats,
    totals: Floats,
    sizes: Floats,
    offsets: Floats,
    winners: Integers,
) -> tuple[int, float]:
    """Return the nearest cluster and its distance. On the way, move the gathered totals to `closeness`."""
    own, size = offsets[cluster], sizes[cluster]
    _set_offset(winners, offsets, cluster, np.inf)
    nearest = int(winners[1])
    _set_offset(winners, offsets, cluster, own)
    least = own + offsets[nearest]
    for index in range(len(neighbours)):
        other = neighbours[index]
        closeness[index], totals[other] = totals[other], 0
        distance = own + offsets[other] - closeness[index] / (size * sizes[other])
        if distance <= least and (distance < least or other < nearest):
            nearest, least = other, distance
    return nearest, least


@kernel(inner=True)
def _put_in(around: _Hub, neighbours: np.ndarray, totals: Floats, sizes: Floats) -> None:
    """Move the gathered totals of these clusters to the hub's."""
    for index in range(len(neighbours)):
        other: int = neighbours[index]
        _set_total(around, other, around.totals[other] + totals[other], sizes[other])
        totals[other] = 0


@kernel(inner=True)
def _take_out(around: _Hub) -> tuple[np.ndarray, Floats]:
    """Empty the tournament, and return the hub's neighbours and their closeness as lists again."""
    n = len(around.totals)
    neighbours, closeness, count = np.empty(n, np.uint32), np.empty(n), 0
    while around.totals[around.winners[1]] > 0:
        winner = around.winners[1]
        neighbours[count], closeness[count] = winner, around.totals[winner]
        _set_total(around, winner, 0.0, 1.0)
        count += 1
    return neighbours[:count].copy(), closeness[:count].copy()


@kernel(inner=True)
def _set_total(around: _Hub, cluster: int, total: float, size: float) -> None:
    around.totals[cluster] = total
    _set_offset(around.winners, around.keys, cluster, -total / size)


@kernel(inner=True)
def _set_offset(winners: Integers, offsets: Floats, cluster: int, offset: float) -> None:
    """Change an offset, and replay its matches in the tournament whose winner, winners[1], has the least."""
    offsets[cluster] = offset
    match = (len(offsets) + cluster) // 2
    while match:
        one, other = winners[2 * match], winners[2 * match + 1]
        winners[match] = one if (offsets[one], one) < (offsets[other], other) else other
        match //= 2


@kernel(inner=True)
def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Concatenate two arrays; `np.concatenate` takes seconds longer to compile."""
    joined = np.empty(len(first) + len(second), first.dtype)
    for index in range(len(first)):
        joined[index] = first[index]
    tail = joined[len(first) :]
    for index in range(len(second)):
        tail[index] = second[index]
    return joined
