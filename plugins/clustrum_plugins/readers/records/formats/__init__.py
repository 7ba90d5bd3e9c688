"""Reading a file in the format that it shows. Each module here reads one format into a Batch."""

import re
from collections.abc import Collection
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from clustrum.helpers import abridged
from clustrum_plugins.readers.records.batch import Batch
from clustrum_plugins.readers.records.dialects import header_names, plain
from clustrum_plugins.readers.records.export_dates import day_in_header
from clustrum_plugins.readers.signatures import OTHER, signed_format
from clustrum_plugins.tables import OtherContentError, Part, parts_of, read_parquet, require_room_to_read

_HEADER_BYTES = 2**12
_BYTES_A_BYTE = 6  # of memory, at the peak of reading


def read_file(path: Path, wanted: Collection[str], encoding: str | None = None) -> list[tuple[Path, Batch]]:
    """Read a file, or each member of an archive and sheet of a workbook that holds records.

    `wanted` names columns or tags to keep besides those of the usual fields.
    """
    read: dict[Path, Batch] = {}
    refused: dict[Path, OtherContentError] = {}
    for part in parts_of(path):
        try:
            read[part.path] = _read_part(part, wanted, encoding)
        except OtherContentError as error:
            refused[part.path] = error
    if not read:
        raise next(iter(refused.values()), not_records(path, "It is empty."))
    kept = _holding_records(read, wanted) if len(read) > 1 else list(read)
    if others := [place.name for place in (*read, *refused) if place not in kept]:
        left_out = f"{path.name}: left out, as no records were found in them: {abridged(others, 8)}."
        read[kept[0]] = replace(read[kept[0]], warnings=(*read[kept[0]].warnings, left_out))
    return [(place, read[place]) for place in kept]


def _read_part(part: Part, wanted: Collection[str], encoding: str | None) -> Batch:
    require_room_to_read(part.path, _BYTES_A_BYTE * len(part.content))
    if part.is_parquet:
        frame = read_parquet(part.path, part.content)
        return import_module(f"{__name__}.frames").from_polars(frame, wanted, "Parquet")
    content, notes = part.text(encoding)
    batch = import_module(f"{__name__}.{_module_for(part.path, content)}").read(part.path, content, wanted)
    return replace(batch, notes=(*notes, *batch.notes), exported=day_in_header(content))


def _holding_records(read: dict[Path, Batch], wanted: Collection[str]) -> list[Path]:
    """Tell records from the notes and tallies beside them: by a database's layout, titles, or the fullest headings."""
    names = header_names() | set(map(plain, wanted))
    known = {place: names & set(map(plain, batch.cells.columns)) for place, batch in read.items() if len(batch.cells)}
    fullest = max(known.values(), key=len, default=frozenset[str]())

    def holds_records(batch: Batch, headings: frozenset[str]) -> bool:
        titled = len(headings) > 1 and not headings.isdisjoint(map(plain, batch.dialect.fields.get("title", ())))
        return bool(batch.dialect.source) or not batch.is_table or titled or headings == fullest

    return [place for place, headings in known.items() if holds_records(read[place], headings)] or list(read)


def _module_for(path: Path, content: bytes) -> str:
    if (name := signed_format(content, _has_header(content[:_HEADER_BYTES]))) == OTHER:
        raise not_records(path)
    return name or "table"


def _has_header(start: bytes) -> bool:
    """Whether the first line names several fields."""
    names = re.split(r"[\t;,]", start.partition(b"\n")[0].decode(errors="ignore"))
    return sum(plain(name) in header_names() for name in names) > 1


def not_records(path: Path, hint: str = "") -> OtherContentError:
    """Return the error for a file that holds something else."""
    hint = hint or "If it is a graph, add dataset=edges; if points or distances, dataset=points or dataset=distances."
    return OtherContentError(
        f"{path} holds no records that Clustrum knows (Web of Science, RIS, BibTeX, PubMed, JSON, or a table with a "
        f"header such as id,keywords).\n{hint}"
    )
