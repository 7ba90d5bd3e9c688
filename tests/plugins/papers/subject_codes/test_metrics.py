import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import bernoulli

import clustrum
from clustrum_plugins.numerics.pairs import document_weights
from clustrum_plugins.papers.subject_codes.metrics import SIZE_METRICS


def score(name, graph, labels):
    return clustrum.create("metric", name).score(graph, clustrum.Clustering(labels))


@pytest.mark.parametrize(
    ("labels", "entropy", "hamming", "matching", "jaccard", "w_ratio", "misprinted"),
    [
        ([0, 0, 0, 1, 1, 1], 2.227800, 1.555556, 0.194444, 0.375926, 0.857143, 3.611111),
        ([0, 0, 1, 1, 2, 2], 1.155245, 0.833333, 0.104167, 0.222222, 0.666667, 3.25),
        ([0, 0, 0, 0, 0, 0], 5.019426, 3.5, 0.4375, 0.674074, 1, 4.583333),
        ([0, 1, 2, 3, 4, 5], 0, 0, 0, 0, 0, 2.833333),
    ],
)
def test_worked_values(toy, terms_graph, labels, entropy, hamming, matching, jaccard, w_ratio, misprinted):
    graph = terms_graph(toy)
    names = ("expected_entropy", "within_matching", "within_jaccard", "w_ratio")
    assert [score(name, graph, labels) for name in names] == pytest.approx(
        [entropy, matching, jaccard, w_ratio], abs=1e-6
    )
    ours = 8 * score("within_matching", graph, labels)
    assert ours == pytest.approx(hamming, abs=1e-6)
    # The paper's equation 3.1 takes the shared documents off once, not twice.
    shared = (graph.incidence.T @ graph.incidence).toarray()
    surplus = sum(shared[np.ix_(each, each)].sum() / len(each) for each in clustrum.Clustering(labels).members()) / 6
    assert ours + surplus == pytest.approx(misprinted, abs=1e-6)


def test_the_toys_count_and_document_normalised_graphs(toy, terms_graph):
    counted = terms_graph(toy, weight="count")
    assert counted.frequency.tolist() == [4, 3, 2, 3, 3, 2]
    first, second, counts = counted.edges()
    assert " ".join(counted.nodes[first] + counted.nodes[second]) == "ab ac bc cd de df ef"
    assert counts.tolist() == [3, 1, 1, 1, 2, 1, 2]
    weights = terms_graph(toy, weight="document").edges()[2]
    assert weights == pytest.approx([7 / 6, 1 / 6, 1 / 6, 1 / 2, 2 / 3, 1 / 6, 2 / 3])
    assert 2 * weights.sum() + 1 == pytest.approx(8)  # the document "a" is a loop, which graphs leave out

    rows = counted.incidence.toarray()
    scaled = rows / np.maximum(rows.sum(1) * (rows.sum(1) - 1), 1)[:, None]
    assert (scaled.T @ scaled).sum() == pytest.approx(6.5)  # the formula as printed misses the paper's own total


@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_their_definitions_whatever_the_edges(terms_graph, random_documents, seed):
    graph = terms_graph(random_documents(seed), min_count=3, weight="association")
    labels = np.random.default_rng(seed).integers(2 + 2 * seed, size=len(graph))
    members = clustrum.Clustering(labels).members()
    held = graph.incidence.toarray().astype(bool)
    held = held[held.any(axis=1)].T
    entropy = sum(len(each) * bernoulli.entropy(held[each].mean(axis=0)).sum() for each in members)
    assert score("expected_entropy", graph, labels) == pytest.approx(entropy / len(graph))
    for name, metric in (("within_jaccard", "jaccard"), ("within_matching", "hamming")):
        distances = squareform(pdist(held, metric))
        within = sum(distances[np.ix_(each, each)].sum() / len(each) for each in members)
        assert score(name, graph, labels) == pytest.approx(within / len(graph))
    weights = document_weights(graph.incidence).toarray()
    assert score("w_ratio", graph, labels) == pytest.approx(weights[labels[:, None] == labels].sum() / weights.sum())


def test_w_ratio_is_undefined_without_a_pair(terms_graph):
    graph = terms_graph([["a"], ["b"], ["a"]])
    with pytest.raises(clustrum.Undefined, match="two terms"):
        score("w_ratio", graph, [0, 0])
    assert score("expected_entropy", graph, [0, 0]) == pytest.approx(3 * np.log(2))
    assert score("within_jaccard", graph, [0, 0]) == 0.5


@pytest.mark.parametrize(
    ("sizes", "deviation"),
    [([8666, 4, 3, *[2] * 16, *[1] * 117], 740.2677), ([6278, 1605, 792, 8, *[2] * 7, *[1] * 125], 556.0134)],
)
def test_the_published_size_profiles(sizes, deviation):
    clustering = clustrum.Clustering(np.repeat(np.arange(136), sizes))
    assert len(clustering) == 8822
    found = [metric().score(None, clustering) for metric in SIZE_METRICS]
    assert found == pytest.approx([*sizes[:4], deviation], abs=5e-5)


def test_sizes_of_fewer_than_four_clusters():
    assert [metric().score(None, clustrum.Clustering([0, 0, 0, 1])) for metric in SIZE_METRICS] == [3, 1, 0, 0, 1]
