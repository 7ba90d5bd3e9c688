"""Placing nodes: each group is laid out by itself, and the groups are then packed, related ones side by side."""

from __future__ import annotations

from itertools import product

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from clustrum.values.arrays import Floats
from clustrum.values.nodes import ranks_within

ASPECT = 1.45  # of the whole map, width to height
FILL = 0.6  # the share of a group's disc that its nodes' room covers
GAP = 0.4  # around a group
STRESS_ROUNDS, SPREAD_ROUNDS = 50, 25
PIVOTS = 30
LABELLED, LABEL_ROOM = 45, 0.15  # nodes, and their room as a share of the radius of all room together
PLACEMENTS = 300  # of a disc, over all the ways of packing that are tried
GRID = 130  # places tried for a group, along each axis


def arrange(weights: sparse.csr_array, groups: np.ndarray, room: Floats, seed: int) -> Floats:
    """Return a position for each node. `groups` are numbered from 0, and `room` is the radius that a node keeps free.

    The first nodes are those to be labelled, and stand further from each other.
    Costs the sum of the squares of the groups' sizes.
    """
    rng = np.random.default_rng(seed)
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    labelled = np.arange(len(groups)) < LABELLED
    label_room = labelled * LABEL_ROOM * np.sqrt(np.sum(room**2))
    local = np.zeros((len(groups), 2))
    for nodes in members:
        if len(nodes) > 1:
            local[nodes] = _lay_out_group(weights[nodes][:, nodes], room[nodes], label_room[nodes], rng)
    if len(members) == 1:
        return local * [ASPECT, 1]
    radii = np.array([(np.hypot(*local[nodes].T) + room[nodes]).max() for nodes in members])
    membership = sparse.csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))
    centres = _pack(radii + np.minimum(GAP, radii / 4), (membership.T @ weights @ membership).toarray())[groups]
    pull = weights @ centres - weights.sum(axis=1)[:, None] * centres
    for nodes in members:
        local[nodes] = _turned_towards(local[nodes], pull[nodes])
    return centres + local


def edge_ranks(edges: sparse.coo_array) -> np.ndarray:
    """Return each edge's place among the edges of its ends, from 0 for the strongest: the better of the two."""
    ranks = ranks_within(np.concatenate(edges.coords), np.tile(edges.data, 2))
    return ranks.reshape(2, -1).min(axis=0)


def _lay_out_group(weights: sparse.csr_array, room: Floats, label_room: Floats, rng: np.random.Generator) -> Floats:
    positions = _minimise_stress(_steps_apart(weights), rng)
    positions -= positions.mean(axis=0)
    if weights.nnz > 2.5 * len(room):
        positions = _fill_disc(positions, room)
    else:  # nearly a tree, whose branches should show
        positions *= max(3 * room.mean(), np.sqrt(np.sum(room**2) / FILL / (2 * positions.var(axis=0).sum())))
    wanted = np.maximum(np.add.outer(room, room), 2 * np.minimum.outer(label_room, label_room))
    positions = _spread(positions.astype(np.float32), wanted.astype(np.float32))
    return positions - (positions.min(axis=0) + positions.max(axis=0)) / 2


def _steps_apart(weights: sparse.csr_array) -> np.ndarray:
    """Count steps along the strong edges only: along all edges of a dense group, everything is two steps apart."""
    edges = sparse.triu(weights, format="coo")
    strong = edge_ranks(edges) < (edges.nnz if edges.nnz <= 6 * weights.shape[0] else 3)
    skeleton = sparse.csr_array((edges.data[strong], (edges.row[strong], edges.col[strong])), edges.shape)
    skeleton -= csgraph.minimum_spanning_tree(-edges)
    steps = csgraph.dijkstra(skeleton, directed=False, unweighted=True).astype(np.float32)
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() * 0.75 + 1
    return steps


