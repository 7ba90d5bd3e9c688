"""Show the cluster, the links and the papers behind a node, or behind the edge between two."""

import argparse
from typing import Any

from clustrum.base.errors import UserError
from clustrum.base.words import counted, number
from clustrum.cli.console import add_limit, say, say_section
from clustrum.cli.tracking import RUNS_HELP, take_store
from clustrum.drawing.style import shorten
from clustrum.store.opening import open_run


def main(arguments: list[str]) -> None:
    """Print the evidence for one node or a pair."""
    parser = argparse.ArgumentParser("clustrum explain", description=__doc__, epilog=RUNS_HELP)
    parser.add_argument("folder", metavar="DIR", help="a run, or a sweep for its best run")
    parser.add_argument("nodes", nargs="+", metavar="NODE", help="a name in any case, or a paper's title; one or two")
    add_limit(parser, 10)
    arguments, store = take_store(arguments)
    options = parser.parse_intermixed_args(arguments)
    if len(options.nodes) > 2:
        raise UserError("Give one node or two. Put a name of several words in quotes.")
    result = open_run(options.folder, store)

    from clustrum.report.explanation import explain

    found, limit = explain(result, *options.nodes), options.limit
    for node in found.nodes.iter_rows(named=True):
        say(node["node"] + (f": {node['caption']}" if node.get("caption") else ""), "bold")
        facts = [f"in cluster {node['cluster']} ({shorten(node['cluster_name'], 100)})"]
        facts += [f"in {counted(node['frequency'], 'papers')}"] if "frequency" in node else []
        facts += [f"its own {name} {node[name]:.2f}" for name in found.measured if node[name] is not None]
        say(f"  {', '.join(facts)}")
    if found.weight is not None:
        say(f"\nTheir edge has weight {number(found.weight)}." if found.weight else "\nNo edge joins them.")
    if found.links is not None:
        say_section("Strongest links", found.links, _link, limit)
    for field, values in found.shared.items():
        say_section(f"Shared {field}: {len(values):,}", values, str, limit)
    if found.papers is not None:
        order = f", the {found.order} first" if found.order and len(found.papers) > 1 else ""
        say_section(counted(len(found.papers), "papers") + order, found.papers, _paper, limit)
        if found.papers.is_empty():
            say("No paper holds both.")


def _link(link: dict[str, Any]) -> str:
    return f"{number(link['weight']):>8}  {shorten(link['node'], 100)} (cluster {link['cluster']})"


def _paper(paper: dict[str, Any]) -> str:
    cited, doi = paper["cited"] and f"cited {counted(paper['cited'], 'times')}", paper["doi"] and f"doi:{paper['doi']}"
    details = " · ".join(str(part) for part in (paper["authors"], paper["year"], paper["venue"], cited, doi) if part)
    return shorten(paper["title"], 240) + (f"\n    {shorten(details, 400)}" if details else "")
