import numpy as np
import pytest

import clustrum


@pytest.fixture(scope="session")
def graph_of():
    """Make a graph from {"pq": weight}, whose nodes are single characters, or from an upper triangle."""

    def make(edges):
        if isinstance(edges, np.ndarray):
            return clustrum.Graph([f"n{i:03}" for i in range(len(edges))], edges + edges.T)
        nodes = sorted(set("".join(edges)))
        weights = np.zeros((len(nodes), len(nodes)))
        for (one, other), weight in edges.items():
            weights[nodes.index(one), nodes.index(other)] = weight
        return clustrum.Graph(nodes, weights + weights.T)

    return make


@pytest.fixture
def run_toy(toy):
    """Run CPCL and some analyses on the toy corpus, with the equivalence coefficient."""

    def run(*analyses, level=2, **params):
        params |= {"graph.weight": "equivalence", "clusterer.level": level}
        return clustrum.run(toy, clusterer="cpcl", metrics=[], analyses=list(analyses) or None, params=params)

    return run
