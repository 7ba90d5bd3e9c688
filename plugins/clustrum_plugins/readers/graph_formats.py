"""GML, GraphML, GEXF, Pajek and VOSviewer's JSON, as nodes and edges whose attributes are still text.

igraph's readers are not used because they lose data: a Pajek file ends at its first empty line, a weight of 1,5 is 1,
GML's 007 is 7, and GraphML that NetworkX wrote with both whole and fractional weights is refused.
"""

import html
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from clustrum import UserError
from clustrum.helpers import require_memory

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Attributes = dict[str, str]

_SIGNS = {
    "GML": r"(?m:^)[ \t]*graph\s*\[",
    "GraphML": r"<(?:\w+:)?graphml[\s>]",
    "GEXF": r"<(?:\w+:)?gexf[\s>]",
    "Pajek": r"(?im:^[ \t]*\*vertices[ \t]+\d)",
    "Matrix Market": r"\A%%MatrixMarket",
}
_VOSVIEWER = re.compile(r'"network"\s*:\s*\{\s*"(?:items|links|clusters)"')
_GML_ITEM = re.compile(r'\s*(?:([A-Za-z_][^\s\[\]"]*+)\s*+(\[|"[^"]*+"|[^\s\[\]"]+)|(\])|#.*|(\S))')
_ENTITY = re.compile(r"&#?\w{1,12};")
_PAJEK_WORD = re.compile(r'"([^"]*)"|(\S+)')
_GEXF_KINDS = ("directed", "undirected", "mutual")
_CUT_OFF = "If the file was cut off, save it again."


@dataclass
class Network:
    """Nodes with an `id`, and edges with a `source` and a `target`. `lines` has the line of each edge, if known."""

    nodes: list[Attributes] = field(default_factory=list)
    edges: list[Attributes] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    is_arc: list[bool] = field(default_factory=list)  # for each edge, unless the format has no direction


def graph_format(start: str) -> str | None:
    """Name the graph format that a text starts in, if any."""
    if start.lstrip().startswith("{") and _VOSVIEWER.search(start):
        return "VOSviewer JSON"
    return next((name for name, pattern in _SIGNS.items() if re.search(pattern, start[:4096])), None)


def read_gml(text: str, source: str) -> Network:
    """Read the graph of a GML text. Nested lists, such as `graphics`, are passed over."""
    network, path, item = Network(), list[str](), Attributes()
    line, counted, graphs, directed = 1, 0, 0, False
    for found in _GML_ITEM.finditer(text.rstrip()):
        key, value, closes, stray = found.groups()
        if value == "[":
            path.append(key.lower())
            graphs += path == ["graph"]
            if len(path) == 2:
                item = {}
                if path == ["graph", "node"]:
                    network.nodes.append(item)
                elif path == ["graph", "edge"]:
                    line, counted = line + text.count("\n", counted, found.end()), found.end()
                    network.edges.append(item)
                    network.lines.append(line)
        elif key and len(path) == 2:
            value = value.strip('"')
            item[key] = _ENTITY.sub(lambda entity: html.unescape(entity[0]), value) if "&" in value else value
        elif key and path == ["graph"]:
            directed |= (key.lower(), value.strip('"')) == ("directed", "1")
        elif closes and path:
            path.pop()
        elif closes or stray:
            line = text.count("\n", 0, found.end()) + 1
            raise UserError(f"{source}, line {line}: GML has no place for {closes or stray!r} here. {_CUT_OFF}")
    if path:
        raise UserError(f"{source} ends inside `{path[-1]} [`, at line {text.count(chr(10)) + 1}. {_CUT_OFF}")
    if graphs > 1:
        raise UserError(f"{source} holds {graphs} graphs. Save each to its own file.")
    network.is_arc = [directed] * len(network.edges)
    return network


