"""Write docs/reference.md from the components' declarations: `python docs/make_reference.py`."""

import importlib
import inspect
from pathlib import Path

import clustrum
from clustrum.config.recipes import recipes, summary_of
from clustrum.plugin.catalogue import HEADINGS, facts, parameter_rows
from clustrum.plugin.registry import registry


def reference() -> str:
    """Return the page for the components that ship with Clustrum."""
    lines = ["# Component reference", "", "Written from the code by `python docs/make_reference.py`."]
    lines += ["`clustrum list NAME` shows the same, for your own plugins too."]
    for kind, heading in HEADINGS.items():
        own = [entry.component for entry in registry().entries(kind) if entry.package == "clustrum"]
        lines += ["", f"## {heading}", *(line for component in own for line in _section(component))] if own else []
    lines += ["", "## Recipes (experiment=NAME)", ""]
    lines += [f"- `{name}`: {summary_of(file)}" for name, file in recipes().items()]
    lines += ["", "## Libraries", "", "See [Libraries](libraries.md). `help(NAME)` has the rest of each description."]
    lines += [line for name in ("corpus", "evaluation", "numerics", "tables") for line in _library(name)]
    return "\n".join(lines) + "\n"


def _library(name: str) -> list[str]:
    library = importlib.import_module(f"clustrum_plugins.{name}")
    lines, values = ["", f"### {library.__name__}", ""], []
    for key in library.__all__:
        if inspect.isfunction(member := getattr(library, key)) or inspect.isclass(member):
            lines.append(f"- `{key}`: {str(inspect.getdoc(member)).splitlines()[0]}")
        else:
            values.append(f"`{key}`")
    return [*lines, "", f"Also {', '.join(values)}."]


def _section(component: type[clustrum.Component]) -> list[str]:
    lines = ["", f"### {component.name}", "", component.help()]
    if rows := parameter_rows(component):
        lines += ["", "| Parameter | Default | Values | Meaning |", "|---|---|---|---|"]
        for key, default, allowed, meaning in rows:
            cells = (f"`{key}`", f"`{default}`", allowed, meaning)
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    if declared := facts(component):
        lines += ["", *(f"- {label}: {fact}" for label, fact in declared.items())]
    return lines


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
