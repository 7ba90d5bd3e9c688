"""The methods that new ones are compared with: igraph's, and any result made elsewhere."""

import clustrum
from clustrum_plugins.clusterers.communities import Infomap, LabelPropagation, Leiden, Louvain, Walktrap
from clustrum_plugins.clusterers.consensus import Consensus
from clustrum_plugins.clusterers.imported import Labels
from clustrum_plugins.clusterers.min_share import MinShare


@clustrum.hookimpl
def clustrum_clusterers() -> list[type[clustrum.Clusterer]]:
    return [Leiden, Louvain, Infomap, Walktrap, LabelPropagation, Labels, Consensus, MinShare]
