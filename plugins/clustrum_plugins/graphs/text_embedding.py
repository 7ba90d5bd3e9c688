"""Embedding texts with ONNX Runtime, and keeping the embeddings on disk by text and model."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np
from platformdirs import user_cache_path

from clustrum import UserError, progress
from clustrum_plugins.graphs.text_model import TOKENIZER, Model
from clustrum_plugins.numerics import in_threads

TEXTS_AT_ONCE = 32  # between two saves, so that an interrupted run loses little
BAR = 20


def embed(texts: Sequence[str], model: Model) -> np.ndarray:
    """Return a row of length 1 for each text. Only those that this model has never seen are computed."""
    keys = [hashlib.sha256(text.encode()).digest() for text in texts]
    used = hashlib.sha256(repr((model.network, model.settings)).encode()).hexdigest()[:12]
    file = user_cache_path("clustrum") / "embeddings" / f"{model.revision}-{used}.sqlite"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=120)) as store:
            known = _completed(store, dict(zip(keys, texts, strict=True)), model)
    except (OSError, sqlite3.Error) as error:
        mend = "Delete it, or set XDG_CACHE_HOME to a folder that can be written."
        raise UserError(f"The cache of embeddings, {file}, cannot be used: {error}. {mend}") from None
    return np.array([np.frombuffer(known[key], "<f4") for key in keys])


def _completed(store: sqlite3.Connection, texts: dict[bytes, str], model: Model) -> dict[bytes, bytes]:
    store.execute("CREATE TABLE IF NOT EXISTS embeddings (text BLOB PRIMARY KEY, vector BLOB)")
    query = "SELECT text, vector FROM embeddings WHERE text = ?"
    known = dict(row for key in texts for row in store.execute(query, [key]))
    if not (new := [key for key in texts if key not in known]):
        return known
    encode = encoder(model)
    for start in range(0, len(new), TEXTS_AT_ONCE):
        done = BAR * start // len(new)
        progress(f"Embedding papers [{'#' * done}{'.' * (BAR - done)}] {start:,} of {len(new):,}")
        batch = new[start : start + TEXTS_AT_ONCE]
        vectors = [vector.astype("<f4").tobytes() for vector in in_threads(encode, map(texts.get, batch))]
        with store:
            store.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", zip(batch, vectors, strict=True))
        known |= zip(batch, vectors, strict=True)
    return known


def encoder(model: Model) -> Callable[[str], np.ndarray]:
    """Return a function that embeds one text.

    A batch would be no quicker, and a model of 8 bits scales by the whole batch, so a text would depend on its company.
    """
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    try:
        session = onnxruntime.InferenceSession(model.folder / model.network, options, ["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(model.folder / TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, Truncation(model.settings.most_tokens)
        compiled = tokenizer.compile()
    except Exception as error:  # both libraries raise plain exceptions
        raise UserError(f"The model in {model.folder} cannot be read: {error}") from None
    inputs, settings = [each.name for each in session.get_inputs()], model.settings
    if others := [name for name in inputs if name not in _inputs([0])]:
        raise UserError(f"The model in {model.folder} is no encoder of text alone: it takes the input {others[0]}.")

    def encode(text: str) -> np.ndarray:
        text = settings.prompt + text
        given = _inputs(compiled.encode(text.lower() if settings.lower_case else text).ids)
        output = session.run(None, {name: given[name] for name in inputs})[0][0]
        vector = settings.pool(output) if output.ndim == 2 else output[: settings.dimensions]  # some pool by themselves
        return vector / np.linalg.norm(vector)

    return encode


def _inputs(tokens: Sequence[int]) -> dict[str, np.ndarray]:
    ids = np.array([tokens], np.int64)
    return {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
        "position_ids": np.arange(len(tokens), dtype=np.int64)[None],
    }
