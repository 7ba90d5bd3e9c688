"""From files or a frame to one corpus, with an account of what was read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from clustrum import Dataset, UserError, progress
from clustrum.helpers import abridged, counted, unknown
from clustrum_plugins.corpus import cut_references, from_flat_corpus, is_flat_corpus, primary_class, stray_years
from clustrum_plugins.readers.records.batch import Batch, at_lines
from clustrum_plugins.readers.records.capitals import in_usual_case
from clustrum_plugins.readers.records.databases import OVERLAP
from clustrum_plugins.readers.records.dialects import dialects, plain
from clustrum_plugins.readers.records.duplicates import without_duplicates
from clustrum_plugins.readers.records.field_warnings import doubts, unread_cells
from clustrum_plugins.readers.records.fields import (
    FIRST_COLUMNS,
    Source,
    bare_rows,
    find_sources,
    require_few_terms,
    to_fields,
)
from clustrum_plugins.readers.records.filters import Filters
from clustrum_plugins.readers.records.formats import read_file
from clustrum_plugins.readers.records.front_matter import warned_of_front_matter, with_front_matter
from clustrum_plugins.readers.records.labelling import with_labels
from clustrum_plugins.readers.records.list_columns import numbered_columns
from clustrum_plugins.readers.records.long_form import gather_unnamed
from clustrum_plugins.readers.records.merging import (
    FILE,
    PLACE,
    RANK,
    are_settled,
    gather_rows,
    in_order,
)
from clustrum_plugins.readers.records.places import under_unified_names
from clustrum_plugins.readers.records.quirks import without_index_terms
from clustrum_plugins.readers.records.retractions import warned_of_retractions, with_retracted
from clustrum_plugins.readers.records.screening import screened
from clustrum_plugins.readers.records.side_files import check_side_files, exports_among
from clustrum_plugins.tables import require_room_to_join

_NAMED_FILES = 6
_CAPTIONS = {
    "duplicates": "Each record that was merged into another, and the doubtful pairs left apart.",
    "overlap": OVERLAP,
}
_CLASSED_DOCUMENTS = 500_000  # beyond which `primary_class` costs too much to add unasked


@dataclass(frozen=True)
class Options:
    """The loader's parameters. `by_title` also merges records that share no identifier."""

    columns: Mapping[str, list[str]]
    separator: str | None
    labels: str | None
    by_title: bool
    filters: Filters
    encoding: str | None = None


def read_files(paths: list[Path], options: Options, typed: Collection[str]) -> Dataset:
    """Return the corpus of these files. `typed` are the arguments that stood for them."""
    named = (options.filters.exclude_ids, options.filters.thesaurus, options.filters.decisions, options.labels)
    exports, warnings = exports_among(paths, typed, named)

    def batches() -> Iterator[tuple[Path, Batch]]:
        for path in exports:
            progress(f"Reading {path.name}")
            yield from read_file(path, _wanted(options), options.encoding)

    dataset = _corpus(batches(), options, reorder=True)
    return replace(dataset, warnings=(*warnings, *dataset.warnings))


def read_object(data: Any, options: Options) -> Dataset:
    """Return the corpus of a frame. Its rows keep their order, as the caller may hold a label for each."""
    from clustrum_plugins.readers.records.formats.frames import read_frame

    return _corpus([(Path("the data"), read_frame(data, _wanted(options)))], options, reorder=False)


def _wanted(options: Options) -> list[str]:
    return [name for names in options.columns.values() for name in names]


