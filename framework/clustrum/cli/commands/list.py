"""List the components and recipes, or show one component's parameters, needs and citation."""

import argparse

from rich.table import Table

from clustrum.base.errors import PluginError, unknown
from clustrum.cli.console import complain, console, say
from clustrum.config.recipes import recipes, summary_of
from clustrum.plugin.catalogue import HEADINGS, facts, parameter_rows
from clustrum.plugin.registry import Entry, registry


def main(arguments: list[str]) -> None:
    """Print the listing."""
    parser = argparse.ArgumentParser("clustrum list", description=__doc__)
    parser.add_argument("name", nargs="?", help="a component or a recipe")
    name = parser.parse_args(arguments).name
    entries = [entry for kind in HEADINGS for entry in registry().entries(kind)]
    if name is None:
        _show_all()
    elif name not in (known := {entry.component.name for entry in entries} | recipes().keys()):
        _show_problems()
        raise unknown("component", name, known)
    for entry in (entry for entry in entries if entry.component.name == name):
        _show_one(entry)
    if name in recipes():
        say(f"experiment={name}", "bold")
        say(recipes()[name].read_text(encoding="utf-8"))


def _show_all() -> None:
    for kind, heading in HEADINGS.items():
        entries = registry().entries(kind)
        rows = [(e.component.name, f"{e.package} {e.version}", e.component.help().partition("\n")[0]) for e in entries]
        _show_rows(heading, rows)
    _show_rows("Recipes (experiment=NAME)", [(name, summary_of(file)) for name, file in recipes().items()])
    say("For parameters and citations: clustrum list NAME", "dim")
    _show_problems()


def _show_one(entry: Entry) -> None:
    component = entry.component
    say(f"{component.name}: {component.kind} of {entry.package} {entry.version}", "bold")
    say(f"\n{component.help()}\n")
    rows = [
        (f"{key}={default}", f"{text} ({allowed})".strip()) for key, default, allowed, text in parameter_rows(component)
    ]
    _show_rows("Parameters", rows)
    for label, fact in facts(component).items():
        say(f"{label}: {fact}")
    say("")


def _show_rows(heading: str, rows: list) -> None:
    if rows:
        say(heading, "bold")
        table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
        table.add_column(style="cyan", min_width=22, overflow="fold")
        for row in rows:
            table.add_row(*row)
        console.print(table)
        say("")


def _show_problems() -> None:
    for plugin, why in registry().broken.items():
        complain(f"The plugin {plugin} failed to load. {why}", "yellow")
    for kind in HEADINGS:
        for name in registry().names(kind):
            try:
                registry().find(kind, name)
            except PluginError as clash:
                complain(clash)
