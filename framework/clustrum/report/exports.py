"""A run's graph and clusters as files for Gephi, VOSviewer and Pajek."""

import html
from pathlib import Path

import polars as pl

from clustrum.report.vosviewer import vosviewer_json
from clustrum.runs.result import Result
from clustrum.values.nodes import display_names

FILES = {
    "exports/graph.graphml": "Gephi and Cytoscape",
    "exports/graph.gexf": "Gephi and Gephi Lite",
    "exports/vosviewer.json": "VOSviewer",
    "exports/pajek.net": "Pajek: the network",
    "exports/pajek.clu": "Pajek: the partition",
}
DEFAULT_UP_TO = 60_000  # nodes and edges together; a larger graph is exported on request
VOSVIEWER_UP_TO = 500_000  # since only its strongest edges are written
_NOT_IN_XML = r"[\p{Cc}\x{FFFE}\x{FFFF}]"


def write_exports(result: Result, folder: Path, *, is_asked: bool = True) -> None:
    """Write the `FILES`; unasked, those that the graph is small enough for. VOSviewer and Pajek count from 1."""
    size = len(result.graph) + result.graph.weights.nnz // 2
    if size > VOSVIEWER_UP_TO and not is_asked:
        return
    graphml, gexf, vosviewer, network, partition = (folder / name for name in FILES)
    write_vosviewer(result, vosviewer)
    if size > DEFAULT_UP_TO and not is_asked:
        return

    (labels, links), directed = _labels_and_links(result, directed=True), result.graph.has("arcs")
    converted = result.to_igraph()
    for column in result.node_attributes().rename({"node": "name"}).select(pl.col(pl.String)):
        converted.vs[column.name] = column.str.replace_all(_NOT_IN_XML, " ").fill_null("").to_list()
    converted.vs["label"] = labels.to_list()
    with graphml.open("wb") as file:
        converted.write_graphml(file, prefixattr=False)

    attributes = result.node_attributes().rename({"node": "name"})
    gexf.write_text(_gexf(labels, attributes, links, directed), encoding="utf-8")

    # Pajek has no way to escape a quotation mark, and reads UTF-8 only behind a byte-order mark.
    quoted = labels.str.replace_all('"', "'")
    vertices = "".join(f'{number} "{label}"\n' for number, label in enumerate(quoted, 1))
    header = f"*Vertices {len(labels)}\n"
    edges = links.write_csv(separator=" ", include_header=False, float_scientific=False)
    encoding = "ascii" if vertices.isascii() else "utf-8-sig"
    network.write_text(
        f"{header}{vertices}{'*Arcs' if directed else '*Edges'}\n{edges}", encoding=encoding, newline="\r\n"
    )
    numbers = result.partition.select(pl.col("cluster") + 1).write_csv(include_header=False)
    partition.write_text(header + numbers, encoding="ascii", newline="\r\n")


def write_vosviewer(result: Result, file: Path) -> None:
    """Write a run's network for VOSviewer."""
    file.parent.mkdir(exist_ok=True)
    file.write_text(vosviewer_json(result, *_labels_and_links(result, directed=False)), encoding="utf-8")


def _labels_and_links(result: Result, *, directed: bool) -> tuple[pl.Series, pl.DataFrame]:
    lower, higher, weight = result.graph.edges(directed=directed)
    links = pl.DataFrame({"source_id": lower + 1, "target_id": higher + 1, "strength": weight})
    return display_names(result.graph).str.replace_all(_NOT_IN_XML, " "), links


def _gexf(labels: pl.Series, attributes: pl.DataFrame, links: pl.DataFrame, directed: bool) -> str:
    """Return GEXF 1.2, which more programs read than 1.3."""
    declared, values = [], []
    for index, (name, dtype) in enumerate(attributes.schema.items()):
        kind = "long" if dtype.is_integer() else "double" if dtype.is_float() else "string"
        declared.append(f'<attribute id="{index}" title="{html.escape(name)}" type="{kind}"/>')
        values.append(pl.format(f'<attvalue for="{index}" value="{{}}"/>', _escaped(pl.nth(index))))
    node = '<node id="{}" label="{}"><attvalues>{}</attvalues></node>'
    numbers, filled = pl.int_range(1, pl.len() + 1), pl.concat_str(values, ignore_nulls=True)
    nodes = attributes.select(pl.format(node, numbers, _escaped(pl.lit(labels)), filled))
    edges = links.select(pl.format('<edge id="{}" source="{}" target="{}" weight="{}"/>', numbers, *links.columns))
    return "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>',
            '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">',
            f'<graph mode="static" defaultedgetype="{"directed" if directed else "undirected"}">',
            *('<attributes class="node">', *declared, "</attributes>"),
            *("<nodes>", *nodes.to_series(), "</nodes>"),
            *("<edges>", *edges.to_series(), "</edges>"),
            "</graph>\n</gexf>\n",
        ]
    )


def _escaped(value: pl.Expr) -> pl.Expr:
    text = value.cast(pl.String).str.replace_all(_NOT_IN_XML, " ")
    return text.str.replace_many(["&", "<", ">", '"'], ["&amp;", "&lt;", "&gt;", "&quot;"])
