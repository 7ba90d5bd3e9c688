"""How a model turns a text into one vector, read from the files that sentence-transformers saves with it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clustrum import UserError

MODULES, PROMPTS, ARCHITECTURE = "modules.json", "config_sentence_transformers.json", "config.json"
TOKENIZER_SETTINGS, USUAL_POOLING = "tokenizer_config.json", "1_Pooling/config.json"
_FAMILIES = ("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet")
_TRANSFORMER_SETTINGS = tuple(f"sentence_{family}_config.json" for family in _FAMILIES)
USUAL_TOKENS = 256  # for a bare export, which does not say on how long texts it was trained
NO_LIMIT = 1_000_000

POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, axis=0, weights=np.arange(1, len(tokens) + 1)),
    "lasttoken": lambda tokens: tokens[-1],
}
_OLDER_KEYS = {  # in the order in which their vectors are joined
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


@dataclass(frozen=True)
class Settings:
    """`prompt` goes before each text. The vectors of the `poolings` are joined, and cut to `dimensions`."""

    prompt: str
    lower_case: bool
    most_tokens: int
    poolings: tuple[str, ...]
    dimensions: int | None

    def pool(self, tokens: np.ndarray) -> np.ndarray:
        """Return a text's vector from those of its tokens."""
        return np.concatenate([POOLINGS[name](tokens) for name in self.poolings])[: self.dimensions]


def settings_files(folder: Path) -> list[str]:
    """Return the files that may hold settings. Of them, only MODULES need be there yet."""
    return [MODULES, _pooling_file(folder), PROMPTS, TOKENIZER_SETTINGS, *_TRANSFORMER_SETTINGS, ARCHITECTURE]


def read_settings(folder: Path) -> Settings:
    """Return a model's settings, or refuse one that would give other vectors here than in sentence-transformers."""
    transformer: dict[str, Any] = next(filter(None, (_read(folder / name) for name in _TRANSFORMER_SETTINGS)), {})
    whole, pooling = _read(folder / PROMPTS), _read(folder / _pooling_file(folder))
    prompt = (whole.get("prompts") or {}).get(whole.get("default_prompt_name")) or ""
    if prompt and not pooling.get("include_prompt", True):
        raise _refusal(folder, "leaves its prompt out of the pooling")
    if (task := transformer.get("transformer_task", "feature-extraction")) != "feature-extraction":
        raise _refusal(folder, f"is for the task {task}")
    most_tokens = transformer.get("max_seq_length") or _longest_input(folder)
    lower_case = bool(transformer.get("do_lower_case"))
    return Settings(prompt, lower_case, most_tokens, _poolings(folder, pooling), whole.get("truncate_dim"))


def _pooling_file(folder: Path) -> str:
    if not (folder / MODULES).is_file():
        return USUAL_POOLING
    modules = _read(folder / MODULES, list)
    kinds = [_kind(str(module.get("type"))) for module in modules]
    if kinds not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        raise _refusal(folder, f"has the modules {', '.join(kinds)}")
    if modules[0].get("path"):
        raise _refusal(folder, f"keeps its Transformer in the subfolder {modules[0]['path']}")
    return Path(modules[1].get("path", ""), "config.json").as_posix()


def _kind(module: str) -> str:
    """The library's own classes have moved between its releases. Anyone else's keeps its whole name."""
    return module.rpartition(".")[2] if module.startswith("sentence_transformers.") else module


def _poolings(folder: Path, pooling: dict[str, Any]) -> tuple[str, ...]:
    if not pooling:
        if (folder / MODULES).is_file():
            raise UserError(f"The model in {folder} lacks {_pooling_file(folder)}, which its {MODULES} names.")
        architecture = _read(folder / ARCHITECTURE)
        is_causal = (architecture.get("architectures") or [""])[0].endswith("ForCausalLM")
        return ("lasttoken",) if is_causal and architecture.get("is_causal", True) else ("mean",)
    switched_on = [key for key in _OLDER_KEYS if pooling.get(key)]
    switched_on += [
        key for key in pooling if key.startswith("pooling_mode_") and pooling[key] and key not in _OLDER_KEYS
    ]
    modes = pooling.get("pooling_mode") or [_OLDER_KEYS.get(key, key) for key in switched_on] or "mean"
    modes = tuple(modes) if isinstance(modes, list) else (modes,)
    for mode in modes:
        if mode not in POOLINGS:
            raise _refusal(folder, f"asks for the pooling {mode}")
    return modes


def _longest_input(folder: Path) -> int:
    by_tokenizer = _read(folder / TOKENIZER_SETTINGS).get("model_max_length")
    by_network = _read(folder / ARCHITECTURE).get("max_position_embeddings")
    limits = [limit for limit in (by_tokenizer, by_network) if limit and 0 < limit < NO_LIMIT]
    if not (limits and (folder / MODULES).is_file()):
        limits.append(USUAL_TOKENS)
    return int(min(limits))


def _read(file: Path, kind: type = dict) -> Any:
    if not file.is_file():
        return kind()
    try:
        content = json.loads(file.read_bytes())
    except ValueError:
        content = None
    if not isinstance(content, kind):
        raise UserError(f"The model's file {file} is damaged. Download it again.")
    return content


def _refusal(folder: Path, fault: str) -> UserError:
    mend = "Choose one that only pools its tokens, such as Xenova/all-MiniLM-L6-v2."
    return UserError(f"The model in {folder} {fault}, which graph.model cannot follow. {mend}")
