"""Checks for dataset loaders and graph builders."""

import tempfile
from pathlib import Path

import numpy as np

from clustrum.base.errors import UserError
from clustrum.plugin.kinds import DatasetLoader, FileLoader, GraphBuilder
from clustrum.plugin.registry import create
from clustrum.runs.inputs import build_graph, load_dataset
from clustrum.testing import samples
from clustrum.testing.shared import content, only_if, rng, unchanged


def loads_what_it_declares(loader: DatasetLoader) -> None:
    """It gives the form in `holds`, with unique names, and its default graph can be built."""
    dataset = load_dataset(loader)
    assert dataset.names.n_unique() == len(dataset) > 0, "its objects' names are not unique"
    assert len(build_graph(create("graph", loader.default_graph), dataset)) > 0


def loads_the_same_twice(loader: DatasetLoader) -> None:
    """Every rank loads the data for itself."""
    assert content(loader.load()) == content(loader.load()), "two loads gave different data; seed any generator"


@only_if(lambda loader: isinstance(loader, FileLoader))
def refuses_a_bad_file_by_name(loader: FileLoader) -> None:
    """A missing, empty or binary file is a UserError that names it."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "empty.txt").touch()
        (Path(folder) / "noise.txt").write_bytes(rng().bytes(2000))
        for name in ("missing.txt", "empty.txt", "noise.txt"):
            try:
                loader.with_values(files=str(Path(folder) / name)).load()
            except UserError as error:
                assert name in str(error), f"the message does not name the file: {error}"
            else:
                raise AssertionError(f"it took {name} for data")


def gives_valid_views(builder: GraphBuilder) -> None:
    """Weights and distances are symmetric and not negative, and the incidence is there if it is declared."""
    for form in builder.reads:
        dataset = samples.dataset(form)
        graph = build_graph(builder, dataset)
        weights, distances = graph.weights.toarray(), graph.distances.dense()
        assert np.allclose(weights, weights.T, rtol=1e-9, atol=0), "its weights are not symmetric"
        assert distances.shape == weights.shape, "its distances are not of the same nodes as its weights"
        assert np.allclose(distances, distances.T), "its distances are not symmetric"
        assert (distances >= 0).all() and not distances.diagonal().any(), "its distances are negative, or not 0 at home"
        assert graph.has("incidence") == ("incidence" in builder.provides), "`provides` is wrong about the incidence"
        assert not graph.has("incidence") or graph.incidence.shape == (len(dataset), len(graph))


def keeps_every_node_and_its_name(builder: GraphBuilder) -> None:
    """Names such as 007 and NA are text, and no point or listed node is dropped."""
    for form in builder.reads:
        dataset = samples.dataset(form)
        graph = builder.build(dataset)
        if form != "documents":
            assert sorted(graph.nodes) == samples.NAMES, "its nodes are not exactly the dataset's objects"
        elif graph.node_kind == "documents":
            assert set(graph.nodes) <= set(dataset.names), "its documents are not named by their ids"


def ignores_the_order_of_its_input(builder: GraphBuilder) -> None:
    """The same records or edges in another order give the same graph."""
    for form in builder.reads:
        one, other = (builder.build(samples.dataset(form, shuffled=shuffled)) for shuffled in (False, True))
        assert one.nodes.equals(other.nodes), "its nodes came in another order; sort them"
        assert np.allclose(one.weights.toarray(), other.weights.toarray()), "its weights differ"


def leaves_its_input_unchanged(builder: GraphBuilder) -> None:
    """Jobs share one dataset."""
    for form in builder.reads:
        with unchanged(dataset := samples.dataset(form)):
            content(builder.build(dataset))


CHECKS = {
    "dataset": (loads_what_it_declares, loads_the_same_twice, refuses_a_bad_file_by_name),
    "graph": (
        gives_valid_views,
        keeps_every_node_and_its_name,
        ignores_the_order_of_its_input,
        leaves_its_input_unchanged,
    ),
}
