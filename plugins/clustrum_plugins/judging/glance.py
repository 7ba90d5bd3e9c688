"""The stability that a map of keywords states unasked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from clustrum import Findings, Result, Score, Undefined, parameter
from clustrum_plugins.judging.bootstrap import Bootstrap

MOST_NODES, MOST_DOCUMENTS = 2500, 50_000
THEMES = "For steadier clusters, with a theme for every paper, add experiment=themes."


@dataclass(frozen=True)
class QuickBootstrap(Bootstrap):
    """A short bootstrap, which a single run of the default clusterer on cleaned keywords gets by default.

    Sweeps do not. It stops at 2,500 nodes or 50,000 documents. For figures to publish, use bootstrap=50.
    """

    name = "quick_bootstrap"
    shortcut = None  # type: ignore[assignment]
    scores: ClassVar[Mapping[str, Score]] = {}

    resamples: int = parameter(10, minimum=1, maximum=10_000, help="How many.")

    def in_single_run(self, result: Result) -> bool:
        job = result.job
        is_asked = any(isinstance(each, Bootstrap) for each in job.extras)
        is_quick = job.clusterer.is_default and not job.wrappers
        return getattr(result.graph, "is_cleaned", False) and is_quick and not is_asked

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        if len(result.graph) > MOST_NODES or len(result.dataset) > MOST_DOCUMENTS:
            raise Undefined(f"at this size stability is measured only if you add bootstrap=20. {THEMES}")
        if result.graph.frequency is not None and np.median(result.graph.frequency) < 2:
            # Such terms come and go with their document, so their clusters would seem stable.
            raise Undefined(f"most terms occur in one document, so resampling cannot test their clusters. {THEMES}")
        found = super().analyse(result, rng)
        mean = f"The clusters' mean stability is {found.metrics['mean_stability']:.2f}, where 1 is the best."
        return replace(found, notes=[" ".join([mean, *found.notes]), THEMES])