@dataclass
class _Reading:
    """The records read so far, a frame for each file, and what there is to say about them."""

    frames: list[pl.DataFrame] = field(default_factory=list)
    files: dict[str, list[tuple[Path, int]]] = field(default_factory=dict)  # with their counts, by format
    names: list[str] = field(default_factory=list)  # of each frame's file
    databases: Counter[str] = field(default_factory=Counter)  # the records of each
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    columns: set[str] = field(default_factory=set)
    not_downloaded: dict[str, int] = field(default_factory=dict)  # by search, which several files may share
    queries: list[str] = field(default_factory=list)
    gathered: bool = False
    set_aside: int = 0
    mixed_keywords: int = 0
    is_settled: bool = False
    took_separator: bool = False

    def add(self, files: list[tuple[Path, Batch]], options: Options) -> None:
        """Add the files of one export. Their fields are worked out in one go."""
        first = files[0][1]
        if len(files) > 1:
            require_room_to_join(sum(batch.cells.estimated_size() for _, batch in files))
            first = replace(first, cells=_as_one_file([batch.cells for _, batch in files]))
        sources = find_sources(first, options.columns) if len(first.cells) else {}
        if first.cells.is_empty():
            records = first.cells
        elif is_flat_corpus(first.cells) and not options.columns:
            plain_table = replace(first, dialect=dialects()["table"])  # whichever database's columns it has kept
            files, sources, records = [(files[0][0], plain_table)], {}, from_flat_corpus(first.cells)
        else:
            records = to_fields(first, sources, options.separator)
        records = with_retracted(records)
        for path, batch in files:
            self._add_file(path, batch, records[: len(batch.cells)], sources)
            records = records[len(batch.cells) :]

    def _add_file(self, path: Path, batch: Batch, records: pl.DataFrame, sources: Mapping[str, Source]) -> None:
        self.notes += batch.notes
        self.warnings += batch.warnings
        self.set_aside += batch.set_aside
        if batch.cells.is_empty():
            self.warnings.append(f"{path} holds no record.")
            return
        self.columns.update(batch.cells.columns)
        if sources:
            require_few_terms(records, batch.lines, path)
            self.warnings += doubts(records, path.name)
        for name in ("year", "citations", "exported"):
            if batch.is_table and name in sources:
                self.warnings += unread_cells(batch.cells[sources[name].choices[0][0]], records[name], path.name)
        if sources and "Scopus" in batch.format:
            records, mixed = without_index_terms(records)
            self.mixed_keywords += mixed
        self.took_separator |= any(source.takes_separator for source in sources.values())
        for name, source in sources.items():
            if len(joined := source.choices[0]) > 1:
                self.notes.append(f"{path.name}: {name} joins {len(joined)} columns, '{joined[0]}' to '{joined[-1]}'.")
        if (
            batch.is_table
            and sources
            and 0 < (bare := bare_rows(records, not batch.dialect.source)).sum() < len(records)
        ):
            where = at_lines(path, batch.lines.filter(bare).to_list())
            self.warnings.append(f"{where}: set aside, as the row has no title, author, term or identifier.")
            self.set_aside += int(bare.sum())
            records = records.filter(~bare)
        self.files.setdefault(batch.format, []).append((path, rows := len(records)))
        self.names.append(path.name.encode(errors="replace").decode())  # tables hold only valid Unicode
        self._add_origin(path, batch, records)
        self.is_settled = not self.frames and are_settled(records)
        if batch.is_table and not self.is_settled and len(records := gather_rows(records)) < rows:
            self.notes.append(
                f"{path.name}: rows with the same id were gathered into {counted(len(records), 'records')}."
            )
        elif batch.is_table and not batch.dialect.source and len(records := gather_unnamed(records)) < rows:
            gathered = counted(len(records), "records")
            self.notes.append(f"{path.name}: rows that differ only in their one term were gathered into {gathered}.")
        self.gathered |= len(records) < rows
        origin = {FILE: pl.lit(len(self.frames), pl.Int32), RANK: pl.lit(batch.dialect.rank, pl.Int8)}
        self.frames.append(records.with_columns(**origin))

    def _add_origin(self, path: Path, batch: Batch, records: pl.DataFrame) -> None:
        """Count a file's records by database. A fetched search counts with all that it matched."""
        search = "; ".join(batch.searches)
        query = f" ({search})" if search else ""
        if search:
            self.queries.append(search)
            self.notes.append(f"{path.name} was fetched with the query {search}.")
        named = records["database"].value_counts().rows() if "database" in records else [(None, len(records))]
        for name, count in named:
            self.databases[f"{name or batch.dialect.source or self.names[-1]}{query}"] += count
        for each, missing in batch.searches.items():
            if missing and each not in self.not_downloaded:
                self.not_downloaded[each] = missing
                self.databases[f"{batch.dialect.source}{query}"] += missing
                self.warnings.append(
                    f"{path.name} lacks {counted(missing, 'works')} that its search matched, and those it has may "
                    "not be typical. Fetch it again."
                )


