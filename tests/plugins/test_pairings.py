"""Every clusterer on every kind of data: it works, or it is refused with a reason before any data are read."""

from dataclasses import replace
from functools import cache

import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import clustrum
from clustrum.runs.in_memory import Held
from clustrum.runs.pipeline import run_job
from clustrum.testing import samples

LOADERS = {loader.holds: loader for loader in clustrum.components("dataset") if issubclass(loader, clustrum.FileLoader)}
METHODS = [method for method in clustrum.components("clusterer") if not method.by_name_only]
ROUTES = [(form, builder.name) for builder in clustrum.components("graph") for form in builder.reads]
# These follow the single strongest links, and short documents that share one stray term are tied or chained by them.
CHAINING = {
    ("citation", "cpcl"),
    ("text", "cpcl"),
    ("text", "mst_knn"),
    ("coupling", "cpcl"),
    ("coupling", "mst_knn"),
    ("attributes", "mst_knn"),
}


@cache
def labelled(form):
    """A small dataset labelled by its three planted groups."""
    dataset = samples.dataset(form)
    planted = dict(zip(samples.NAMES, samples.GROUPS, strict=True))
    if form == "documents":
        planted |= {name: place % 3 for place, name in enumerate(dataset.names)}
    labels = pl.DataFrame({"node": list(planted), "label": list(map(str, planted.values()))})
    return Held(replace(dataset, labels=labels))


def test_every_kind_of_data_has_a_builder():
    assert {form for form, _ in ROUTES} == set(LOADERS) == {"documents", "vectors", "distances", "edges"}


@pytest.mark.parametrize("clusterer", METHODS, ids=lambda clusterer: clusterer.name)
@pytest.mark.parametrize(("form", "builder"), ROUTES)
def test_a_pairing_works_or_is_refused_beforehand(form, builder, clusterer):
    job = clustrum.Job(LOADERS[form](), clustrum.create("graph", builder), clusterer())
    if "incidence" in clusterer.needs and "incidence" not in job.graph.provides:
        # The loader has no files, so reading first would give another message.
        with pytest.raises(clustrum.UserError, match=f"clusterer={clusterer.name} needs .* Use graph=cooccurrence"):
            run_job(job)
        return
    result = run_job(replace(job, match_k=3 if clusterer.granularity else None).holding(labelled(form)))
    assert result.clusters["node"].to_list() == result.graph.nodes.to_list()
    assert result.metrics["n_clusters"] == len(set(result.labels) - {-1})
    assert result.metrics["ari"] == pytest.approx(adjusted_rand_score(result.graph.classes, result.clustering.labels))
    if (builder, clusterer.name) not in CHAINING:
        assert result.metrics["ari"] > 0.5, "the planted groups were missed; chance gives about 0"


@pytest.mark.parametrize("builder", clustrum.components("graph"), ids=lambda builder: builder.name)
def test_a_builder_refuses_other_data_and_names_one_that_fits(builder):
    for form in LOADERS.keys() - set(builder.reads):
        with pytest.raises(clustrum.UserError, match=f"holds {form}. Use graph={LOADERS[form].default_graph}"):
            clustrum.run(dataset=LOADERS[form].name, graph=builder.name)
