"""The user's own names for themes."""

from collections.abc import Mapping

from clustrum import UserError
from clustrum.helpers import unknown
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
    known = {name.casefold(): number for number, name in reversed(list(names.items()))} | {each: each for each in names}
    changed: dict[str, str] = {}
    for row, (theme, name) in enumerate(table.cells.select(old, new).iter_rows()):
        if name is None:
            continue
        if (number := known.get((theme or "").casefold())) is None:
            raise UserError(f"{table.where(row)}: {unknown('theme', theme or '', [*names, *names.values()])}")
        if changed.setdefault(number, " ".join(name.split())) != " ".join(name.split()):
            raise UserError(f"{table.where(row)}: theme {number} has been renamed already. Keep one name.")
    return {**names, **changed}
