"""Joining the page's ES modules into one script, since a file that is opened offline cannot import another."""

import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


@cache
def bundle(entry: str) -> str:
    """Return a module after all that it imports. Each keeps its own scope, and has only named imports and exports."""
    scripts: dict[str, str] = {}

    def add(name: str) -> None:
        source = (files("clustrum.report") / "script" / f"{name}.js").read_text("utf-8")
        for _, imported in _IMPORT.findall(source):
            if imported not in scripts:
                add(imported)
        body = _EXPORT.sub("", _IMPORT.sub(r"const \1 = modules.\2;", source))
        scripts[name] = f"modules.{name} = (() => {{\n{body}return {{ {', '.join(_EXPORT.findall(source))} }};\n}})();"

    add(entry)
    return "\n".join(["const modules = {};", *scripts.values()])
