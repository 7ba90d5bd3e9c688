"""Describing components from their declarations, for the listing and the reference manual."""

import json
from typing import Any

from clustrum.plugin.parameters import Parameter

HEADINGS = {
    "dataset": "Datasets (dataset=NAME)",
    "graph": "Graph builders (graph=NAME)",
    "clusterer": "Clusterers (clusterer=NAME)",
    "metric": "Metrics (metrics=[NAME])",
    "analysis": "Analyses (analyses=[NAME])",
    "comparison": "Comparisons (after every sweep)",
    "study": "Studies (study=NAME)",
    "command": "Commands (clustrum NAME)",
}
_NEEDS = {"documents": "records", "incidence": "a graph of terms", "reference": "reference labels"}


def parameter_rows(component: type[Any]) -> list[tuple[str, str, str, str]]:
    """Return each parameter's key, default, allowed values and help."""
    return [
        (f"{component.key_prefix()}.{name}", _as_typed(declared.default), declared.expected, _help(declared))
        for name, declared in component.parameters().items()
    ]


def facts(component: type[Any]) -> dict[str, str]:
    """Return what else a component declares, by label."""
    granularity, shortcut = getattr(component, "granularity", None), getattr(component, "shortcut", None)
    typed = shortcut if component.kind in ("dataset", "study") else component.name
    declared = {
        "Holds": getattr(component, "holds", None),
        "Default graph": getattr(component, "default_graph", None),
        "Takes": ", ".join(getattr(component, "reads", ())),
        "Uses": getattr(component, "uses", None),
        "Ignores": "weights" if getattr(component, "ignores_weights", False) else None,
        "Needs": ", ".join(_NEEDS.get(need, need) for need in component.needs),
        "match_k sets": granularity and granularity.parameter,
        "Better": getattr(component, "better", None),
        "Shortcut": shortcut and f"{typed}=VALUE sets {shortcut}",
        "Citation": component.citation,
    }
    return {label: str(fact) for label, fact in declared.items() if fact}


def _as_typed(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{','.join(map(_as_typed, value))}]"
    return value if isinstance(value, str) and value else json.dumps(value, default=repr)


def _help(declared: Parameter) -> str:
    if isinstance(declared.tune, tuple):
        return f"{declared.help} Tuned over {', '.join(map(_as_typed, declared.tune))}."
    return f"{declared.help} Tuned from {declared.tune}." if declared.tune else declared.help
