"""From a graph's distances to FRiS-Tax's clustering: the matrix, the choice of k, and what is reported."""

from typing import NamedTuple

import numpy as np

from clustrum import Clustering, Distances, SparseDistances, UserError
from clustrum.helpers import Integers
from clustrum_plugins.papers.fris_tax.kernels import Matrix, two_nearest
from clustrum_plugins.papers.fris_tax.pillars import TIE, Step, search

UNDECIDED_SHARE = 0.1


class Settings(NamedTuple):
    """The clusterer's parameters."""

    k: int | None
    max_k: int
    criterion: str
    rival: float | None
    merge: bool
    merge_border: float
    merge_ratio: float


def partition(distances: Distances, method: Settings) -> Clustering:
    """Cluster the nodes with the method's parameters."""
    labels = np.arange(len(distances), dtype=np.int32)
    nodes = labels.copy()
    if method.k is None and isinstance(distances, SparseDistances):  # a node with no edge belongs to no pillar
        nodes = nodes[np.diff(distances.closeness.indptr) > 0]
        distances = SparseDistances(distances.offsets[nodes], distances.closeness[nodes][:, nodes], distances.scale)
    if not len(nodes):
        return Clustering(labels, representatives=labels)

    matrix, largest = _single_precision(distances)
    limit = min(method.k or method.max_k, max(1, len(nodes) - 1))
    steps = list(search(matrix, method.rival or max(1.0, largest), limit))
    quality = {
        len(step.pillars): step.mean_of_members if method.criterion == "members" else step.mean_of_all
        for step in steps[1:]
    }
    k = len(steps)
    if method.k is None and quality:
        best = max(quality.values())
        k = next(count for count, value in quality.items() if value >= best - TIE)
    pillars = steps[k - 1].pillars
    cluster, own, rival = two_nearest(matrix, pillars)

    alone = np.setdiff1d(labels, nodes)
    labels[nodes] = nodes[pillars][cluster]
    levels: list[Integers] = []
    if method.merge and k > 1:
        from clustrum_plugins.papers.fris_tax.classes import merge_into_classes

        levels = [labels.copy(), labels]
        labels[nodes] = nodes[merge_into_classes(matrix, pillars, method.merge_border, method.merge_ratio)][cluster]
    return Clustering(
        labels,
        representatives=np.append(nodes[pillars], alone),
        levels=levels,
        curves={"rival_similarity_by_k": quality, "virtual_similarity_by_k": _virtual_curve(steps)},
        metrics={"pillars": k},
        warnings=_warnings(method, k, len(nodes), int(np.count_nonzero(own == rival))),
    )


def _single_precision(distances: Distances) -> tuple[Matrix, float]:
    with np.errstate(over="ignore"):
        matrix = distances.dense(np.float32)
    largest = float(matrix.max())
    if not np.isfinite(largest):
        raise UserError("clusterer=fris_tax takes distances up to 3e38, and these are larger. Rescale the data.")
    return matrix, largest


def _virtual_curve(steps: list[Step]) -> dict[int, float]:
    return {len(step.pillars): step.virtual_similarity for step in steps}


def _warnings(method: Settings, k: int, n: int, undecided: int) -> list[str]:
    warnings = []
    if method.k is not None and k < method.k:
        warnings.append(
            f"clusterer.k={method.k} was cut to {k}: k stays below the nodes, and within the distinct ones."
        )
    if method.k is None and k == method.max_k:
        warnings.append(f"The best k is the largest tried, {k}. A higher clusterer.max_k may fit better.")
    if undecided > UNDECIDED_SHARE * n:
        warnings.append(
            f"{undecided / n:.0%} of the nodes are as near to a rival as to their own pillar, and joined the earlier. "
            "These distances say too little for FRiS-Tax; on a sparse network, prefer leiden or mcl."
        )
    return warnings
