"""FRiS-Tax, the weighted similarity of documents that it was made for, and a genetic search over any parameters."""

import clustrum
from clustrum_plugins.papers.fris_tax.attributes import Attributes
from clustrum_plugins.papers.fris_tax.clusterer import FrisTax
from clustrum_plugins.papers.fris_tax.genetic import Genetic
from clustrum_plugins.papers.fris_tax.metrics import RivalSimilarity, Rmsd


@clustrum.hookimpl
def clustrum_graph_builders() -> list[type[clustrum.GraphBuilder]]:
    return [Attributes]


@clustrum.hookimpl
def clustrum_clusterers() -> list[type[clustrum.Clusterer]]:
    return [FrisTax]


@clustrum.hookimpl
def clustrum_metrics() -> list[type[clustrum.Metric]]:
    return [RivalSimilarity, Rmsd]


@clustrum.hookimpl
def clustrum_studies() -> list[type[clustrum.Study]]:
    return [Genetic]
