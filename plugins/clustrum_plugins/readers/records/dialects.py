"""The names that each source gives to the fields, from dialects.toml."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from clustrum_plugins.tables import plain as plain_heading

# Some sources use these for a field, but so do tables of edges and points.
_TOO_COMMON = {"source", "topic", "topics"}


@dataclass(frozen=True)
class Dialect:
    """One source's names for the fields. Of two sources of one paper, that of the lower `rank` is believed."""

    name: str
    source: str
    rank: int
    separator: str | None
    varying: list[str]
    signature: list[set[str]]
    fields: dict[str, list[str]]
    separators: dict[str, str]
    joined: list[str]
    last_resort: dict[str, list[str]]

    def separator_of(self, field: str) -> str | None:
        """Return what parts a field's values, or None if the cells must show it."""
        return None if field in self.varying else self.separators.get(field, self.separator)

    @property
    def names(self) -> list[str]:
        """Every name that stands for a field."""
        lists = (*self.fields.values(), *self.last_resort.values())
        return list(dict.fromkeys(name for names in lists for name in names))


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Return the form in which column names are compared. Cached, as BibTeX asks for every field of every entry."""
    return plain_heading(name) or name


@cache
def dialects() -> dict[str, Dialect]:
    """Return the dialects by name."""
    tables = tomllib.loads(files(__package__).joinpath("dialects.toml").read_text("utf-8"))
    found = {}
    for rank, (name, table) in enumerate(tables.items()):
        fields = (tables[table["also"]]["fields"] if "also" in table else {}) | table["fields"]
        signature = [set(map(plain, names)) for names in table.get("signature", [])]
        separator, varying = table.get("separator"), table.get("varying", [])
        rules = table.get("separators", {}), table.get("joined", []), table.get("last_resort", {})
        found[name] = Dialect(name, table["source"], rank, separator, varying, signature, fields, *rules)
    return found


def dialect_of(columns: Iterable[str]) -> Dialect:
    """Return the dialect whose signature a table's columns hold, or else that of any table."""
    present = set(map(plain, columns))
    signed = (each for each in dialects().values() if any(names <= present for names in each.signature))
    return next(signed, dialects()["table"])


@cache
def header_names() -> frozenset[str]:
    """Return the plain names that show a row to be a header."""
    tabular = [each for each in dialects().values() if each.signature or each.name == "table"]
    details = dialects()["details"].fields
    names = {plain(name) for each in tabular for field in each.fields.keys() - details for name in each.fields[field]}
    return frozenset(names - _TOO_COMMON)
