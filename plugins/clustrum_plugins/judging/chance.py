"""What each internal score would be for random partitions of the same sizes."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from clustrum import Analysis, Clustering, Findings, Graph, Metric, Result, Undefined, components, parameter

MOST_SHUFFLES = 10
# In entries of a matrix read: what all shuffles may cost together, and what a single one may.
BUDGET, LIMIT = 300_000, 4_000_000


@dataclass(frozen=True)
class Chance(Analysis):
    """Give each internal score its mean over random partitions with the same cluster sizes, as NAME_random.

    A score means little until it beats this: one giant cluster has a W-ratio near 1 whichever terms it holds.
    The means of modularity and the W-ratio are exact and cost almost nothing. The others are estimated by
    shuffling the labels, and each shuffle costs as much as the score itself.
    """

    name = "chance"

    shuffles: int | None = parameter(
        None, minimum=1, maximum=10_000, help="By default up to 10, fewer on large graphs, and none on the largest."
    )

    def by_default(self, graph: Graph) -> bool:
        return True

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        graph, clustering = result.graph, result.clustering
        metrics = [each() for each in components("metric")] if result.job.metrics is None else result.job.metrics
        internal = [each for each in metrics if each.better and each.depends_on_graph and each.name in result.metrics]
        internal = [each for each in internal if each.judged_as.chance_level is None]
        exact = {each.name: mean for each in internal if (mean := each.mean_by_chance(graph, clustering)) is not None}
        counts = {each: self.shuffles or _affordable(each, graph) for each in internal if each.name not in exact}

        drawn = defaultdict(list)
        for turn in range(max(counts.values(), default=0)):
            shuffled = Clustering(rng.permutation(clustering.labels))  # shared, since metrics keep their sums on it
            for metric in (metric for metric, count in counts.items() if turn < count):
                with suppress(Undefined):
                    drawn[metric.name].append(metric.score(graph, shuffled))
        means = exact | {name: float(np.mean(values)) for name, values in drawn.items() if values}
        return Findings({f"{name}_random": mean for name, mean in means.items()})

    def methods_text(self, run: Result) -> str:
        return ""  # the sentence that names the scores says which have a NAME_random


def _affordable(metric: Metric, graph: Graph) -> int:
    """Return a number of shuffles from the graph's size, never from a clock, so that a run can be repeated."""
    cost = max(1, metric.entries_read(graph))
    return 0 if cost > LIMIT else min(MOST_SHUFFLES, max(1, BUDGET // cost))
