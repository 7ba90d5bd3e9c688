import gzip

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import io, sparse

import clustrum
from clustrum import UserError

EDGES = [("Ada", "Bo", 1.5), ("Bo", "Cy", 2.0), ("Ada", "Cy", 1200.5), ("Cy", "Zoë", 0.25)]
CLEAN = "source,target,weight\n" + "".join(f"{one},{other},{weight:g}\n" for one, other, weight in EDGES)
BARE = CLEAN.partition("\n")[2]


def run(data, **params):
    return clustrum.run(data, metrics=[], analyses=[], params=params)


def edges_of(result):
    nodes = result.graph.nodes
    return {
        (nodes[int(one)], nodes[int(other)], weight) for one, other, weight in zip(*result.graph.edges(), strict=True)
    }


@pytest.fixture
def read(tmp_path):
    def read(content, name="graph.txt", **params):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return run(tmp_path / name, **params)

    return read


def network():
    graph = nx.Graph()
    graph.add_weighted_edges_from((one, other, 2 if weight == 2 else weight) for one, other, weight in EDGES)
    nx.set_node_attributes(graph, {"Ada": "x", "Bo": "x", "Cy": "y"}, "side")
    return graph


VARIANTS = {
    "clean": CLEAN,
    "no header": BARE,
    "tabs": BARE.replace(",", "\t"),
    "spaces": BARE.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas between spaces": BARE.replace(",", " ").replace(".", ","),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "decomposed accent": CLEAN.replace("ë", "e\u0308"),
    "title and empty rows": "My graph,,\n,,\n" + CLEAN + ",,\n\n",
    "comments": "# made by a script\n% 4 edges\n" + BARE.replace(",", " "),
    "other headings": "Person A,Person B,Letters\n" + BARE,
    "gephi": "Id,Weight,Type,Target,Source\n" + "".join(f"{w},{w},Undirected,{b},{a}\n" for a, b, w in EDGES),
    "pandas index": pd.DataFrame(EDGES, columns=["u", "v", "w"]).to_csv(),
    "matrix": nx.to_pandas_adjacency(network()).assign(Far=0).reindex([*network(), "Far"], fill_value=0).to_csv(),
    "networkx list": "\n".join(nx.generate_edgelist(network())),
    "gml": "\n".join(nx.generate_gml(network())),
    "graphml": "\n".join(nx.generate_graphml(network())),
    "pajek": "\n".join(nx.generate_pajek(network())),
    "pajek with empty lines": "\n\n".join(nx.generate_pajek(network())),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_form_is_recognised_and_gives_the_same_graph(read, variant):
    assert edges_of(read(VARIANTS[variant])) == set(EDGES)


@pytest.mark.parametrize("write", ["write_gml", "write_graphml", "write_pajek"])
def test_files_that_igraph_writes(tmp_path, write):
    graph = igraph.Graph.TupleList(EDGES, weights=True)
    getattr(graph, write)(str(tmp_path / "graph"))
    assert edges_of(run(tmp_path / "graph")) == set(EDGES)


def test_parquet_and_workbooks(tmp_path):
    frame = pl.DataFrame(EDGES, ["from", "to", "weight"], orient="row")
    frame.write_parquet(tmp_path / "a.parquet")
    frame.write_excel(tmp_path / "a.xlsx")
    assert edges_of(run(tmp_path / "a.parquet")) == edges_of(run(tmp_path / "a.xlsx")) == set(EDGES)


@pytest.mark.parametrize(
    "make",
    [
        lambda: pl.DataFrame(EDGES, ["source", "target", "weight"], orient="row"),
        lambda: pd.DataFrame(EDGES, columns=["u", "v", "w"]),
        lambda: EDGES,
        lambda: igraph.Graph.TupleList(EDGES, weights=True),
        network,
        lambda: nx.MultiDiGraph(network()),
    ],
)
def test_objects_are_recognised(make):
    assert edges_of(run(make())) == set(EDGES)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_sparse_matrices_of_any_layout_and_index_width_keep_their_rows(layout, kind, index):
    dense = nx.to_numpy_array(nx.path_graph(12)) * np.add.outer(np.arange(12), np.arange(12))
    matrix = kind(dense.astype(np.float32))
    matrix.indices, matrix.indptr = matrix.indices.astype(index), matrix.indptr.astype(index)
    assert np.array_equal(run(matrix.asformat(layout)).graph.weights.toarray(), dense)


def test_matrix_market_and_dense_adjacency(tmp_path):
    dense = nx.to_numpy_array(nx.karate_club_graph())
    io.mmwrite(tmp_path / "club.mtx", sparse.coo_array(dense))
    np.savetxt(tmp_path / "club.txt", dense)
    for data in (dense, tmp_path / "club.mtx", tmp_path / "club.txt"):
        assert np.array_equal(run(data).graph.weights.toarray(), dense)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, -1], [-1, 0]], "row 0, column 1: the weight is negative"),
        ([[0, np.nan], [np.nan, 0]], "row 0, column 1: the weight is missing"),
    ],
)
def test_a_faulty_matrix_is_refused_by_its_cell(rows, message):
    with pytest.raises(UserError, match=message):
        run(sparse.csr_array(np.array(rows)))


