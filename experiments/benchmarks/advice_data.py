"""Generated point sets and graphs with known clusters, on which the scores that need no labels were chosen."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

Parts = list[np.ndarray]
Count = int | np.integer


def points(shape: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return some hundreds of points and their labels. Every third set has a twentieth of noise, labelled -1."""
    rng = np.random.default_rng([seed, *shape.encode()])
    parts = SHAPES[shape](rng)
    found, labels = np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    noise = rng.uniform(found.min(axis=0), found.max(axis=0), (len(found) // 20 * (seed % 3 == 2), found.shape[1]))
    return np.vstack([found, noise]), np.append(labels, np.full(len(noise), -1))


def _centres(rng: np.random.Generator, k: Count, dimensions: Count, gap: float) -> np.ndarray:
    """Place each centre at least `gap` from all others, and not much further from one of them."""
    centres = np.zeros((1, dimensions))
    while len(centres) < k:
        step = rng.normal(size=dimensions)
        new = rng.choice(centres) + step / np.linalg.norm(step) * gap * rng.uniform(1, 1.6)
        if cdist([new], centres).min() >= gap:
            centres = np.vstack([centres, new])
    return centres


def _blobs(rng: np.random.Generator, k: Count, dimensions: Count, gap: float, uneven: float = 0) -> Parts:
    sizes = np.maximum(25, rng.uniform(300, 800) / k * np.exp(uneven * rng.normal(size=k))).astype(int)
    parts = []
    for centre, size in zip(_centres(rng, k, dimensions, gap), sizes, strict=True):
        turn = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))[0]
        widths = np.exp(-uneven * rng.uniform(0, 1.5, dimensions) - uneven * rng.uniform(0, 1))
        parts.append(centre + rng.normal(size=(size, dimensions)) * widths @ turn)
    return parts


def _curve(rng: np.random.Generator, path: Callable, size: Count, noise: float) -> np.ndarray:
    along = (np.arange(size) + rng.normal(0, 2, size)) / size if rng.random() < 0.5 else rng.random(size)
    found = np.column_stack(path(along))
    return found + rng.normal(0, noise, found.shape)


def _rings(rng: np.random.Generator) -> Parts:
    noise, radii = rng.uniform(0.03, 0.13), np.arange(rng.integers(2, 5)) + rng.choice([0.1, 1])
    return [
        _curve(rng, lambda t, r=r: (r * np.cos(6.283 * t), r * np.sin(6.283 * t)), int(80 + 70 * r), noise)
        for r in radii
    ]


def _moons(rng: np.random.Generator) -> Parts:
    noise, sizes = rng.uniform(0.04, 0.11), rng.integers(90, 350, 2)
    upper = _curve(rng, lambda t: (np.cos(np.pi * t), np.sin(np.pi * t)), sizes[0], noise)
    return [upper, _curve(rng, lambda t: (1 - np.cos(np.pi * t), 0.5 - np.sin(np.pi * t)), sizes[1], noise)]


def _spirals(rng: np.random.Generator) -> Parts:
    arms, turn, size = rng.integers(2, 4), rng.uniform(4, 8), rng.integers(120, 300)

    def arm(start: float) -> Callable:
        return lambda t: ((0.3 + t) * np.cos(start + turn * t), (0.3 + t) * np.sin(start + turn * t))

    return [_curve(rng, arm(6.283 * number / arms), size, 0.015) for number in range(arms)]


def _chains(rng: np.random.Generator) -> Parts:
    length, wave, noise = rng.uniform(3, 8), rng.uniform(0, 0.8), rng.uniform(0.04, 0.15)
    return [
        _curve(rng, lambda t, y=y: (length * t, y + wave * np.sin(length * t)), rng.integers(100, 220), noise)
        for y in range(rng.integers(2, 6))
    ]


def _slabs(rng: np.random.Generator) -> Parts:
    """Boxes of even density, side by side, with narrow gaps."""
    dimensions, parts, start = int(rng.integers(2, 4)), [], 0.0
    for _ in range(rng.integers(2, 7)):
        sides = rng.uniform(0.7, 1.6, dimensions)
        parts.append(rng.random((rng.integers(70, 220), dimensions)) * sides + np.eye(dimensions)[0] * start)
        start += sides[0] + rng.uniform(0.1, 0.5)
    return parts


def _mixed(rng: np.random.Generator) -> Parts:
    """A ring or moons, with blobs beside them."""
    curved = _moons(rng) if rng.random() < 0.5 else _rings(rng)[:2]
    blobs = [part[:100] * 0.2 for part in _blobs(rng, rng.integers(2, 5), 2, rng.uniform(4.5, 7))]
    shift = np.vstack(curved)[:, 0].max() - np.vstack(blobs)[:, 0].min() + 0.4
    return curved + [part + np.array([shift, 0]) for part in blobs]


SHAPES: dict[str, Callable[[np.random.Generator], Parts]] = {
    "blobs": lambda rng: _blobs(rng, rng.integers(2, 9), rng.integers(2, 4), rng.uniform(4.5, 9)),
    "touching": lambda rng: _blobs(rng, rng.integers(2, 9), 2, rng.uniform(3, 4.2)),
    "many": lambda rng: _blobs(rng, rng.integers(12, 32), 2, rng.uniform(4, 7)),
    "uneven": lambda rng: _blobs(rng, rng.integers(3, 8), rng.integers(2, 4), rng.uniform(3, 5), 0.7),
    "wide": lambda rng: _blobs(rng, rng.integers(2, 11), rng.integers(5, 50), rng.uniform(3, 6), rng.uniform(0, 0.4)),
    "rings": _rings,
    "moons": _moons,
    "spirals": _spirals,
    "chains": _chains,
    "slabs": _slabs,
    "mixed": _mixed,
}


CLOUDS: dict[str, Callable[[np.random.Generator, tuple[int, int]], np.ndarray]] = {
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "rounded Gaussian": lambda rng, shape: rng.normal(size=shape).round(),
    "correlated Gaussian": lambda rng, shape: rng.normal(size=shape) @ rng.normal(size=(shape[1],) * 2),
    "uniform": lambda rng, shape: rng.random(shape),
    "log-normal": lambda rng, shape: rng.lognormal(0, 0.7, shape),
    "ratings from 1 to 5": lambda rng, shape: rng.integers(1, 6, shape),
    "counts": lambda rng, shape: rng.poisson(3, shape),
}


def network(seed: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Return a graph with uneven groups and degrees, and its labels. In every other, nodes link to those near them."""
    rng = np.random.default_rng([seed, *b"network"])
    n = int(np.exp(rng.uniform(np.log(80), np.log(1200))))
    k = int(np.exp(rng.uniform(np.log(2), np.log(n / 15))))
    labels = np.sort(rng.choice(k, n, p=rng.dirichlet(np.full(k, 3))))
    activity, degree, mixing = 1 + rng.pareto(2.5, n), rng.uniform(5, 20), rng.uniform(0.08, 0.45) * (1 - 1 / k)
    places = rng.normal(size=(n, 3))
    inside = (labels[:, None] == labels) * np.exp(-cdist(places, places) * (seed % 2)) * activity
    outside = (labels[:, None] != labels) * activity
    rates = sum(share * each / each.sum(axis=1)[:, None] for share, each in [(1 - mixing, inside), (mixing, outside)])
    linked = rng.poisson(rates * (degree / 2 * activity / activity.mean())[:, None]) > 0
    return sparse.csr_array((linked | linked.T) & ~np.eye(n, dtype=bool), dtype=float), labels
