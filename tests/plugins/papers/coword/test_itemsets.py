from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import clustrum
from clustrum_plugins.papers.coword.hypergraph import Hypergraph
from clustrum_plugins.papers.coword.mining import frequent_sets


def by_brute_force(matrix, least, max_size):
    def cover(terms):
        return matrix[:, list(terms)].all(axis=1).sum()

    def hit(terms):
        return matrix[:, list(terms)].any(axis=1).sum()

    matrix, everything, found = matrix[matrix.any(axis=1)], range(matrix.shape[1]), {}
    for terms in (terms for size in range(1, max_size + 1) for terms in combinations(everything, size)):
        if cover(terms) >= least:
            smaller = list(combinations(terms, len(terms) - 1))
            closed = all(cover((*terms, term)) < cover(terms) for term in everything if term not in terms)
            generator = all(cover(subset) > cover(terms) for subset in smaller)
            found[terms] = (cover(terms), closed, generator, all(hit(subset) < hit(terms) for subset in smaller))
    return found


def mined(matrix, least, max_size, max_sets=10**6):
    table, capped = frequent_sets(Hypergraph(sparse.csr_array(matrix, dtype=np.int32)), least, max_size, max_sets)
    return {tuple(terms): tuple(facts) for terms, _, *facts in table.rows()}, capped


@pytest.fixture
def toy_hypergraph(run_toy):
    return Hypergraph(run_toy().graph.incidence)


def test_the_families_of_the_toy(toy_hypergraph):
    table = frequent_sets(toy_hypergraph, 1, 5, 100)[0]

    def family(flag):
        return {"".join("abcdef"[term] for term in terms) for terms in table.filter(flag)["terms"]}

    assert family(pl.lit(True)) == {*"abcdef", "ab", "ac", "bc", "cd", "de", "df", "ef", "abc", "def"}
    assert family("irredundant") == family("generator") == {*"abcdef", "ac", "bc", "cd", "de", "df"}
    assert family("closed") == {"a", "c", "d", "e", "ab", "cd", "de", "ef", "abc", "def"}


def test_no_minimal_transversal_proper_of_the_toy_occurs_in_a_document(toy_hypergraph, run_toy):
    matrix, proper = run_toy().graph.incidence.toarray(), {}
    for terms in (np.int32(terms) for size in range(1, 7) for terms in combinations(range(6), size)):
        if matrix[:, terms].any(axis=1).all() and toy_hypergraph.is_irredundant(terms):
            proper["".join("abcdef"[term] for term in terms)] = toy_hypergraph.cover(terms)[0]
    assert proper == {"ace": 0, "ade": 0, "adf": 0}


def test_sets_and_flags_match_brute_force(rng):
    for _ in range(40):
        matrix = rng.random((rng.integers(1, 14), 7)) < rng.uniform(0.2, 0.8)
        least, max_size = int(rng.integers(1, 4)), int(rng.integers(1, 6))
        assert mined(matrix, least, max_size) == (by_brute_force(matrix, least, max_size), False)


def test_a_cap_keeps_the_most_frequent_sets_with_their_flags(rng):
    for _ in range(60):
        matrix = rng.random((rng.integers(2, 12), 7)) < rng.uniform(0.5, 1)
        everything, cap = by_brute_force(matrix, 2, 4), int(rng.integers(1, 25))
        found, capped = mined(matrix, 2, 4, cap)
        assert capped == (len(everything) > cap)
        assert found.items() <= everything.items()
        supports = [sorted((facts[0] for facts in sets.values()), reverse=True) for sets in (found, everything)]
        assert supports[0] == supports[1][:cap]


def test_two_papers_by_a_thousand_authors_hit_the_cap_and_say_so():
    papers = pl.DataFrame({"keywords": [[f"author {i}" for i in range(1000)]] * 2})
    result = clustrum.run(
        clustrum.Dataset(documents=papers),
        clusterer="cpcl",
        metrics=[],
        analyses=["itemsets"],
        params={"analysis.itemsets.max_sets": 1500},
    )
    assert len(result.tables["itemsets"]) == 1500
    assert any("max_sets=1500" in warning for warning in result.record.warnings)


def test_the_table_and_the_shares_of_clusters(run_toy):
    result = run_toy("itemsets")
    assert result.tables["itemsets"].select("terms", "documents", "support").rows()[:4] == [
        (["a", "b"], 3, 3 / 8),
        (["d", "e"], 2, 2 / 8),
        (["e", "f"], 2, 2 / 8),
        (["a"], 4, 4 / 8),
    ]
    assert [result.metrics[f"{test}_share"] for test in ("irredundant", "covered", "closed")] == [0, 1, 1]
    whole = run_toy("itemsets", level=3).metrics
    assert whole["covered_share"] == whole["closed_share"] == 0


def test_support_must_be_strictly_above_the_threshold(run_toy):
    assert run_toy("itemsets", **{"analysis.itemsets.min_support": 0.25}).tables["itemsets"]["documents"].min() == 3
    assert run_toy("itemsets", **{"analysis.itemsets.min_support": 0.9}).metrics["itemsets"] == 0


def test_hypergraph_statistics_cover_the_field_and_the_graph(run_toy):
    table = run_toy("hypergraph", **{"graph.min_frequency": 3}).tables["hypergraph"]
    assert table.select("terms", "among", "least", "mean", "most").rows() == [
        ("all", 8, 1, 17 / 8, 3),
        ("all", 6, 2, 17 / 6, 4),
        ("in the graph", 8, 1, 13 / 8, 2),
        ("in the graph", 4, 3, 13 / 4, 4),
    ]
