"""Direction, sides and features, from each kind of source to the clusterer."""

from dataclasses import dataclass

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import clustrum
from clustrum.report.exports import write_exports

QUICK = {"analyses": [], "metrics": ["modularity"], "clusterer": "louvain"}
WRITERS = {"gml": nx.write_gml, "graphml": nx.write_graphml, "gexf": nx.write_gexf, "net": nx.write_pajek}


@pytest.fixture
def arcs(rng):
    graph = nx.stochastic_block_model([12, 12], [[0.4, 0.1], [0.02, 0.4]], directed=True, seed=1)
    return nx.DiGraph(
        [(f"n{one:02}", f"n{other:02}", {"weight": rng.integers(1, 5) / 2}) for one, other in graph.edges]
    )


def as_networkx(graph):
    return nx.relabel_nodes(nx.DiGraph(graph.arcs), dict(enumerate(graph.nodes)))


@pytest.mark.parametrize("source", [*WRITERS, "networkx", "igraph", "list", "gephi"])
def test_arcs_arrive_and_modularity_is_networkxs(arcs, tmp_path, source):
    data, params = tmp_path / f"graph.{source}", {}
    if source in WRITERS:
        WRITERS[source](nx.DiGraph([(*ends, {"weight": float(w)}) for *ends, w in arcs.edges(data="weight")]), data)
    elif source in ("list", "gephi"):
        kind = ",Directed" if source == "gephi" else ""
        rows = "".join(f"{one},{other},{weight}{kind}\n" for one, other, weight in arcs.edges(data="weight"))
        data.write_text(f"Source,Target,Weight{kind and ',Type'}\n{rows}")
        params = {} if kind else {"dataset.directed": True}
    else:
        data = arcs if source == "networkx" else igraph.Graph.from_networkx(arcs, vertex_attr_hashable="name")
    run = clustrum.run(data, params=params, **QUICK)
    assert set(as_networkx(run.graph).edges(data="weight")) == set(arcs.edges(data="weight"))
    groups = [run.graph.nodes.gather(members).to_list() for members in run.clustering.members()]
    assert run.metrics["modularity"] == pytest.approx(nx.community.modularity(arcs, groups))
    assert "clusterer=louvain ignores the direction of the edges." in run.record.warnings
    assert clustrum.run(data, params={"dataset.directed": False}, **QUICK).graph.arcs is None


@pytest.mark.parametrize("source", WRITERS)
def test_undirected_files_stay_so(tmp_path, source):
    WRITERS[source](nx.path_graph("abcd"), file := tmp_path / f"graph.{source}")
    run = clustrum.run(file, **QUICK)
    assert (run.graph.arcs, run.record.warnings) == (None, [])


def test_infomap_follows_the_arcs_as_igraph_does_and_they_are_stored(arcs, tmp_path):
    matrix = nx.to_scipy_sparse_array(arcs)
    run = clustrum.run(matrix, clusterer="infomap", analyses=[], out=tmp_path / "run", report=False)
    theirs = igraph.Graph.from_networkx(arcs).community_infomap("weight", trials=20)
    assert run.metrics["code_length"] == pytest.approx(theirs.codelength, rel=1e-3)
    assert run.record.warnings == []
    write_exports(run, tmp_path)
    for name, read in (("graph.graphml", nx.read_graphml), ("graph.gexf", nx.read_gexf), ("pajek.net", nx.read_pajek)):
        assert nx.is_isomorphic(nx.DiGraph(read(tmp_path / "exports" / name)), arcs)
    clustrum.forget_inputs()
    assert (clustrum.load(tmp_path / "run").graph.arcs != matrix).nnz == 0


def test_mean_modularity_by_chance_is_that_of_shuffles(arcs, rng):
    run, metric = clustrum.run(arcs, **QUICK), clustrum.create("metric", "modularity")
    shuffled = [metric.score(run.graph, clustrum.Clustering(rng.permutation(run.labels))) for _ in range(2000)]
    assert metric.mean_by_chance(run.graph, run.clustering) == pytest.approx(np.mean(shuffled), abs=0.004)


@dataclass(frozen=True)
class BySide(clustrum.Clusterer):
    name = "by_side"

    def cluster(self, graph, rng):
        return clustrum.Clustering(graph.sides)


@pytest.mark.parametrize("source", ["networkx", "igraph", "scipy", "list", "pajek"])
def test_sides_arrive(tmp_path, source):
    params = {"dataset.sides": "columns"} if source in ("scipy", "list") else {}
    (tmp_path / "list").write_text("user,film\n1,1\n1,2\n2,2\n2,3\n")
    (tmp_path / "pajek").write_text("*Vertices 5 2\n*Edges\n1 3\n1 4\n2 4\n2 5\n")
    objects = {"networkx": nx.complete_bipartite_graph(2, 3), "igraph": igraph.Graph.Full_Bipartite(2, 3)}
    data = (objects | {"scipy": sparse.csr_array([[1, 1, 0], [0, 1, 1]])}).get(source, tmp_path / source)
    run = clustrum.run(data, dataset="edges", params=params, **QUICK | {"clusterer": BySide()})
    assert (run.clustering.sizes.tolist(), run.graph.sides.sum(), run.record.warnings) == ([3, 2], 3, [])
    assert "two sides" in clustrum.run(data, dataset="edges", params=params, **QUICK).record.warnings[0]


def test_features_follow_their_nodes(tmp_path, rng):
    graph, rows = nx.path_graph("dcba"), rng.random((4, 1500))
    nx.set_node_attributes(graph, {node: {"x": row, "age": 7} for node, row in zip(graph, rows, strict=True)})
    run = clustrum.run(graph, params={"dataset.features": ["x", "age"]}, **QUICK)
    assert np.array_equal(run.graph.features, np.column_stack([rows, np.full(4, 7)]))
    assert run.record.warnings == ["clusterer=louvain ignores the nodes' features."]
    (file := tmp_path / "features.csv").write_text("id,u,v\nb,2,20\na,1,10\nd,4,40\nc,3,30\n")
    assert clustrum.run(graph, params={"dataset.feature_file": file}, **QUICK).graph.features[:, 0].tolist() == [
        4,
        3,
        2,
        1,
    ]
    graph.add_edge("a", "z")
    for params in ({"dataset.feature_file": file}, {"dataset.features": "age"}):
        with pytest.raises(clustrum.UserError, match="node 'z'"):
            clustrum.run(graph, params=params, **QUICK)


def test_the_block_model_has_the_chances_weights_and_overlap_that_were_asked_for():
    chances = np.array([[0.05, 0.3], [0.01, 0.2]])
    made = clustrum.create("dataset", "sbm", sizes=[200, 100], matrix=chances.tolist(), directed=True, weight_ratio=3)
    edges, blocks = made.load().edges.toarray(), (slice(200), slice(200, None))
    assert [[np.mean(edges[one, other] > 0) for other in blocks] for one in blocks] == pytest.approx(chances, abs=0.01)
    assert edges[:200, :200].sum() / np.count_nonzero(edges[:200, :200]) == pytest.approx(3, rel=0.1)
    run = clustrum.run(dataset="sbm", params={"dataset.overlap": 0.1}, analyses=[], clusterer="louvain")
    assert (run.graph.overlaps["index"].n_unique(), run.metrics["onmi"] > 0.5) == (20, True)
