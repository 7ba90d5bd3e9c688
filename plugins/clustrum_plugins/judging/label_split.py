"""Scores on a training part of the reference labels, and on the rest."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import clustrum
from clustrum import Analysis, Findings, Graph, Result, Score, Undefined, UserError, parameter
from clustrum_plugins.evaluation import HELD_OUT, TRAINING

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class LabelSplit(Analysis):
    """Score the clusters on a training part of the reference labels, and on the labels held out from it.

    All nodes are clustered; only their labels are split, by the seed and the nodes' names alone, so all runs of a
    sweep share the split. A sweep or a search chooses by the training scores, and reports the held-out ones.
    """

    name = "label_split"
    needs = ("reference",)
    shortcut = "share"

    share: float = parameter(0.5, above=0, below=1, help="The share of the labels that is held out.")
    metrics: tuple[str, ...] = parameter(("purity", "ami"), help="The metrics to compute on each part.")
    reveal: bool = parameter(True, help="Score the held-out part too. A search does so for its winner alone.")

    @classmethod
    def declared_scores(cls) -> Mapping[str, Score]:
        declared = {}
        for metric in (each for each in clustrum.components("metric") if "reference" in each.needs):
            whole, held_out = metric.declared_score(), f"{HELD_OUT}_{metric.name}"
            part, title = replace(whole, split=cls.name), whole.title or metric.name
            declared[f"{TRAINING}_{metric.name}"] = replace(part, title=f"training {title}", confirmed_by=held_out)
            declared[held_out] = replace(part, title=f"held-out {title}", ranks=False)
        return declared

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        graph, scores = result.graph, {}
        if graph.reference is None:
            raise Undefined("no node has a reference label")
        labels = _all_labels(graph)
        held_out, labelled = hold_out(graph.nodes, self.share, rng), labels["index"].unique().to_numpy()
        if not 0 < held_out[labelled].sum() < len(labelled):
            raise Undefined(f"{len(labelled)} labels are too few to hold out {self.share:.0%} of them")
        hidden_from = {TRAINING: held_out, HELD_OUT: ~held_out} if self.reveal else {TRAINING: held_out}
        listed = {metric.name: metric for metric in result.job.metrics or ()}  # with the user's settings
        for part, hidden in hidden_from.items():
            seen = _without_labels(graph, hidden)
            for metric in (listed.get(name) or clustrum.create("metric", name) for name in self.metrics):
                if "reference" not in metric.needs:
                    raise UserError(f"analysis.label_split.metrics takes those that use labels, not {metric.name}.")
                scores[f"{part}_{metric.name}"] = metric.score(seen, result.clustering)
        if not self.reveal:
            return Findings(scores)
        rows = labels["index"].to_numpy()
        split = graph.nodes.gather(rows).to_frame().with_columns(label=labels["label"], held_out=held_out[rows])
        return Findings(scores, tables={self.name: split}, captions={self.name: "Which labels were held out."})

    def methods_text(self, run: Result) -> str:
        scored = "each part was scored on its own" if self.reveal else "only the rest were scored"
        return (
            f"The reference labels of about {100 * self.share:g}% of the labelled nodes were held out at random (seed "
            f"{run.params['seed']}); all nodes were clustered, and {scored}."
        )


def _all_labels(graph: Graph) -> pl.DataFrame:
    """Return the `index` of each labelled node with its `label`, in a row for each that it has."""
    assert graph.reference is not None
    labels = graph.reference.to_frame().with_row_index().drop_nulls()
    if graph.overlaps is not None:
        labels = labels.vstack(graph.overlaps.select("index", "label").cast(labels.schema))
    return labels.sort("index", "label")


def _without_labels(graph: Graph, hidden: NDArray[np.bool_]) -> Graph:
    assert graph.reference is not None
    overlaps = None if graph.overlaps is None else graph.overlaps.filter(~hidden[graph.overlaps["index"].to_numpy()])
    return graph.with_reference(graph.reference.clone().scatter(np.flatnonzero(hidden), None), overlaps)


def hold_out(names: Iterable[str], share: float, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Return a mask of about this share of the nodes. Each one's lot is drawn from its name, whatever the others."""
    key = rng.bytes(16)
    lots = b"".join(blake2b(name.casefold().encode(), digest_size=4, key=key).digest() for name in names)
    return np.frombuffer(lots, "<u4") < share * 2**32
