from dataclasses import dataclass
from types import SimpleNamespace
from typing import Literal

import numpy as np
import pytest

import clustrum
from clustrum import Job, parameter
from clustrum.plugin.registry import Registry
from clustrum.runs.match_k import match_k


@dataclass(frozen=True)
class Bands(clustrum.Clusterer):
    """Cut the nodes into bands."""

    name = "bands"
    granularity = clustrum.Granularity("width", 100.0, 1.0)

    width: float = parameter(10.0, above=0)
    k: int | None = parameter(None, minimum=1)
    loops: Literal["max", "one"] | float = "max"
    field: str | tuple[str, ...] = "a"
    exact: bool = False

    def cluster(self, graph, rng):
        return clustrum.Clustering(np.arange(100) // self.width)


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("width", 2, 2.0),
        ("k", 3.0, 3),
        ("k", np.int64(3), 3),
        ("loops", "ONE", "one"),
        ("loops", 1, 1.0),
        ("field", 2020, "2020"),
        ("field", ["a", "b"], ("a", "b")),
    ],
)
def test_values_take_the_declared_type(name, given, expected):
    value = getattr(Bands(**{name: given}), name)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("name", "given"),
    [("width", 0), ("width", np.nan), ("width", "wide"), ("k", 1.5), ("k", True), ("loops", "two"), ("exact", "maybe")],
)
def test_other_values_are_refused_by_name(name, given):
    with pytest.raises(clustrum.UserError, match=f"clusterer.{name} must be"):
        Bands(**{name: given})


def test_a_job_is_made_again_from_its_flat_parameters():
    job = Job.from_params(
        {"clusterer": "mcl", "clusterer.inflation": 1.5, "metrics": ["ami"], "holdout": 0.2, "seed": 3}
    )
    assert (job.params["clusterer"], job.params["clusterer.inflation"], job.params["holdout"]) == ("mcl", 1.5, 0.2)
    assert Job.from_params(job.params) == job
    assert "clusterer.inflation" not in job.with_params({"clusterer": "leiden"}).params


@pytest.mark.parametrize("k", [1, 4, 17, 50])
def test_match_k_finds_the_count(k):
    assert match_k(Bands(), k, lambda each: each.cluster(None, None))[1].n_clusters == k


@pytest.mark.parametrize("width", [1.0, 10.0, 90.0])
@pytest.mark.parametrize("noise", [0, 60])
def test_match_k_keeps_its_best_trial_whatever_the_noise(width, noise):
    for k in range(1, 45):
        tried = []

        def cluster(bands, tried=tried):
            tried.append(clustrum.Clustering(np.r_[np.arange(40) // bands.width, np.full(noise, -1)]))
            return tried[-1]

        found = match_k(Bands(width=width), k, cluster)[1].n_found
        assert abs(found - k) == min(abs(each.n_found - k) for each in tried)
        assert found == k or k > 20


def test_match_k_records_the_count_reached_and_warns_of_a_miss():
    hit = clustrum.run(match_k=12, analyses=[])
    assert clustrum.run(match_k=12, analyses=[]).metrics == hit.metrics, "the search is remembered, not changed"
    assert hit.metrics["k_reached"] == hit.clustering.n_clusters == 12
    assert clustrum.run(params={"clusterer.resolution": hit.metrics["matched_resolution"]}).clusters.equals(
        hit.clusters
    )
    assert "was not reached" in clustrum.run(match_k=100_000, analyses=[]).record.warnings[-1]


def plugin(hook, *components):
    return lambda: SimpleNamespace(**{hook: clustrum.hookimpl(lambda: list(components))})


def test_a_broken_plugin_is_named_and_the_rest_work():
    registry = Registry()
    registry.add("absent", lambda: __import__("no_such_module"), "one", "1")
    registry.add("misspelt", plugin("clustrum_clusterer", Bands), "two", "1")
    registry.add("misplaced", plugin("clustrum_metrics", Bands), "three", "1")
    registry.add("sound", plugin("clustrum_clusterers", Bands), "four", "1")
    assert list(registry.broken) == ["absent (one)", "misspelt (two)", "misplaced (three)"]
    assert registry.find("clusterer", "bands") is Bands
    with pytest.raises(clustrum.UserError, match=r"(?s)Did you mean 'bands'.*absent \(one\) failed to load"):
        registry.find("clusterer", "bnads")


@pytest.mark.parametrize(
    ("load", "message"),
    [
        (SimpleNamespace, "registers nothing"),
        (plugin("clustrum_clusterers", type("Plain", (Bands,), {"size": parameter(1)})), "@dataclass"),
    ],
)
def test_a_beginners_slip_is_named(load, message):
    registry = Registry()
    registry.add("mine", load, "mine", "1")
    assert message in registry.broken["mine (mine)"]


def test_two_components_of_one_name_are_an_error_that_names_both():
    registry = Registry()
    registry.add("a", plugin("clustrum_clusterers", Bands), "first-package", "1")
    registry.add("b", plugin("clustrum_clusterers", type("Twin", (Bands,), {})), "second-package", "1")
    with pytest.raises(clustrum.PluginError, match=r"first-package.*second-package"):
        registry.find("clusterer", "bands")
