"""Each part of the labels is scored as a run with only those labels would be."""

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import clustrum

GROUP = np.arange(60) // 20
ONE_EACH = [(str(node), f"class {group}") for node, group in enumerate(GROUP)]


def run(labels, **params):
    cliques = sparse.coo_array(np.triu(GROUP[:, None] == GROUP, 1).astype(float))
    return clustrum.run(clustrum.Dataset(edges=cliques, labels=labels), graph="given", params=params)


@pytest.mark.parametrize("every", [3, 1], ids=["some have several", "all have several"])
def test_nodes_with_several_labels_are_split_and_scored(every):
    further = [(str(node), f"other {node % 2}") for node in range(0, 60, every)]
    labels = pl.DataFrame(ONE_EACH + further, ["node", "label"], orient="row")
    result = run(labels, label_split=0.5, **{"analysis.label_split.metrics": ["onmi"]})
    split = result.tables["label_split"]
    assert sorted(split.select("node", "label").rows()) == sorted(labels.rows())
    assert split.select("node", "held_out").n_unique() == 60
    for part, is_held_out in (("training", False), ("held_out", True)):
        alone = run(split.filter(held_out=is_held_out).select("node", "label"))
        assert result.metrics[f"{part}_onmi"] == pytest.approx(alone.metrics["onmi"])
        assert result.metrics[f"{part}_onmi"] < 0.9
