"""What the genetic search optimises, and what its winner is judged by."""

from __future__ import annotations

from dataclasses import dataclass, replace

import clustrum
from clustrum import Graph, Job, Score, UserError
from clustrum.helpers import Floats, unknown
from clustrum_plugins.evaluation import LABEL_SPLIT, Objective


def searchable_scores() -> dict[str, Score]:
    """Return the scores that a search can optimise."""
    scores = clustrum.scores().items()
    return {name: score for name, score in scores if score.better and score.split != LABEL_SPLIT}


@dataclass(frozen=True)
class Fitness(Objective):
    """The objective of a genetic search."""

    @classmethod
    def of(cls, metric: str, held_out: float) -> Fitness:
        """Return the fitness for a metric's name, or for that of an analysis's score."""
        scores = searchable_scores()
        if metric in clustrum.scores() and clustrum.scores()[metric].split == LABEL_SPLIT:
            raise UserError(f"Use study.metric={metric.rpartition('_')[2]} with study.held_out=0.5, not {metric}.")
        if metric in clustrum.scores() and metric not in scores:
            raise UserError(f"study.metric={metric} has no better direction. Use one of: {', '.join(scores)}.")
        if metric not in scores:
            raise unknown("study.metric", metric, scores)
        return cls(metric, held_out)

    @property
    def split_metrics(self) -> list[str]:
        """The metrics by which the winner is judged on each part of the labels."""
        usual = clustrum.create("analysis", LABEL_SPLIT).metrics
        return list(dict.fromkeys([self.metric, *usual] if self.uses_labels else usual))

    def full(self, job: Job, graph: Graph) -> Job:
        """Return the job with all that the user asked for, this score, and the scores on held-out labels."""
        lean = self.lean(job)
        if lean.metrics and (job.metrics is not None or not lean.metrics[0].by_default(graph)):
            usual = (each() for each in clustrum.components("metric") if all(map(graph.has, each.needs)))
            listed = [each for each in usual if each.by_default(graph)] if job.metrics is None else job.metrics
            job = replace(job, metrics=tuple(dict.fromkeys([*listed, *lean.metrics])))
        if lean.analyses and not self.is_split and lean.analyses[0] not in job.components():
            job = replace(job, analyses=(*(job.analyses or ()), *lean.analyses))
        if self.held_out and graph.has("reference"):
            job = job.with_params({LABEL_SPLIT: self.held_out, "analysis.label_split.metrics": self.split_metrics})
        return job

    def shares(self, values: Floats) -> Floats:
        """Return scores as shares of a roulette wheel: not negative, and larger for the better."""
        shifted = values - min(0, values.min())
        return shifted if self.sign > 0 else 1 / (1 + shifted)
