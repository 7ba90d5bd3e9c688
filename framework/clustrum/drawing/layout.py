"""Placing nodes by the graph alone, so that near means related and a gap is evidence. No clustering is used."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from clustrum.drawing.embedding import by_neighbours
from clustrum.drawing.stress import by_steps
from clustrum.values.arrays import Floats

ASPECT = 1.45  # of the whole map, width to height
FILL = 0.45  # the share of a part's area that its nodes' room covers
FEW_NODES, MOST_BY_STEPS, TREE_LIKE = 40, 1000, 2.5  # the last is a mean degree
SPREAD_ROUNDS, MANY_NODES, MOST_SPREAD = 40, 1000, 10_000
GAP = 0.4  # around a part
GRID, MOST_PACKED = 130, 300  # places tried for a part, along each axis; parts that are placed so


def shapes(weights: sparse.csr_array, seed: int) -> list[tuple[np.ndarray, Floats]]:
    """Return the nodes of each connected part, and their positions about its middle, lying along the first axis."""
    rng, component = np.random.default_rng(seed), csgraph.connected_components(weights, directed=False)[1]
    found = []
    for nodes in np.split(np.argsort(component, kind="stable"), np.cumsum(np.bincount(component))[:-1]):
        places = np.column_stack([np.arange(len(nodes)), np.zeros(len(nodes))])
        if len(nodes) > 2:
            own = weights[nodes][:, nodes]
            is_plain = len(nodes) <= FEW_NODES or (len(nodes) <= MOST_BY_STEPS and own.nnz <= TREE_LIKE * len(nodes))
            places = (by_steps if is_plain else by_neighbours)(own, rng).astype(float)
        places -= places.mean(axis=0)
        axes = np.linalg.eigh(places.T @ places)[1][:, ::-1]
        found.append((nodes, places @ (axes * np.where(axes[0] < 0, -1, 1))))
    return found


def arrange(parts: list[tuple[np.ndarray, Floats]], room: Floats) -> Floats:
    """Scale each part to the `room`, a radius, that its nodes need, move them off one another, and pack the parts."""
    positions, radii = np.zeros((len(room), 2)), np.empty(len(parts))
    for number, (nodes, places) in enumerate(parts):
        if len(nodes) > 1:
            spread = np.sqrt(2 * places.var(axis=0).sum())  # the radius, were it a disc
            places = places * np.sqrt(np.sum(room[nodes] ** 2) / FILL) / spread
            if len(nodes) <= MOST_SPREAD:  # many nodes may overlap by half, or their groups would swell over the gaps
                places = _spread(places, room[nodes] * (1 if len(nodes) <= MANY_NODES else 0.5))
            positions[nodes] = places - (places.min(axis=0) + places.max(axis=0)) / 2
        radii[number] = (np.hypot(*positions[nodes].T) + room[nodes]).max() + GAP
    order = np.argsort(-radii, kind="stable")
    if len(parts) > 1:
        largest = parts[order[0]][0]
        centres = _pack(positions[largest], room[largest] + 2 * GAP, radii[order[1:]])
        for part, centre in zip(order[1:], centres, strict=True):
            positions[parts[part][0]] += centre
    return positions


def _spread(places: Floats, room: Floats) -> Floats:
    """Push apart the nodes that lie in each other's room."""
    points = places[:, 0] + 1j * places[:, 1]
    for number in range(SPREAD_ROUNDS):
        if number % 5 == 0:
            tree = KDTree(np.column_stack([points.real, points.imag]))
            one, other = tree.query_pairs(2.5 * room.max(), output_type="ndarray").T
            wanted = room[one] + room[other]
        offsets = points[one] - points[other] + 1e-6
        pushes = 0.5 * offsets * np.maximum(wanted / np.abs(offsets) - 1, 0)
        np.add.at(points, one, pushes)
        np.subtract.at(points, other, pushes)
    return np.column_stack([points.real, points.imag])


def _pack(largest: Floats, room: Floats, radii: Floats) -> Floats:
    """Set discs round the largest part, outside its outline and near the middle. Of very many, the rest go in rows."""
    half = np.abs(largest).max(axis=0) + room.max()
    reach = 1.5 * np.sqrt(np.sum(radii[:MOST_PACKED] ** 2)) + half.max() + 2 * radii[0]
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-reach, reach, GRID)] * 2))
    # Its extent in 16 directions makes a hull, so that nothing unrelated is set into a gap between its groups.
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    directions = np.array([np.cos(angles), np.sin(angles)])
    clearance = (np.column_stack([x, y]) @ directions - (largest @ directions + room[:, None]).max(axis=0)).max(axis=1)
    cost, centres = x**2 + (ASPECT * y) ** 2, np.zeros((len(radii), 2))
    for disc, radius in enumerate(radii[:MOST_PACKED]):
        free = clearance >= radius
        best = np.argmin(np.where(free, cost, np.inf)) if free.any() else np.argmax(clearance)
        centres[disc] = x[best], y[best]
        clearance = np.minimum(clearance, np.hypot(x - x[best], y - y[best]) - radius)
    if len(rest := radii[MOST_PACKED:]):
        step, (width, low) = 2 * rest[0], np.maximum(np.abs(centres).max(axis=0) + radii[0], half)
        across = max(2 * width // step, np.sqrt(len(rest) * ASPECT) // 1)
        row, column = np.divmod(np.arange(len(rest)), across)
        centres[MOST_PACKED:] = np.column_stack([(column - across / 2) * step, -low - (row + 1) * step])
    return centres
