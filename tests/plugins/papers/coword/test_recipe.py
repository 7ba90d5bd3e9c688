import gzip

import numpy as np
import polars as pl
import pytest

import clustrum

PAPER = {"graph.weight": "equivalence", "graph.min_frequency": 2, "graph.min_count": 2, "graph.threshold": 0.001}
PAPER |= {"graph.clean": False}


def profile(result):
    """Return the edges, the keywords that have any, and the number and largest size of their clusters by level."""
    linked = np.diff(result.graph.weights.indptr) > 0
    sizes = [np.unique(level[linked], return_counts=True)[1] for level in result.clustering.levels[1:4]]
    return result.graph.weights.nnz // 2, linked.sum(), [len(each) for each in sizes], [max(each) for each in sizes]


def cpcl_of(keywords):
    dataset = clustrum.Dataset(documents=pl.DataFrame({"keywords": keywords}))
    return clustrum.run(dataset, clusterer="cpcl", metrics=[], analyses=[], params=PAPER)


@pytest.fixture(scope="module")
def records(data):
    """The 4,071 rows of the Bluetooth corpus, split on tabs and nothing more."""
    rows = []
    for file in sorted((data / "wos_ble").iterdir()):
        content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        header, *lines = content.decode("utf-8-sig").strip("\r\n").split("\r\n")
        rows += [dict(zip(header.split("\t"), line.split("\t"), strict=False)) for line in lines]
    return pl.DataFrame([{tag: row[tag] for tag in ("DE", "DI", "UT")} for row in rows])


def test_the_raw_keywords_give_the_independently_counted_graph(records):
    assert len(records) == 4071
    assert profile(cpcl_of(records["DE"].str.split(";"))) == (4816, 1342, [980, 839, 763], [9, 10, 12])


@pytest.mark.slow
def test_the_recipe_differs_by_one_duplicate_and_gives_the_papers_tables(records, data, as_written, call, tmp_path):
    # By default two more records merge, as copies by title, author and year, and keywords are tidied.
    as_exported = ["dataset.merge=identifiers"]
    call(
        data / "wos_ble", "experiment=coword", *as_exported, "tracking=none", "report=false", f"out={tmp_path / 'run'}"
    )
    result = clustrum.load(tmp_path / "run")
    copies = records.filter(pl.col("DI") != "", pl.col("DI").is_duplicated())["UT"]
    assert len(copies) == 2 and result.record.counts["documents"] == 4070
    without_one = [profile(cpcl_of(records.filter(pl.col("UT") != copy)["DE"].str.split(";"))) for copy in copies]
    assert profile(result) in without_one

    tables = result.tables
    assert tables["itemsets"]["size"][0] == 5
    assert sorted(tables["cluster_members"]["members"].explode()) == sorted(result.clusters["node"])
    assert tables["node_measures"]["node"][0] in tables["cluster_measures"]["label"][:3]
    assert (tmp_path / "run" / "figures" / "cluster_map.png").is_file()


def test_the_analyses_follow_any_clusterer_on_a_graph_of_documents():
    analyses = ["cluster_graph", "vertex_measures", "small_world", "atoms", "itemsets"]
    result = clustrum.run(graph="coupling", metrics=[], analyses=analyses, params={"dataset.documents": 120})
    assert result.tables["cluster_members"]["label"].is_in(result.dataset.documents["title"].implode()).all()
    assert list(result.record.missing) == ["itemsets"]