def _corpus(batches: Iterable[tuple[Path, Batch]], options: Options, reorder: bool) -> Dataset:
    check_side_files(options.filters, options.labels, options.encoding)
    read = _Reading()
    for _, files in groupby(batches, lambda file: _export_of(file[1], options)):
        read.add(list(files), options)
    if not read.frames:
        raise UserError("\n".join(read.warnings[:2]))
    _require_columns(options.columns, read.columns)
    if options.separator and not read.took_separator:
        read.warnings.append(
            "dataset.separator was not used, as a database's export has its own. "
            "It applies to a field that dataset.columns names."
        )

    if len(read.frames) > 1:
        require_room_to_join(sum(frame.estimated_size() for frame in read.frames))
    records = under_unified_names(_stacked(read.frames))
    notes: list[str] = []
    tables: dict[str, pl.DataFrame] = {}
    by_title = 0
    if read.is_settled:
        documents, ids_as_read = records, records["id"]
    else:
        documents, tables, notes, by_title = without_duplicates(
            records, read.names, options.by_title, number_rows=not reorder
        )
        ids_as_read = documents.select(pl.col("id").sort_by(PLACE)).to_series()
        documents = (in_order(documents) if reorder else documents.sort(PLACE)).drop(PLACE)
    documents = in_usual_case(with_front_matter(documents))
    if read.mixed_keywords:
        notes.append(f"Took Scopus's index terms out of the keywords of {counted(read.mixed_keywords, 'records')}.")
    rare = {"not_downloaded": sum(read.not_downloaded.values()), "mixed_keywords": read.mixed_keywords}
    dataset = Dataset(
        documents=_arranged(documents.drop(FILE, RANK), options.labels),
        counts={
            "files": len(read.frames),
            "records_read": sum(count for files in read.files.values() for _, count in files),
            "duplicates": len(records) - len(documents),
            "set_aside": read.set_aside,
            **{name: count for name, count in rare.items() if count},
        },
        facts={
            "formats": {form: sum(count for _, count in files) for form, files in read.files.items()},
            "queries": read.queries,
            "gathered": read.gathered,
            "merged_by_title": by_title,
        },
        notes=(*(_account(form, files) for form, files in read.files.items()), *read.notes, *notes),
        warnings=tuple(read.warnings),
        tables=tables,
        captions={name: _CAPTIONS[name] for name in tables},
    )
    dataset = with_labels(dataset, options.labels, ids_as_read, options.encoding)
    dataset = screened(dataset, options.filters, read.databases, options.encoding)
    assert dataset.documents is not None
    suspect = filter(None, [*stray_years(dataset.documents), cut_references(dataset.documents)])
    return warned_of_retractions(warned_of_front_matter(replace(dataset, warnings=(*dataset.warnings, *suspect))))


def _export_of(batch: Batch, options: Options) -> object:
    """Return a value that is equal for the files of one export from Web of Science, which gives 1,000 records a file.

    The cells of any other file may have to show their own separators, and so are never read with another's.
    """
    if options.columns or batch.cells.is_empty():
        return object()
    if batch.is_table:
        is_export = batch.dialect.name == "wos" and batch.cells.columns[0] == "PT"
        return (batch.form, batch.cells.schema) if is_export else object()
    # A tagged file has a column only for the tags that it uses.
    return batch.form if batch.format.startswith("Web of Science") else object()


def _as_one_file(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """Put the cells of an export's files under one another. A tag that one file repeats is a list in all."""
    lists = {column.name for frame in frames for column in frame if column.dtype == pl.List}
    single = pl.selectors.by_name(lists, require_all=False) & pl.selectors.string()
    frames = [frame.with_columns(single.str.split("\0")) for frame in frames]
    return pl.concat(frames, how="diagonal", rechunk=True)


def _account(form: str, files: list[tuple[Path, int]]) -> str:
    total = counted(sum(count for _, count in files), "records")
    if len(files) == 1:
        return f"Read {total} from {files[0][0].name} ({form})."
    named = abridged([f"{path.name} {count:,}" for path, count in files], _NAMED_FILES)
    return f"Read {total} from {len(files):,} files ({form}): {named}."


def _require_columns(columns: Mapping[str, list[str]], seen: set[str]) -> None:
    for wanted, names in columns.items():
        for name in names:
            if plain(name) not in map(plain, seen) and not numbered_columns(seen, name):
                raise unknown(f"column for dataset.columns.{wanted}:", name, seen)


def _stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """Put the files' records under one another. A column that is text in one file becomes text in all."""
    texts = {column.name for frame in frames for column in frame if column.dtype == pl.String}
    joined = [
        frame.with_columns(
            column.list.join("; ") for column in frame if column.name in texts and column.dtype == pl.List
        )
        for frame in frames
    ]
    return pl.concat(joined, how="diagonal_relaxed")


def _arranged(documents: pl.DataFrame, labels: str | None) -> pl.DataFrame:
    """Put the common fields first, drop the columns with no value, and add the class of the primary code."""
    filled = {
        column.name: column
        for column in documents
        if column.count() and (column.dtype != pl.List or column.list.len().max())
    }
    if "retracted" in filled:
        filled["retracted"] = filled["retracted"].fill_null(False)
    if "codes" in filled and (len(documents) <= _CLASSED_DOCUMENTS or plain(labels or "") == "primaryclass"):
        filled.setdefault("primary_class", documents.select(primary_class=primary_class(pl.col("codes"))).to_series())
    names = [*(name for name in FIRST_COLUMNS if name in filled), *sorted(filled.keys() - set(FIRST_COLUMNS))]
    return pl.DataFrame([filled[name] for name in names])
