"""The datasets of a suite, each as a job's flat parameters: from a file that lists them, or from a folder."""

import itertools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from clustrum import Job, UserError, components, load_dataset
from clustrum.helpers import expand_paths, from_home
from clustrum_plugins.tables import read_bytes

Params = dict[str, Any]

BUILT_IN = Path(__file__).with_name("suite.yaml")
LABELS_INSIDE = ("label", "labels", "class", "community", "group", "gt", "truth", "category", "club", "value")
_LABEL_WORD = re.compile(r"labels?\d*|classes|truth|groundtruth|communities|cmty")
_PLAIN_WORDS = {"data", "edges", "edgelist", "graph", "ungraph", "network", "points"}
_RESULT_WORDS = {"clusters", "result", "results", "pred", "out"}
_FORM = "Write a line a dataset, as in `football: {files: football.gml, labels: value}` or `hard: {dataset: lfr}`."


class _EachKeyOnce(yaml.SafeLoader):
    """PyYAML would keep the last value of a repeated key, and drop the others in silence."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in mapping.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise UserError(f"line {line}: '{name}' is repeated from line {lines[name]}. Rename or remove one.")
            lines[name] = line
        return mapping


def read_suite(file: str | Path) -> list[Params]:
    """Return the datasets that a YAML file names. A list of values makes a dataset, or a replicate, of each."""
    path = expand_paths([file])[0]
    try:
        listed = yaml.load(read_bytes(path), _EachKeyOnce)
    except UserError as error:
        raise UserError(f"{path}, {error}") from None
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not YAML: {' '.join(str(error).split())} {_FORM}") from None
    if isinstance(listed, list) and all(isinstance(each, str) for each in listed):
        listed = {each: each for each in listed}
    if not listed or not isinstance(listed, dict):
        raise UserError(f"{path} lists no datasets. {_FORM}")
    found = []
    for name, entry in listed.items():
        try:
            found += _entries(str(name), entry or str(name), path.parent)
        except UserError as error:
            raise UserError(f"{path.name}, dataset '{name}': {error}") from None
    return found


def _entries(name: str, entry: Any, folder: Path) -> list[Params]:
    if isinstance(entry, str):
        entry = {"dataset" if entry in (each.name for each in components("dataset")) else "files": entry}
    if not isinstance(entry, Mapping):
        raise UserError(_FORM)
    params = {key if re.match(r"(dataset|graph)\b", str(key)) else f"dataset.{key}": entry[key] for key in entry}
    if len(params) < len(entry):
        raise UserError("A parameter is repeated, with and without `dataset.` before it. Remove one.")
    if files := params.get("dataset.files"):
        params["dataset.files"] = [str(folder / from_home(str(file))) for file in _listed(files)]
    elif not params.get("dataset"):
        raise UserError(f"It has neither files nor a dataset. {_FORM}")
    if labels := params.get("dataset.labels"):
        beside = {each: folder / from_home(str(each)) for each in _listed(labels)}
        params["dataset.labels"] = [str(file) if file.is_file() else each for each, file in beside.items()]
    defaults = Job.from_params({key: params.get(key) for key in ("dataset", "graph")} | _files(params)).params
    axes = [[value] if isinstance(defaults.get(key), list) else _listed(value) for key, value in params.items()]
    entries = [dict(zip(params, values, strict=True)) | {"dataset.alias": name} for values in itertools.product(*axes)]
    for each in entries:
        Job.from_params(each)  # refuses a misspelt parameter, which another dataset of the suite might have
    return entries


def _files(params: Params) -> Params:
    return {key: params[key] for key in params.keys() & {"dataset.files"}}


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def each_file(files: str | Sequence[str], labels: str | None, *, every_reference: bool) -> list[Params]:
    """Return a dataset for each file that is no file of labels, with the first or each of the labels named like it."""
    paths = expand_paths(_listed(files))
    label_files = [path for path in paths if any(map(_LABEL_WORD.fullmatch, _words(path.name)))]
    data = [path for path in paths if path not in label_files and not (labels and path == Path(labels))] or paths
    beside: dict[Path, list[Path]] = {}
    for folder in dict.fromkeys(path.parent for path in data):
        for file in sorted(folder.iterdir()):  # not only those named: `data/*.gml` has its labels too
            if file not in data and file.is_file() and (owner := _owner(file, data)):
                beside.setdefault(owner, []).append(file)

    def references(path: Path) -> Sequence[Path | None]:
        return [None] if labels or path not in beside else beside[path][: None if every_reference else 1]

    names = [_stem(path) for path in data]
    root = os.path.commonpath([path.absolute() for path in data])
    return [
        {
            "dataset.files": [str(path)],
            "dataset.alias": name if names.count(name) == 1 else str(path.absolute().relative_to(root)),
            **({"dataset.labels": str(reference)} if reference else {}),
        }
        for path, name in zip(data, names, strict=True)
        for reference in references(path)
    ]


def result_for(dataset: str, folder: Path) -> Path | None:
    """Return the file in a folder of results that has a dataset's name, perhaps with a word such as `labels`."""

    def words(name: str) -> list[str]:
        return [word for word in _words(name) if not _LABEL_WORD.fullmatch(word) and word not in _RESULT_WORDS]

    return next((file for file in expand_paths([folder]) if words(_stem(file)) == words(dataset)), None)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def _stem(path: Path) -> str:
    """Return "cora" for cora_edgelist.txt.gz."""
    stem = Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", path.name)).stem
    return re.sub(rf"(?i)(^|[\W_]+)({'|'.join(_PLAIN_WORDS)})$", "", stem) or path.absolute().parent.name


def _owner(file: Path, data: Sequence[Path]) -> Path | None:
    """Return the data file whose labels these are: that of the longest name with which theirs starts."""
    words = _words(file.name)
    if not any(map(_LABEL_WORD.fullmatch, words)):
        return None
    near = [path for path in data if path.parent == file.parent]
    alike = [path for path in near if words[: len(_words(_stem(path)))] == _words(_stem(path))]
    is_bare = len(near) == 1 and _LABEL_WORD.fullmatch(words[0])  # as karate/edges.txt and karate/labels.txt
    return max(alike, key=lambda path: len(_stem(path)), default=near[0] if is_bare else None)


def labels_inside(job: Job) -> str | None:
    """Return the attribute or column that has a usual name for labels, unless the loader finds labels by itself."""
    dataset = load_dataset(job.dataset)
    if dataset.labels is not None:
        return None
    choices = dataset.label_choices if dataset.documents is None else dataset.documents.columns
    for name in (name for usual in LABELS_INSIDE for name in choices if name.casefold() == usual):
        labels = load_dataset(job.dataset.with_values(labels=name)).labels
        if labels is not None and 1 < labels["label"].n_unique() <= len(labels) / 2:  # GML's `label` is a node's name
            return name
    return None
