import os
import shutil

import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum_plugins.graphs import text_embedding
from clustrum_plugins.graphs.text_model import find_model
from tests import texts

MODEL = "Xenova/all-MiniLM-L6-v2"


def run(frame, **params):
    return clustrum.run(frame, graph="text", labels="subject" if "subject" in frame else None, params=params)


@pytest.mark.parametrize("sizes", [(40, 30, 20), (70, 20), (8, 8, 8)])
def test_subjects_are_found_even_if_one_is_most_of_the_papers(sizes):
    result = run(texts.papers(sizes), match_k=len(sizes))
    assert (result.metrics["ari"], len(result.graph)) == (1, sum(sizes))


def test_papers_with_too_little_text_are_named():
    lacking = [
        {"id": "bare", "title": "Editorial", "abstract": "[No abstract available]"},
        {"id": "odd", "title": "Zebra yoga"},
    ]
    result = run(texts.with_rows(texts.papers(), *lacking))
    assert "Left out for too little text: 2 papers (bare, odd)." in result.record.warnings
    assert len(result.graph) == 90


@pytest.mark.parametrize(
    ("frame", "params", "message"),
    [
        (pl.DataFrame({"title": ["Coral reefs bleach"] * 9}), {}, "all the same text"),
        (pl.DataFrame({"title": ["a", "the", "of"]}), {}, "too little text in common"),
        (pl.DataFrame({"authors": ["Doe, J", "Roe, K"]}), {}, "none of the fields"),
        (texts.papers(), {"graph.fields": ["abstarct"]}, "abstract"),
        (texts.papers(), {"graph.model": "./nowhere"}, "is no folder|needs the extra"),
    ],
)
def test_what_cannot_work_is_refused(frame, params, message):
    with pytest.raises(clustrum.UserError, match=message):
        run(frame, **params)


def test_a_part_of_the_space_is_what_its_papers_alone_would_give():
    frame, rows = texts.papers(), np.arange(0, 90, 2)
    part = run(frame).graph.distances.among(rows).links()
    np.testing.assert_allclose(part.toarray(), run(frame[rows]).graph.weights.toarray(), atol=1e-6)


@pytest.fixture
def model(tmp_path, monkeypatch):
    try:
        found = find_model(MODEL)
    except clustrum.UserError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    monkeypatch.setattr(text_embedding, "user_cache_path", lambda name: tmp_path / name)
    return found


def test_a_model_links_synonyms_and_embeds_each_text_once(model, monkeypatch):
    alike = {
        "cars": ["Car engines", "Automobile motors", "Vehicle powertrains", "Truck drivetrains"],
        "ills": ["Lung cancer", "Pulmonary tumours", "Bronchial carcinoma", "Thoracic malignancy"],
    }
    frame = pl.DataFrame([{"title": title, "subject": subject} for subject in alike for title in alike[subject]])
    first = run(frame, **{"graph.model": MODEL})
    assert first.record.versions["model"] == model.folder.name
    assert (first.graph.classes[first.graph.weights.argmax(axis=1)] == first.graph.classes).all()
    clustrum.forget_inputs()
    monkeypatch.setattr(text_embedding, "encoder", lambda model: pytest.fail("it embedded again"))
    assert run(frame, **{"graph.model": MODEL}).clusters.equals(first.clusters)


def test_a_model_in_a_folder_is_known_by_its_content(model, tmp_path):
    folder = shutil.copytree(model.folder, tmp_path / "mine")
    before = find_model(str(folder))
    pair = ["Coral reefs in warm seas", "Coral reefs in danger"]
    np.testing.assert_allclose(text_embedding.embed(pair, before)[1:], text_embedding.embed(pair[1:], model), atol=1e-6)
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 5}')
    after = find_model(str(folder))
    assert after.revision != before.revision
    np.testing.assert_array_equal(*text_embedding.embed(pair, after))


def test_too_many_papers_are_refused_before_their_text_is_read():
    titles = pl.DataFrame({"title": pl.repeat("A title", 1_000_001, eager=True)})
    with pytest.raises(clustrum.UserError, match="up to 1,000,000 papers"):
        clustrum.run(clustrum.Dataset(documents=titles), graph="text")


def test_a_large_corpus_gives_a_sample_its_nearest_papers_from_one_search(monkeypatch, rng):
    monkeypatch.setattr("clustrum_plugins.corpus.text.space.SEARCHED_ONCE", 10)
    monkeypatch.setattr("clustrum_plugins.graphs.text_building.SEARCHED_ONCE", 10)
    result = run(texts.papers((60, 50, 40)), bootstrap=2)
    assert "one search of them all" in result.job.extras[0].methods_text(result)
    space = result.graph.distances
    drawn = np.unique(rng.integers(len(space), size=len(space)))
    sample, cosines = space.sample(drawn), 1 - space.block(drawn, drawn) - np.eye(len(drawn))
    found, similarity = sample.known
    assert similarity == pytest.approx(np.take_along_axis(cosines, found, axis=1), abs=1e-5)
    assert similarity == pytest.approx(-np.sort(-cosines, axis=1)[:, : sample.neighbours], abs=1e-5)
