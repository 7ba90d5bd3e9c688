"""What a search optimises, and the least that a job must compute for it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import clustrum
from clustrum import Graph, Job, Score, UserError
from clustrum.helpers import Floats, unknown
from clustrum_plugins.papers.fris_tax.label_split import TRAINING, LabelSplit


def searchable_scores() -> dict[str, Score]:
    """Return the scores that a search can optimise."""
    scores = clustrum.scores().items()
    return {name: score for name, score in scores if score.better and score.split != LabelSplit.name}


@dataclass(frozen=True)
class Fitness:
    """A score of runs. If it uses reference labels and `held_out` is above 0, it sees only the rest of them."""

    metric: str
    sign: int  # 1 if higher is better, -1 if lower is
    uses_labels: bool
    held_out: float

    @classmethod
    def of(cls, metric: str, held_out: float) -> Fitness:
        """Return the fitness for a metric's name, or for that of an analysis's score."""
        scores = searchable_scores()
        if metric in LabelSplit.declared_scores():
            raise UserError(f"Use study.metric={metric.rpartition('_')[2]} with study.held_out=0.5, not {metric}.")
        if metric in clustrum.scores() and metric not in scores:
            raise UserError(f"study.metric={metric} has no better direction. Use one of: {', '.join(scores)}.")
        if metric not in scores:
            raise unknown("study.metric", metric, scores)
        uses_labels = any(each.name == metric and "reference" in each.needs for each in clustrum.components("metric"))
        return cls(metric, 1 if scores[metric].better == "higher" else -1, uses_labels, held_out)

    @property
    def is_split(self) -> bool:
        """Whether it sees only a training part of the labels."""
        return self.uses_labels and self.held_out > 0

    @property
    def name(self) -> str:
        """The name under which runs record it."""
        return f"{TRAINING}_{self.metric}" if self.is_split else self.metric

    @property
    def split_metrics(self) -> list[str]:
        """The metrics by which the winner is judged on each part of the labels."""
        return list(dict.fromkeys([*([self.metric] if self.uses_labels else []), *LabelSplit.metrics]))

    def lean(self, job: Job) -> Job:
        """Return the job that computes this score and no other."""
        if self.is_split:
            split = LabelSplit(share=self.held_out, metrics=(self.metric,), reveal=False)
            return replace(job, metrics=(), analyses=(split,), extras=())
        for analysis in clustrum.components("analysis"):
            if self.metric in analysis.scores:
                own = [each for each in job.components() if isinstance(each, analysis)]
                return replace(job, metrics=(), analyses=(*own, analysis())[:1], extras=())
        listed = [each for each in job.metrics or () if each.name == self.metric]
        return replace(job, metrics=(*listed, clustrum.create("metric", self.metric))[:1], analyses=(), extras=())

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
            job = job.with_params({LabelSplit.name: self.held_out, "analysis.label_split.metrics": self.split_metrics})
        return job

    def shares(self, values: Floats) -> Floats:
        """Return scores as shares of a roulette wheel: not negative, and larger for the better."""
        shifted = values - min(0, values.min())
        return shifted if self.sign > 0 else 1 / (1 + shifted)
