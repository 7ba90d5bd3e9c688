import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum_plugins.evaluation.stability import overlaps


def test_overlaps_are_jaccard_indices():
    found = overlaps(np.array([0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 1]))
    assert found.tolist() == pytest.approx([2 / 3, 2 / 3, 1 / 5, 2 / 3, 2 / 3])


def test_a_planted_weak_cluster_is_the_unstable_one(planted, rng):
    # Topic 3 is a ring of single documents, and each of its terms is also seen once with another topic.
    weak = [[f"t3_{word:02d}", f"t3_{(word + 1) % 12:02d}"] for word in range(12)]
    weak += [[f"t3_{word:02d}", f"t{word % 3}_{rng.integers(12):02d}"] for word in range(12)]
    documents = pl.DataFrame({"keywords": planted((150,) * 3)["keywords"].to_list() + weak})
    result = clustrum.run(documents, bootstrap=30, params={"graph.min_frequency": 1})
    stability = result.tables["cluster_stability"].join(result.clusters, "cluster")
    is_weak = pl.col("node").str.starts_with("t3")
    assert stability.filter(is_weak)["stability"].max() < 0.75 < stability.filter(~is_weak)["stability"].min()
    assert result.tables["node_stability"].head(12).select(is_weak.all()).item()
    assert "3 stable, 0 doubtful and 1 unstable" in result.record.notes[0]
    assert set(stability.filter(~is_weak)["grade"]) == {"stable"}
    assert "stable" not in stability.filter(is_weak)["grade"].to_list()


def test_unstable_clusters_are_graded_and_called_by_their_names(planted):
    result = clustrum.run(planted((30,) * 4, stray=0.8), bootstrap=5)
    table = result.tables["cluster_stability"].join(clustrum.name_clusters(result), "cluster").sort("cluster")
    for value, grade in table.select("stability", "grade").rows():
        assert grade == ("stable" if value >= 0.75 else "doubtful" if value >= 0.6 else "unstable")
    assert f"interpret: “{table.filter(grade='unstable')['name'][0]}”" in result.record.notes[0]


def test_a_term_between_two_topics_is_the_unstable_node(planted):
    bridge = [["bridge", f"t{topic}_{word:02d}"] for topic in (0, 1) for word in range(12)]
    result = clustrum.run(pl.DataFrame({"keywords": planted()["keywords"].to_list() + bridge}), bootstrap=20)
    (node, least), (_, next_least) = result.tables["node_stability"].head(2).rows()
    assert node == "bridge"
    assert least < 0.8 < 0.9 < next_least


def test_the_order_of_the_records_does_not_matter(planted):
    documents = planted((30,) * 4, stray=0.4)
    first, second = (
        clustrum.run(each, bootstrap=5).tables["node_stability"] for each in (documents, documents.reverse())
    )
    assert first.equals(second)
    assert first["stability"].min() < 1


@pytest.mark.parametrize("graph", ["coupling", "attributes"])
def test_documents_as_nodes(planted, graph):
    result = clustrum.run(planted((40,) * 3, stray=0), graph=graph, bootstrap=3, match_k=3)
    assert result.metrics["mean_stability"] > 0.9


def test_it_says_why_it_cannot_run():
    assert "not records" in clustrum.run(dataset="iris", bootstrap=2).record.missing["bootstrap"]
    assert "given clusters" in clustrum.run(clusterer="labels", bootstrap=2).record.missing["bootstrap"]
