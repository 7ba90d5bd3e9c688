"""A methods section is made of a run's facts, whatever its notes say."""

import pytest

import clustrum
from clustrum.report.methods import methods
from tests.stand_ins import write_stand_ins

RUNS = {
    "keywords": ("wos_ble", {"dataset.years": "2017-", "graph.thesaurus": "rules.txt", "bootstrap": 2}),
    "references": (None, {"graph.field": "references", "graph.top": 40, "dataset.documents": 200}),
    "text": ("wos_ble", {"graph": "text", "analyses": ["screening", "bursts", "periods"]}),
    "coupling": ("wos_ble", {"graph": "coupling", "graph.max_frequency": 12}),
    "attributes": ("savedrecs.txt", {"graph": "attributes", "clusterer": "fris_tax", "match_k": 3}),
    "edges": ("edges.csv", {"clusterer": "mst_knn"}),
    "paths": ("wos_ble", {"analyses": ["small_world", "atoms"], "analysis.small_world.sources": 5}),
}


@pytest.fixture(params=RUNS)
def run(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_stand_ins(tmp_path)
    commonest = clustrum.run("wos_ble", metrics=[], analyses=[]).clusters.sort("frequency")["node"][-1]
    (tmp_path / "rules.txt").write_text(f"label\treplace by\n{commonest}\t\n")
    (tmp_path / "edges.csv").write_text("source,target,weight\na,b,1\nb,a,2\nb,c,1\nc,c,1\nc,d,0\nd,a,3\n")
    data, params = RUNS[request.param]
    return clustrum.run(data, metrics=[], params=params)


def test_rewording_the_notes_changes_no_other_sentence(run, caplog):
    before, record = methods(run).paragraph, run.record
    record.inputs, record.notes, record.warnings = ["Other words."], ["Other words."], ["Other words."]
    record.captions = dict.fromkeys(record.captions, "Other words.")
    assert methods(run).paragraph == before
    assert "could not describe itself" not in caplog.text
    record.facts = {}
    assert methods(run).paragraph != before
