"""The user's own names for themes."""

from collections.abc import Mapping

from clustrum import UserError
from clustrum_plugins.toolkit.tables.delimited import read_table
from clustrum_plugins.toolkit.tables.headings import find_heading
from clustrum_plugins.toolkit.tables.text import named_file

_NUMBERS = ("subtheme", "theme", "cluster")


def renamed(names: Mapping[str, str], file: str) -> dict[str, str]:
    """Return names by theme ("3") and sub-theme ("3a"), with those of a file in their place.

    A row of the file names its theme by number or by the name that it was given. Other columns are ignored, so an
    edited copy of themes.csv serves.
    """
    path = named_file("analysis.themes.names", file)
    table = read_table(path, known=lambda heading: heading.lower() in (*_NUMBERS, "name"))
    old, new = find_heading(table.cells.columns, _NUMBERS), find_heading(table.cells.columns, ["name"])
    if old is None or new is None:
        raise UserError(f"{path} renames no themes. Its first line must name two columns, 'theme' and 'name'.")
    changed: dict[str, str] = {}
    for row, (theme, name) in enumerate(table.cells.select(old, new).iter_rows()):
        if name is None:
            continue
        if (number := _find(theme or "", names)) is None:
            themes = "; ".join(f"{number} “{name}”" for number, name in names.items() if number.isdigit())
            raise UserError(f"{table.where(row)}: Unknown theme '{theme or ''}'. The themes are now: {themes}.")
        if changed.setdefault(number, " ".join(name.split())) != " ".join(name.split()):
            raise UserError(f"{table.where(row)}: theme {number} has been renamed already. Keep one name.")
    return {**names, **changed}


def _find(theme: str, names: Mapping[str, str]) -> str | None:
    """A small change of the corpus may reorder a name's phrases or replace one, so two in common are enough."""
    if theme.casefold() in names:
        return theme.casefold()
    asked, own = _phrases(theme), {number: _phrases(name) for number, name in names.items()}
    found = [number for number in own if own[number] == asked] or [n for n in own if len(own[n] & asked) > 1]
    found = [number for number in found if number.isdigit()] or found  # a theme before its parts
    return found[0] if len(found) == 1 else None


def _phrases(name: str) -> set[str]:
    return {phrase.strip() for phrase in name.casefold().split(",")}
