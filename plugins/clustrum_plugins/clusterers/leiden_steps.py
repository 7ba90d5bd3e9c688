"""The three steps of the Leiden algorithm: moving nodes, refining the clusters, and merging what was refined.

All maximise the sum over clusters of (weight inside - penalty x mass² / 2). Indices are unsigned, which spares Numba a
test for negative ones, and the lists of touched clusters are kept with no branch, which no processor could predict.
"""

from typing import NamedTuple

import numpy as np

from clustrum_plugins.numerics import kernel, prefetch

BLOCK = 32  # neighbouring nodes of a large graph take their turns together, so that their edges are read together
AHEAD = 6  # turns by which a node's edges are fetched early, since nodes come in a random order
LEAST_GAIN = 1e-6  # of the weight at stake; rounding could otherwise move a node to and fro for ever


class Level(NamedTuple):
    """A graph with no loops. A node's edges stand from its start to its end, and there may be gaps between nodes."""

    starts: np.ndarray
    ends: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    mass: np.ndarray


@kernel()
def shuffled(n: int, seed: np.uint64) -> np.ndarray:
    """Return the nodes in a random order."""
    order = np.empty(n, np.uint32)
    block = BLOCK if n > 1000 * BLOCK else 1
    blocks = np.empty(-(-n // block), np.uint32)
    for place in range(len(blocks)):
        seed = _next(seed)
        other = (seed >> np.uint64(32)) * np.uint64(place + 1) >> np.uint64(32)
        blocks[place] = blocks[other]
        blocks[other] = place
    filled = 0
    for number in blocks:
        size = min(block, n - int(np.int64(number)) * block)
        for place in range(size):
            seed = _next(seed)
            other = np.uint64(filled) + ((seed >> np.uint64(32)) * np.uint64(place + 1) >> np.uint64(32))
            order[filled + place] = order[other]
            order[other] = number * block + place
        filled += size
    return order


@kernel(inline="always")
def _next(seed: np.uint64) -> np.uint64:
    return seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's generator


@kernel(inner=True, forceinline=True, _nrt=False)
def _fetch(level: Level, nodes: np.ndarray, place: int, count: int) -> None:
    if place + AHEAD < count:
        start = np.int64(level.starts[nodes[place + AHEAD]])
        for edge in (start, start + 16):  # two lines of the cache
            prefetch(level.targets, edge)
            prefetch(level.weights, edge)


@kernel()
def move(level: Level, labels: np.ndarray, order: np.ndarray, penalty: float) -> None:
    """Move each node to its best cluster. Only the neighbours of one that has moved get another turn."""
    starts, ends, targets, weights, mass = level
    n = len(labels)
    total, link, sizes = np.zeros(n), np.zeros(n, np.float32), np.zeros(n, np.uint32)
    for node in range(n):
        total[labels[node]] += mass[node]
        sizes[labels[node]] += 1
    touched, empty, n_empty = np.empty(n + 1, np.uint32), np.empty(n, np.uint32), 0
    for cluster in range(n):
        empty[n_empty] = cluster
        n_empty += sizes[cluster] == 0
    now, later, waits = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32), np.ones(n, np.uint8)
    for place in range(n):
        now[place] = order[place]
    n_now = n
    while n_now:
        n_later = np.uint64(0)
        for place in range(n_now):
            _fetch(level, now, place, n_now)
            node = now[place]
            waits[node], own, count = 0, labels[node], np.uint64(0)
            for edge in range(starts[node], ends[node]):
                cluster = labels[targets[edge]]
                touched[count] = cluster
                count += np.uint64(link[cluster] == 0)
                link[cluster] += weights[edge]
            cost = penalty * mass[node]
            total[own] = total[own] - mass[node] if sizes[own] > 1 else 0.0
            best, best_gain = own, link[own] * (1 + LEAST_GAIN) - cost * total[own] * (1 - LEAST_GAIN)
            for each in range(count):
                cluster = touched[each]
                gain = link[cluster] - cost * total[cluster]
                link[cluster] = 0
                best = cluster if gain > best_gain else best
                best_gain = gain if gain > best_gain else best_gain
            if best_gain < 0:  # it is better off alone
                n_empty -= 1
                best = empty[n_empty]
            total[best] += mass[node]
            if best != own:
                labels[node] = best
                sizes[best] += 1
                sizes[own] -= 1
                empty[n_empty] = own
                n_empty += sizes[own] == 0
                for edge in range(starts[node], ends[node]):
                    other = targets[edge]
                    is_due = np.uint8(labels[other] != best) & (waits[other] ^ np.uint8(1))
                    later[n_later] = other
                    n_later += np.uint64(is_due)
                    waits[other] |= is_due
        now, later, n_now = later, now, int(np.int64(n_later))


@kernel()
def group(labels: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Renumber the labels as they first come in `order`. Return the nodes sorted by them, and where each starts."""
    n = len(labels)
    number, bounds, count = np.zeros(n, np.uint32), np.zeros(n + 2, np.uint32), 0
    for node in order:
        if not number[labels[node]]:
            count += 1
            number[labels[node]] = count
        labels[node] = number[labels[node]] - 1
        bounds[labels[node] + 2] += 1
    for cluster in range(count):
        bounds[cluster + 2] += bounds[cluster + 1]
    members = np.empty(n, np.uint32)
    for node in order:
        members[bounds[labels[node] + 1]] = node
        bounds[labels[node] + 1] += 1
    return members, bounds[: count + 1]


@kernel()
def refine(level: Level, labels: np.ndarray, nodes: np.ndarray, penalty: float, parts: np.ndarray) -> None:
    """Join each of these nodes that is still alone to the best part of its own cluster. So a part is connected.

    `parts` starts as each node's own number. The nodes are whole clusters, so others can be refined meanwhile.
    """
    starts, ends, targets, weights, mass = level
    n = len(labels)
    total, link, touched = mass.copy(), np.zeros(n + 1, np.float32), np.empty(n + 2, np.uint32)
    is_joined = np.zeros(n, np.bool_)
    for place in range(len(nodes)):
        _fetch(level, nodes, place, len(nodes))
        node = nodes[place]
        if is_joined[node]:
            continue
        own, count = labels[node], np.uint64(0)
        for edge in range(starts[node], ends[node]):
            other = targets[edge]
            part = parts[other] if labels[other] == own else np.uint32(n)
            touched[count] = part
            count += np.uint64((link[part] == 0) & (part != n))
            link[part] += weights[edge]
        best, best_gain, cost = node, 0.0, penalty * mass[node]
        for each in range(count):
            part = touched[each]
            gain = link[part] - cost * total[part]
            link[part] = 0
            best = part if gain > best_gain else best
            best_gain = gain if gain > best_gain else best_gain
        if best != node:
            parts[node], is_joined[best] = best, True
            total[best] += mass[node]


@kernel()
def merge(
    level: Level, parts: np.ndarray, members: np.ndarray, bounds: np.ndarray, first: int, last: int, into: Level
) -> None:
    """Write the parts from `first` to before `last` as nodes of the next level, from the first one's start on."""
    starts, ends, targets, weights, mass = level
    link, written = np.zeros(len(bounds), np.float32), np.uint64(into.starts[first])
    for part in range(first, last):
        start, total = written, 0.0
        link[part] = 1  # so that its own inside is never listed
        for place in range(bounds[part], bounds[part + 1]):
            _fetch(level, members, place, len(members))
            node = members[place]
            total += mass[node]
            for edge in range(starts[node], ends[node]):
                other = parts[targets[edge]]
                into.targets[written] = other
                written += np.uint64(link[other] == 0)
                link[other] += weights[edge]
        link[part] = 0
        for listed in range(start, written):
            into.weights[listed] = link[into.targets[listed]]
            link[into.targets[listed]] = 0
        into.starts[part], into.ends[part], into.mass[part] = start, written, total
