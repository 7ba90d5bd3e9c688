"""Scores that apply to any clustering: its sizes, its fit to the graph and its agreement with reference labels."""

import clustrum
from clustrum_plugins.scores.fit import Conductance, Modularity
from clustrum_plugins.scores.reference import Ami, Ari, Nmi, Purity
from clustrum_plugins.scores.silhouette import Silhouette
from clustrum_plugins.scores.sizes import LargestShare, NClusters, SingletonShare
from clustrum_plugins.scores.structure import Compression, Separation


@clustrum.hookimpl
def clustrum_metrics() -> list[type[clustrum.Metric]]:
    return [
        NClusters,
        LargestShare,
        SingletonShare,
        Modularity,
        Conductance,
        Compression,
        Separation,
        Silhouette,
        Purity,
        Ari,
        Nmi,
        Ami,
    ]
