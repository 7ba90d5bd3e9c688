import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum_plugins.graphs.coupling import Coupling


@pytest.fixture
def papers():
    columns = {
        "id": ["p10", "p2", "p1", "p3"],
        "title": ["Ten", "Two", "One", None],
        "references": [["Atlas", "Bible", "Canon"], ["atlas", "Bible"], ["Atlas"], None],
        "keywords": [["k"], ["l"], ["m"], ["k"]],
    }
    return clustrum.Dataset(documents=pl.DataFrame(columns))


def test_documents_are_linked_by_shared_references(papers):
    graph = Coupling(weight="count").build(papers)
    assert (graph.node_kind, graph.nodes.to_list()) == ("documents", ["p1", "p2", "p3", "p10"])
    assert graph.captions.to_list() == ["One", "Two", None, "Ten"]
    assert graph.weights.toarray().tolist() == [[0, 1, 0, 1], [1, 0, 0, 2], [0, 0, 0, 0], [1, 2, 0, 0]]
    assert Coupling().build(papers).weights[1, 3] == pytest.approx(2 / 6**0.5)
    assert graph.distances.dense()[1].tolist() == pytest.approx([1 / 2, 0, 1, 1 / 3])


@pytest.mark.parametrize("values", [{"max_frequency": 2}, {"min_count": 2}, {"threshold": 0.75}])
def test_each_filter_leaves_the_closest_pair(papers, values):
    assert [ends.tolist() for ends in Coupling(**values).build(papers).edges()[:2]] == [[1], [3]]


def test_keywords_serve_where_there_are_no_references(papers):
    graph = Coupling().build(clustrum.Dataset(documents=papers.documents.drop("references")))
    assert "the field 'keywords'" in graph.notes[0]
    assert graph.weights[2, 3] == 1


def test_a_resample_has_each_document_once(papers):
    assert clustrum.build_graph(Coupling(), papers.sample([0, 0, 1])).nodes.to_list() == ["p2", "p10"]


def test_a_term_that_links_everything_is_refused_with_the_mend():
    dataset = clustrum.Dataset(documents=pl.DataFrame({"keywords": [["hub", str(i // 2)] for i in range(20_000)]}))
    with pytest.raises(clustrum.UserError, match=r"graph\.max_frequency"):
        _ = Coupling(search_terms=()).build(dataset).weights
    assert Coupling().build(dataset).weights.nnz == 20_000  # as a search term, it links nothing
    assert Coupling(max_frequency=100, search_terms=()).build(dataset).weights.nnz == 20_000


@pytest.mark.parametrize("neighbours", [1, 4, 100])
def test_a_link_stays_if_it_is_among_the_nearest_of_either_paper(rng, neighbours):
    lists = [[f"work {each}" for each in rng.choice(40, rng.integers(1, 12), replace=False)] for _ in range(60)]
    papers = clustrum.Dataset(documents=pl.DataFrame({"references": lists}))
    whole, thinned = (Coupling(neighbours=k).build(papers).weights.toarray() for k in (None, neighbours))
    bar = np.sort(whole, axis=1)[:, -min(neighbours, 60), None]
    must, may = whole > bar + 1e-9, whole > bar - 1e-9  # ties may go either way
    assert np.array_equal(thinned[must | must.T], whole[must | must.T])
    assert not thinned[~(may | may.T)].any()
    assert (np.count_nonzero(thinned, axis=1) >= np.minimum(np.count_nonzero(whole, axis=1), neighbours)).all()
    assert np.count_nonzero(thinned) <= 2 * 60 * neighbours
