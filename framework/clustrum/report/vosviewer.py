"""A run as a VOSviewer JSON file."""

import json
from urllib.parse import quote

import numpy as np
import polars as pl

from clustrum.report import overlays
from clustrum.report.annotations import annotations_of
from clustrum.runs.naming import name_clusters
from clustrum.runs.result import Result
from clustrum.values.nodes import ranks_within

MOST_LINKS, LEAST_LINKS_AN_ITEM = 50_000, 3
MAX_CLUSTERS = 1000  # it refuses a file with more
# VOSviewer Online turns a label into a number if JavaScript can, and drops "null", "nan" and 0.
_NOT_READ_AS_TEXT = r"(?i)^\s*([+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|infinity)|0x[\da-f]+|0o[0-7]+|0b[01]+|null|nan)\s*$"
_SURVIVES_AS_NUMBER = r"^[1-9][0-9]{0,14}$"
_WORD_JOINER = "\u2060"  # has no width, and is not trimmed as a space is


def vosviewer_json(result: Result, labels: pl.Series, links: pl.DataFrame) -> str:
    """Leave out coordinates: VOSviewer's readers expect its own layout, in which distance shows relatedness.

    It can lay out nothing without links, so such nodes are set in rows, cluster after cluster.
    """
    nodes = result.partition
    cluster = pl.col("cluster") + 1
    measures = [each.values.alias(each.values.name.capitalize()) for each in annotations_of(nodes, result, "node")]
    documents, graph = result.papers, result.graph
    measures += [each.alias(each.name.capitalize()) for each in overlays.measures(documents, graph)]
    sizes = {"Occurrences": nodes["frequency"]} if "frequency" in nodes.columns else {}
    about = {}
    if documents is not None and graph.node_kind == "documents":
        papers = overlays.documents_of_nodes(documents.select(pl.col("^(id|doi|citations)$")), graph)
        sizes |= (
            {"Citations": papers["citations"].cast(int, strict=False).fill_null(0)} if "citations" in papers else {}
        )
        if "doi" in papers and papers["doi"].dtype == pl.String:
            about["url"] = pl.Series(
                [doi and f"https://doi.org/{quote(doi)}" for doi in papers["doi"]], dtype=pl.String
            )
    items = nodes.select(
        id=pl.int_range(1, pl.len() + 1),
        label=_as_text(pl.lit(labels)),
        cluster=pl.when(cluster <= MAX_CLUSTERS).then(cluster),
        **about,
        **({"weights": pl.struct(size.alias(name) for name, size in sizes.items())} if sizes else {}),
        **({"scores": pl.struct(measures)} if measures else {}),
    )
    if links.is_empty():
        row, column = np.divmod(nodes["cluster"].rank("ordinal").to_numpy() - 1.0, np.ceil(np.sqrt(len(nodes))))
        items = items.with_columns(x=column, y=-row)
    clusters = name_clusters(result, top=MAX_CLUSTERS).select(cluster, label=_as_text(pl.col("name")))
    parts = {"items": items, "links": _strongest(links, len(items)), "clusters": clusters}
    return '{"network":{' + ",".join(f"{json.dumps(name)}:{part.write_json()}" for name, part in parts.items()) + "}}"


def _strongest(links: pl.DataFrame, items: int) -> pl.DataFrame:
    """Of a large graph keep each item's strongest links, so that none is cut off and VOSviewer can still open it."""
    if len(links) <= (most := max(MOST_LINKS, LEAST_LINKS_AN_ITEM * items)):
        return links
    ends, strengths = np.concatenate([links["source_id"], links["target_id"]]), np.tile(links["strength"], 2)
    ranks = ranks_within(ends, strengths).reshape(2, -1).min(axis=0)
    return links[np.sort(np.lexsort((-links["strength"].to_numpy(), ranks))[:most])]


def _as_text(label: pl.Expr) -> pl.Expr:
    """Keep a label from being read as a number, as the code 05E05 would be, or as HTML."""
    label = label.str.replace_all(r"<([A-Za-z/!?])", f"<{_WORD_JOINER}$1")
    misread = label.str.contains(_NOT_READ_AS_TEXT) & ~label.str.contains(_SURVIVES_AS_NUMBER)
    return pl.when(misread).then(label + _WORD_JOINER).otherwise(label)
