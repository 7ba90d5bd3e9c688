"""Scoring a method on documents that it has not seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from clustrum import Analysis, Findings, Result, Score, parameter

NOT_BLIND = (
    "These clusters were given, and may have been made from the held-out documents too. "
    "Their held-out gain cannot be set against a method's."
)
HELD_OUT_GAIN = "held_out_gain"
GAIN = Score(
    "higher",
    depends_on_graph=False,
    evidence="unseen",
    preference=1,
    margin=0.001,
    split="holdout",
    title="held-out gain",
    meaning="Held-out gain: each method clusters part of the documents, and is scored on how well its clusters predict "
    "which terms occur together in the rest. Higher is better; 0 is no better than chance.",
)


@dataclass(frozen=True)
class Holdout(Analysis):
    """Cluster some of the documents, and score how well that predicts which terms occur together in the rest.

    `held_out_gain` is how much knowing a term's cluster helps to predict the terms beside it, in nats a pair. One
    cluster and all singletons score 0, and a random partition about 0. Within one corpus and field it ranks methods,
    weights, thresholds and numbers of clusters on one scale, with no gold standard. The seed alone decides the split.
    The run's own clusters still come from all documents. Costs one more graph and one more clustering.
    """

    name = "holdout"
    needs = ("documents", "incidence")
    shortcut = "share"
    scores: ClassVar[Mapping[str, Score]] = {HELD_OUT_GAIN: GAIN}

    share: float = parameter(0.2, above=0, below=1, help="The share of the documents that is held out.")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.judging.gain import score_held_out
        from clustrum_plugins.judging.resampling import Original

        original = Original(result.job, result.dataset, result.graph, result.clustering)
        gain, documents = score_held_out(original, self.share)
        warnings = [NOT_BLIND] if result.job.clusterer.draws_on() else []
        return Findings({HELD_OUT_GAIN: gain, "held_out_documents": documents}, warnings=warnings)

    def methods_text(self, run: Result) -> str:
        return (
            f"To test the method on unseen data, a random {100 * self.share:g}% of the documents were held out (seed "
            f"{run.params['seed']}), and the graph and the clusters were made again from the rest. Knowing a term's "
            "cluster raised the log-likelihood of the terms beside it in the held-out documents by "
            f"{run.metrics[HELD_OUT_GAIN]:.3f} nats a pair (the held-out gain; 0 is no better than chance)."
        )
