"""The words for a component that has none of its own for a methods section."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

_ROLES = {
    "dataset": "The data were loaded with {}.",
    "graph": "A graph was built with {}.",
    "clusterer": "The graph was clustered with {}.",
    "metric": "",  # one sentence names all the scores
    "analysis": "The result was analysed further with {}.",
    "comparison": "The runs were compared with {}.",
    "study": "The runs were chosen with {}.",
}


def default_methods_text(kind: str, named: str) -> str:
    """Return the sentence for a component that has none of its own, or is no longer installed."""
    return _ROLES[kind].format(named)


def default_prose_name(kind: str, name: str) -> str:
    """Return what to call a component that does not say."""
    noun = {"dataset": "loader", "graph": "builder", "clusterer": "method", "metric": "score"}.get(kind, kind)
    return f"the {name} {noun}"


def with_remarks(text: str, *remarks: str) -> str:
    """Put those of the remarks that are not empty in brackets after a text."""
    return f"{text} ({'; '.join(filter(None, remarks))})" if any(remarks) else text


def settings_in_prose(values: Mapping[str, Any]) -> str:
    """List the parameters that have a value, as in "resolution 1, max k 20"."""
    given = {name: value for name, value in values.items() if value not in (None, "", (), [], {})}
    return ", ".join(f"{name.replace('_', ' ')} {value_in_prose(value)}" for name, value in given.items())


def value_in_prose(value: Any) -> str:
    """Return a parameter's value for a reader, to whom the folders of the user's machine mean nothing."""
    if hasattr(value, "in_prose"):  # a wrapped component
        return value.in_prose(settings_in_prose(value.values()))
    if isinstance(value, Mapping):
        return ", ".join(f"{key}: {value_in_prose(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return " + ".join(map(value_in_prose, value))
    if isinstance(value, bool) or value is None:
        return {True: "on", False: "off", None: "unset"}[value]
    if isinstance(value, str) and (value.startswith(("/", "~", ".")) or PurePath(value).suffix[1:].isalnum()):
        return PurePath(value).name or value
    return f"{value:g}" if isinstance(value, float) else str(value)
