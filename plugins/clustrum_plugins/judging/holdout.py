"""Scoring a method on documents that it has not seen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from clustrum import Analysis, Clustering, Findings, Graph, Job, Result, Score, Undefined, load_dataset, parameter
from clustrum.helpers import flags
from clustrum_plugins.judging.entries import has_terms

if TYPE_CHECKING:
    from clustrum_plugins.evaluation import Original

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
    meaning="Held-out gain: each method clusters part of the data, and is scored on how well its clusters predict the "
    "rest: which terms occur together or, for clusters of papers, their hidden words. Higher is better; 0 is no better "
    "than chance.",
)


@dataclass(frozen=True)
class Holdout(Analysis):
    """Cluster some of the documents, and score how well that predicts which terms occur together in the rest.

    `held_out_gain` is how much knowing a term's cluster helps to predict the terms beside it, in nats a pair. One
    cluster and all singletons score 0, and a random partition about 0. Within one corpus and field it ranks methods,
    weights, thresholds and numbers of clusters on one scale, with no gold standard. The seed alone decides the split.
    The run's own clusters still come from all documents. Costs one more graph and one more clustering.

    Where the nodes are papers, a share of each paper's words is hidden instead, and the gain is in nats a hidden word.
    """

    name = "holdout"
    needs = ("documents",)
    shortcut = "share"
    scores: ClassVar[Mapping[str, Score]] = {HELD_OUT_GAIN: GAIN}

    share: float = parameter(0.2, above=0, below=1, help="The share of the documents, or words, held out.")

    @staticmethod
    def suits(job: Job, graph: Graph) -> bool:
        """Say whether it is the score to compare methods by: on terms, and on papers unless they have labels."""
        from clustrum_plugins.corpus import FIELDS

        if graph.has("incidence"):
            return True
        if graph.node_kind != "documents" or graph.has("reference"):
            return False
        documents = load_dataset(job.dataset).documents
        return documents is not None and any(name in documents for name in graph.facts.get("text_fields", FIELDS))

    def _test(self, original: Original) -> tuple[float, int, np.ndarray]:
        """Return the gain, the number of documents that it rests on, and the labels that were scored."""
        if original.graph.has("incidence"):
            from clustrum_plugins.judging.gain import score_held_out

            return score_held_out(original, self.share)
        if original.graph.node_kind != "documents":
            raise Undefined("the graph's nodes are neither papers nor their terms")
        from clustrum_plugins.judging.hidden_words import score_hidden_words

        return score_hidden_words(original, self.share)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.evaluation import Original

        whole = None if result.job.is_trial else result.clustering  # a trial is spared the clustering of the whole
        gain, documents, labels = self._test(Original(result.job, result.dataset, result.graph, whole))
        scored = Clustering(labels)
        return Findings(
            {HELD_OUT_GAIN: gain, "held_out_documents": documents},
            warnings=[NOT_BLIND] if result.job.clusterer.draws_on() else [],
            facts={"clusters": scored.n_clusters, "flags": list(flags(result.graph, scored))},
        )

    def methods_text(self, run: Result) -> str:
        if not has_terms(run):
            return (
                f"To test the method on unseen data, a random {100 * self.share:g}% of each paper's distinct words "
                f"were hidden (seed {run.params['seed']}), and the graph and the clusters were made again. Knowing a "
                f"paper's cluster raised the log-likelihood of its hidden words by {run.metrics[HELD_OUT_GAIN]:.3f} "
                "nats a word (the held-out gain; 0 is no better than chance), at the mixture of the cluster's and the "
                "corpus's word frequencies that fitted those words best."
            )
        return (
            f"To test the method on unseen data, a random {100 * self.share:g}% of the documents were held out (seed "
            f"{run.params['seed']}), and the graph and the clusters were made again from the rest. Knowing a term's "
            "cluster raised the log-likelihood of the terms beside it in the held-out documents by "
            f"{run.metrics[HELD_OUT_GAIN]:.3f} nats a pair (the held-out gain; 0 is no better than chance), at the "
            "mixture of the cluster's and the corpus's term frequencies that fitted those documents best."
        )
