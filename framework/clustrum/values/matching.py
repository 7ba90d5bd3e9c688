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
    """Return each node's label, or null, from a frame with the columns `node` and `label`."""
    import polars as pl

    nodes, labels = graph.nodes, labels.drop_nulls().cast(pl.String)
    if nodes.equals(labels["node"]):
        return labels["label"]
    if graph.node_kind == "terms":
        # Of several spellings of one term the graph's own counts, whatever the order of the lines.
        labels = labels.sort(~pl.col("node").is_in(nodes.implode()), "node")
        nodes, labels = term_keys(nodes), labels.with_columns(node=term_keys(labels["node"]))
    return nodes.to_frame().join(labels.unique("node", keep="first"), "node", "left", maintain_order="left")["label"]
