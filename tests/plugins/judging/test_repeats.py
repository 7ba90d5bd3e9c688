"""A repeat on altered data keeps every setting of the run."""

from dataclasses import dataclass, fields, replace

import pytest

import clustrum
from clustrum_plugins.clusterers.communities import Leiden
from clustrum_plugins.corpus.model import Corpus
from clustrum_plugins.graphs.cooccurrence import Cooccurrence
from clustrum_plugins.graphs.coupling import Coupling

DESCRIBE_THE_CONTENT = {"documents", "names", "digest", "counts", "tables", "captions"}


@pytest.mark.parametrize("repeat", [{"holdout": 0.2}, {"bootstrap": 2}], ids=str)
@pytest.mark.parametrize("builder", [Cooccurrence, Coupling])
def test_a_repeat_keeps_the_settings_of_data_graph_and_clusterer(tmp_path, builder, repeat):
    built, clustered = [], []

    @dataclass(frozen=True)
    class WatchedBuilder(builder):
        name = "watched"

        def build(self, dataset):
            built.append((self, dataset))
            return super().build(dataset)

    @dataclass(frozen=True)
    class WatchedLeiden(Leiden):
        name = "watched"

        def cluster(self, graph, rng):
            clustered.append(self)
            return super().cluster(graph, rng)

    rows = [
        f"Paper {n} on {kind},{kind}; {kind}s{n % 3}; wetland,{kind}" for n in range(30) for kind in ("peat", "reed")
    ]
    (tmp_path / "papers.csv").write_text("\n".join(["title,keywords,topic", *rows]))
    (tmp_path / "rules.csv").write_text("label,replace by\nwetland,\npeat,turf\n")
    result = clustrum.run(
        tmp_path / "papers.csv",
        graph=WatchedBuilder(field="keywords", weight="jaccard", search_terms=()),
        clusterer=WatchedLeiden(resolution=0.7, iterations=3),
        params={"dataset.thesaurus": str(tmp_path / "rules.csv"), "dataset.labels": "topic", "consensus": 2},
        **repeat,
    )
    assert not result.record.missing.keys() & repeat.keys()
    (first_builder, whole), *repeats = built
    assert repeats
    for again, dataset in repeats:
        terms = set(Corpus(dataset).field_terms("keywords", clean=False).names)
        assert "turf" in terms
        assert not terms & {"peat", "wetland"}
        for field in fields(dataset):
            assert field.name in DESCRIBE_THE_CONTENT or getattr(dataset, field.name) is getattr(whole, field.name)
        scaled = {"min_frequency": None} if builder is Cooccurrence else {}  # in proportion to a sample
        assert replace(again, **scaled) == first_builder
    assert len(clustered) >= 2 * len(built), "each repeat is a consensus too"
    assert set(clustered) == {clustered[0]}
