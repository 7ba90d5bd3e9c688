"""Running a sweep's tasks on a Hydra launcher of somebody else's, such as joblib or Submitit."""

import copy
import json
import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from queue import SimpleQueue

# The one private import: every launcher and sweeper needs a HydraContext, and no public call makes its callbacks.
from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext
from omegaconf import DictConfig

from clustrum.base.errors import UserError
from clustrum.base.feedback import announce
from clustrum.base.machine import cores
from clustrum.config.request import Request
from clustrum.runs.record import Record
from clustrum.sweeps.shares import Shares, run_share
from clustrum.sweeps.tasks import Executor, Task, run_tasks

_USUAL_SHARES, _SUBMITITS_DEFAULT = 32, 256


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
        yield run_tasks if is_direct else partial(_launch, context, copy.deepcopy(config), _most_shares(request))
    finally:
        context.callbacks.on_multirun_end(config=config, config_name=request.composer.config_name)


def _most_shares(request: Request) -> int:
    """Each of a launcher's jobs costs seconds to submit and to start, and a Slurm array has at most 1,001."""
    launcher = request.config.hydra.launcher
    if launcher.get("array_parallelism") not in (None, _SUBMITITS_DEFAULT):
        return launcher.array_parallelism
    return max(_USUAL_SHARES, launcher.get("n_jobs") or 0, cores())


def _launch(
    context: HydraContext, config: DictConfig, most: int, tasks: Sequence[Task]
) -> Iterator[tuple[int, Record]]:
    if not tasks:
        return
    home = Path(str(tasks[0].folder)).parent / ".launcher"  # also for its own files, such as logs
    config.hydra.sweep.dir = str(home)
    place = f"hydra.sweep.dir={json.dumps(str(home), ensure_ascii=False)}"
    with Shares(tasks, most, home) as shares:
        if len(shares) < len(tasks):
            announce(f"The launcher gets {len(shares)} jobs, each with up to {math.ceil(len(tasks) / len(shares)):,}.")
        launcher = Plugins.instance().instantiate_launcher(context, partial(_run_numbered, shares.folder), config)
        ended: SimpleQueue[BaseException | None] = SimpleQueue()
        overrides = [[place, f"+share={number}"] for number in range(len(shares))]
        # A launcher returns only when all has ended, and runs are to be shown and tracked as they end.
        threading.Thread(target=_launch_all, args=(launcher, overrides, ended), daemon=True).start()
        while ended.empty():
            yield from shares.new_records()
            time.sleep(0.2)
        yield from shares.new_records()
        if error := ended.get():
            cause = " ".join(str(error).split())[:300].rstrip(".") or type(error).__name__
            raise UserError(f"The launcher gave up: {cause}. Its logs are in {home}.")


def _launch_all(launcher: Launcher, overrides: list[list[str]], ended: SimpleQueue[BaseException | None]) -> None:
    try:
        for returned in launcher.launch(overrides, initial_job_idx=0):
            _ = returned.return_value  # raises what went wrong there
        ended.put(None)
    except BaseException as error:
        ended.put(error)


def _run_numbered(folder: Path, config: DictConfig) -> None:
    run_share(folder, config.share)
