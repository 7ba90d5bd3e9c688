import csv
import json
import os

import igraph
import networkx
import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs

import clustrum
from clustrum.helpers import expand_paths

TRIANGLES = [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3)]
RECORDS = "id,keywords\n1,a;b\n2,a;b\n3,c;d\n4,c;d\n"


@pytest.mark.parametrize(
    "data",
    [
        igraph.Graph(TRIANGLES),
        networkx.Graph(TRIANGLES),
        sparse.csr_array(networkx.to_numpy_array(networkx.Graph(TRIANGLES))),
        pl.DataFrame(TRIANGLES, schema=["source", "target"], orient="row"),
        pl.DataFrame(TRIANGLES, schema=["source", "target"], orient="row").to_pandas(),
    ],
    ids=lambda data: type(data).__module__,
)
def test_a_graph_in_any_form(data):
    result = clustrum.run(data, labels=dict(enumerate("aaabbb")))
    assert result.clusters.rows() == [(str(node), node // 3) for node in range(6)]
    assert result.metrics["ari"] == 1


def test_nothing_is_written_unless_asked_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert clustrum.run().finished
    assert not list(tmp_path.iterdir())


def test_estimators_give_what_they_give_alone():
    points, blobs = make_blobs(90, centers=3, cluster_std=0.3, random_state=1)
    assert clustrum.run(points, clusterer=KMeans(3, n_init=3), labels=blobs).metrics["ari"] == 1
    linkage = clustrum.run(points, clusterer=AgglomerativeClustering(5, metric="precomputed", linkage="average"))
    alone = AgglomerativeClustering(5, linkage="average").fit_predict(points)
    assert linkage.clustering.labels.tolist() == clustrum.number_by_size(alone).tolist()
    assert clustrum.run(points, clusterer=DBSCAN(eps=1e-9)).clustering.n_clusters == 90
    assert clustrum.run(clusterer=KMeans(8), analyses=[]).clustering.n_clusters == 8


def test_a_run_folder_gives_the_result_back(tmp_path):
    result = clustrum.run(clusterer="cpcl", out=tmp_path / "run", report=False)
    record = json.loads((tmp_path / "run" / "run.json").read_text())
    assert (record["format"], record["status"], record["params"]["clusterer"]) == (2, "finished", "cpcl")
    assert {"records_read", "documents", "nodes", "edges"} <= record["counts"].keys()
    assert {"dataset", "graph", "clusterer", "metrics"} <= record["seconds"].keys()
    clustrum.forget_inputs()
    loaded = clustrum.load(tmp_path / "run")
    assert loaded.metrics == result.metrics
    assert loaded.to_pandas().columns.tolist() == ["node", "cluster", "frequency"]
    assert np.array_equal(loaded.clustering.levels, result.clustering.levels)
    assert loaded.to_igraph().vs["cluster"] == result.clustering.labels.tolist()
    assert loaded.to_networkx().number_of_edges() == record["counts"]["edges"]
    assert loaded.plot().axes


def test_names_stay_exact_in_parquet_and_text_in_csv(tmp_path):
    names = ["=1+1", "@x", "007", "-é"]
    edges = clustrum.Dataset(edges=sparse.coo_array(np.ones((4, 4))), names=pl.Series(names))
    clustrum.run(edges, out=tmp_path, report=False)
    assert set(pl.read_parquet(tmp_path / "clusters.parquet")["node"]) == set(names)
    with (tmp_path / "clusters.csv").open(encoding="utf-8-sig") as file:
        assert {row["node"] for row in csv.DictReader(file)} == {"'=1+1", "'@x", "007", "'-é"}


def test_other_results_and_files_in_out_are_never_overwritten(tmp_path):
    first = clustrum.run(out=tmp_path / "run", report=False)
    assert clustrum.run(out=tmp_path / "run", report=False).record.id == first.record.id
    with pytest.raises(clustrum.UserError, match="holds another run"):
        clustrum.run(seed=1, out=tmp_path / "run")
    (tmp_path / "clusters.csv").write_text("mine")
    with pytest.raises(clustrum.UserError, match=r"already holds clusters\.csv"):
        clustrum.run(out=tmp_path)
    assert (tmp_path / "clusters.csv").read_text() == "mine"


def test_inputs_are_reused_but_never_stale(tmp_path):
    file = tmp_path / "records.csv"
    file.write_text(RECORDS)
    first = clustrum.run(file, out=tmp_path / "run", report=False)
    assert clustrum.run(file, clusterer="louvain").graph is first.graph
    stamp = file.stat()
    file.write_text(RECORDS.replace("a", "z"))
    os.utime(file, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert "z" in clustrum.run(file).graph.nodes
    assert "z" not in clustrum.load(tmp_path / "run").graph.nodes
    with pytest.raises(clustrum.UserError, match="data have changed"):
        _ = clustrum.load(tmp_path / "run").dataset


def test_a_folder_of_exports_may_hold_results_too(tmp_path):
    (tmp_path / "records.csv").write_text(RECORDS)
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    clustrum.run(tmp_path, out=tmp_path / "outputs" / "first", report=False)
    assert expand_paths([tmp_path]) == [tmp_path / "records.csv"]


def test_an_undefined_score_is_missing_with_its_reason():
    result = clustrum.run(igraph.Graph(TRIANGLES), metrics=["ami", "n_clusters"], analyses=[])
    assert result.metrics == {"n_clusters": 2}
    assert "reference label" in result.record.missing["ami"]


def test_degenerate_results_are_flagged():
    assert list(clustrum.run(igraph.Graph.Full(5)).record.flags) == ["giant"]
    assert list(clustrum.run(igraph.Graph(9, [(0, 1)])).record.flags) == ["singletons"]
    assert clustrum.run(igraph.Graph(TRIANGLES)).record.flags == {}


def test_labels_match_terms_in_any_spelling_and_order(toy):
    labels = {"A": "wrong", "a": "x", " B": "x", "ｃ": "x"}  # noqa: RUF001
    for listed in (labels, dict(reversed(labels.items()))):
        assert clustrum.run(toy, labels=listed).graph.reference.to_list() == ["x", "x", "x", None, None, None]
