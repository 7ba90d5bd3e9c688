"""General graph builders."""

import clustrum
from clustrum_plugins.graphs.citation import DirectCitation
from clustrum_plugins.graphs.cooccurrence import Cooccurrence
from clustrum_plugins.graphs.coupling import Coupling
from clustrum_plugins.graphs.given import Given
from clustrum_plugins.graphs.neighbours import Neighbours
from clustrum_plugins.graphs.text import Text


@clustrum.hookimpl
def clustrum_graph_builders() -> list[type[clustrum.GraphBuilder]]:
    return [Cooccurrence, Coupling, DirectCitation, Given, Neighbours, Text]