def test_an_asymmetric_dense_matrix_is_refused_unless_it_is_called_directed():
    matrix = np.triu(np.ones((4, 4)), 1) + 2 * np.eye(4, k=-1)
    with pytest.raises(UserError, match="must be symmetric"):
        run(matrix)
    directed = clustrum.run(matrix, dataset="edges", params={"dataset.directed": True}, analyses=[])
    assert np.array_equal(directed.graph.arcs.toarray(), matrix)


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_names_are_opaque_text(read, separator):
    names = ["007", "7", "1e3", "1000", "NA", "null", "1000000000000", "#tag", "nan", "7.0"]
    text = "".join(f"{one}{separator}{other}\n" for one, other in zip(names, np.roll(names, 1), strict=True))
    result = read(text)
    assert sorted(result.clusters["node"]) == sorted(names)
    assert result.graph.weights.nnz == 2 * len(names)


@pytest.mark.parametrize(("text", "nodes"), [("a b", 2), ("1 2", 2), ("0 1\n1 2", 3), ("0 1\n2 3", 4), ("a a", 1)])
def test_the_smallest_graphs(read, text, nodes):
    assert len(read(text).graph) == nodes


def test_gml_names_are_opaque_and_isolated_nodes_stay(read):
    nodes = 'node [ id 1 label 007 graphics [ id 9 ] ] node [ id 2 label "7" ] node [ id 3 label "a ] &amp; b" ]'
    result = read(f"graph [ {nodes} edge [ source 1 target 2 value 3 ] ]")
    assert set(result.clusters["node"]) == {"007", "7", "a ] & b"}
    assert [({one, other}, weight) for one, other, weight in edges_of(result)] == [({"7", "007"}, 3)]


def test_names_that_differ_slightly_stay_apart_with_a_warning(read):
    result = read(CLEAN + "ADA,Bo,1\n")
    assert len(result.graph) == 5
    assert "'ADA' and 'Ada'" in result.dataset.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Bo,Dee,-1\n", "line 6: the weight is negative"),
        (CLEAN + "Bo,Dee,inf\n", "line 6: the weight is infinite"),
        (CLEAN + "Bo,Dee,\n", "line 6: the weight is missing"),
        (BARE + "Bo,Dee\n", "line 5: the weight is missing"),
        ("Bo,Dee,NA\n" + BARE, "line 1: the weight is missing"),
        (CLEAN + "Bo,Dee,heavy\n", "line 6: 'heavy' is not a number"),
        (CLEAN + "Bo\n", "line 6: an edge needs two nodes"),
        (CLEAN + "Bo,Dee,0,5\n", "line 6 has more cells"),
        (BARE + "Bo,Dee,0,5\n", "line 5 has over three cells"),
        ("from;to;weight\na;b;1,234\nb;c;5\n", "line 2: '1,234' could be 1234 or 1.234"),
        (CLEAN.replace("weight", "distance"), "looks like a distance"),
        (VARIANTS["gml"][:-30], "cut off"),
        (VARIANTS["graphml"][:-30], "cut off"),
        ("graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 2: no node has the id '2'"),
        ("*Vertices 2\n*Edges\n1 2 -1\n", "line 3: the weight is negative"),
        ("*Vertices 99999999999999\n", "needs .* GB"),
    ],
)
def test_faults_are_refused_with_their_place(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_options_settle_what_the_content_leaves_open(read):
    assert edges_of(read("from;to;w\na;b;1,234\nb;c;5\n", **{"dataset.decimal": "comma"})) == {
        ("a", "b", 1.234),
        ("b", "c", 5),
    }
    assert {weight for *_, weight in edges_of(read(CLEAN, **{"dataset.weight": "none"}))} == {1}
    assert edges_of(read("a b 1 7\n", dataset="edges", **{"dataset.weight": "column_4"})) == {("a", "b", 7)}
    doubtful = "teacher,pupil\na,b\nb,c\nc,a\n"
    assert "dataset.header=true" in read(doubtful).dataset.warnings[0]
    assert len(read(doubtful, **{"dataset.header": True}).graph) == 3


def test_pajek_sections(read):
    text = '*Vertices 4\n1 "a b"\n2 c\n3 d\n4 e\n*Arcs\n1 2 0,5\n*Edges\n2 3 c Red\n*Edgeslist\n4 1 2\n'
    result = read(text + "*Partition side\n*Vertices 4\n1\n1\n2\n2\n", **{"dataset.labels": "side"})
    assert edges_of(result) == {("a b", "c", 0.5), ("c", "d", 1), ("a b", "e", 1), ("c", "e", 1)}
    assert result.graph.reference.to_list() == ["1", "1", "2", "2"]


@pytest.mark.parametrize("variant", ["gml", "graphml"])
def test_a_node_attribute_gives_the_labels(read, variant):
    assert read(VARIANTS[variant], **{"dataset.labels": "side"}).graph.reference.to_list() == ["x", "x", "y", None]
    with pytest.raises(UserError, match="Did you mean 'side'"):
        read(VARIANTS[variant], **{"dataset.labels": "sid"})


def test_several_files_make_one_graph(tmp_path):
    lines = BARE.splitlines()
    (tmp_path / "a.csv").write_text("\n".join(lines[:2]))
    (tmp_path / "b.csv").write_text("\n".join(lines[2:]))
    assert edges_of(run(tmp_path)) == set(EDGES)


def test_a_file_of_labels_is_not_taken_for_more_edges(tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"{node} {node + 1}\n" for node in range(19)))
    (tmp_path / "b.txt").write_text("".join(f"{node} {node // 10}\n" for node in range(20)))
    with pytest.raises(UserError, match=r"dataset\.labels=.*b\.txt"):
        run(tmp_path)


