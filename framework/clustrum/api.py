"""The Python entry points."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clustrum.base.errors import UserError
from clustrum.base.feedback import log
from clustrum.base.files import SWEEP_FILE
from clustrum.base.processes import sigterm_as_interrupt
from clustrum.plugin.kinds import Clusterer, DatasetLoader, GraphBuilder, Metric
from clustrum.runs.analysis import Analysis, Study
from clustrum.runs.in_memory import Held
from clustrum.runs.job import LISTS, STAGES, recognise
from clustrum.runs.pipeline import run_job
from clustrum.runs.result import Result
from clustrum.store.mlflow.tracker import Tracker
from clustrum.store.opening import locate
from clustrum.store.runfolder import StoredResult
from clustrum.store.sweepfolder import Sweep
from clustrum.sweeps.driver import run_sweep
from clustrum.sweeps.mpi import ranks
from clustrum.sweeps.plan import Plan, combinations, full_keys, make_plan
from clustrum.sweeps.single import run_single

_OPTIONAL = (*STAGES, *LISTS, "study", "experiment")  # for these, None is the same as leaving them out


def run(
    data: Any = None,
    *,
    dataset: str | DatasetLoader | None = None,
    graph: str | GraphBuilder | None = None,
    clusterer: str | Clusterer | Any | None = None,
    metrics: Sequence[str | Metric] | None = None,
    analyses: Sequence[str | Analysis] | None = None,
    labels: Any = None,
    params: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    report: bool = True,
    tracking: bool | str = False,
    **settings: Any,
) -> Result:
    """Cluster `data` and return the result. Nothing is written unless `out` or `tracking` asks for it.

    data: a path or a list of them, a Polars or pandas frame, a NumPy or SciPy matrix, an igraph or NetworkX graph,
        or a Dataset. None is the demo corpus.
    dataset, graph, clusterer, metrics, analyses: components, by name or as objects. The clusterer may also be
        a scikit-learn estimator.
    labels: reference labels: a column name, a file, a mapping from node to label, or one label for each object.
    params: parameters as on the command line, such as {"graph.field": "authors"}.
    report: whether `out` gets a report.html. tracking: True or a URI, to log the run in MLflow.
    settings: `seed`, `match_k`, a shortcut such as `consensus` or `holdout`, or a recipe as `experiment`.
    """
    chosen = {"dataset": dataset, "graph": graph, "clusterer": clusterer, "metrics": metrics, "analyses": analyses}
    given = _given(chosen | {"out": out, "report": report} | settings | dict(params or {}), tracking)
    plan = _plan(data, labels, {key: [value] for key, value in given.items()}, is_sweep=False)
    if plan.study:
        raise UserError(f"This is the study {plan.study.name}, which makes many runs. Call clustrum.sweep instead.")
    if out is None and not tracking:
        return run_job(plan.jobs[0])
    with Tracker(plan.tracking, plan.tags) as tracker:
        return run_single(plan, tracker)


def sweep(
    data: Any = None,
    *,
    study: str | Study | None = None,
    labels: Any = None,
    params: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    report: bool = True,
    tracking: bool | str = False,
    **settings: Any,
) -> Sweep:
    """Run every combination of some values, or a study, as the command does with -m. Return what `load_sweep` would.

    It takes the arguments of `run`. Where `run` takes one value, a list or a range is swept; to give a value that is
    itself a list, put it in another. `data`, `labels`, `metrics` and `analyses` are never swept.
    study: a study, by name or as an object. Its parameters are in `params`, as "study.NAME".
    out: the sweep's folder, by default a new one under outputs/. Repeating the call resumes it.
    """
    given = _given({"study": study, "out": out, "report": report} | settings | dict(params or {}), tracking)
    is_single = {key: key in LISTS or key.startswith("study.") for key in given}
    axes = {
        key: list(value) if isinstance(value, list | tuple | range | np.ndarray) and not is_single[key] else [value]
        for key, value in given.items()
    }
    plan = _plan(data, labels, axes, is_sweep=True)
    if plan.ranks > 1:
        raise UserError(f"In Python, ranks come from outside: mpiexec -n {plan.ranks + 1} python SCRIPT")
    ranks.take_part()
    for reason in plan.skipped:
        log.warning(f"Skipped: {reason}")
    with sigterm_as_interrupt(), Tracker(plan.tracking, plan.tags) as tracker:
        return run_sweep(plan, tracker)


def load(folder: str | os.PathLike[str], *, tracking: str | None = None) -> Result:
    """Return the result that a run folder holds, or the run `runs:/ID` of the MLflow store `tracking`."""
    if ((path := locate(folder, tracking)) / SWEEP_FILE).exists():
        raise UserError(f"{folder} is a sweep. Call clustrum.load_sweep instead.")
    return StoredResult(path)


def load_sweep(folder: str | os.PathLike[str], *, tracking: str | None = None) -> Sweep:
    """Return the sweep that a folder or `runs:/ID` holds, with the results of its runs."""
    return Sweep(locate(folder, tracking))


def as_estimator(name: str, /, **parameters: Any) -> Any:
    """Return a clusterer as a scikit-learn estimator, as in `as_estimator("mcl", inflation=2).fit_predict(X)`.

    Besides the clusterer's own parameters it takes `affinity`, `metric`, `n_neighbors`, `match_k` and `random_state`.
    """
    from clustrum.runs.as_estimator import estimator_class

    return estimator_class(name)().set_params(**parameters)


def _paths(data: Any) -> list[str]:
    listed = data if isinstance(data, list | tuple) else [data]
    return [os.fspath(item) for item in listed] if all(isinstance(item, str | os.PathLike) for item in listed) else []


def _given(arguments: Mapping[str, Any], tracking: bool | str) -> dict[str, Any]:
    full = full_keys("study", "dataset")
    given = {full.get(key, key): value for key, value in arguments.items() if value is not None or key not in _OPTIONAL}
    given["tracking"] = "mlflow" if tracking else "none"
    return given if isinstance(tracking, bool) else given | {"tracking.uri": tracking}


def _plan(data: Any, labels: Any, axes: dict[str, list[Any]], *, is_sweep: bool) -> Plan:
    if isinstance(labels, str | os.PathLike):
        axes["dataset.labels"], labels = [labels], None
    if paths := _paths(data):
        axes["dataset.files"], data = [paths], None
    elif data is not None and "dataset" not in axes:
        axes["dataset"] = [recognise([data])]
    points = list(combinations(axes))
    if "experiment" in axes:
        from clustrum.config.composer import with_recipes

        points = with_recipes(points)
    plan = make_plan(points, axes, is_sweep=is_sweep)
    if data is None and labels is None:
        return plan
    held = Held(data, labels)
    return replace(plan, jobs=tuple(job.holding(held) for job in plan.jobs))
