"""Placing the nodes of a graph so that each is near its strongest neighbours, as t-SNE places points.

Edges pull, and all nodes push each other with a force that soon fades. The pushes are summed on a grid by Fourier
transform, so that a round costs about as much as the edges do.
"""

from functools import lru_cache

import numpy as np
from scipy import fft, sparse

from clustrum.values.nodes import ranks_within

NEIGHBOURS = 10
# How far the pull is exaggerated. A strong one finds the overall shape. In a large graph a mild one keeps that, and
# opens gaps only where the graph is thin; in a small one, ten neighbours pull hard enough as it is.
EARLY, LATE_BY_NODES = 6.0, ((100, 3000), (0.5, 2.0))
ROUNDS = 200
SMOOTHING_ROUNDS = 60
CELL = 0.5  # of the grid, in units in which the push halves at 1; a wide map has larger cells
MOST_CELLS = 192


def by_neighbours(weights: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """Return positions for a connected graph."""
    pull = _strongest(weights)
    n, upper = weights.shape[0], sparse.triu(pull, format="csr")
    one, other, strength = np.repeat(np.arange(n), np.diff(upper.indptr)), upper.indices, upper.data.copy()
    places, speed, ones = _smooth_start(pull, rng), np.zeros((n, 2), np.float32), np.ones((n, 1), np.float32)
    mass = pull.sum(axis=1)[:, None]
    late = np.interp(np.log(n), np.log(LATE_BY_NODES[0]), LATE_BY_NODES[1])
    for exaggeration in (late * EARLY ** np.linspace(1, -1, ROUNDS).clip(0)).tolist():
        points = places.view(np.complex64).ravel()
        offsets = points[one] - points[other]
        upper.data = strength / (1 + offsets.real**2 + offsets.imag**2)
        sums = upper @ (wide := np.hstack([places, ones])) + upper.T @ wide
        speed = 0.8 * speed + (sums[:, :2] - sums[:, 2:] * places) / mass + _pushes(places) / exaggeration
        places += speed
    return places


def _strongest(weights: sparse.csr_array) -> sparse.csr_array:
    """Keep each node's strongest edges, with weights that sum to 1, so that no hub gathers the whole map."""
    rows = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
    # Of equal edges, those to nodes with few others say most.
    scaled = weights.data / weights.data.max()
    kept = ranks_within(rows, scaled * (1 + 1e-6 / np.diff(weights.indptr)[weights.indices])) < NEIGHBOURS
    rows, scaled = rows[kept], np.maximum(scaled[kept], 1e-30)
    shares = (scaled / np.bincount(rows, scaled)[rows]).astype(np.float32)
    chosen = sparse.csr_array((shares, (rows, weights.indices[kept])), weights.shape)
    return (chosen + chosen.T) / 2


def _smooth_start(pull: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """Average random positions along the edges, which leaves the graph's two slowest directions."""
    places, mass = rng.normal(size=(pull.shape[0], 2)).astype(np.float32), pull.sum(axis=1)[:, None]
    for _ in range(SMOOTHING_ROUNDS):
        places = 0.2 * places + 0.8 * (pull @ places) / mass
        places -= places.mean(axis=0)
        places[:, 1] -= places[:, 0] * (places[:, 0] @ places[:, 1]) / (places[:, 0] @ places[:, 0])
        places /= places.std(axis=0)
    return np.ascontiguousarray(0.1 * places + rng.normal(0, 1e-3, places.shape), np.float32)


def _pushes(places: np.ndarray) -> np.ndarray:
    """Return each node's push from all the others, over the mean closeness of a node to them."""
    low = places.min(axis=0)
    extent = float((places - low).max())
    cell = CELL * 1.25 ** max(0, np.ceil(np.log(extent / CELL / MOST_CELLS) / np.log(1.25)))
    side = 16 * int((extent / cell + 2) // 16 + 1)
    within, corner = np.modf((places - low) / np.float32(cell))
    x, y = within.T
    cells = (corner[:, 0] * side + corner[:, 1]).astype(np.intp) + np.array([[0], [1], [side], [side + 1]])
    shares = np.array([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
    density = np.bincount(cells.ravel(), shares.ravel(), side * side).reshape(side, side).astype(np.float32)
    # One axis at a time, which spares transforming the padding.
    spectrum, (forces, nearness) = fft.fft(fft.rfft(density, 2 * side), 2 * side, axis=0), _kernels(side, cell)
    fields = fft.irfft(fft.ifft(forces * spectrum, axis=1, overwrite_x=True)[:, :side])[:, :, :side]
    total = float(np.sum(nearness * (spectrum.real**2 + spectrum.imag**2)))  # by Parseval's theorem
    closeness = max(total / len(places) - 1, 0.5)  # less the node's own
    field = (fields[0] + 1j * fields[1]).ravel()
    return ((field[cells] * shares).sum(axis=0) / closeness).view(np.float32).reshape(-1, 2)


@lru_cache(maxsize=4)
def _kernels(side: int, cell: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the spectra of the push along each axis, and that of closeness as weights for a half spectrum's power."""
    steps = (fft.fftfreq(2 * side, 1 / (2 * side)) * cell).astype(np.float32)
    x, y = np.meshgrid(steps, steps, indexing="ij")
    closeness = 1 / (1 + x**2 + y**2)
    nearness = fft.rfft2(closeness).real / closeness.size
    nearness[:, 1:-1] *= 2
    return fft.rfft2(np.array([x * closeness**2, y * closeness**2])), nearness
