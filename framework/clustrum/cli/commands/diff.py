"""Show how the clusters of two runs differ: which split, which merged, and which nodes moved."""

from __future__ import annotations

import argparse
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from clustrum.base.words import counted, number
from clustrum.cli.console import add_limit, say, say_section
from clustrum.cli.tracking import RUNS_HELP, take_store
from clustrum.drawing.style import shorten
from clustrum.plugin.scoring import scores
from clustrum.report.labels import headline, node_noun, setting
from clustrum.runs.result import Result
from clustrum.store.opening import open_run

if TYPE_CHECKING:
    import polars as pl

    from clustrum.report.changes import Changes

NAMES_A_LINE = 6


def main(arguments: list[str]) -> None:
    """Print what differs between two runs."""
    parser = argparse.ArgumentParser("clustrum diff", description=__doc__, epilog=RUNS_HELP)
    parser.add_argument("first", metavar="A", help="a run, a review, or a sweep for its best run")
    parser.add_argument("second", metavar="B")
    add_limit(parser, 10)
    arguments, store = take_store(arguments)
    options = parser.parse_args(arguments)
    first, second = open_run(options.first, store), open_run(options.second, store)

    from clustrum.report.changes import compare_runs, in_sentences

    changes = compare_runs(first, second)
    _say_runs(first, second)
    if sentences := in_sentences(first, second, changes, options.limit):
        say("\n" + "\n".join(sentences))
    _say_changes(changes, node_noun(first.params), options.limit)


def _say_runs(first: Result, second: Result) -> None:
    for letter, run, other in (("A", first, second), ("B", second, first)):
        own = [setting(key, value) for key, value in run.params.items() if other.params.get(key) != value]
        say(f"{letter}: {headline(run)}  {' '.join(own)}".rstrip(), "bold")
        for flag in run.record.flags.values():
            say(f"   {flag}", "yellow")
    same_graph = first.record.digests.get("graph") == second.record.digests.get("graph")
    comparable = [
        f"{name} {number(first.metrics[name])} → {number(second.metrics[name])}"
        for name, score in scores().items()
        if score.better and name in first.metrics and name in second.metrics
        if same_graph or not score.depends_on_graph
    ]
    if comparable:
        say(", ".join(comparable), "dim")
    if not same_graph:
        say("The graphs differ, so scores that depend on the graph cannot be compared.", "dim")


def _say_changes(changes: Changes, noun: str, limit: int | None) -> None:
    nodes, splits, merges = changes.nodes, changes.splits, changes.merges
    moved, shared = nodes.filter("moved"), nodes.drop_nulls()
    a, b = _titles("A", changes.names_a), _titles("B", changes.names_b)
    if splits or merges or len(moved):
        say(
            f"\nOf {counted(len(shared), noun)} in both runs, {len(moved):,} moved. Clusters: "
            f"{len(changes.kept):,} kept, {len(splits):,} split, {len(merges):,} formed by merging."
        )
    else:
        say(f"\nThe {counted(len(shared), noun)} in both runs are clustered alike.")
    say_section("Split", splits, lambda parts: _branches(f"{a[parts['a'][0]]} into", parts, "b", b, limit), limit)
    say_section("Merged", merges, lambda parts: _branches(f"{b[parts['b'][0]]} from", parts, "a", a, limit), limit)
    routes = sorted(moved.group_by("a", "b", maintain_order=True).agg("node").rows(), key=lambda route: -len(route[2]))
    say_section("Moved", routes, lambda route: f"{a[route[0]]} → {b[route[1]]}\n    {_names(route[2], limit)}", limit)
    for letter, other in (("A", "b"), ("B", "a")):
        if only := nodes.filter(nodes[other].is_null())["node"].to_list():
            say_section(f"Only in {letter}", [only], lambda names: _names(names, limit), limit)


def _titles(letter: str, names: Mapping[int, str]) -> dict[int, str]:
    return {cluster: f"{letter}{cluster} ({shorten(name, 60)})" for cluster, name in names.items()} | {-1: "noise"}


def _branches(stem: str, parts: pl.DataFrame, side: str, names: Mapping[int, str], limit: int | None) -> str:
    lines = [f"{count:>7,}  {names[cluster]}" for cluster, count in parts.select(side, "nodes").rows()]
    shown = lines[: limit and NAMES_A_LINE]
    return "\n".join([stem, *shown, *([f"{'':9}and {len(lines) - len(shown):,} more"] if shown != lines else [])])


def _names(names: Sequence[str], limit: int | None) -> str:
    shown = [shorten(name, 80) for name in names[: limit and NAMES_A_LINE]]
    return "; ".join(shown) + (f"; and {len(names) - len(shown):,} more" if len(shown) < len(names) else "")
