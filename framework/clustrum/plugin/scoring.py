"""How to read the scores that metrics and analyses declare."""

from dataclasses import dataclass
from typing import Literal

from clustrum.plugin.registry import components


@dataclass(frozen=True)
class Score:
    """How to read a number, and how far to trust it to rank runs.

    better: its direction; None for a number that only describes. ranks: False if it must never choose a run.
    depends_on_graph, depends_on_distances: it cannot rank runs whose graphs differ; even if only in their distances.
    depends_on_count: it improves merely with more clusters, or fewer, so it ranks only runs with equally many.
    evidence: what it tests the clusters against, the most trusted first: data that the method has not seen,
        reference labels, or the fit to the graph that was clustered.
    preference: among scores with the same evidence the highest ranks the runs. Above 0, it also leads in summaries.
    chance_corrected: it is 1 at best, and about 0 for random clusters, for one cluster and for singletons.
    chance_level: the most that methods reach on data with no clusters, for a score that gives one cluster 0.
        Well clear of 0, a giant cluster is no flaw.
    margin: the least difference that matters. One below 1% of the score never does.
    split: the analysis that parts the data for it by the seed, so that runs are compared seed by seed.
    confirmed_by: the score to report for a run that this one chose, from the other part of the split.
    title, meaning, caveat: its name in a sentence, a sentence on how to read it, and one on what it favours.
    """

    better: Literal["higher", "lower"] | None = None
    depends_on_graph: bool = True
    depends_on_distances: bool = True
    depends_on_count: bool = False
    ranks: bool = True
    evidence: Literal["unseen", "labels", "fit"] = "fit"
    preference: int = 0
    chance_corrected: bool = False
    margin: float = 0.0
    split: str | None = None
    confirmed_by: str | None = None
    title: str = ""
    meaning: str = ""
    caveat: str = ""
    chance_level: float | None = None

    @property
    def sign(self) -> int:
        """-1 if lower is better, and else 1. A score times its sign is its merit."""
        return -1 if self.better == "lower" else 1

    @property
    def tier(self) -> tuple[int, bool]:
        """Its place in the order of trust. A split comes first, since the whole would show what it holds out."""
        return ("unseen", "labels", "fit").index(self.evidence), self.split is None


def scores() -> dict[str, Score]:
    """Return how to read each score that a metric or an analysis declares, the most trusted first."""
    declared = {metric.name: metric.declared_score() for metric in components("metric")}
    for analysis in components("analysis"):
        declared |= analysis.declared_scores()

    def place(name: str) -> tuple[object, ...]:
        score = declared[name]
        return not score.better, score.tier, -score.preference, not score.chance_corrected, score.depends_on_count

    return {name: declared[name] for name in sorted(declared, key=place)}


def leading_scores() -> list[str]:
    """Return the scores that a summary shows first: the most trusted, and then those that describe the clusters."""
    return [name for name, score in scores().items() if score.preference > 0]
