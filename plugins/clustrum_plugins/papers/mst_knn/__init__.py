"""MST-kNN, and the picture of its forest."""

import clustrum
from clustrum_plugins.papers.mst_knn.clusterer import MstKnn
from clustrum_plugins.papers.mst_knn.forest import Forest


@clustrum.hookimpl
def clustrum_clusterers() -> list[type[clustrum.Clusterer]]:
    return [MstKnn]


@clustrum.hookimpl
def clustrum_analyses() -> list[type[clustrum.Analysis]]:
    return [Forest]
