"""MST-kNN, the picture of its forest, and the silhouette."""

import clustrum
from clustrum_plugins.papers.mst_knn.clusterer import MstKnn
from clustrum_plugins.papers.mst_knn.forest import Forest
from clustrum_plugins.papers.mst_knn.silhouette import Silhouette


@clustrum.hookimpl
def clustrum_clusterers() -> list[type[clustrum.Clusterer]]:
    return [MstKnn]


@clustrum.hookimpl
def clustrum_metrics() -> list[type[clustrum.Metric]]:
    return [Silhouette]


@clustrum.hookimpl
def clustrum_analyses() -> list[type[clustrum.Analysis]]:
    return [Forest]
