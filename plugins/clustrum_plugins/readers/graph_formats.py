"""GML, GraphML and Pajek, as nodes and edges whose attributes are still text.

igraph's readers are not used because they lose data: a Pajek file ends at its first empty line, a weight of 1,5 is 1,
GML's 007 is 7, and GraphML that NetworkX wrote with both whole and fractional weights is refused.
"""

import html
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from clustrum import UserError
from clustrum.helpers import require_memory

Attributes = dict[str, str]

_GML_ITEM = re.compile(r'\s*(?:([A-Za-z_][^\s\[\]"]*+)\s*+(\[|"[^"]*+"|[^\s\[\]"]+)|(\])|#.*|(\S))')
_ENTITY = re.compile(r"&#?\w{1,12};")
_PAJEK_WORD = re.compile(r'"([^"]*)"|(\S+)')
_CUT_OFF = "If the file was cut off, save it again."


@dataclass
class Network:
    """Nodes with an `id`, and edges with a `source` and a `target`. `lines` has the line of each edge, if known."""

    nodes: list[Attributes] = field(default_factory=list)
    edges: list[Attributes] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def read_gml(text: str, source: str) -> Network:
    """Read the graph of a GML text. Nested lists, such as `graphics`, are passed over."""
    network, path, item = Network(), list[str](), Attributes()
    line, counted, graphs = 1, 0, 0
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
        elif closes and path:
            path.pop()
        elif closes or stray:
            line = text.count("\n", 0, found.end()) + 1
            raise UserError(f"{source}, line {line}: GML has no place for {closes or stray!r} here. {_CUT_OFF}")
    if path:
        raise UserError(f"{source} ends inside `{path[-1]} [`, at line {text.count(chr(10)) + 1}. {_CUT_OFF}")
    if graphs > 1:
        raise UserError(f"{source} holds {graphs} graphs. Save each to its own file.")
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
        elif tag == "hyperedge":
            raise UserError(f"{source} has hyperedges, and a graph has only edges between two nodes. Convert them.")
    return network


def _elements(text: str, source: str) -> Iterator[tuple[str, ElementTree.Element]]:
    if "<!ENTITY" in text:
        raise UserError(f"{source} declares XML entities, which GraphML does not need. Remove its DOCTYPE.")
    try:
        for _, element in ElementTree.iterparse(io.StringIO(text.lstrip())):
            yield element.tag.rpartition("}")[2], element
    except ElementTree.ParseError as error:
        raise UserError(f"{source} is not sound XML: {error}. {_CUT_OFF}") from None


def read_pajek(text: str, source: str) -> Network:
    """Read a Pajek network. An edge with no weight has the weight 1, and a partition becomes a node attribute."""
    network, section, name, row = Network(), "", "", 0
    for number, line in enumerate(text.split("\n"), 1):
        words = [quoted or bare for quoted, bare in _PAJEK_WORD.findall(line)] if '"' in line else line.split()
        if not words or words[0].startswith(("%", "#")):
            continue
        where = f"{source}, line {number}"
        if words[0].startswith("*"):
            heading, row = words[0].lower(), 0
            if heading == "*vertices" and section in ("*partition", "*vector"):
                continue
            if heading == "*vertices":
                network.nodes = _pajek_nodes(words, network, where)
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
            edges = _pajek_edges(section, words, row := row + 1)
            network.edges += edges
            network.lines += [number] * len(edges)
        elif section and section != "*network":
            raise UserError(f"{where}: the Pajek section {section[:40]} is unknown. Correct or remove it.")
    return network


def _pajek_nodes(words: list[str], network: Network, where: str) -> list[Attributes]:
    if network.nodes or len(words) < 2 or not words[1].isdecimal():
        raise UserError(f"{where}: a file must have one network, and *Vertices must give its number of nodes.")
    count = int(words[1][:18])
    require_memory(1000 * count, f"{where}: a network of {count:,} vertices", "Correct the number.")
    return [{"id": str(number)} for number in range(1, count + 1)]


def _pajek_edges(section: str, words: list[str], row: int) -> list[Attributes]:
    if section == "*matrix":
        cells = enumerate(words, 1)
        return [{"source": str(row), "target": str(i), "weight": cell} for i, cell in cells if cell.strip("0.")]
    if section.endswith("list"):
        return [{"source": words[0], "target": other, "weight": "1"} for other in words[1:]]
    weight = words[2] if len(words) == 3 or (len(words) > 3 and not words[2].isalpha()) else "1"  # else a style
    return [dict(zip(("source", "target"), words, strict=False), weight=weight)]
