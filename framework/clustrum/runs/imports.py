"""The versions of all that a process has imported, so that another environment can be made like it."""

import re
import sys
from functools import cache
from pathlib import Path

_INSTALLED = re.compile(r"(.+)-([^-]+)\.dist-info")


def imported_versions() -> dict[str, str]:
    """Return the version of each installed package that has a module loaded, by the name that pip takes."""
    loaded = sorted(sys.modules.keys() & _owners().keys())
    return dict(sorted(package for module in loaded for package in _owners()[module]))


def installed_versions() -> dict[str, str]:
    """Return the same for every package."""
    return dict(package for packages in _owners().values() for package in packages)


@cache
def _owners() -> dict[str, list[tuple[str, str]]]:
    """`importlib.metadata.packages_distributions` takes a second, as it makes a path of every file."""
    owners: dict[str, list[tuple[str, str]]] = {}
    for listed in (each for folder in dict.fromkeys(sys.path) for each in Path(folder).glob("*.dist-info/RECORD")):
        if named := _INSTALLED.fullmatch(listed.parent.name):
            for module in set(re.findall(rb"\n(\w+)(?:/|\.py,|\.[\w.-]*(?:so|pyd),)", b"\n" + listed.read_bytes())):
                owners.setdefault(module.decode(), []).append((named[1].replace("_", "-").lower(), named[2]))
    return owners
