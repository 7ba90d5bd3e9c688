"""Somebody else's Hydra sweeper, such as Optuna's, as a study."""

import copy
import tempfile
import threading
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any

import numpy as np
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus
from omegaconf import DictConfig, OmegaConf, open_dict

from clustrum.base.errors import UserError, unknown
from clustrum.config.composer import plain_errors
from clustrum.config.launching import context_of
from clustrum.config.request import Request
from clustrum.plugin.scoring import scores
from clustrum.runs.analysis import Study
from clustrum.runs.findings import Findings
from clustrum.runs.job import STAGES, Job
from clustrum.runs.result import Result
from clustrum.store.sweepfolder import describe
from clustrum.sweeps.plan import make_jobs

_BATCH_LAUNCHER = {"_target_": "hydra_plugins.clustrum_hydra.batches.BatchLauncher"}


@dataclass(frozen=True)
class SweeperStudy(Study):
    """Run the trials that a Hydra sweeper asks for, and tell it their scores."""

    name = "sweeper"
    compared = False

    sweeper: str = ""
    space: tuple[str, ...] = ()
    rank_by: str = ""
    direction: str = "maximize"
    _request: Any = field(default=None, repr=False)

    def conduct(
        self, jobs: Sequence[Job], rng: np.random.Generator
    ) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        # The sweeper expects to call its launcher, and a study to be called, so the sweeper gets a thread.
        asked: SimpleQueue[Any] = SimpleQueue()
        answers: SimpleQueue[list[JobReturn]] = SimpleQueue()
        threading.Thread(target=self._sweep, args=(jobs[0], asked, answers), daemon=True).start()
        request, tried = self._request, []
        while isinstance(trials := asked.get(), Sequence):
            points = [request.points(request.typed | request.read(trial))[0] for trial in trials]
            results = yield [make_jobs([point], request.keys, strict=False)[0] for point in points]
            answers.put(list(map(self._answer, trials, results)))
            tried += [result for result in results if self.rank_by in result.metrics]
        if trials is not None:
            with plain_errors():
                raise trials
        best = (max if self.direction == "maximize" else min)(tried, key=lambda result: result.metrics[self.rank_by])
        setting = describe(best.params, [text.lstrip("+").partition("=")[0] for text in self.space])
        score = f"{self.rank_by} {best.metrics[self.rank_by]:.4g}"
        note = f"The best of {len(tried):,} trials by {self.sweeper} is {setting}, with {score}."
        return Findings(
            metrics={self.rank_by: best.metrics[self.rank_by]},
            curves={f"{self.rank_by}_by_trial": dict(enumerate(result.metrics[self.rank_by] for result in tried))},
            notes=[note, "It was chosen by that score, which therefore flatters it."],
            best=best,
        )

    def _sweep(self, job: Job, asked: SimpleQueue[Any], answers: SimpleQueue[list[JobReturn]]) -> None:
        def launch(trials: Sequence[Sequence[str]]) -> list[JobReturn]:
            asked.put(list(trials))
            return answers.get()

        try:
            with tempfile.TemporaryDirectory() as scratch:
                Plugins.instance().instantiate_sweeper(
                    hydra_context=context_of(self._request), task_function=launch, config=self._config(job, scratch)
                ).sweep(list(self.space))
            asked.put(None)
        except BaseException as error:
            asked.put(error)

    def _config(self, job: Job, scratch: str) -> DictConfig:
        config = copy.deepcopy(self._request.config)
        with open_dict(config):
            config.hydra.launcher, config.hydra.sweep.dir = _BATCH_LAUNCHER, scratch
        # Some sweepers compose each trial to check it, which needs the components that were only inferred.
        config.hydra.overrides.hydra = [f"{stage}={job.params[stage]}" for stage in STAGES]
        if "params" in config.hydra.sweeper:
            config.hydra.sweeper.params = None  # they are in the space
        if "direction" in config.hydra.sweeper:
            config.hydra.sweeper.direction = self.direction
        if OmegaConf.select(config, "hydra.sweeper.sampler.seed", default="none such") is None:
            config.hydra.sweeper.sampler.seed = job.seed  # so that a repeat asks for the same trials, and resumes
        return config

    def _answer(self, trial: Sequence[str], result: Result) -> JobReturn:
        answer = JobReturn(overrides=trial, status=JobStatus.COMPLETED)
        answer.return_value = result.metrics.get(self.rank_by)
        if answer.return_value is None:
            reason = result.record.error or result.record.missing.get(self.rank_by) or "It was not computed."
            answer.status, answer.return_value = JobStatus.FAILED, UserError(f"A trial has no {self.rank_by}. {reason}")
        return answer


def study_of(request: Request) -> Study:
    """Return the study that the command's sweeper conducts."""
    plan, hydra = request.plan, request.config.hydra
    name, ranking = hydra.runtime.choices["hydra/sweeper"], {key: each.better for key, each in scores().items()}
    if plan.study and plan.study.name != "grid":
        raise UserError(f"study={plan.study.name} and hydra/sweeper={name} would both choose the jobs. Give one.")
    if plan.rank_by is None:
        raise UserError(f"hydra/sweeper={name} needs a score to optimise. Name it, as in rank_by=modularity.")
    if plan.rank_by not in ranking:
        raise unknown("score", plan.rank_by, ranking)
    direction = "maximize" if ranking[plan.rank_by] == "higher" else "minimize"
    if "hydra.sweeper.direction" in request.typed or ranking[plan.rank_by] is None:
        direction = getattr(told := hydra.sweeper.get("direction", direction), "name", told)
    space = tuple(each.text or each.key for each in request.typed.values() if each.is_sweep)
    return SweeperStudy(name, space, plan.rank_by, direction, request)
