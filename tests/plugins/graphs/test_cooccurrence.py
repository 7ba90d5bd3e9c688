import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist, squareform

import clustrum
from clustrum.runs.inputs import fingerprint
from clustrum_plugins.corpus.terms import terms
from clustrum_plugins.graphs.cooccurrence import Cooccurrence


def corpus(label_source=None, **columns):
    return clustrum.Dataset(documents=pl.DataFrame(columns), label_source=label_source)


def edges(graph):
    return {graph.nodes[int(i)] + graph.nodes[int(j)]: weight for i, j, weight in zip(*graph.edges(), strict=True)}


@pytest.mark.parametrize(
    ("weight", "ab"),
    [
        ("count", 3),
        ("document", 7 / 6),
        ("equivalence", 3 / 4),
        ("association", 1 / 4),
        ("cosine", 0.866025),
        ("jaccard", 3 / 4),
        ("inclusion", 1),
    ],
)
def test_the_seven_weights(toy, weight, ab):
    assert edges(Cooccurrence(weight=weight).build(toy))["ab"] == pytest.approx(ab, abs=1e-6)
    assert list(edges(Cooccurrence(weight=weight, min_count=2).build(toy))) == ["ab", "de", "ef"]


def test_all_edges_of_the_toy(toy):
    equivalence = {"ab": 3 / 4, "ac": 1 / 8, "bc": 1 / 6, "cd": 1 / 6, "de": 4 / 9, "df": 1 / 6, "ef": 2 / 3}
    assert edges(Cooccurrence(weight="equivalence").build(toy)) == equivalence
    document = {"ab": 7 / 6, "ac": 1 / 6, "bc": 1 / 6, "cd": 1 / 2, "de": 2 / 3, "df": 1 / 6, "ef": 2 / 3}
    assert edges(Cooccurrence(weight="document").build(toy)) == pytest.approx(document)


def test_the_threshold_is_strict_and_terms_without_edges_stay(toy):
    graph = Cooccurrence(weight="equivalence", threshold=1 / 6).build(toy)
    assert list(edges(graph)) == ["ab", "de", "ef"]
    assert (graph.nodes.to_list(), graph.frequency.tolist()) == (list("abcdef"), [4, 3, 2, 3, 3, 2])


@pytest.mark.parametrize(("distance", "metric"), [("jaccard", "jaccard"), ("matching", "hamming")])
def test_distances_are_scipys_whatever_the_thresholds(toy, distance, metric):
    graph = Cooccurrence(distance=distance, min_count=3, threshold=0.5).build(toy)
    assert graph.weights.nnz == 2
    assert graph.distances.dense() == pytest.approx(squareform(pdist(graph.incidence.toarray().T > 0, metric)))


def test_a_sweep_counts_pairs_once(toy, monkeypatch):
    calls, count_pairs = [], terms.count_pairs
    monkeypatch.setattr(terms, "count_pairs", lambda *given: calls.append(1) or count_pairs(*given))
    for weight, min_count in [("count", 1), ("cosine", 1), ("jaccard", 2)]:
        graph = Cooccurrence(weight=weight, min_count=min_count).build(toy)
        assert graph.weights.nnz and graph.distances.closeness.nnz == terms.cooccurrences(graph).nnz == 14
    assert len(calls) == 1


def test_the_order_of_records_does_not_matter(rng):
    cells = [rng.choice(list("abcdeABCDE"), 3).tolist() for _ in range(40)]
    one, other = (Cooccurrence(weight="document").build(corpus(keywords=each)) for each in (cells, cells[::-1]))
    assert edges(one) == edges(other)


def test_several_fields_keep_their_terms_apart():
    dataset = corpus(keywords=[["bell", "maps"], ["maps"]], authors=[["Bell"], ["Bell"]])
    graph = Cooccurrence(field=("keywords", "authors"), weight="count").build(dataset)
    assert graph.nodes.to_list() == ["authors: Bell", "keywords: bell", "keywords: maps"]
    assert graph.weights.toarray().tolist() == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]


