"""Whether points are more than one cloud, judged against clouds that are made to resemble them."""

from dataclasses import dataclass

import numpy as np

from clustrum import (
    Analysis,
    Dataset,
    Findings,
    Graph,
    MatrixDistances,
    Result,
    Undefined,
    VectorDistances,
    build_graph,
    create,
)
from clustrum.helpers import Floats
from clustrum_plugins.judging.modes import has_several_peaks

SAMPLE, CLOUDS = 800, 12
LEAST_EXCESS, LEAST_DEVIATIONS = 0.03, 3
FEW_DIMENSIONS, SPANNED = 3, 0.95
SMALLEST_PART, MOST_PARTS = 60, 8
UNEVEN_SCALES = 10


@dataclass(frozen=True)
class Cloud(Analysis):
    """Test whether points have groups at all, even groups that touch, and whether the run's clusters hide further ones.

    The points' modularity under Leiden is compared with that of clouds with the same values in each column and the
    same rank correlations. Failing that, their leading axes are searched for several peaks of density.
    `experiment=compare` uses it on points that have no labels.
    """

    name = "cloud"

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        graph = result.graph
        if not isinstance(graph.distances, VectorDistances | MatrixDistances):
            raise Undefined("the data are neither points nor distances")
        facts = dict(graph.memo("cloud", lambda: _of_the_whole(graph)))
        if result.metrics.get("separation", 0) > 0 and facts["dimensions"] > FEW_DIMENSIONS:
            parts = [part for part in result.clustering.members()[:MOST_PARTS] if len(part) >= SMALLEST_PART]
            facts["hides_groups"] = any(_is_grouped(graph, part) for part in parts)
        return Findings(facts=facts)

    def methods_text(self, run: Result) -> str:
        return (
            f"To test for groups, the modularity that Leiden reached on up to {SAMPLE} points was compared with that "
            f"on {CLOUDS} draws from a Gaussian copula with the same margins and rank correlations. A Gaussian "
            "mixture of the leading principal components was also searched for several peaks."
        )


def _of_the_whole(graph: Graph) -> dict[str, float | bool]:
    points, has_axes = _sample(graph, np.arange(len(graph))), _has_axes(graph)
    variances = np.linalg.svd(points - points.mean(axis=0), compute_uv=False) ** 2
    scales = points.std(axis=0)[np.ptp(points, axis=0) > 0]
    excess, is_grouped = _excess(points, has_axes=has_axes)
    are_uneven = has_axes and len(scales) > 1 and scales.max() > UNEVEN_SCALES * np.median(scales)
    if are_uneven and not is_grouped:  # one column may drown the others
        excess, is_grouped = _excess(points[:, np.ptp(points, axis=0) > 0] / scales, has_axes=True)
    if not is_grouped and len(points) >= SMALLEST_PART and len(scales):  # in few dimensions, any cloud is modular
        is_grouped = has_several_peaks(_unrounded(points, np.random.default_rng(0)))
    return {
        "dimensions": int(np.searchsorted(variances.cumsum(), SPANNED * variances.sum())) + 1,
        "excess_modularity": excess,
        "is_grouped": is_grouped,
        "has_uneven_scales": bool(are_uneven),
    }


def _is_grouped(graph: Graph, part: np.ndarray) -> bool:
    return graph.memo(("cloud", part.tobytes()), lambda: _excess(_sample(graph, part), has_axes=_has_axes(graph))[1])


def _has_axes(graph: Graph) -> bool:
    return isinstance(graph.distances, VectorDistances) and graph.distances.metric in ("euclidean", "manhattan")


def _sample(graph: Graph, nodes: np.ndarray) -> Floats:
    """Return Euclidean coordinates for some of the nodes. Other distances get them by classical scaling."""
    nodes = np.sort(np.random.default_rng(0).permutation(nodes)[:SAMPLE])
    if isinstance(distances := graph.distances, VectorDistances) and _has_axes(graph):
        return distances.vectors[nodes]
    block = distances.block(nodes, nodes)
    squares = block if isinstance(distances, VectorDistances) else block**2  # 1 - cosine is half a square already
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    values, axes = np.linalg.eigh(-centred / 2)
    real = values >= min(values[-1], max(-values[0], 1e-9 * values[-1]))
    return axes[:, real] * np.sqrt(np.maximum(values[real], 0))


def _excess(points: Floats, *, has_axes: bool) -> tuple[float, bool]:
    """Return by how much the points' modularity exceeds the clouds', and whether that is more than luck."""
    from scipy.special import ndtri

    if len(points) < 20 or not np.ptp(points, axis=0).any():
        return 0.0, False
    rng = np.random.default_rng(0)  # it is a fact about the data, and so the same for every seed
    points = _unrounded(points, rng)
    scores = ndtri((points.argsort(axis=0).argsort(axis=0) + 0.5) / len(points))
    margins, clouds = np.sort(points, axis=0), []
    for turn in range(CLOUDS):
        if not has_axes and turn % 3 == 0:  # an even cloud that is turned has margins which do not show it
            clouds.append(_modularity(rng.random(points.shape) * points.std(axis=0), rng))
            continue
        ranks = (rng.normal(size=(len(points),) * 2) @ scores).argsort(axis=0).argsort(axis=0)
        clouds.append(_modularity(_on_the_sphere_of(points, np.take_along_axis(margins, ranks, axis=0)), rng))
    excess = _modularity(points, rng) - float(np.mean(clouds))
    return excess, bool(excess >= max(LEAST_EXCESS, LEAST_DEVIATIONS * float(np.std(clouds, ddof=1))))


def _unrounded(points: Floats, rng: np.random.Generator) -> Floats:
    """Spread each value over its column's least step, which is nothing much unless the column was rounded."""
    steps = np.diff(np.sort(points, axis=0), axis=0)
    least = np.where(steps > 0, steps, np.inf).min(axis=0)
    return points + rng.uniform(-0.5, 0.5, points.shape) * np.where(np.isfinite(least), least, 0)


def _on_the_sphere_of(points: Floats, cloud: Floats) -> Floats:
    """Vectors of one length, as those of texts are, must be compared with such."""
    lengths = np.linalg.norm(points, axis=1)
    is_sphere = points.shape[1] > FEW_DIMENSIONS and lengths.std() < 0.01 * lengths.mean()
    return cloud / np.linalg.norm(cloud, axis=1, keepdims=True) if is_sphere else cloud


def _modularity(points: Floats, rng: np.random.Generator) -> float:
    graph = build_graph(create("graph", "neighbours"), Dataset(vectors=points))
    return create("metric", "modularity").score(graph, create("clusterer", "leiden", restarts=3).cluster(graph, rng))
