"""Every registered component keeps its contract, and the checks catch those that do not."""

from dataclasses import dataclass

import numpy as np
import pytest

import clustrum
from clustrum.plugin.registry import KINDS, registry
from clustrum.testing import checks

pytestmark = pytest.mark.slow


def test_every_plugin_loads():
    assert registry().broken == {}


@pytest.mark.parametrize("check", checks(*(each for kind in KINDS for each in clustrum.components(kind))), ids=str)
def test_contract(check):
    check()


@pytest.mark.parametrize(
    "content",
    [
        "id,keywords\n1,a;b\n2,b;c\n",
        "source,target\na,b\nb,c\n",
        "x,y\n0.5,1.5\n2.5,0.1\n7.1,3.3\n",
        ",a,b\na,0,2\nb,2,0\n",
    ],
)
def test_loaders_keep_the_contract_on_a_file(content, tmp_path):
    (tmp_path / "data.csv").write_text(content)
    assert failing(clustrum.Job.from_params({"dataset.files": [str(tmp_path / "data.csv")]}).dataset) == set()


@dataclass(frozen=True)
class Sound(clustrum.Clusterer):
    """Follow each node's strongest edge."""

    name = "sound"

    def cluster(self, graph, rng):
        weights = graph.weights.toarray()
        labels = np.where(weights.any(axis=1), weights.argmax(axis=1), np.arange(len(graph)))
        return clustrum.Clustering(self.spoil(labels, graph, rng))

    def spoil(self, labels, graph, rng):
        return labels


def faulty(spoil, **declared):
    return type("Faulty", (Sound,), {"spoil": staticmethod(spoil), "__doc__": "Faulty.", **declared})()


def writes_to_weights(labels, graph, rng):
    graph.weights.data[:] = 1
    return labels


def swaps_weights(labels, graph, rng):
    graph.weights.data = graph.weights.data * 2
    return labels


def failing(component):
    names = set()
    for check in checks(component):
        try:
            check()
        except (AssertionError, ValueError):
            names.add(check.name)
    return names


def test_a_sound_clusterer_passes():
    assert failing(Sound()) == set()


@pytest.mark.parametrize(
    ("component", "check"),
    [
        (faulty(lambda labels, graph, rng: labels[:-1]), "labels_every_node"),
        (faulty(lambda labels, graph, rng: np.random.default_rng().permutation(labels)), "follows_the_seed"),
        (
            faulty(lambda labels, graph, rng: np.random.default_rng(7).permutation(labels), seeded=True),
            "follows_the_seed",
        ),
        (faulty(lambda labels, graph, rng: rng.permutation(labels)), "follows_the_seed"),
        (faulty(writes_to_weights), "leaves_its_input_unchanged"),
        (faulty(swaps_weights), "leaves_its_input_unchanged"),
        (faulty(lambda labels, graph, rng: np.diff(graph.weights.indptr)), "uses_the_weights"),
        (faulty(lambda labels, graph, rng: labels * 0), "keeps_isolated_nodes_alone"),
    ],
)
def test_a_fault_fails_the_check_named_for_it(component, check):
    assert check in failing(component)


def test_a_metric_with_the_wrong_direction_or_nan_is_caught():
    @dataclass(frozen=True)
    class Backwards(clustrum.Metric):
        """Modularity, declared the wrong way round."""

        name = "backwards"
        better = "lower"

        def score(self, graph, clustering):
            return (
                np.nan
                if clustering.n_clusters == 1
                else clustrum.create("metric", "modularity").score(graph, clustering)
            )

    assert failing(Backwards()) == {"prefers_the_planted_groups", "gives_a_number_or_a_reason"}


def test_a_builder_that_follows_record_order_is_caught():
    @dataclass(frozen=True)
    class FirstSeen(clustrum.GraphBuilder):
        """Documents as they come."""

        name = "first_seen"
        reads = ("documents",)

        def build(self, dataset):
            return clustrum.Graph(dataset.names, np.ones((len(dataset),) * 2), node_kind="documents")

    assert failing(FirstSeen()) == {"ignores_the_order_of_its_input"}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda labels, graph, rng: labels[:-1], r"returned \d+ labels for \d+ nodes"),
        (swaps_weights, "changed the graph"),
    ],
)
def test_at_run_time_the_error_names_the_plugin_and_later_runs_are_sound(spoil, message):
    before = clustrum.run(metrics=[], analyses=[]).graph.weights.sum()
    with pytest.raises(clustrum.PluginError, match=f"The clusterer 'sound' of .* {message}"):
        clustrum.run(clusterer=faulty(spoil))
    assert clustrum.run(metrics=[], analyses=[]).graph.weights.sum() == before
