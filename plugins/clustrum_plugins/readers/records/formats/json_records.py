"""JSON and JSON Lines: OpenAlex, zbMATH, and any list of objects."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from clustrum import UserError
from clustrum_plugins.readers.records.batch import Batch, cut_off
from clustrum_plugins.readers.records.dialects import dialect_of, dialects, header_names, plain
from clustrum_plugins.readers.records.formats import not_records
from clustrum_plugins.readers.records.formats.openalex import abstract, flat, places, unpacked

MAX_KEYS = 2000
_HOLDERS = ("results", "result", "data", "items", "records", "works", "documents", "papers", "publications", "message")
_MADE_APART = ("references.text", "authorships.institutions")
_SPACE = re.compile(r"(?:\s|//.*)*")


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    cut: list[int] = []
    searches: dict[str, int] = {}
    objects = ((line, unpacked(record, searches)) for line, record in _objects(path, content.decode(), cut))
    batch = replace(from_objects(objects, wanted, "JSON", path), searches=searches)
    return replace(batch, warnings=(cut_off(path, cut[0]),), set_aside=1) if cut else batch


def from_objects(objects: Iterable[tuple[int, dict]], wanted: Collection[str], form: str, origin: object) -> Batch:
    """Make columns of numbered objects: their plain values, and the nested ones that stand for a field."""
    columns: dict[str, dict[int, Any]] = {}
    lines: list[int] = []
    keys: set[str] = set()
    nested = [name for each in dialects().values() for name in each.names if "." in name] + [*wanted]
    paths: dict[str, list[tuple[str, list[str]]]] = {}
    for name in dict.fromkeys(nested):
        paths.setdefault(name.split(".")[0], []).append((name, name.split(".")[1:]))
    for row, (line, record) in enumerate(objects):
        lines.append(line)
        keys.update(record)
        if len(keys) > MAX_KEYS:
            raise UserError(f"{origin}, line {line}: the records have over {MAX_KEYS:,} different keys, the limit.")
        for key, value in record.items():
            for name, found in _values(key, value, paths):
                columns.setdefault(name, {})[row] = found
    made: dict[str, pl.Series] = {}
    for name, values in columns.items():
        column = _column(name, values, len(lines))
        made.setdefault(column.name, column)  # of names that differ only by spaces, the first
    cells = pl.DataFrame(made)
    is_openalex = any(str(each).startswith("https://openalex.org/W") for each in columns.get("id", {}).values())
    dialect = dialects()["openalex"] if is_openalex else dialect_of(map(str, keys))
    return Batch(form, dialect, cells, pl.Series(lines, dtype=pl.Int64), is_table=True)


def _objects(path: Path, text: str, cut: list[int]) -> Iterator[tuple[int, dict]]:
    """Yield the records of one JSON value, or of several in a row, each with the line on which its value starts."""
    decoder, position, line, before = json.JSONDecoder(strict=False), 0, 1, 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, before = line + text.count("\n", before, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except RecursionError:
            raise UserError(f"{path}, line {line}: the JSON is nested far deeper than any record is.") from None
        except ValueError as error:
            rest = text[position:].rstrip()
            if line > 1 and "\n" not in rest and rest.count("{") > rest.count("}"):
                cut.append(line)
                return
            raise UserError(f"{path} is not valid JSON, or was cut off. {error}.") from None
        yield from ((line, record) for record in _records(path, value, line))


def _records(path: Path, value: Any, line: int, depth: int = 0) -> Iterator[dict]:
    """Find the records in a value: itself, a list of them, a page of an API's answer, or a list of pages."""
    if isinstance(value, list) and depth < 5:
        for item in value:
            yield from _records(path, item, line, depth + 1)
    elif not isinstance(value, dict):
        raise UserError(f"{path}, line {line}: a record must be a JSON object, not {json.dumps(value)[:40]}.")
    elif "nodes" in value and ("links" in value or "edges" in value):
        raise not_records(path, "It is a graph: save it as an edge list, GML or GraphML.")
    elif depth < 5 and (held := _held(value)) is not None:
        yield from _records(path, held, line, depth + 1)
    else:
        yield value


def _held(value: dict) -> Any:
    """Return what an object wraps, or None if it is a record itself."""
    if "title" in value or "keywords" in value:
        return None
    for key in _HOLDERS:
        inner = value.get(key)
        are_objects = isinstance(inner, list) and all(isinstance(item, dict) for item in inner)
        if "id" not in value and (are_objects or isinstance(inner, dict)):
            return inner
    if any(plain(key) in header_names() for key in value):
        return None
    lists = [inner for inner in value.values() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
    if len(lists) == 1:
        return lists[0]
    if value and all(isinstance(inner, dict) for inner in value.values()):
        return [{"id": key} | inner for key, inner in value.items()]
    return None


def _values(key: str, value: Any, paths: dict[str, list[tuple[str, list[str]]]]) -> Iterator[tuple[str, Any]]:
    """Yield the columns that one key of a record gives."""
    first = value[0] if isinstance(value, list) and value else value
    if value is None:
        return
    if not isinstance(first, dict):
        yield key, value
    elif key == "abstract_inverted_index":
        yield "abstract", abstract(first)
    elif key == "references" and "text" in first:  # zbMATH gives the DOI apart from the text
        yield "references.text", [_cited(each) for each in value if isinstance(each, dict)]
    elif key in ("author", "authors") and ("family" in first or "last_name" in first):  # Crossref, CSL and Lens
        yield key, [_name(each) for each in value if isinstance(each, dict)]
    elif key == "authorships":
        yield from places([each for each in flat([value]) if isinstance(each, dict)])
    if isinstance(first, dict):
        for name, steps in paths.get(key, ()):
            if name in _MADE_APART:
                continue
            found = [value]
            for step in steps:
                found = [each.get(step) for each in flat(found) if isinstance(each, dict)]
            yield name, flat(found)


def _cited(reference: dict) -> str:
    doi = reference.get("doi")
    return f"{reference.get('text') or ''}{f', DOI {doi}' if doi else ''}"


def _name(author: dict) -> str:
    parts = (author.get(key) for key in ("family", "last_name", "given", "first_name", "literal", "name"))
    return ", ".join(str(part) for part in parts if part)


def _column(name: str, values: dict[int, Any], rows: int) -> pl.Series:
    cells = map(values.get, range(rows))
    name = (_text(name) or "").lstrip("^*") or "_"
    if not any(isinstance(value, list) for value in values.values()):
        return pl.Series(name, [_text(cell) for cell in cells], pl.String)
    # Polars makes lists slowly from Python's, and quickly from text.
    joined = ["\0".join(filter(None, map(_text, flat(flat([cell]))))) or None for cell in cells]
    return pl.Series(name, joined, pl.String).str.split("\0")


def _text(value: Any) -> str | None:
    if isinstance(value, str):
        return (value if value.isascii() else value.encode(errors="replace").decode()).strip() or None
    if isinstance(value, float):
        return None if value != value else str(int(value) if value.is_integer() else value)
    return None if value is None or isinstance(value, dict | list) else str(value)
