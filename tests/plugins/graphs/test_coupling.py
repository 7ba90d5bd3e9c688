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
