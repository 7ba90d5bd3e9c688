"""Files as other programs write them, each of a kind that is easily misread."""

import json
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import clustrum
from clustrum import UserError
from clustrum.report.exports import write_exports

FILES = Path(__file__).parent / "misread"


def run(data, **params):
    params = {key.replace("__", "."): value for key, value in params.items()}
    return clustrum.run(data, metrics=[], analyses=[], params=params)


def edges_of(result):
    nodes = result.graph.nodes.to_list()
    return {frozenset((nodes[a], nodes[b])): weight for a, b, weight in zip(*result.graph.edges(), strict=True)}


def pairs(text):
    return {frozenset(pair.split("-")) for pair in text.split()}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


def test_vosviewer_json():
    result = run(FILES / "vosviewer.json", dataset__labels="cluster")
    assert (len(result.graph), len(edges_of(result))) == (6, 7)
    assert edges_of(result)[frozenset(("brill, k", "dorran, s"))] == 4
    assert result.graph.reference.to_list() == list("111222")


def test_vosviewer_json_with_only_links_or_cut_off(saved):
    links = [{"source_id": "a", "target_id": "b", "strength": 2.5}, {"source_id": "b", "target_id": 7}]
    text = json.dumps({"config": {}, "network": {"links": links}})
    assert edges_of(run(saved(text))) == {frozenset("ab"): 2.5, frozenset("b7"): 1}
    with pytest.raises(UserError, match="cut off"):
        run(saved(text[:-9]))


def test_a_vosviewer_map_needs_its_network_file_and_then_names_its_nodes(saved):
    with pytest.raises(UserError, match="together with the network file"):
        run(FILES / "vosviewer_map.txt")
    result = run([FILES / "vosviewer_map.txt", saved("1\t2\t3\n2\t3\t1.5\n")], dataset__labels="cluster")
    assert edges_of(result) == {frozenset(("anvik, j", "brill, k")): 3, frozenset(("brill, k", "dorran, s")): 1.5}
    assert result.graph.reference.to_list() == list("111222")


@pytest.mark.parametrize("version", ["1.1draft", "1.2draft", "1.3"])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_gexf_as_networkx_writes_it(tmp_path, version, kind):
    graph = kind([("Zoë", "007", {"weight": 2.5}), ("007", "a <&> b", {})])
    graph.add_node("alone", side="x", viz={"size": 3.0})
    nx.write_gexf(graph, tmp_path / "graph", version=version)
    result = run(tmp_path / "graph", dataset__labels="side")
    assert edges_of(result) == {frozenset((a, b)): weight for a, b, weight in graph.edges(data="weight", default=1)}
    assert result.dataset.labels.rows() == [("alone", "x")]


@pytest.mark.parametrize("name", ["graph.gexf", "vosviewer.json"])
def test_exports_are_read_back(tmp_path, name):
    result = run([("05E05", 'a "<b> & c', 1e-7), ("05E05", "Zoë", 2e-7), ("Zoë", "{}", 3e-7)])
    write_exports(result, tmp_path)
    assert edges_of(run(tmp_path / "exports" / name)) == edges_of(result)


def test_a_directed_matrix_market_file_loses_its_direction():
    assert edges_of(run(FILES / "directed.mtx")).keys() == pairs("0-1 1-2 0-2 3-2")


def test_pajek_relations():
    assert edges_of(run(FILES / "pajek_relations.net")).keys() == pairs("a-b c-d b-c")


def test_a_two_mode_matrix_is_read_as_igraph_reads_it(saved):
    file = FILES / "pajek_two_mode.net"
    peer = igraph.Graph.Read_Pajek(str(file))
    expected = {frozenset(peer.vs[edge]["name"]) for edge in peer.get_edgelist()}
    assert edges_of(run(file)).keys() == expected == pairs("p1-k1 p1-k2 p2-k2 p2-k3")
    assert edges_of(run(saved(file.read_text().replace("1 1 0", "1 1\n0")))).keys() == expected
    with pytest.raises(UserError, match="has 3 cells, and its vertices need 6"):
        run(saved(file.read_text().replace("0 1 1", "")))


