"""Keeping the folders of the user's machine out of a page, which is made to be passed on."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePath

from clustrum.base.files import from_home
from clustrum.plugin.registry import KINDS, components
from clustrum.runs.job import shortcuts
from clustrum.runs.record import Record

_START = r"(?<![\w./\\~-])"  # not inside a word, a URL or a longer path
_SLASH = r"[/\\]"


def folder_remover(records: Sequence[Record], folder: Path) -> Callable[[str], str]:
    """Return a function that cuts each path in a text down to its last name.

    Paths are known by how they start, since a folder's name may hold a space and a keyword may hold a slash: as one of
    the records' files does, or the working folder, the page's `folder`, the home folder or Python's own.
    """
    typed = _typed_paths(records)
    working = {Path(record.working_folder) for record in records}
    places = {start / from_home(path) for start in working for path in typed} | {folder.absolute()}
    places |= {place.resolve() for place in places}
    around = {*working, *(place.parent for place in places), from_home("~"), Path(sys.prefix), Path(sys.base_prefix)}
    absolute = {str(each) for place in around for each in (place, *place.parents) if each.name}
    relative = {str(parent) for path in typed if (parent := PurePath(path).parent).name} - absolute
    names = _short_names(typed)
    pattern = re.compile(
        rf"{_START}(?:(?P<whole>{_either(names)})(?![\w/\\-]|\.\w)"
        rf"|(?:{_either(absolute)}){_SLASH}(?:[^\s/\\,;'\"]+{_SLASH})*"
        rf"|(?:{_either(relative)}){_SLASH}(?=\S*\.\w))"
    )
    return lambda text: pattern.sub(lambda found: names.get(found["whole"], ""), text)


def _typed_paths(records: Iterable[Record]) -> set[str]:
    """Return the values of file parameters, and any other that is an absolute path, if they name a folder."""
    declared = {
        f"{component.key_prefix()}.{name}"
        for kind in KINDS
        for component in components(kind)
        for name, parameter in component.parameters().items()
        if parameter.file
    }
    declared |= shortcuts().keys()
    return {
        path
        for record in records
        for key, value in record.params.items()
        for path in (value if isinstance(value, list) else [value])
        if isinstance(path, str) and PurePath(path).name not in ("", path)
        if key in declared or from_home(path).is_absolute()
    }


def _short_names(paths: Iterable[str]) -> dict[str, str]:
    """Map each path to its last name. Files of one name in different folders are numbered, so as not to read alike."""
    namesakes = defaultdict(list)
    for path in sorted(paths):
        namesakes[PurePath(path).name].append(path)
    return {
        path: f"{name} ({number})" if len(alike) > 1 else name
        for name, alike in namesakes.items()
        for number, path in enumerate(alike, 1)
    }


def _either(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
