"""Finding a sentence-embedding model's files, in a folder or on the Hugging Face Hub."""

from __future__ import annotations

import hashlib
import importlib.util
import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from clustrum import UserError, announce
from clustrum.helpers import from_home

# The first that a model has is used. Weights of 8 bits are quicker, and rank papers almost alike.
NETWORKS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER, LENGTH, POOLING = "tokenizer.json", "sentence_bert_config.json", "1_Pooling/config.json"
USUAL_TOKENS = 256


@dataclass(frozen=True)
class Model:
    """`revision` is the Hub's commit, or a digest of a folder's files."""

    folder: Path
    network: Path
    revision: str

    @property
    def most_tokens(self) -> int:
        return int(self._settings(LENGTH).get("max_seq_length") or USUAL_TOKENS)

    @property
    def takes_first_token(self) -> bool:
        """Whether a text's embedding is that of its first token, and not the mean of all."""
        return bool(self._settings(POOLING).get("pooling_mode_cls_token"))

    def _settings(self, name: str) -> dict[str, Any]:
        return json.loads((self.folder / name).read_bytes()) if (self.folder / name).is_file() else {}


def find_model(name: str) -> Model:
    """Return the model in a folder, or OWNER/NAME[@REVISION] of the Hub, which is asked only until it is downloaded."""
    if not all(map(importlib.util.find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        mend = """In Clustrum's folder, run: pip install ".[embeddings]"   # or: uv sync --extra embeddings"""
        raise UserError(f"graph.model needs the extra clustrum[embeddings]. {mend}")
    if not (folder := from_home(name)).is_dir():
        return _from_hub(name)
    if (network := _network_in(folder)) is None:
        raise UserError(f"{folder} holds no model: it needs {TOKENIZER}, and model.onnx or onnx/model.onnx.")
    files = [file for file in (network, folder / TOKENIZER, folder / LENGTH, folder / POOLING) if file.is_file()]
    return Model(folder, network, _digest(tuple((file.resolve(), file.stat().st_mtime_ns) for file in files)))


def _network_in(folder: Path) -> Path | None:
    present = (folder / name for name in NETWORKS if (folder / name).is_file())
    return next(present, None) if (folder / TOKENIZER).is_file() else None


@cache
def _digest(stamped: tuple[tuple[Path, int], ...]) -> str:
    digest = hashlib.sha256()
    for file, _ in stamped:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:40]


@cache
def _from_hub(name: str) -> Model:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    repository, _, pinned = name.partition("@")
    revision = pinned or None
    if repository.count("/") != 1 or repository[0] in "./~" or Path(repository).parent.is_dir():
        raise UserError(f"graph.model={name} is no folder, nor a name such as Xenova/all-MiniLM-L6-v2.")
    try:
        kept = hub.try_to_load_from_cache(repository, TOKENIZER, revision=revision)
        if not (isinstance(kept, str) and _network_in(Path(kept).parent)):
            offered = hub.list_repo_files(repository, revision=revision)
            if not (networks := [each for each in NETWORKS if each in offered]) or TOKENIZER not in offered:
                raise UserError(f"{repository} has no ONNX files. Name one that has, such as Xenova/all-MiniLM-L6-v2.")
            announce(f"Downloading the model {repository}. This happens once.")
            # The tokenizer comes last, and so shows that the download was finished.
            for file in (each for each in (networks[0], LENGTH, POOLING, TOKENIZER) if each in offered):
                kept = hub.hf_hub_download(repository, file, revision=revision)
    except UserError:
        raise
    except Exception as error:  # the Hub's client raises those of its HTTP library too
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"The model {name} could not be fetched. Check its name, or give a folder. {reason}") from None
    folder = Path(str(kept)).parent
    return Model(folder, _network_in(folder) or folder, folder.name)