def test_an_export_that_a_spreadsheet_has_damaged_is_refused(saved):
    whole_rows = 'Title,Authors,Year\nOne,Anvik,2020\n"Two,""Anvik, J.; Brill, K."",2021"\n'
    for file in (FILES / "dimensions_resaved_by_excel.csv", saved(whole_rows)):
        with pytest.raises(UserError, match="a spreadsheet that expects semicolons"):
            run(file)


def test_years_as_headings():
    dataset = run(FILES / "years_as_headings.csv").dataset
    assert dataset.vectors.shape == (40, 11)
    assert any("dataset.header=false" in note for note in dataset.notes)


@pytest.mark.parametrize("headings", [(2022, 2020, 2015), (2019, 2020), range(400, 460, 10), range(1, 7)])
@pytest.mark.parametrize("named", [True, False])
def test_other_numbers_as_headings(saved, rng, headings, named):
    frame = pd.DataFrame(rng.random((12, len(headings))), list("abcdefghijkl"), headings)
    assert np.allclose(run(saved(frame.to_csv(index=named, index_label="Land"))).dataset.vectors, frame)


def test_a_first_row_like_the_others_is_a_point(saved):
    assert len(run(saved("a,1901,1950\nb,1920,1999\nc,1850,1902\nd,1870,1940\n"), dataset="points").dataset) == 4


@pytest.mark.parametrize("heading", ["pvalue", "P-value", "p.adj", "FDR"])
def test_small_p_values_mean_close(saved, heading):
    file = saved((FILES / "edges_pvalue.csv").read_text().replace("pvalue", heading))
    result = run(file)
    assert result.clustering.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert edges_of(result)[frozenset(("Anna", "Boris"))] == pytest.approx(5)
    assert edges_of(run(file, graph__transform="none"))[frozenset(("Anna", "Boris"))] == 1e-5


@pytest.mark.parametrize("heading", ["km", "Distance (m)", "dist_km", "travelMinutes", "Miles"])
def test_distances_are_no_weights(saved, heading):
    file = saved((FILES / "edges_km.csv").read_text().replace("km", heading))
    with pytest.raises(UserError, match="looks like a distance"):
        run(file)
    assert max(edges_of(run(file, dataset__weight=heading)).values()) == 100


def test_one_semicolon_in_a_name_makes_no_list():
    dataset = run(FILES / "points_semicolon_in_name.csv").dataset
    assert (dataset.vectors.shape, dataset.names[0]) == ((20, 2), "Korea; South")


def test_cyrillic_text_is_read_and_its_code_page_named():
    result = run(FILES / "cyrillic_cp1251.csv", graph__min_frequency=1)
    assert result.clusters.filter(node="графы")["frequency"].item() == 3
    assert any("Windows-1251" in note for note in result.dataset.notes)


@pytest.mark.parametrize(("encoding", "name"), [("cp1250", "Łódź"), ("gbk", "北京"), ("shift_jis", "東京")])
def test_the_code_page_can_be_named_and_leaves_utf_8_alone(tmp_path, encoding, name):
    texts = {
        "edges": f"from,to\n{name},b\nb,c\n",
        "points": f"name,x,y\n{name},1.5,2\nb,3,4\nc,5,7\n",
        "distances": f",{name},b,c\n{name},0,1,2\nb,1,0,3\nc,2,3,0\n",
        "records": f"id,keywords\n{name},a;b\nb,a\n",
    }
    for loader, text in texts.items():
        for written in (encoding, "utf-8"):
            (tmp_path / "file").write_text(text, written)
            assert name in clustrum.create("dataset", loader, files=[tmp_path / "file"], encoding=encoding).load().names
    with pytest.raises(UserError, match="no code page"):
        clustrum.create("dataset", "edges", encoding="cp9999")


