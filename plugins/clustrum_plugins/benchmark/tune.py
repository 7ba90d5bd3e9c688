"""study=tune: the benchmark, after the same search for every method."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from clustrum import Findings, Job, Result, UserError, components, parameter, scores
from clustrum.helpers import unknown
from clustrum_plugins.benchmark.extra import version_of
from clustrum_plugins.benchmark.study import Benchmark, graph_of
from clustrum_plugins.evaluation import together


@dataclass(frozen=True)
class Tune(Benchmark):
    """Give every method the same number of distinct trials, and report its default and its tuned score side by side.

    It takes data and methods as the benchmark does. Optuna searches the ranges that each method declares, starting
    from its defaults; a parameter that you set keeps its value. No choice sees the labels that it is scored on.
    The trials run in batches on the ranks, and do not depend on their number. Needs the extra `benchmark`.
    """

    name = "tune"

    trials: int = parameter(20, minimum=1, maximum=10_000, help="Distinct settings of each method, with its default.")
    select: Literal["training_labels", "other_datasets"] | str | None = parameter(
        None, help="What chooses, or a score that needs no labels. By default training_labels, or rank_by if it is one."
    )
    held_out: float = parameter(0.5, above=0, below=1, help="The share of labels that training_labels never sees.")
    ranges: tuple[str, ...] = parameter((), help="Other ranges, as [clusterer.eps:0.1..2,graph.k:5/10/20].")
    batch: int = parameter(4, minimum=1, help="The trials of one search that run at once.")

    def conduct(
        self, jobs: Sequence[Job], rng: np.random.Generator
    ) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        version = version_of("optuna", "study=tune")["optuna"]
        from clustrum_plugins.benchmark import tuning
        from clustrum_plugins.benchmark.exhibits import exhibits

        entries, score, warnings = self._entries(jobs)
        select = self._selection(score)
        if select == "other_datasets" and len({entry.dataset for entry in entries}) < 2:
            raise UserError("study.select=other_datasets needs two datasets or more. Use training_labels.")
        entries = self._replicated(entries, split=select == "training_labels")
        rule = tuning.Rule(select, score, self.held_out)
        searches = tuning.searches_for(entries, graph_of, rule, self.ranges, self.trials, rng)
        yield from together([each.search(rule, self.batch) for each in searches])
        chosen = tuning.choose(searches, rule)
        titled = (replace(job, title=f"tuned {job.title}") for job in chosen)
        results = yield [rule.reported(job) for job in (*(entry.job for entry in entries), *titled)]
        setting = self._told(f"{rule.in_words(self.trials)} (Optuna {version})", entries) + tuning.in_words(searches)
        defaults, tuned = results[: len(entries)], results[len(entries) :]
        found = exhibits(entries, tuned, rule.reported_score, self.against, setting, defaults)
        return Findings(warnings=warnings) | found | tuning.account(searches, chosen, self.trials)

    def _selection(self, score: str) -> str:
        metrics = {each.name: each for each in components("metric") if each.better}
        if score not in metrics:
            raise UserError(f"study=tune ranks by a metric, and {score} is an analysis's. Use {', '.join(metrics)}.")
        by_labels = scores()[score].evidence == "labels"
        select = self.select or ("training_labels" if by_labels else score)
        allowed = ["training_labels", "other_datasets"] if by_labels else ["other_datasets"]
        allowed += [name for name, each in metrics.items() if "reference" not in each.needs]
        if select in metrics and select not in allowed:
            raise UserError(f"study.select={select} would see the labels that it reports on. Use {', '.join(allowed)}.")
        if select not in allowed:
            raise unknown("choice for study.select:", select, allowed)
        return select
