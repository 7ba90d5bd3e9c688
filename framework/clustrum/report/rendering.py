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
from clustrum.report.bundling import bundle
from clustrum.report.labels import exhibit_heading, finding_key, setting
from clustrum.report.tables import as_in_a_table


def render(template: str, without_folders: Callable[[str], str], /, *, script: str = "page", **content: Any) -> str:
    """Return a page that runs the module `script`. Every text in it passes through `without_folders`."""
    digest = base64.b64encode(hashlib.sha256(bundle(script).encode()).digest()).decode()
    page = _environment(lambda text: without_folders(conceal(text))).get_template(template)
    return page.render(content, script=Markup(bundle(script)), script_digest=digest)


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
        "as_in_a_table": as_in_a_table,
        "counted": counted,
        "colour": cluster_colour,
        "finding_key": finding_key,
        "exhibit_heading": exhibit_heading,
        "words": lambda name: name.replace("_", " "),
        "day": lambda seconds: time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds)),
    }
    folder = files("clustrum.report") / "templates"
    environment.globals |= {
        "setting": setting,
        "style": Markup(
            "".join(
                (folder / name).read_text("utf-8") for name in ("style.css", "chapters.css", "app.css", "print.css")
            )
        ),
    }
    return environment