@pytest.mark.parametrize("name", ["Muñoz", "Ståhl", "Ærø", "Ibáñez", "Åström", "Šimek", "naïve", "€5", "São", "Þór"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_one_western_name_among_numbers_stays_right(tmp_path, name, encoding):
    (tmp_path / "file").write_text(f"name,x,y\n{name},1.5,2\nb,3,4\n", encoding)
    assert clustrum.create("dataset", "points", files=[tmp_path / "file"]).load().names[0] == name


@pytest.mark.parametrize(("separator", "decimal", "whole"), [(",", ".", False), ("\t", ".", True), (";", ",", False)])
def test_a_wide_table(saved, rng, separator, decimal, whole):
    values = rng.poisson(50, (12, 300)) if whole else rng.random((12, 300))
    frame = pd.DataFrame(values, [f"00{i}" for i in range(12)]).add_prefix("g").assign(label=["01", "1"] * 6)
    dataset = run(saved(frame.to_csv(sep=separator, decimal=decimal, index_label="id"))).dataset
    assert np.array_equal(dataset.vectors, values)
    assert dataset.labels.rows()[:2] == [("000", "01"), ("001", "1")]


def test_too_many_columns_are_refused(saved):
    with pytest.raises(UserError, match="120,000 columns; the limit is 100,000"):
        run(saved(("1.5," * 119_999 + "2\n") * 3))


@pytest.mark.parametrize("marks", [",.", ".,", " ,"])
def test_distances_with_thousands_marks_are_distances(saved, marks):
    distances = np.abs(np.subtract.outer(range(6), range(6))) * 700.25
    rows = ["\t".join(f"{value:,.2f}" for value in row) for row in distances]
    text = "\ta\tb\tc\td\te\tf\n" + "".join(f"{name}\t{row}\n" for name, row in zip("abcdef", rows, strict=True))
    assert np.array_equal(run(saved(text.translate(str.maketrans(",.", marks)))).dataset.distances, distances)


@pytest.mark.parametrize("options", [{}, {"sep": " ", "index_label": False}])
def test_row_numbers_as_r_writes_them_hide_no_kind(saved, rng, options):
    def as_r(values):
        return saved(pd.DataFrame(values, range(1, len(values) + 1)).add_prefix("V").to_csv(**options))

    distances = np.abs(np.subtract.outer(*[rng.random(6)] * 2))
    assert np.array_equal(run(as_r(distances)).dataset.distances, distances)
    assert edges_of(run(as_r([["a", "b", 1.5], ["b", "c", 2], ["c", "a", 3]]))).keys() == pairs("a-b b-c c-a")
    with pytest.raises(UserError, match="edges or points"):
        run(as_r(rng.integers(10, size=(30, 2))))


def test_a_square_table_that_pandas_numbered_is_points(saved, rng):
    points = rng.random((5, 5))
    assert np.array_equal(run(saved(pd.DataFrame(points).to_csv())).dataset.vectors, points)


@pytest.mark.parametrize(
    ("encoding", "title", "terms"),
    [
        ("gbk", "图的聚类方法研究", "引文分析; 图论"),
        ("shift_jis", "グラフのクラスタリング", "グラフ理論; 引用分析"),
        ("cp949", "그래프 군집화 연구", "그래프; 인용 분석"),
        ("cp1250", "Analiza sieci współpracy", "łączność; źródła"),
    ],
)
def test_other_code_pages_need_no_option(tmp_path, encoding, title, terms):
    (tmp_path / "file.csv").write_text(f"title,keywords\n{title},{terms}\n", encoding)
    assert set(run(tmp_path / "file.csv").graph.nodes) == set(terms.split("; "))


def test_a_row_of_totals_under_a_scopus_export_is_no_paper(tmp_path):
    rows = ["Authors,Title,Year,Source title,Cited by,EID", "Sum A.,Reefs,2020,Corals,4,2-s2.0-1", "Total,,,,4,"]
    (file := tmp_path / "scopus.csv").write_text("\n".join(rows) + "\n")
    dataset = clustrum.load_dataset(clustrum.create("dataset", "records", files=[file]))
    assert dataset.documents["title"].to_list() == ["Reefs"]
    assert "line 3: set aside" in dataset.warnings[0]
