"""Finding a sentence-embedding model's files, in a folder or on the Hugging Face Hub."""

from __future__ import annotations

import hashlib
import importlib.util
import mmap
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clustrum import UserError, announce
from clustrum.helpers import from_home
from clustrum_plugins.graphs.text_model_settings import ARCHITECTURE, MODULES, Settings, read_settings, settings_files

# The first that a model has is used. Weights of 8 bits are quicker, and rank papers almost alike.
EIGHT_BIT_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx")
NETWORKS = (*EIGHT_BIT_NETWORKS, "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
# In ONNX's protobuf: the key "location" of a tensor's external data, and the length of the file's name.
_LOCATION = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")


@dataclass(frozen=True)
class Model:
    """`network` is one of NETWORKS. `revision` is the Hub's commit, or a digest of a folder's files."""

    folder: Path
    network: str
    revision: str
    settings: Settings


def find_model(name: str) -> Model:
    """Return the model in a folder, or OWNER/NAME[@REVISION] of the Hub, which is asked only until it is downloaded."""
    if not all(map(importlib.util.find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        mend = """In Clustrum's folder, run: pip install ".[embeddings]"   # or: uv sync --extra embeddings"""
        raise UserError(f"graph.model needs the extra clustrum[embeddings]. {mend}")
    if not (folder := from_home(name)).is_dir():
        return _from_hub(name)
    if (network := _network_in(folder)) is None:
        raise UserError(f"{folder} holds no model: it needs {TOKENIZER}, and model.onnx or onnx/model.onnx.")
    settings, weights = read_settings(folder), _weight_files(folder, network)
    if lacking := [name for name in weights if not (folder / name).is_file()]:
        raise UserError(f"{folder} lacks {lacking[0]}, which holds the weights of {network}.")
    files = [folder / name for name in (network, *weights, TOKENIZER, *settings_files(folder))]
    stamped = tuple((file.resolve(), file.stat().st_mtime_ns) for file in files if file.is_file())
    return Model(folder, network, _digest(stamped), settings)


def _network_in(folder: Path) -> str | None:
    present = (name for name in NETWORKS if (folder / name).is_file())
    return next(present, None) if (folder / TOKENIZER).is_file() else None


def _weight_files(folder: Path, network: str) -> list[str]:
    """Return the files, such as model.onnx_data, in which a large network keeps its weights."""
    file = folder / network
    if not file.stat().st_size:
        raise UserError(f"The model's file {file} is empty. Download it again.")
    return [(Path(network).parent / name).as_posix() for name in _locations(file, file.stat().st_mtime_ns)]


@cache
def _locations(network: Path, _modified: int) -> list[str]:
    with network.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        names = {content[found.end() : found.end() + ord(found[1])] for found in _LOCATION.finditer(content)}
    return sorted(map(os.fsdecode, names))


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
        is_kept = isinstance(kept, str) and _is_whole(Path(kept).parent)
        folder = Path(str(kept)).parent if is_kept else _download(repository, revision)
    except UserError:
        raise
    except Exception as error:  # the Hub's client raises those of its HTTP library too
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"The model {name} could not be fetched. Check its name, or give a folder. {reason}") from None
    return Model(folder, str(_network_in(folder)), folder.name, read_settings(folder))


def _is_whole(folder: Path) -> bool:
    """ARCHITECTURE is the last of the settings to be downloaded, and so shows that they all were."""
    network = _network_in(folder)
    return network is not None and all(
        (folder / name).is_file() for name in (ARCHITECTURE, *_weight_files(folder, network))
    )


def _download(repository: str, revision: str | None) -> Path:
    """Fetch the settings before the weights, so that a model that we cannot follow costs no large download."""
    import huggingface_hub as hub

    offered = hub.list_repo_files(repository, revision=revision)
    network = next((each for each in NETWORKS if each in offered), None)
    if network is None or TOKENIZER not in offered:
        raise UserError(f"{repository} has no ONNX files. Name one that has, such as Xenova/all-MiniLM-L6-v2.")
    announce(f"Downloading the model {repository}. This happens once.")
    folder = Path(hub.hf_hub_download(repository, TOKENIZER, revision=revision)).parent

    def fetch(*files: str) -> None:
        for file in (each for each in files if each in offered):
            hub.hf_hub_download(repository, file, revision=folder.name)  # the commit, since a branch may move

    fetch(MODULES)
    fetch(*settings_files(folder))
    read_settings(folder)
    fetch(network)
    fetch(*_weight_files(folder, network))
    return folder
