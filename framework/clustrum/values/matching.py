"""When two names are the same node."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from clustrum.values.graph import Graph

_INVISIBLE = "[\u00ad\u200b\u2060\ufeff]"  # soft hyphens and spaces of no width


def tidy_text(texts: pl.Series) -> pl.Series:
    """Return texts with single spaces and no invisible characters."""
    return texts.str.replace_all(_INVISIBLE, "").str.replace_all(r"\s+", " ").str.strip_chars()


def term_keys(names: pl.Series) -> pl.Series:
    """Return the form in which terms are compared, which ignores case, spacing and Unicode form."""
    lowered = tidy_text(names.str.normalize("NFKC")).str.to_lowercase()
    return lowered.str.replace_many(["ß", "ς", "i\u0307"], ["ss", "\u03c3", "i"])  # where lowering is not folding


def labels_by_node(graph: Graph, labels: pl.DataFrame) -> pl.Series:
    """Return each node's label from a frame with the columns `node` and `label`; null if it has none, or several."""
    import polars as pl

    nodes, labels = graph.nodes, labels.drop_nulls().cast(pl.String)
    if nodes.equals(labels["node"]):
        return labels["label"]
    labels = labels.unique(maintain_order=True).filter(pl.col("node").is_unique())
    if graph.node_kind == "terms":
        # Of several spellings of one term the graph's own counts, whatever the order of the lines.
        labels = labels.sort(~pl.col("node").is_in(nodes.implode()), "node")
        nodes, labels = term_keys(nodes), labels.with_columns(node=term_keys(labels["node"]))
    return nodes.to_frame().join(labels.unique("node", keep="first"), "node", "left", maintain_order="left")["label"]


def overlaps_by_node(graph: Graph, labels: pl.DataFrame) -> pl.DataFrame | None:
    """Return the `index` and each `label` of the nodes that have several, or None if no node has."""
    import polars as pl

    if labels["node"].n_unique() == len(labels):
        return None
    nodes, several = graph.nodes, labels.drop_nulls().cast(pl.String).unique().filter(pl.col("node").is_duplicated())
    if graph.node_kind == "terms":
        nodes, several = term_keys(nodes), several.with_columns(node=term_keys(several["node"]))
    found = nodes.to_frame().with_row_index().join(several, "node").select("index", "label").unique()
    return found.sort("index", "label") if len(found) else None