def read_graphml(text: str, source: str) -> Network:
    """Read a GraphML text. The nodes and edges of nested graphs count as the outer one's."""
    network, names = Network(), Attributes()
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
    for tag, element in _elements(text, source):
        if tag == "key":
            name = names[element.get("id", "")] = element.get("attr.name") or element.get("id", "")
            if default := element.findtext("{*}default", "").strip():
                for kind in defaults.keys() & ({element.get("for", "all")} - {"all"} or defaults.keys()):
                    defaults[kind][name] = default
        elif tag in defaults:
            values = {names.get(key := data.get("key", ""), key): (data.text or "").strip() for data in element}
            given = {name: value for name, value in values.items() if value}
            (network.nodes if tag == "node" else network.edges).append(defaults[tag] | given | element.attrib)
            element.clear()
        elif tag == "graph":  # the outermost ends last
            usual = "true" if element.get("edgedefault") == "directed" else "false"
            network.is_arc = [edge.get("directed", usual) == "true" for edge in network.edges]
        elif tag == "hyperedge":
            raise UserError(f"{source} has hyperedges, and a graph has only edges between two nodes. Convert them.")
    return network


def read_gexf(text: str, source: str) -> Network:
    """Read a GEXF text. Time is passed over: every node and edge counts, with an attribute's last value."""
    network = Network()
    titles: dict[str, Attributes] = {"node": {}, "edge": {}}
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
    for tag, element in _elements(text, source):
        if tag == "attributes" and (kind := element.get("class", "node")) in titles:
            for declared in element:
                key = declared.get("id", "")
                title = titles[kind][key] = declared.get("title") or key
                if default := declared.findtext("{*}default", "").strip():
                    defaults[kind][title] = default
        elif tag in titles:
            values = {
                titles[tag].get(key := value.get("for") or value.get("id", ""), key): value.get("value", "")
                for value in element.iterfind("{*}attvalues/{*}attvalue")
            }
            given = {name: value for name, value in (values | element.attrib).items() if value}
            (network.nodes if tag == "node" else network.edges).append(defaults[tag] | given)
            element.clear()
        elif tag == "graph":
            usual = element.get("defaultedgetype")
            kinds = (edge["type"] if edge.get("type") in _GEXF_KINDS else usual for edge in network.edges)
            network.is_arc = [kind == "directed" for kind in kinds]
    return _with_default(network, "weight")


def read_vosviewer(text: str, source: str) -> Network:
    """Read the JSON of VOSviewer and VOSviewer Online. An item's weights and scores become its attributes."""
    try:
        held = json.loads(text, parse_float=str, parse_int=str)["network"]
        items = [item.get("weights", {}) | item.get("scores", {}) | item for item in held.get("items", [])]
        links = [link | {"source": link["source_id"], "target": link["target_id"]} for link in held.get("links", [])]
    except (ValueError, RecursionError) as error:
        raise UserError(f"{source} is not sound JSON: {error}. {_CUT_OFF}") from None
    except (KeyError, TypeError, AttributeError):
        raise UserError(f"{source} needs a `network` of `items`, and `links` with source_id and target_id.") from None
    # Clustrum's own export keeps a label from being read as a number with U+2060.
    nodes = [
        {key: value.replace("\u2060", "") for key, value in item.items() if isinstance(value, str)} for item in items
    ]
    nodes = [{"id": node.get("label", "")} | node for node in nodes]
    edges = [{key: str(link[key]) for key in ("source", "target", "strength") if key in link} for link in links]
    ends = dict.fromkeys(edge[end] for edge in edges for end in ("source", "target"))
    return _with_default(Network(nodes or [{"id": end} for end in ends], edges), "strength")


def _with_default(network: Network, weight: str) -> Network:
    """Both formats let a writer leave out a weight of 1."""
    if any(weight in edge for edge in network.edges):
        for edge in network.edges:
            edge.setdefault(weight, "1")
    return network


def _elements(text: str, source: str) -> Iterator[tuple[str, "Element"]]:
    from xml.etree import ElementTree

    if "<!ENTITY" in text:
        raise UserError(f"{source} declares XML entities, which a graph does not need. Remove its DOCTYPE.")
    try:
        for _, element in ElementTree.iterparse(io.StringIO(text.lstrip())):
            yield element.tag.rpartition("}")[2], element
    except ElementTree.ParseError as error:
        raise UserError(f"{source} is not sound XML: {error}. {_CUT_OFF}") from None


