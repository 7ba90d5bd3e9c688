"""The Leiden algorithm's rounds of moving, refining and merging, its restarts, and the least size of a cluster."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from clustrum import Graph
from clustrum_plugins.clusterers.leiden_steps import Level, group, merge, move, refine, shuffled
from clustrum_plugins.numerics import absorb_small, free_threads, in_threads

EDGES_WORTH_A_THREAD = 50_000
LEAST_WEIGHT = 1e-30  # of the largest; it keeps every edge above zero in single precision


def search(
    graph: Graph, seeds: list[int], objective: str, resolution: float, iterations: int, min_size: int
) -> np.ndarray:
    """Return the labels of the best search. Each has its own seed, and no result depends on the threads."""
    level, unit = graph.memo(("leiden", objective), lambda: _first_level(graph.weights, objective))
    penalty = min(resolution / unit, 1e100)

    def once(seed: int) -> np.ndarray:
        labels, rng = np.arange(len(graph), dtype=np.uint32), np.random.default_rng(seed)
        for _ in range(iterations):
            labels = _iterate(level, labels, penalty, rng)
        return labels

    def scored(seed: int) -> tuple[float, np.ndarray]:
        labels = once(seed)
        inside = level.weights[np.repeat(labels, level.ends - level.starts) == labels[level.targets]]
        return inside.sum(dtype=float) - penalty * np.sum(np.bincount(labels, level.mass) ** 2), labels

    best = once(seeds[0]) if len(seeds) == 1 else max(in_threads(scored, seeds), key=lambda found: found[0])[1]
    return (absorb_small(graph.weights, best, level.mass, min_size) if min_size > 1 else best).astype(np.int32)


def _first_level(weights: sparse.csr_array, objective: str) -> tuple[Level, float]:
    """Return the graph with a largest weight of 1, and what the resolution is divided by to give the penalty."""
    largest, bounds = float(weights.data.max()), weights.indptr.astype(np.uint32)
    scaled = np.maximum(weights.data / largest, LEAST_WEIGHT).astype(np.float32)
    mass = np.ones(weights.shape[0])
    if objective == "modularity":
        mass = sparse.csr_array((scaled, weights.indices, weights.indptr), weights.shape) @ mass
    level = Level(bounds[:-1], bounds[1:], weights.indices.astype(np.uint32), scaled, mass)
    return level, float(mass.sum()) if objective == "modularity" else largest


def _iterate(level: Level, labels: np.ndarray, penalty: float, rng: np.random.Generator) -> np.ndarray:
    """Improve the labels level by level, until each cluster is one node, which is made of connected parts."""
    steps = []
    while True:
        order = shuffled(len(labels), rng.integers(2**64, dtype=np.uint64))
        move(level, labels, order, penalty)
        members, bounds = group(labels, order)
        if len(bounds) > len(labels):
            break
        merged, parts, first_members = _refined_and_merged(level, labels, members, bounds, penalty)
        if len(first_members) == len(labels):  # ties alone held its clusters together
            break
        steps.append(parts)
        level, labels = merged, labels[first_members]
    labels = np.arange(len(labels), dtype=np.uint32)
    for parts in reversed(steps):
        labels = labels[parts]
    return labels


def _refined_and_merged(
    level: Level, labels: np.ndarray, members: np.ndarray, bounds: np.ndarray, penalty: float
) -> tuple[Level, np.ndarray, np.ndarray]:
    """Return the next level, each node's number in it, and a member of each of its nodes."""
    n, edges = len(labels), int((level.ends - level.starts).sum())
    shares = min(free_threads(), 1 + edges // EDGES_WORTH_A_THREAD)
    parts = np.arange(n, dtype=np.uint32)
    clusters = [members[bounds[first] : bounds[last]] for first, last in _cuts(bounds, shares)]
    in_threads(lambda nodes: refine(level, labels, nodes, penalty, parts), clusters)

    members, bounds = group(parts, members)  # the parts of a cluster get neighbouring numbers
    count, room, cuts = len(bounds) - 1, edges + shares, _cuts(bounds, shares)
    starts, ends = np.zeros((2, count), np.uint32)
    merged = Level(starts, ends, np.empty(room, np.uint32), np.empty(room, np.float32), np.empty(count))
    for gap, (first, _) in enumerate(cuts[1:], 1):  # each thread has room for all the edges of its parts, and one more
        before = members[: bounds[first]]
        starts[first] = (level.ends[before] - level.starts[before]).sum() + gap
    in_threads(lambda cut: merge(level, parts, members, bounds, cut[0], cut[1], merged), cuts)
    return merged, parts, members[bounds[:-1]]


def _cuts(bounds: np.ndarray, shares: int) -> list[tuple[int, int]]:
    """Divide the groups that start at `bounds` into so many runs of about as many nodes."""
    inner = {int(bounds.searchsorted(int(bounds[-1]) * share // shares)) for share in range(1, shares)}
    return list(pairwise(sorted({0, *inner, len(bounds) - 1})))
