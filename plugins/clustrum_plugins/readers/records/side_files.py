"""A list of ids, a thesaurus or labels beside the exports: checked first, and never read as records."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import polars as pl

from clustrum import UserError
from clustrum.helpers import abridged, from_home
from clustrum_plugins.corpus import is_replacement, read_rules, shared_thesaurus
from clustrum_plugins.readers.records.decisions import read_decisions
from clustrum_plugins.readers.records.filters import Filters
from clustrum_plugins.readers.records.id_list import is_id_list, is_list_heading, read_id_list
from clustrum_plugins.readers.signatures import signed_format
from clustrum_plugins.tables import XLS, ZIP, check_labels, find_layout, named_file, read_bytes, table_text, to_utf8

_START_BYTES, _SMALL_WORKBOOK = 2**12, 2**17


def check_side_files(filters: Filters, labels: str | None, encoding: str | None) -> None:
    """Refuse a wrong path or heading now, since reading the exports may take minutes."""
    if filters.exclude_ids:
        read_id_list(filters.exclude_ids, encoding)
    if filters.decisions:
        read_decisions(filters.decisions, encoding)
    if filters.thesaurus:
        read_rules(named_file("dataset.thesaurus", filters.thesaurus))
    if labels:
        check_labels(labels, encoding)


def without_own_columns(filters: Filters, encoding: str | None) -> dict[str, pl.DataFrame]:
    """Return what is read of the decisions, the list of exclusions and the thesaurus, by their parameters."""
    tables = shared_thesaurus(filters.thesaurus)
    if filters.decisions:
        kept = pl.when(pl.col("theme").is_null()).then(pl.lit("no"))  # else the row would say nothing
        tables["decisions"] = read_decisions(filters.decisions, encoding).with_columns(
            pl.col("exclude").fill_null(kept)
        )
    if filters.exclude_ids:
        tables["exclude_ids"] = read_id_list(filters.exclude_ids, encoding)
    return tables


def exports_among(
    paths: list[Path], typed: Collection[str], named: Collection[str | None]
) -> tuple[list[Path], list[str]]:
    """Return the files to read as records, and a warning about those that only look like side files.

    `typed` are the user's arguments, which are believed; `named` are the files that parameters name.
    """
    known, believed = ({from_home(name).resolve() for name in names if name} for names in (named, typed))
    paths = [path for path in paths if path.resolve() not in known] or paths
    others = [path for path in paths if len(paths) > 1 and path.resolve() not in believed and _is_side_file(path)]
    if not 0 < len(others) < len(paths):
        return paths, []
    warning = (
        f"Not read, as they look like a thesaurus or a list of ids: {abridged([path.name for path in others], 8)}. "
        "Give such a file as decisions, dataset.thesaurus or dataset.exclude_ids; if it holds records, name it after "
        "the folder."
    )
    return [path for path in paths if path not in others], [warning]


def _is_side_file(path: Path) -> bool:
    with suppress(UserError):  # the reader will name the fault
        start = read_bytes(path, _START_BYTES)
        if start.startswith((ZIP, XLS)) and path.stat().st_size < _SMALL_WORKBOOK:
            start = table_text(path)[:_START_BYTES]
        content = to_utf8(start, path, "latin_1")[0]
        if signed_format(content):
            return False
        text = content.decode()
        whole_lines = text if len(start) < _START_BYTES else text.rpartition("\n")[0]
        if rows := [row.cells for row in find_layout(whole_lines, known=is_list_heading).rows]:
            return (len(rows[0]) <= 3 and any(map(is_replacement, rows[0]))) or is_id_list(rows)
    return False
