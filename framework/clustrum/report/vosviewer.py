"""A run as a VOSviewer JSON file."""

from __future__ import annotations

import json

import numpy as np
import polars as pl

from clustrum.report.annotations import annotations_of
from clustrum.runs.naming import name_clusters
from clustrum.runs.result import Result

MAX_CLUSTERS = 1000  # it refuses a file with more
# VOSviewer Online turns a label into a number if JavaScript can, and drops "null", "nan" and 0.
_NOT_READ_AS_TEXT = r"(?i)^\s*([+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|infinity)|0x[\da-f]+|0o[0-7]+|0b[01]+|null|nan)\s*$"
_SURVIVES_AS_NUMBER = r"^[1-9][0-9]{0,14}$"
_WORD_JOINER = "\u2060"  # has no width, and is not trimmed as a space is


def vosviewer_json(result: Result, labels: pl.Series, links: pl.DataFrame) -> str:
    """Leave out coordinates: VOSviewer's readers expect its own layout, in which distance shows relatedness.

    It can lay out nothing without links, so such nodes are set in rows, cluster after cluster.
    """
    nodes = result.clusters
    cluster = pl.col("cluster") + 1
    measures = [each.values.alias(each.values.name.capitalize()) for each in annotations_of(nodes, result, "node")]
    items = nodes.select(
        id=pl.int_range(1, pl.len() + 1),
        label=_as_text(pl.lit(labels)),
        cluster=pl.when(cluster <= MAX_CLUSTERS).then(cluster),
        **({"weights": pl.struct(Occurrences="frequency")} if "frequency" in nodes.columns else {}),
        **({"scores": pl.struct(measures)} if measures else {}),
    )
    if links.is_empty():
        row, column = np.divmod(nodes["cluster"].rank("ordinal").to_numpy() - 1.0, np.ceil(np.sqrt(len(nodes))))
        items = items.with_columns(x=column, y=-row)
    clusters = name_clusters(result, top=MAX_CLUSTERS).select(cluster, label="name")
    parts = {"items": items, "links": links, "clusters": clusters}
    return '{"network":{' + ",".join(f"{json.dumps(name)}:{part.write_json()}" for name, part in parts.items()) + "}}"


def _as_text(label: pl.Expr) -> pl.Expr:
    """Keep a label from being read as a number, as the code 05E05 would be, or as HTML."""
    label = label.str.replace_all(r"<([A-Za-z/!?])", f"<{_WORD_JOINER}$1")
    misread = label.str.contains(_NOT_READ_AS_TEXT) & ~label.str.contains(_SURVIVES_AS_NUMBER)
    return pl.when(misread).then(label + _WORD_JOINER).otherwise(label)