def read_pajek(text: str, source: str) -> Network:
    """Read a Pajek network. An edge with no weight has the weight 1, and a partition becomes a node attribute."""
    network, section, name, row, first_mode = Network(), "", "", 0, 0
    for number, line in enumerate(text.split("\n"), 1):
        words = [quoted or bare for quoted, bare in _PAJEK_WORD.findall(line)] if '"' in line else line.split()
        if not words or words[0].startswith(("%", "#")):
            continue
        where = f"{source}, line {number}"
        if words[0].startswith("*"):
            _require_whole_matrix(section, row, first_mode, len(network.nodes), source)
            heading, row = words[0].lower(), 0
            if heading == "*vertices" and section in ("*partition", "*vector"):
                continue
            if heading == "*vertices":
                network.nodes = _pajek_nodes(words, network, where)
                first_mode = int(words[2][:18]) if words[2:] and words[2].isdecimal() else 0
            section, name = heading, " ".join(words[1:]) or heading[1:]
        elif section == "*vertices":
            if not words[0].isdecimal() or not 1 <= int(words[0][:18]) <= len(network.nodes):
                raise UserError(f"{where}: {words[0][:40]!r} is not a vertex from 1 to {len(network.nodes)}.")
            network.nodes[int(words[0]) - 1] |= {"label": words[1]} if len(words) > 1 and words[1] else {}
        elif section in ("*partition", "*vector"):
            if row < len(network.nodes):
                network.nodes[row][name] = words[0]
            row += 1
        elif section in ("*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"):
            if section == "*matrix":
                edges, row = _pajek_cells(words, row, first_mode, len(network.nodes)), row + len(words)
            else:  # a line may start with the number of its relation, as in "2:"
                edges = _pajek_edges(section, words[words[0].endswith(":") and len(words) > 1 :])
            network.edges += edges
            network.lines += [number] * len(edges)
            network.is_arc += [not section.startswith("*edges") and not first_mode] * len(edges)
        elif section and section != "*network":
            raise UserError(f"{where}: the Pajek section {section[:40]} is unknown. Correct or remove it.")
    _require_whole_matrix(section, row, first_mode, len(network.nodes), source)
    if section == "*matrix":
        cells = {(edge["source"], edge["target"], edge["weight"]) for edge in network.edges}
        if cells == {(other, one, weight) for one, other, weight in cells}:
            network.is_arc = []
    for place, node in enumerate(network.nodes if first_mode else ()):
        node["bipartite"] = str(int(place >= first_mode))
    return network


def _require_whole_matrix(section: str, cells: int, first_mode: int, nodes: int, source: str) -> None:
    if section == "*matrix" and cells != (wanted := (first_mode or nodes) * (nodes - first_mode)):
        raise UserError(f"{source}: its *Matrix has {cells:,} cells, and its vertices need {wanted:,}. {_CUT_OFF}")


def _pajek_nodes(words: list[str], network: Network, where: str) -> list[Attributes]:
    if network.nodes or len(words) < 2 or not words[1].isdecimal():
        raise UserError(f"{where}: a file must have one network, and *Vertices must give its number of nodes.")
    count = int(words[1][:18])
    require_memory(1000 * count, f"{where}: a network of {count:,} vertices", "Correct the number.")
    return [{"id": str(number)} for number in range(1, count + 1)]


def _pajek_cells(words: list[str], before: int, first_mode: int, nodes: int) -> list[Attributes]:
    """A matrix's row may run over several lines. With two modes, its rows are the first and its columns the second."""
    places = (divmod(before + index, max(nodes - first_mode, 1)) for index in range(len(words)))
    return [
        {"source": str(row + 1), "target": str(first_mode + column + 1), "weight": cell}
        for (row, column), cell in zip(places, words, strict=True)
        if cell.strip("0.")
    ]


def _pajek_edges(section: str, words: list[str]) -> list[Attributes]:
    if section.endswith("list"):
        return [{"source": words[0], "target": other, "weight": "1"} for other in words[1:]]
    weight = words[2] if len(words) == 3 or (len(words) > 3 and not words[2].isalpha()) else "1"  # else a style
    return [dict(zip(("source", "target"), words, strict=False), weight=weight)]
