import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clustrum
from clustrum.report.changes import compare_runs
from clustrum.report.explanation import explain
from clustrum.runs.record import Record
from clustrum.store.opening import open_folder


def run_of(*clusters):
    """A run whose nodes are the letters of these words."""
    result = clustrum.Result(Record())
    nodes = [letter for cluster in clusters for letter in cluster]
    result.clustering = clustrum.Clustering([number for number, cluster in enumerate(clusters) for _ in cluster])
    result.clusters = pl.DataFrame({"node": nodes, "cluster": result.clustering.labels, "frequency": 1})
    result.graph = clustrum.Graph(nodes, None, node_kind="terms")
    result.tables = {}
    return result


def members(changes, parts):
    return {"".join(changes.nodes.filter(a=a, b=b)["node"]) for a, b in parts.select("a", "b").rows()}


def test_a_split_a_merge_a_move_and_nodes_of_one_run_are_told_apart():
    first = run_of("abcdefgh", "ijk", "lmn", "opqrs", "tuvwx", "y")
    changes = compare_runs(first, run_of("ABCD", "efgh", "ijklmn", "opqr", "stuvwx", "z"))
    assert [members(changes, parts) for parts in changes.splits] == [{"abcd", "efgh"}]
    assert [members(changes, parts) for parts in changes.merges] == [{"ijk", "lmn"}]
    assert members(changes, changes.kept) == {"opqr", "tuvwx"}
    assert changes.nodes.filter("moved")["node"].to_list() == ["s"]
    assert changes.nodes.filter(pl.any_horizontal(pl.col("a", "b").is_null()))["node"].to_list() == ["y", "z"]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=26))
def test_every_shared_node_stays_or_moves_and_a_run_equals_itself(pairs):
    first, second = (
        run_of(*([chr(97 + node) for node, pair in enumerate(pairs) if pair[side] == label] for label in range(5)))
        for side in (0, 1)
    )
    changes, none = compare_runs(first, second), compare_runs(first, first)
    assert changes.parts["nodes"].sum() + changes.nodes["moved"].sum() == len(pairs)
    assert (len(none.kept), none.splits, none.merges) == (first.clustering.n_clusters, [], [])


def test_runs_on_different_nodes_are_refused():
    with pytest.raises(clustrum.UserError, match="share no node"):
        compare_runs(run_of("ab"), run_of("cd"))


def test_diff_names_the_settings_and_the_clusters(saved, corpus, tmp_path, call):
    one = clustrum.run(corpus, params={"clusterer.resolution": 0.01}, out=tmp_path / "one", report=False)
    printed = call("diff", saved.folder, one.folder)
    assert "clusterer.resolution=0.01" in printed
    assert "One cluster holds 100%" in printed
    assert "The graphs differ" in printed
    assert "(owls · nests · ravens)" in printed.partition("Merged")[2]
    assert "clustered alike" in call("diff", saved.folder, saved.folder / "report.html")


def test_explain_lists_the_papers_of_a_node_and_of_an_edge(saved, call):
    node = call("explain", saved.folder, " OWLS", "--limit", "2")
    assert "6 papers, the newest first" in node
    assert "3  nests" in node
    assert "and 4 more" in node
    edge = call("explain", saved.folder, "owls", "--all", "ravens")
    assert "weight 2." in edge
    assert [line.strip() for line in edge.splitlines() if "Birds" in line] == ["Birds, part 2", "Birds, part 0"]
    assert "No paper holds both" in call("explain", saved.folder, "eggs", "Gödel")


def test_explain_finds_papers_by_title_and_shows_what_they_share(corpus):
    result = clustrum.run(corpus, graph="coupling", params={"graph.field": "keywords"})
    found = explain(result, "birds, part 0", "Birds, part 5")
    assert found.shared["keywords"] == ["owls", "nests"]
    assert found.weight > 0


@pytest.mark.parametrize(("nodes", "message"), [(["raven"], "Did you mean 'ravens'"), (["owls", "Owls"], "same node")])
def test_explain_names_a_mistake(saved, nodes, message):
    with pytest.raises(clustrum.UserError, match=message):
        explain(saved, *nodes)


def test_a_folder_of_runs_is_refused_with_one_of_them_named(saved):
    with pytest.raises(clustrum.UserError, match=r"such as .*run"):
        open_folder(str(saved.folder.parent))


def test_a_missing_folder_whose_name_starts_with_a_tilde_is_refused():
    with pytest.raises(clustrum.UserError, match="No such folder"):
        open_folder("~no such user")
