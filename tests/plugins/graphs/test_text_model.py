"""graph.model follows the files of sentence-transformers. The network here only looks each word up in a table."""

import json
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum.report.methods import methods
from clustrum_plugins.graphs import text_embedding, text_model
from clustrum_plugins.graphs.text_model import find_model

WORDS = ["[UNK]", "peat", "bog", "fen", "moss", "query"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype("<f4")
TEXT, (PEAT, BOG, FEN, _, QUERY) = "peat bog fen", TABLE[1:]
MEAN = (PEAT + BOG + FEN) / 3
POOLING, LENGTH, PROMPTS = "pool/config.json", "sentence_bert_config.json", "config_sentence_transformers.json"


def message(*fields):
    """Encode pairs of a field's number and its value as protobuf."""

    def number(value):
        return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + number(value // 128)

    encoded = b""
    for field, value in fields:
        value = value.encode() if isinstance(value, str) else value
        encoded += (
            number(field * 8) + number(value)
            if isinstance(value, int)
            else number(field * 8 + 2) + number(len(value)) + value
        )
    return encoded


def network():
    """Return ONNX for tokens = Gather(table, input_ids), with the table in model.onnx_data."""

    def tensor(name, kind):
        return message((1, name), (2, message((1, message((1, kind))))))

    location = message((1, "location"), (2, "model.onnx_data"))
    table = message((1, len(TABLE)), (1, 4), (2, 1), (8, "table"), (13, location), (14, 1))
    gather = message((1, "table"), (1, "input_ids"), (2, "tokens"), (4, "Gather"))
    graph = message((1, gather), (2, "g"), (5, table), (11, tensor("input_ids", 7)), (12, tensor("tokens", 1)))
    return message((1, 8), (7, graph), (8, message((2, 13))))


def modules(*kinds):
    paths = {"Transformer": "", "Pooling": "pool"}
    return [{"type": f"sentence_transformers.models.{kind}", "path": paths.get(kind, kind)} for kind in kinds]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Write a model with some files changed, or left out if None, and return its folder."""
    monkeypatch.setattr(text_embedding, "user_cache_path", lambda name: tmp_path / name)

    def save(changed=None):
        vocabulary = {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(WORDS)}, "unk_token": "[UNK]"}
        files = {
            "tokenizer.json": {"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}, "model": vocabulary},
            "onnx/model.onnx": network(),
            "onnx/model.onnx_data": TABLE.tobytes(),
            "modules.json": modules("Transformer", "Pooling", "Normalize"),
            "config.json": {},
            POOLING: {"pooling_mode": "mean"},
        }
        for name, content in (files | (changed or {})).items():
            if content is not None:
                (file := tmp_path / "model" / name).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return str(tmp_path / "model")

    return save


def assert_embeds(name, text, vector):
    found = text_embedding.embed([text], find_model(name))[0]
    np.testing.assert_allclose(found, vector / np.linalg.norm(vector), atol=1e-6)


@pytest.mark.parametrize(
    ("mode", "older_key", "vector"),
    [
        ("cls", "cls_token", PEAT),
        ("max", "max_tokens", np.max([PEAT, BOG, FEN], axis=0)),
        ("mean", "mean_tokens", MEAN),
        ("weightedmean", "weightedmean_tokens", PEAT + 2 * BOG + 3 * FEN),
        ("lasttoken", "lasttoken", FEN),
    ],
)
def test_each_pooling_in_both_spellings(saved, mode, older_key, vector):
    assert_embeds(saved({POOLING: {"pooling_mode": mode}}), TEXT, vector)
    older = {"pooling_mode_mean_tokens": False, f"pooling_mode_{older_key}": True}
    assert_embeds(saved({POOLING: older}), TEXT, vector)


@pytest.mark.parametrize(
    ("files", "text", "vector"),
    [
        ({POOLING: {"pooling_mode": ["mean_sqrt_len_tokens", "cls"]}}, TEXT, np.r_[MEAN * 3**0.5, PEAT]),
        ({POOLING: {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True}}, TEXT, np.r_[PEAT, MEAN]),
        ({LENGTH: {"max_seq_length": 2}}, TEXT, PEAT + BOG),
        ({"tokenizer_config.json": {"model_max_length": 2}}, TEXT, PEAT + BOG),
        ({"config.json": {"max_position_embeddings": 400}}, "peat " * 300 + "bog " * 300, 3 * PEAT + BOG),
        ({LENGTH: {"do_lower_case": True}}, TEXT.upper(), MEAN),
        ({PROMPTS: {"prompts": {"q": "query "}, "default_prompt_name": "q"}}, TEXT, QUERY + 3 * MEAN),
        ({PROMPTS: {"prompts": {"q": "query "}, "default_prompt_name": None, "truncate_dim": 2}}, TEXT, MEAN[:2]),
        ({"modules.json": None, "config.json": {"architectures": ["SomeForCausalLM"]}}, TEXT, FEN),
    ],
    ids=range(9),
)
def test_the_other_settings(saved, files, text, vector):
    assert_embeds(saved(files), text, vector)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"modules.json": modules("Transformer", "Pooling", "Dense")}, "modules Transformer, Pooling, Dense"),
        ({"modules.json": [{"type": "custom.Transformer"}, *modules("Pooling")]}, "modules custom.Transformer"),
        ({POOLING: {"pooling_mode": "attention"}}, "pooling attention"),
        ({POOLING: {"include_prompt": False}, PROMPTS: {"prompts": {"q": "a"}, "default_prompt_name": "q"}}, "prompt"),
        ({POOLING: None}, "lacks pool/config.json"),
        ({POOLING: b'{"pooling'}, "is damaged"),
        ({"onnx/model.onnx_data": None}, "lacks onnx/model.onnx_data"),
    ],
)
def test_a_model_that_cannot_be_followed_is_refused(saved, files, reason):
    with pytest.raises(clustrum.UserError, match=reason):
        find_model(saved(files))


def test_other_weights_beside_the_network_make_another_model(saved):
    before = find_model(saved()).revision
    assert_embeds(saved(), TEXT, MEAN)
    folder = saved({"onnx/model.onnx_data": (-TABLE).tobytes()})
    assert find_model(folder).revision != before
    assert_embeds(folder, TEXT, -MEAN)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Stand in for the Hub, with the saved model as its one repository. The list has each file that was fetched."""
    source, snapshot, fetched = tmp_path / "model", tmp_path / "hub/snapshots/c0ffee", []

    def download(repository, file, revision):
        fetched.append(file)
        blob = tmp_path / "hub/blobs" / file.replace("/", "-")
        for each in (blob, snapshot / file):
            each.parent.mkdir(parents=True, exist_ok=True)
        if not blob.exists():
            (snapshot / file).symlink_to(shutil.copy(source / file, blob))
        return str(snapshot / file)

    def kept(repository, file, revision):
        return str(snapshot / file) if (snapshot / file).exists() else None

    def offered(repository, revision):
        return [file.relative_to(source).as_posix() for file in source.rglob("*.*")]

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", kept)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", offered)
    monkeypatch.setattr(text_model, "_from_hub", text_model._from_hub.__wrapped__)
    return fetched


def test_a_download_is_completed_with_the_settings_and_weights_and_then_kept(saved, hub):
    saved({POOLING: {"pooling_mode": "cls"}})
    for file in ("onnx/model.onnx", "tokenizer.json"):
        huggingface_hub.hf_hub_download("some/model", file, None)
    assert_embeds("some/model", TEXT, PEAT)
    hub.clear()
    assert_embeds("some/model", TEXT, PEAT)
    assert hub == []


def test_a_model_is_refused_before_its_weights_are_downloaded(saved, hub):
    saved({"modules.json": modules("Transformer", "Pooling", "Dense")})
    with pytest.raises(clustrum.UserError, match="Dense"):
        find_model("some/model")
    assert not any("onnx" in file for file in hub)


def test_the_methods_name_the_file_its_bits_and_its_pooling(saved):
    papers = pl.DataFrame({"title": ["peat bog", "peat fen", "moss bog", "moss fen"]})
    folder = saved({POOLING: {"pooling_mode": "max"}, LENGTH: {"max_seq_length": 64}})

    def paragraph():
        return methods(clustrum.run(papers, graph="text", params={"graph.model": folder})).paragraph

    assert "; onnx/model.onnx; max pooling of at most 64 tokens)" in paragraph()
    Path(folder, "onnx/model_quantized.onnx").write_bytes(network())
    assert "model_quantized.onnx, with weights quantised to 8 bits" in paragraph()
