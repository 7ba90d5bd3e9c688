"""Placing the nodes of a small or tree-like graph so that distances on the page match those along its edges."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

ROUNDS, PIVOTS = 50, 30


def by_steps(weights: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """Return positions for a connected graph, in which a strongest edge has length 1. Costs its nodes squared."""
    lengths = weights.copy()
    lengths.data = np.minimum(np.sqrt(weights.data.max() / weights.data), 4)
    return _minimise_stress(csgraph.dijkstra(lengths).astype(np.float32), rng)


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
    for _ in range(ROUNDS):
        target = (stiffness @ positions + _pushes(positions, closeness / _apart(positions))) / total
        positions += 0.9 * (target - positions)  # a full step would swing a pair to and fro for ever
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
