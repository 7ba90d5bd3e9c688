"""Filling the templates. Everything is escaped, and a page may load nothing and run no script but its own."""

import base64
import hashlib
import time
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from clustrum.base.secrets import conceal
from clustrum.base.words import counted, number
from clustrum.drawing.style import cluster_colour, shorten
from clustrum.report.labels import finding_key, setting

_SCRIPTS = ["dom", "address", "tables", "model", "search", "gestures", "colours", "map"]
_SCRIPTS += ["views", "explorer", "print", "page"]


def render(template: str, without_folders: Callable[[str], str], /, **content: Any) -> str:
    """Return a page. Every text in it passes through `without_folders`."""
    return _environment(lambda text: without_folders(conceal(text))).get_template(template).render(content)


def _environment(shareable: Callable[[str], str]) -> Environment:
    environment = Environment(
        loader=PackageLoader("clustrum.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: shareable(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    environment.filters |= {
        "cut": lambda text, length: shorten(shareable(text), length),
        "number": number,
        "counted": counted,
        "colour": cluster_colour,
        "finding_key": finding_key,
        "words": lambda name: name.replace("_", " "),
        "day": lambda seconds: time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds)),
    }
    folder = files("clustrum.report") / "templates"
    script = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    environment.globals |= {
        "setting": setting,
        "style": Markup("".join((folder / name).read_text("utf-8") for name in ("style.css", "print.css"))),
        "script": Markup(script),
        "script_digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return environment
