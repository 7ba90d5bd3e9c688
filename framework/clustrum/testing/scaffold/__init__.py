"""Writing a new plugin package from the templates beside this file."""

import re
from pathlib import Path
from string import Template

from clustrum.base.errors import UserError
from clustrum.plugin.registry import registry

# For each kind, the overrides that try the new component.
USAGE = {
    "clusterer": "-m clusterer=$name,leiden",
    "dataset": "dataset=$name",
    "graph": "graph=$name",
    "metric": "metrics=[$name,modularity]",
    "analysis": "analyses=[$name]",
    "study": "study=$name",
}
_READ_AS_VALUES = ("null", "none", "true", "false", "nan", "inf")  # on the command line
_TEMPLATES = Path(__file__).parent / "templates"


def write_plugin(name: str, kind: str, parent: Path) -> str:
    """Write the package into `parent/name`, and return the command that tries it."""
    if not re.fullmatch(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*", name) or name in _READ_AS_VALUES:
        raise UserError(f"'{name}' cannot name a plugin. Use lower-case letters, digits and _, as in my_method.")
    if name in registry().names(kind):
        raise UserError(f"There is a {kind} called {name} already. Choose another name.")
    folder = parent / name
    if folder.exists():
        raise UserError(f"{folder} exists already. Choose another name, or move it.")
    words = re.split("[_-]", name)
    names = {
        "name": name,
        "kind": kind,
        "module": "_".join(["clustrum", *words]),
        "Class": "".join(map(str.title, words)),
    }
    names["command"] = "clustrum " + Template(USAGE[kind]).substitute(names)
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"src/{names['module']}/__init__.py": f"{kind}.py",
        f"tests/test_{names['module']}.py": "test.py",
    }
    for path, template in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        text = Template((_TEMPLATES / f"{template}.in").read_text(encoding="utf-8")).substitute(names)
        (folder / path).write_text(text, encoding="utf-8")
    return names["command"]
