"""Co-word analysis after Polanco and SanJuan: CPCL, and the analyses of a graph of terms."""

import clustrum
from clustrum_plugins.papers.coword import analyses
from clustrum_plugins.papers.coword.cpcl import Cpcl


@clustrum.hookimpl
def clustrum_clusterers() -> list[type[clustrum.Clusterer]]:
    return [Cpcl]


@clustrum.hookimpl
def clustrum_analyses() -> list[type[clustrum.Analysis]]:
    return [
        analyses.HypergraphStatistics,
        analyses.ClusterGraph,
        analyses.ClusterMap,
        analyses.VertexMeasures,
        analyses.SmallWorld,
        analyses.Itemsets,
        analyses.Atoms,
        analyses.StrategicDiagram,
    ]
