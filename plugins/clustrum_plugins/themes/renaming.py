"""A user's own names for themes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from clustrum import UserError
from clustrum_plugins.tables import Table, find_heading, named_file, plain, read_table
from clustrum_plugins.themes.tables import COLUMNS, LIST_MARK

LEAST_KEPT = 2 / 3  # of a theme's number of papers; with fewer it has split, or was a merger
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


def read_columns(file: str) -> pl.DataFrame:
    """Return the columns of a file of names that are read."""
    table, old, new = read_names(file)
    return table.cells.select(
        name for name in table.cells.columns if name in (old, new, "papers", "terms", "typical_papers")
    )


def new_names(groups: Mapping[str, Known], file: str) -> dict[str, str]:
    """Return the names that a file gives to themes ("3") and sub-themes ("3a").

    A row names its theme by number or by the name that it was given. Numbers change with the data, so in an edited
    copy of themes.csv a name follows the row's typical papers instead.
    """
    table, old, new = read_names(file)
    level = {number: each for number, each in groups.items() if number.isdigit() != (plain(old) == "subtheme")}
    rows = [(place, row) for place, row in enumerate(table.cells.iter_rows(named=True)) if row[new]]
    changed: dict[str, str] = {}
    for place, row in sorted(rows, key=lambda entry: _is_unedited(entry[1][new], entry[1])):
        name = " ".join(row[new].split())
        if row.get("typical_papers"):
            number = _holder(row, level)
            why = f"The papers of “{name}” no longer form one theme. Delete its row, or name the themes that they form."
        else:
            number, why = _find(row[old] or "", groups), f"Unknown theme '{row[old] or ''}'."
        if _is_unedited(name, row) and (number is None or number in changed):
            continue  # that name was ours, and its papers now have another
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


def _terms(row: Mapping[str, str | None]) -> set[str]:
    return {each.rpartition(" ")[0].lstrip("'").casefold() for each in (row.get("terms") or "").split("; ")} - {""}


def _is_unedited(name: str, row: Mapping[str, str | None]) -> bool:
    """A name that we gave is made of its row's terms, as they are spelt there."""
    return all(f"; {phrase} " in f"; {row.get('terms')}" for phrase in name.removeprefix("mixed: ").split(", ")[:2])


def _holder(row: Mapping[str, Any], groups: Mapping[str, Known]) -> str | None:
    """Return the group that holds most of a row's typical papers, unless it is about something else or only a part."""
    listed = {each.lstrip("'") for each in row["typical_papers"].split(LIST_MARK)}  # less a spreadsheet's guard
    votes = Counter({number: len(listed & set(each.papers)) for number, each in groups.items()})
    for number, count in votes.most_common(1):
        group, papers = groups[number], row.get("papers") or ""
        is_alike = not _terms(row) or not _terms(row).isdisjoint(term.casefold() for term in group.terms)
        is_whole = not papers.isdigit() or len(group.papers) >= LEAST_KEPT * int(papers)
        if 2 * count > len(listed) and is_alike and is_whole:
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
