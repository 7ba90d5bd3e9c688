"""A launcher that hands each job to whichever MPI rank is free. It serves any Hydra program run under mpiexec."""

from collections.abc import Sequence
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.core.utils import JobReturn, JobStatus, run_job
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, open_dict

ConfigStore.instance().store("mpi", {"_target_": f"{__name__}.MpiLauncher"}, "hydra/launcher", provider="clustrum")


class MpiLauncher(Launcher):
    """Rank 0 hands out the jobs and the other ranks run them. With no other rank, it runs them itself."""

    current: "MpiLauncher"  # each rank's own, since a task function cannot be sent between ranks

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        from clustrum.sweeps.mpi import ranks

        self.context, self.task_function, self.config = hydra_context, task_function, config
        MpiLauncher.current = self
        ranks.take_part(runs_tasks=False)

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> Sequence[JobReturn]:
        from clustrum.sweeps.mpi import ranks

        jobs = list(enumerate(map(list, job_overrides), initial_job_idx))
        if not ranks.launched():
            return [_run_hydra_job(job) for job in jobs]
        returned = dict(ranks.pool().map(_run_hydra_job, jobs, [()] * len(jobs), beats=False))
        return [_as_returned(returned[position], overrides) for position, (_, overrides) in enumerate(jobs)]


def _as_returned(result: Any, overrides: list[str]) -> JobReturn:
    if isinstance(result, JobReturn):
        return result
    failure = JobReturn(overrides=overrides, status=JobStatus.FAILED)
    failure.return_value = RuntimeError(f"Rank {result.rank} died on {result.host}.")
    return failure


def _run_hydra_job(job: tuple[int, list[str]]) -> JobReturn:
    launcher, (number, overrides) = MpiLauncher.current, job
    config = launcher.context.config_loader.load_sweep_config(launcher.config, overrides)
    with open_dict(config):
        config.hydra.job.id = config.hydra.job.num = number
    return run_job(launcher.task_function, config, "hydra.sweep.dir", "hydra.sweep.subdir", launcher.context)