@pytest.mark.parametrize(
    ("file", "labels", "lines", "nodes", "edges", "classes"),
    [
        ("citeseer.gml", "community", 4536, 3264, 4536, 6),
        ("cora_edgelist.txt", "cora_labels.txt", 5429, 2708, 5278, 7),
        ("dolphins.gml", "group", 159, 62, 159, 2),
        ("email-Eu-core.txt", "email-Eu-core-department-labels.txt", 25571, 1005, 16064, 42),
        ("football.gml", "value", 613, 115, 613, 12),
        ("polbooks.gml", "value", 441, 105, 441, 3),
    ],
)
def test_real_graphs_have_their_published_counts(data, file, labels, lines, nodes, edges, classes):
    labels = str(data / "graphs" / labels) if "." in labels else labels
    result = run(data / "graphs" / file, **{"dataset.labels": labels})
    assert result.dataset.counts["edges_read"] == lines
    assert (len(result.graph), result.graph.weights.nnz // 2) == (nodes, edges)
    assert (result.graph.reference.count(), result.graph.reference.n_unique()) == (nodes, classes)


def test_real_e_values(data):
    result = run(data / "graphs" / "proteins_evalue.abc")
    assert (result.dataset.counts["edges_read"], len(result.graph)) == (1666, 78)
    assert np.count_nonzero(result.dataset.edges.data == 0) == 46
    best = {}
    for one, other, value in map(str.split, (data / "graphs" / "proteins_evalue.abc").read_text().splitlines()):
        pair = frozenset((one, other))
        best[pair] = max(best.get(pair, 0), -np.log10(max(float(value), 1e-200)))
    expected = {pair: weight for pair, weight in best.items() if len(pair) == 2 and weight}
    assert {frozenset((one, other)): weight for one, other, weight in edges_of(result)} == pytest.approx(expected)


@pytest.mark.parametrize("start", [0, 1])
def test_bare_labels_follow_the_numbers_of_an_edge_lists_nodes(read, tmp_path, start):
    edges = "".join(f"{one + start} {other + start}\n" for one, other in [(2, 0), (0, 3), (3, 1), (1, 2), (2, 3)])
    (tmp_path / "labels").write_text("a\na\nb\nc\n")
    from_file = read(edges, dataset="edges", **{"dataset.labels": str(tmp_path / "labels")})
    from_list = clustrum.run(tmp_path / "graph.txt", labels=list("aabc"), params={"dataset": "edges"})
    for result in (from_file, from_list):
        assert result.graph.nodes.to_list() == [str(start + i) for i in range(4)]
        assert result.graph.reference.to_list() == list("aabc")
        assert (str(start), str(start + 1), 1) not in edges_of(result)


@pytest.mark.parametrize(
    "data", [[("c", "a"), ("a", "b"), ("b", "c")], [(0, 1), (1, 5), (5, 0)], nx.Graph([(2, 0), (0, 1)])]
)
def test_bare_labels_are_refused_where_their_order_could_be_another(tmp_path, data):
    (tmp_path / "labels").write_text("x\nx\ny\n")
    for labels in (tmp_path / "labels", ["x", "x", "y"]):
        with pytest.raises(UserError, match="order is unknown"):
            clustrum.run(data, labels=labels, params={"dataset": "edges"})
