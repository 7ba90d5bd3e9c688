import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clustrum
from clustrum import UserError


def build(edges, **values):
    return clustrum.create("graph", "given", **values).build(clustrum.create("dataset", "edges").convert(edges))


@pytest.mark.parametrize(("repeats", "weight"), [("max", 5), ("sum", 9), ("mean", 3)])
def test_repeats_loops_and_zeros_follow_one_rule_and_are_counted(repeats, weight):
    edges = [("b", "a", 1), ("a", "b", 5), ("a", "b", 3), ("c", "c", 1), ("a", "d", 0)]
    graph = build(edges, repeats=repeats)
    assert graph.nodes.to_list() == list("abcd")
    assert graph.weights.nnz == 2
    assert graph.weights[0, 1] == graph.weights[1, 0] == weight
    assert graph.notes[:3] == (
        "Loops left out: 1.",
        f"Repeated or reversed pairs merged: 2 (graph.repeats={repeats}).",
        "Pairs of weight zero left out: 1.",
    )


NODE = st.sampled_from(["a", "b", "007", "7", "10", "n2", "n10"])


@given(st.lists(st.tuples(NODE, NODE, st.floats(0.1, 9)), min_size=1, max_size=30), st.randoms())
def test_the_order_and_direction_of_the_lines_change_nothing(edges, random):
    shuffled = [(*random.sample(edge[:2], 2), edge[2]) for edge in random.sample(edges, len(edges))]
    for repeats, merge in (("max", max), ("sum", sum)):
        one, other = build(edges, repeats=repeats), build(shuffled, repeats=repeats)
        assert one.nodes.equals(other.nodes)
        assert np.array_equal(one.weights.toarray(), other.weights.toarray())
        found = {frozenset(one.nodes[[i, j]]): weight for i, j, weight in zip(*one.edges(), strict=True)}
        pairs = {frozenset((a, b)) for a, b, _ in edges if a != b}
        assert found == pytest.approx({pair: merge(w for a, b, w in edges if {a, b} == pair) for pair in pairs})


HITS = [("a", "b", 1e-50), ("b", "a", 1e-40), ("b", "c", 0.0), ("c", "d", 1e-3), ("a", "d", 5.0)]


def test_e_values_become_capped_similarities():
    graph = build(HITS, transform="neg_log10", cap=100)
    assert [list(part) for part in graph.edges()] == [[0, 1, 2], [1, 2, 3], pytest.approx([50, 100, 3])]


def test_self_hits_show_which_way_tiny_weights_point():
    assert build([*HITS, ("a", "a", 0.0)]).weights.max() == 200
    assert build([*HITS, ("a", "a", 9.0)]).weights.max() == 5
    with pytest.raises(UserError, match=r"graph\.transform=neg_log10"):
        build(HITS)
    assert build(HITS, transform="none").weights.max() == 5
