"""What a search of parameters optimises, and the loop that runs the trials of several searches as one batch."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from clustrum import Job, Result, components, create, scores

T = TypeVar("T")
Search = Generator[Sequence[Job], Sequence[Result], T]  # it asks for jobs, is told their results, and returns its find
LABEL_SPLIT, TRAINING, HELD_OUT = "label_split", "training", "held_out"


@dataclass(frozen=True)
class Objective:
    """A metric or an analysis's score. If it uses reference labels, it does not see the share `held_out` of them."""

    metric: str
    held_out: float = 0.0

    @property
    def sign(self) -> int:
        """1 if higher is better, and -1 if lower is."""
        return scores()[self.metric].sign

    @property
    def uses_labels(self) -> bool:
        """Whether it is a metric of agreement with reference labels."""
        return any(each.name == self.metric and "reference" in each.needs for each in components("metric"))

    @property
    def is_split(self) -> bool:
        """Whether it sees only a training part of the labels."""
        return self.held_out > 0 and self.uses_labels

    @property
    def name(self) -> str:
        """The name under which runs record it."""
        return f"{TRAINING}_{self.metric}" if self.is_split else self.metric

    def lean(self, job: Job) -> Job:
        """Return the job that computes this score, with the user's settings for it, and no other."""
        bare = replace(job, metrics=(), analyses=(), extras=())
        if self.is_split:
            split = create("analysis", LABEL_SPLIT, share=self.held_out, metrics=(self.metric,), reveal=False)
            return replace(bare, analyses=(split,))
        for analysis in components("analysis"):
            if self.metric in analysis.scores:
                own = (each for each in job.components() if isinstance(each, analysis))
                return replace(bare, analyses=(next(own, None) or analysis(),))
        listed = (each for each in job.metrics or () if each.name == self.metric)
        return replace(bare, metrics=(next(listed, None) or create("metric", self.metric),))

    def merit(self, result: Result) -> float:
        """Return a trial's score, signed so that higher is better. One without a score is the worst."""
        return self.sign * result.metrics[self.name] if self.name in result.metrics else -math.inf


def together(searches: Sequence[Search[T]]) -> Search[list[T]]:
    """Run searches side by side, so that the ranks share their trials. Return what each found."""
    found: dict[int, T] = {}
    told: dict[int, Any] = dict.fromkeys(range(len(searches)))
    while True:
        asked = {}
        for number, results in told.items():
            try:
                asked[number] = searches[number].send(results)
            except StopIteration as end:
                found[number] = end.value
        if not asked:
            return [found[number] for number in range(len(searches))]
        answers = iter((yield [job for jobs in asked.values() for job in jobs]))
        told = {number: [next(answers) for _ in jobs] for number, jobs in asked.items()}
