"""The built-in plugins use nothing that a stranger's could not."""

import ast
import importlib
import inspect
from pathlib import Path

import numpy as np
import pytest

import clustrum
import clustrum_plugins

LIBRARIES = [f"clustrum_plugins.{name}" for name in ("corpus", "evaluation", "numerics", "tables")]
ROOT = Path(clustrum_plugins.__path__[0])


def test_plugins_import_only_listed_names():
    public = {name: importlib.import_module(name).__all__ for name in ("clustrum", "clustrum.helpers", *LIBRARIES)}
    used = {
        (node.module, each.name)
        for file in ROOT.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module in public
        for each in node.names
        if node.module != f"clustrum_plugins.{file.relative_to(ROOT).parts[0]}"
    }
    assert len(used) > 100
    assert [(module, name) for module, name in used if name not in public[module]] == []


@pytest.mark.parametrize("name", LIBRARIES)
def test_every_public_function_and_class_is_there_and_documented(name):
    library = importlib.import_module(name)
    members = {each: getattr(library, each) for each in library.__all__}
    defined = {each: item for each, item in members.items() if inspect.isfunction(item) or inspect.isclass(item)}
    assert [each for each, item in defined.items() if not item.__doc__] == []


def test_the_scaffolds_builder_gets_holdout_bootstrap_and_a_true_sentence(call, tmp_path):
    call("new-plugin", "mine", "--kind", "graph")
    [file] = [each for each in (tmp_path / "mine").rglob("*.py") if "test" not in each.name]
    call("--plugin", file, "graph=mine", "holdout=0.2", "bootstrap=3", "tracking=none", "out=run")
    run = clustrum.load(tmp_path / "run")
    assert run.metrics["held_out_gain"] > 0.1
    assert run.tables["cluster_stability"]["grade"].count() > 1
    assert f"of which {len(run.graph):,} occurred in 2 or more documents" in (run.folder / "report.html").read_text()
    shared = (run.graph.incidence.T @ run.graph.incidence).toarray()
    assert shared.diagonal().min() >= 2
    assert np.allclose(run.graph.weights.toarray(), np.log1p(shared - np.diag(shared.diagonal())))
