import json

import igraph
import networkx as nx
import numpy as np
import polars as pl

import clustrum
from clustrum.report import exports, vosviewer


def edges_of(network):
    return {frozenset((first, second)): weight for first, second, weight in network.edges(data="weight")}


def test_igraph_and_networkx_get_clusters_frequencies_and_weights(saved):
    network, converted = saved.to_networkx(), saved.to_igraph()
    assert network.nodes["owls"] == {"cluster": saved.clusters.filter(node="owls")["cluster"].item(), "frequency": 6}
    assert network["owls"]["nests"]["weight"] == 3
    assert converted.vs["cluster"] == saved.clustering.labels.tolist()
    assert edges_of(converted.to_networkx(vertex_attr_hashable="name")) == edges_of(network)


def test_networkx_reads_the_graphml(saved):
    read = nx.read_graphml(saved.folder / "exports" / "graph.graphml")
    assert edges_of(nx.relabel_nodes(read, dict(read.nodes(data="label")))) == edges_of(saved.to_networkx())
    assert [cluster for _, cluster in read.nodes(data="cluster")] == saved.clustering.labels.tolist()


def test_networkx_reads_the_gexf(saved):
    read = nx.read_gexf(saved.folder / "exports" / "graph.gexf")
    assert edges_of(nx.relabel_nodes(read, dict(read.nodes(data="label")))) == edges_of(saved.to_networkx())
    assert [cluster for _, cluster in read.nodes(data="cluster")] == saved.clustering.labels.tolist()
    assert [count for _, count in read.nodes(data="frequency")] == saved.clusters["frequency"].to_list()


def test_igraph_reads_the_pajek_network(saved):
    read = igraph.Graph.Read_Pajek(str(saved.folder / "exports" / "pajek.net"))
    assert read.vs["name"] == [name.replace('"', "'") for name in saved.graph.nodes]
    assert np.array_equal(read.get_adjacency_sparse("weight").toarray(), saved.graph.weights.toarray())
    header, *numbers = (saved.folder / "exports" / "pajek.clu").read_text().splitlines()
    assert (header, list(map(int, numbers))) == ("*Vertices 8", (saved.clustering.labels + 1).tolist())


def test_vosviewer_gets_items_links_and_named_clusters_numbered_from_one(saved):
    network = json.loads((saved.folder / "exports" / "vosviewer.json").read_text("utf-8"))["network"]
    items = {item["id"]: item for item in network["items"]}
    assert sorted(items) == list(range(1, 9))
    links = {
        frozenset(items[link[end]]["label"].replace("\u2060", "") for end in ("source_id", "target_id")): link[
            "strength"
        ]
        for link in network["links"]
    }
    assert links == edges_of(saved.to_networkx())
    owls = next(item for item in items.values() if item["label"] == "owls")
    assert owls["weights"] == {"Occurrences": 6}
    assert {"cluster": owls["cluster"], "label": "owls · nests · ravens"} in network["clusters"]


def test_control_characters_and_too_many_clusters_still_give_files_that_open(tmp_path, monkeypatch):
    monkeypatch.setattr(vosviewer, "MAX_CLUSTERS", 1)
    result = clustrum.run(pl.DataFrame({"keywords": [["a\x01b", "c"], ["d", "e"]] * 2}))
    exports.write_exports(result, tmp_path)
    assert len(nx.read_graphml(tmp_path / "exports" / "graph.graphml")) == 4
    items = json.loads((tmp_path / "exports" / "vosviewer.json").read_text())["network"]["items"]
    assert [item["cluster"] for item in items] == [1, 1, None, None]


def test_a_large_graph_is_exported_only_on_request(corpus, tmp_path, call, monkeypatch):
    monkeypatch.setattr(exports, "DEFAULT_UP_TO", 5)
    folder = clustrum.run(corpus, out=tmp_path / "run").folder
    assert [file.name for file in (folder / "exports").iterdir()] == ["vosviewer.json"]
    call("report", folder, "--export")
    assert all((folder / name).exists() for name in exports.FILES)


def test_vosviewer_online_keeps_every_label_as_text(browser, tmp_path):
    """It makes a number of a label wherever JavaScript's Number can, drops a few, and parses the rest as HTML."""
    labels = ["05E05", "1e3", "007", "1.50", "0", "0x1F", "Infinity", "NaN", "null", "2020", "05C10", "<q>a</q>", "a<2"]
    exports.write_exports(clustrum.run(pl.DataFrame({"keywords": [labels] * 2})), tmp_path)
    items = json.loads((tmp_path / "exports" / "vosviewer.json").read_text("utf-8"))["network"]["items"]
    written = [item["label"] for item in items]
    shown = """labels => labels.map(label => {
        const value = /^(null|nan)$/i.test(label.trim()) ? null : isNaN(label) ? label : Number(label);
        return new DOMParser().parseFromString(value || "its id", "text/html").body.textContent;
    })"""
    assert sorted(label.replace("\u2060", "") for label in browser.new_page().evaluate(shown, written)) == sorted(
        labels
    )
    assert {"2020", "05C10", "a<2"} < set(written)


def test_vosviewer_gets_coordinates_where_there_are_no_links(saved, tmp_path):
    result = clustrum.run(pl.DataFrame({"keywords": [["a"], ["b"], ["c"], ["d"], ["e"]] * 2}))
    exports.write_exports(result, tmp_path)
    network = json.loads((tmp_path / "exports" / "vosviewer.json").read_text())["network"]
    assert network["links"] == []
    assert len({(item["x"], item["y"]) for item in network["items"]}) == 5
    assert '"x":' not in (saved.folder / "exports" / "vosviewer.json").read_text("utf-8")


def test_vosviewer_gets_years_citations_links_and_each_items_strongest_edges(tmp_path, monkeypatch):
    monkeypatch.setattr("clustrum.report.vosviewer.MOST_LINKS", 1)
    facts = {"year": range(2000, 2012), "citations": range(12), "doi": [f"10.1000/<{n}>" for n in range(12)]}
    papers = pl.DataFrame({"keywords": [["all", f"pair {n // 2}"] for n in range(12)], **facts})
    for graph in ("coupling", "cooccurrence"):
        clustrum.run(papers, graph=graph, params={"graph.weight": "count", "graph.clean": False}, out=tmp_path / graph)
    terms, coupled = (json.loads(file.read_text())["network"] for file in sorted(tmp_path.glob("*/*/vosviewer.json")))
    first = min(coupled["items"], key=lambda item: item["scores"]["Year"])
    assert (first["scores"], first["url"]) == ({"Year": 2000, "Citations": 0}, "https://doi.org/10.1000/%3C0%3E")
    assert (len(coupled["links"]), sum(link["strength"] == 2 for link in coupled["links"])) == (36, 6)
    assert {item["label"]: item["scores"]["Mean year"] for item in terms["items"]}["pair 5"] == 2010.5
