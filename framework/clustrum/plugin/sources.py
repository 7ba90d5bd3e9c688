"""A digest of the code behind a component, so that an edit counts even if no version number changes."""

import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from clustrum.base.files import digest_files, digest_of

_CODE_SUFFIXES = (".py", ".so", ".pyd", ".toml")
_IMPORT = re.compile(r"^\s*(?:from|import) (\w+(?:, *\w+)*)", re.MULTILINE)  # inside functions too


def digest_source(component: type, *, is_registered: bool) -> str:
    """Cover the class's whole package; or its file and what that imports from beside it; or, in a script, itself.

    A registered class is loaded once in a process, whereas a notebook may load any other again.
    """
    module = sys.modules.get(component.__module__.partition(".")[0])
    if component.__module__ == "__main__" or not getattr(module, "__spec__", None):
        return digest_of(list(_defined_here(component, component.__module__, set())))
    return _digest_module(module) if is_registered else _digest_module.__wrapped__(module)


@cache
def _digest_module(module: Any) -> str:
    files: set[Path] = set()
    for place in getattr(module, "__path__", None) or [module.__file__]:
        _gather(Path(place), files)
    return digest_files(files)


def _gather(place: Path, files: set[Path]) -> None:
    if place.is_dir():
        files.update(file for file in place.rglob("*") if file.suffix in _CODE_SUFFIXES and file.is_file())
    elif place.is_file() and place not in files:
        files.add(place)
        if place.suffix != ".py" or place.parent.name == "site-packages":  # whose other modules are libraries
            return
        for statement in _IMPORT.findall(place.read_text(encoding="utf-8", errors="replace")):
            for name in re.findall(r"\w+", statement):
                beside = place.with_name(name)
                _gather(beside if beside.is_dir() else beside.with_suffix(".py"), files)


def _defined_here(value: Any, module: str, seen: set[int]) -> Iterator[Any]:
    """Yield the code and constants that a value of a script or a notebook uses, whatever else the script holds."""
    value = inspect.unwrap(value) if callable(value) else value
    if isinstance(value, str | bytes | int | float | tuple):
        yield value
    elif id(value) not in seen and getattr(value, "__module__", None) == module:
        seen.add(id(value))
        if isinstance(value, type):
            used = [*value.__bases__, *(item for name, item in vars(value).items() if not name.startswith("__"))]
        elif isinstance(value, FunctionType):
            codes = list(_codes(value.__code__))
            yield [(code.co_code, code.co_names) for code in codes]
            used = [value.__defaults__, *(constant for code in codes for constant in code.co_consts)]
            used += [value.__globals__.get(name) for code in codes for name in code.co_names]
        else:
            used = []
        for item in used:
            yield from _defined_here(item, module, seen)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)
