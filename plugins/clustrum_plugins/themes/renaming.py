"""A user's own names for themes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clustrum import UserError
from clustrum_plugins.themes.tables import COLUMNS, LIST_MARK
from clustrum_plugins.toolkit.tables.delimited import Table, read_table
from clustrum_plugins.toolkit.tables.headings import find_heading, plain
from clustrum_plugins.toolkit.tables.text import named_file

_NUMBERS = ("subtheme", "theme", "cluster")
_NEW_NAMES = ("newname", "rename", "renameto", "renamed", "myname", "newlabel")


@dataclass(frozen=True)
class Known:
    """What a file may know a theme or a sub-theme by: its name, its terms, and its papers as tables list them."""

    name: str
    terms: Sequence[str] = ()
    papers: Sequence[str] = ()


def read_names(file: str) -> tuple[Table, str, str]:
    """Return a file of names, and its headings for the themes and for their new names."""
    path = named_file("analysis.themes.names", file)
    table = read_table(path, known=lambda heading: plain(heading) in (*_NUMBERS, *_NEW_NAMES, "name"))
    new = find_heading(table.cells.columns, [*_NEW_NAMES, "name"])
    old = find_heading(set(table.cells.columns) - {new}, [*_NUMBERS, "name"])
    if old is None or new is None:
        raise UserError(f"{path} renames no themes. Its first line must name two columns, 'theme' and 'name'.")
    return table, old, new


def new_names(groups: Mapping[str, Known], file: str) -> dict[str, str]:
    """Return the names that a file gives to themes ("3") and sub-themes ("3a").

    A row names its theme by number or by the name that it was given. Numbers change with the data, so in an edited
    copy of themes.csv a name follows the row's typical papers instead.
    """
    table, old, new = read_names(file)
    typical, terms = (find_heading(table.cells.columns, [name]) for name in ("typicalpapers", "terms"))
    level = {number: each for number, each in groups.items() if number.isdigit() != (plain(old) == "subtheme")}
    changed: dict[str, str] = {}
    for place, row in enumerate(table.cells.iter_rows(named=True)):
        if row[new] is None:
            continue
        name = " ".join(row[new].split())
        if typical and row[typical]:
            number = _holder(row[typical], row[terms] if terms else None, level)
            why = f"The papers of “{name}” no longer form a theme, so delete its row."
        else:
            number = _find(row[old] or "", groups)
            why = f"Unknown theme '{row[old] or ''}'."
        if number is None:
            themes = "; ".join(f"{number} “{each.name}”" for number, each in groups.items() if number.isdigit())
            raise UserError(f"{table.where(place)}: {why} The themes are now: {themes}.")
        if changed.setdefault(number, name) != name:
            raise UserError(
                f"{table.where(place)}: theme {number} has been renamed already, to “{changed[number]}”. Keep one name."
            )
    unread = [column.name for column in table.cells.drop(old, new) if column.count() and column.name not in COLUMNS]
    if unread and all(groups[number].name == name for number, name in changed.items()):
        raise UserError(f"{table.path} changes no name. If '{unread[0]}' has the new names, head it 'new name'.")
    return changed


def _holder(papers: str, terms: str | None, groups: Mapping[str, Known]) -> str | None:
    """Return the group that holds most of the listed papers, unless it is now about something else."""
    listed = [each.lstrip("'") for each in papers.split(LIST_MARK)]  # a spreadsheet's guard against formulas
    votes = Counter({number: len(set(listed) & set(each.papers)) for number, each in groups.items()})
    for number, count in votes.most_common(1):
        earlier = {each.rpartition(" ")[0].lstrip("'").casefold() for each in (terms or "").split("; ")} - {""}
        is_alike = not earlier or not earlier.isdisjoint(term.casefold() for term in groups[number].terms)
        if 2 * count > len(set(listed)) and is_alike:
            return number
    return None


def _find(theme: str, groups: Mapping[str, Known]) -> str | None:
    """A small change of the corpus may reorder a name's phrases or replace one, so two in common are enough."""
    if theme.casefold() in groups:
        return theme.casefold()
    asked, own = _phrases(theme), {number: _phrases(each.name) for number, each in groups.items()}
    found = [number for number in own if own[number] == asked] or [n for n in own if len(own[n] & asked) > 1]
    found = [number for number in found if number.isdigit()] or found  # a theme before its parts
    return found[0] if len(found) == 1 else None


def _phrases(name: str) -> set[str]:
    return {phrase.strip() for phrase in name.casefold().split(",")}
