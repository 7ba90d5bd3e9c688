"""Direct citation, the main path, and what is said of a network's clusters."""

from collections import Counter
from itertools import pairwise

import networkx as nx
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clustrum
from clustrum_plugins.review.main_path_search import heaviest_chain

arcs = st.sets(st.tuples(st.integers(0, 8), st.integers(0, 8)).filter(lambda arc: arc[0] < arc[1]), min_size=1)


def citing(cited, years=None):
    """Papers a, b, ..., each of which cites those listed for it, by DOI."""
    years = years or range(2000, 2000 + len(cited))
    rows = [
        {
            "id": paper,
            "title": f"Paper {paper}",
            "year": year,
            "doi": f"10.1000/{paper}",
            "references": [f"Author{other} A, 1999, J X, DOI 10.1000/{other}" for other in others],
        }
        for (paper, others), year in zip(cited.items(), years, strict=True)
    ]
    return clustrum.Dataset(documents=pl.DataFrame(rows))


@given(arcs)
def test_the_main_path_is_the_heaviest_of_all_paths_that_networkx_lists(arcs):
    network = nx.DiGraph(list(arcs))
    sources, sinks = ([node for node, n in degree if not n] for degree in (network.in_degree, network.out_degree))
    paths = [path for source in sources for path in nx.all_simple_paths(network, source, sinks)]
    counts = Counter(step for path in paths for step in pairwise(path))
    chain, shares = heaviest_chain(list(arcs))
    assert chain in paths
    assert sum(map(counts.get, pairwise(chain))) == max(sum(map(counts.get, pairwise(path))) for path in paths)
    assert shares == pytest.approx([counts[step] / len(paths) for step in pairwise(chain)])


def test_direct_citation_links_a_paper_to_those_that_it_cites():
    corpus = citing({"a": "x", "b": "a", "c": "ab", "d": "x", "e": "d"})
    whole = clustrum.run(corpus, graph=clustrum.create("graph", "citation", largest_component=False)).to_networkx()
    assert sorted(map(sorted, whole.edges)) == [["a", "b"], ["a", "c"], ["b", "c"], ["d", "e"]]
    assert clustrum.run(corpus, graph="citation").graph.nodes.to_list() == ["a", "b", "c"]
    with pytest.raises(clustrum.UserError, match="No document cites another"):
        clustrum.run(citing({"a": "x", "b": "x"}), graph="citation")


def test_papers_that_cite_each_other_still_have_a_main_path():
    corpus = citing({"a": "b", "b": "a", "c": "b", "d": "c"}, [2000, 2001, 2002, 2003])
    result = clustrum.run(corpus, graph="citation", analyses=["main_path"])
    assert result.tables["main_path"]["id"].to_list() == ["a", "b", "c", "d"]
    assert "4 papers, from “Paper a” (2000) to “Paper d” (2003)" in result.record.notes[0]


def test_clusters_of_cited_works_are_named_from_the_papers_that_cite_them():
    subjects = {"coral reefs": "pqrs", "mixed reality": "wxyz"}
    rows = [
        {
            "title": f"{subject}, {aspect}",
            "keywords": [subject],
            "references": [f"Author{work} A, 1990, J X, V{ord(work)}, P{ord(work)}" for work in works],
        }
        for subject, works in subjects.items()
        for aspect in ("north", "south", "east", "west", "winter", "summer")
    ]
    graph = clustrum.create("graph", "cooccurrence", field="references")
    result = clustrum.run(pl.DataFrame(rows), graph=graph, analyses=["subjects", "structure"])
    members = result.tables["members"]
    assert dict(members.select("node", "cluster_name").iter_rows()) == {
        f"Author{work} 1990": subject for subject, works in subjects.items() for work in works
    }
    assert result.tables["clusters"]["papers"].to_list() == [6, 6]
    assert set(result.tables["pairs"]["papers"]) == {6}
