"""Running a sweep's tasks on a Hydra launcher of somebody else's, such as joblib or Submitit."""

import copy
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path

# The one private import: every launcher and sweeper needs a HydraContext, and no public call makes its callbacks.
from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from clustrum.config.request import Request
from clustrum.runs.record import Record
from clustrum.sweeps.tasks import Executor, Task, run_task, run_tasks


def context_of(request: Request) -> HydraContext:
    """Return what Hydra gives its plugins."""
    return HydraContext(request.composer.loader, Callbacks(request.config))


@contextmanager
def multirun(request: Request) -> Iterator[Executor]:
    """Yield the way to run tasks on the chosen launcher, between Hydra's callbacks for a multirun."""
    config, context = request.config, context_of(request)
    context.callbacks.on_multirun_start(config=config, config_name=request.composer.config_name)
    try:
        # A launcher composes a config for each job, which costs more than most jobs. Hydra's and ours need not.
        is_direct = config.hydra.runtime.choices["hydra/launcher"] in ("basic", "mpi")
        yield run_tasks if is_direct else partial(_launch, context, copy.deepcopy(config))
    finally:
        context.callbacks.on_multirun_end(config=config, config_name=request.composer.config_name)


def _launch(context: HydraContext, config: DictConfig, tasks: Sequence[Task]) -> Iterator[tuple[int, Record]]:
    if not tasks:
        return
    folder = Path(str(tasks[0].folder)).parent / ".launcher"  # also for its own files, such as logs
    folder.mkdir(exist_ok=True)
    for number, task in enumerate(tasks):
        (folder / f"{number}.json").write_text(json.dumps(asdict(task)), encoding="utf-8")
    config.hydra.sweep.dir = str(folder)
    place = f"hydra.sweep.dir={json.dumps(str(folder), ensure_ascii=False)}"
    launcher = Plugins.instance().instantiate_launcher(context, partial(_run_numbered, folder), config)
    returns = launcher.launch([[place, f"+task={number}"] for number in range(len(tasks))], initial_job_idx=0)
    yield from enumerate(returned.return_value for returned in returns)


def _run_numbered(folder: Path, config: DictConfig) -> Record:
    return run_task(Task(**json.loads((folder / f"{config.task}.json").read_bytes())))