def test_codes_are_found_rolled_up_and_labelled_by_their_class():
    dataset = corpus(codes=[["62G05", "62G20", "60H15"], ["62F10", "60H15"], ["60J65"]])
    graph = Cooccurrence(prefix=3, weight="count").build(dataset)
    assert "no keywords, so the field 'codes'" in graph.notes[0]
    assert edges(graph) == {"60H62F": 1, "60H62G": 1}
    assert graph.reference.to_list() == ["60", "60", "62", "62"]


def test_by_default_rare_terms_leave_a_large_vocabulary_but_not_a_small_one_or_codes():
    cells = [[f"common {i % 120}", f"rare {i}"] for i in range(600)]
    large = Cooccurrence().build(corpus(keywords=[*cells, None]))
    assert len(large) == 120
    assert "600 of 601 documents have keywords" in large.notes[0] and "min_frequency=5" in large.notes[1]
    assert len(Cooccurrence().build(corpus(keywords=cells[:50]))) == 100
    assert len(Cooccurrence().build(corpus(codes=cells))) == 720


def test_thresholds_that_leave_nothing_are_named(toy):
    with pytest.raises(clustrum.UserError, match=r"commonest is in 4\. Lower graph\.min_frequency"):
        Cooccurrence(min_frequency=5).build(toy)
    assert "no edges" in Cooccurrence(field="venue").build(corpus(venue=["Cell", "Optics"])).warnings[0]


def test_scarce_keywords_point_to_the_index_terms():
    graph = Cooccurrence().build(corpus(keywords=[["a", "b"], None, None], index_terms=[["x"], ["y"], None]))
    assert graph.notes[1] == "2 have index_terms: try graph.field=index_terms."


def test_a_graph_of_the_label_column_is_warned_of():
    graph = Cooccurrence(field="groups").build(corpus("groups", groups=[["a", "b"]]))
    assert "reference labels" in graph.warnings[0]


def test_a_document_past_the_limit_is_named_and_a_least_frequency_mends_it():
    dataset = corpus(id=["huge", "small"], authors=[np.arange(10_001).astype(str).tolist(), ["1", "2"]])
    with pytest.raises(clustrum.UserError, match=r"'huge' has 10,001 terms.*graph\.min_frequency"):
        Cooccurrence(field="authors").build(dataset)
    assert list(edges(Cooccurrence(field="authors", min_frequency=2).build(dataset))) == ["12"]


@pytest.mark.parametrize("export", ["wos_plain/wosfile.txt", "wos_ble"])
def test_the_defaults_give_a_readable_map_of_a_small_and_a_large_export(data, export):
    result = clustrum.run(data / export, metrics=[], analyses=[])
    assert 100 <= len(result.graph) <= 1000
    assert 5 <= result.clustering.n_clusters <= 20
    assert not {"giant", "singletons"} & result.record.flags.keys()


@pytest.mark.parametrize("weight", ["cosine", "document"])
def test_the_largest_component_is_networkxs_with_its_weights_unchanged(weight):
    dataset = clustrum.load_dataset(clustrum.create("dataset", "demo", documents=150))
    builder = clustrum.create("graph", "cooccurrence", weight=weight, min_frequency=2, min_count=2)
    whole, part = builder.build(dataset), builder.with_values(largest_component=True).build(dataset)
    inside = sorted(max(nx.connected_components(nx.from_scipy_sparse_array(whole.weights)), key=len))
    assert 1 < len(part) < len(whole)
    assert part.nodes.equals(whole.nodes.gather(inside))
    assert (part.weights != whole.weights[inside][:, inside]).nnz == 0
    assert (part.incidence != whole.incidence[:, inside]).nnz == 0
    assert len(part.distances) == len(part)


def test_the_builder_as_it_was_has_the_digest_under_which_the_first_release_stored_its_runs():
    as_it_was = Cooccurrence(weight="cosine", clean=False)
    assert fingerprint(as_it_was) == "e96768027a1be7ebdf55e9e87f400e0a"