def _minimise_stress(steps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move all nodes, round by round, to where their distances on the page best match `steps`."""
    n = len(steps)
    pivots = steps[:, rng.permutation(n)[:PIVOTS]] ** 2
    pivots -= pivots.mean(axis=0)
    pivots -= pivots.mean(axis=1, keepdims=True)
    axes, scales, _ = np.linalg.svd(pivots, full_matrices=False)
    start = axes[:, :2] * np.sqrt(scales[:2])
    start *= np.sign(start.T @ rng.normal(size=n))  # the signs of singular vectors differ between machines
    # The noise parts nodes with the same neighbours, which would otherwise never separate.
    positions = (start * steps.max() / (np.ptp(start) or 1) + rng.normal(0, 0.1, (n, 2))).astype(np.float32)
    np.fill_diagonal(steps, np.inf)
    closeness = 1 / steps
    stiffness = closeness**2
    total = stiffness.sum(axis=1, keepdims=True)
    for _ in range(STRESS_ROUNDS):
        target = (stiffness @ positions + _pushes(positions, closeness / _apart(positions))) / total
        positions += 0.9 * (target - positions)  # a full step would swing a pair to and fro for ever
    return positions


def _fill_disc(positions: np.ndarray, room: Floats) -> Floats:
    """Keep each node's direction from the middle and its order outwards, but leave no dense core and no strays."""
    distance = np.hypot(*positions.T) + 1e-9
    outwards = np.argsort(distance, kind="stable")
    even = np.empty(len(room))
    even[outwards] = np.sqrt((np.cumsum(room[outwards] ** 2) - room[outwards] ** 2 / 2) / FILL)
    return positions * (even / distance)[:, None]


def _spread(positions: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Push apart the nodes that are nearer to each other than `wanted`."""
    np.fill_diagonal(wanted, 0)
    for _ in range(SPREAD_ROUNDS):
        intrusion = np.maximum(wanted / _apart(positions) - 1, 0)
        positions = positions + 0.45 * _pushes(positions, intrusion)
    return positions


def _apart(positions: np.ndarray) -> np.ndarray:
    x, y = np.ascontiguousarray(positions.T)
    squares = np.square(x[:, None] - x)
    squares += np.square(y[:, None] - y)
    squares += 1e-6
    return np.sqrt(squares, out=squares)


def _pushes(positions: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Return, for each node, the sum of its offsets from the others, each times their `strength`."""
    return positions * strength.sum(axis=1, keepdims=True) - strength @ positions


def _pack(radii: Floats, ties: Floats) -> Floats:
    """Return centres for discs. A few discs can fall awkwardly, so try several ways and keep the most compact."""

    def page_needed(centres: Floats) -> float:
        extent = (centres + radii[:, None]).max(axis=0) - (centres - radii[:, None]).min(axis=0)
        return (extent / [ASPECT, 1]).max()

    ways = list(product((1.4, 1.1, 1.8), (0.3, 0.1, 0.5, 0.2)))[: max(1, PLACEMENTS // len(radii))]
    return min((_place_discs(radii, ties, *way) for way in ways), key=page_needed)


def _place_discs(radii: Floats, ties: Floats, flatness: float, attraction: float) -> Floats:
    """Place discs, largest first, each at the free place that is nearest both the middle and those it is tied to."""
    reach = 1.5 * np.sqrt(np.sum(radii**2)) + radii.max()
    x, y = np.meshgrid(np.linspace(-reach, reach, GRID) * ASPECT**0.5, np.linspace(-reach, reach, GRID))
    places = np.column_stack([x.ravel(), y.ravel()])
    clearance = np.full(len(places), np.inf)
    centres, areas = np.zeros((len(radii), 2)), np.zeros(len(radii))
    for disc in np.argsort(-radii, kind="stable"):
        target = areas @ centres / (areas.sum() or 1)
        affinity = np.divide(ties[disc], areas, out=np.zeros(len(radii)), where=areas > 0) ** 2
        if affinity.any():
            target += attraction * (affinity @ centres / affinity.sum() - target)
        cost = (places[:, 0] - target[0]) ** 2 + (flatness * (places[:, 1] - target[1])) ** 2
        free = clearance >= radii[disc]
        centres[disc] = places[np.argmin(np.where(free, cost, np.inf)) if free.any() else np.argmax(clearance)]
        areas[disc] = radii[disc] ** 2
        distance = np.sqrt((places[:, 0] - centres[disc, 0]) ** 2 + (places[:, 1] - centres[disc, 1]) ** 2)
        clearance = np.minimum(clearance, distance - radii[disc])
    return centres


def _turned_towards(positions: Floats, pull: Floats) -> Floats:
    """Turn or mirror a group so that its nodes face their neighbours in other groups."""
    if not pull.any():
        return positions
    left, _, right = np.linalg.svd(positions.T @ pull)
    return positions @ left @ right
