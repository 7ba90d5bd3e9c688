"""From a file's own columns to the fields that every corpus has."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import polars.selectors as cs

from clustrum import UserError
from clustrum_plugins.corpus import EMPTY_CELL, short_names, split_terms, without_placeholders
from clustrum_plugins.readers.records.batch import Batch, for_each
from clustrum_plugins.readers.records.dialects import dialects, plain
from clustrum_plugins.readers.records.export_dates import days, days_in_notes
from clustrum_plugins.readers.records.list_columns import has_stray_commas, joined_terms, numbered_columns
from clustrum_plugins.readers.records.places import PLACE_SOURCES, PLACES, places
from clustrum_plugins.readers.records.quirks import mended_cells
from clustrum_plugins.readers.records.standard_names import databases, document_types, languages
from clustrum_plugins.readers.records.term_cleaning import tidy_terms, with_one_separator

MAX_TERMS = 50_000  # in one field of one record; the longest list of authors has about 15,000
REPEATED = 0.75  # records to rows, in a table that has a row for each term
LISTS = (
    *("authors", "keywords", "index_terms", "codes", "references"),
    *("short_authors", "author_ids", "institutions", "countries", "categories", "research_areas"),
)
_TYPED_LISTS = ("keywords", "index_terms")  # in RIS and BibTeX, people part these as they like
_TOTAL = r"(?i)^(grand )?(totals?|sum):?$"
_IN_VOLUME = ("volume", "issue", "first_page", "last_page")
_SINGLE = ("type", "language", "publisher", *_IN_VOLUME, "database", "exported", "retracted")
# Each identifier with the pattern that finds it in a cell. A cell without it, such as "n/a", identifies nothing.
IDENTIFIERS = {
    "doi": r"10\.[0-9]{4,9}/[^\s&?]*[^\s&?.,;]",
    "wos_id": r"^([A-Z]{3,12}:[\w.-]*[0-9][\w.-]*|[0-9]{15}$)",
    "scopus_id": r"(2-s2\.0-\d+)",
    "pmid": r"(?:^|/)([1-9]\d*)(?:\.0|/)?$",
    "openalex_id": r"(W\d+)$",
    "lens_id": r"^([\dX-]{19})$",
    "dimensions_id": r"(pub\.\d+)",
    "mr_id": r"^(?:MR)?0*([1-9]\d*)",
    "zbmath_id": r"^0*([1-9]\d*)$",
}
FIRST_COLUMNS = (
    *("id", "title", "authors", "year", "venue", "keywords", "index_terms", "codes"),
    *("abstract", "references", "citations", *IDENTIFIERS),
)


@dataclass(frozen=True)
class Source:
    """Where a field comes from: each record takes the first of `choices` that has a value, and joins its columns."""

    choices: list[list[str]]
    takes_separator: bool  # a database's own separator is known, so the user's is meant for other files


def find_sources(batch: Batch, columns: Mapping[str, list[str]]) -> dict[str, Source]:
    """Return the source of each field that a batch has. `columns` are the user's names, and come first."""
    headings = batch.cells.columns
    by_name = {plain(name): name for name in reversed(headings)}
    dialect, is_own = batch.dialect, not batch.dialect.source

    def named(name: str, spreads: bool) -> list[str]:
        itself = [by_name[plain(name)]] if plain(name) in by_name else []
        return itself + numbered_columns(headings, name) if spreads and batch.is_table else itself

    def present(field: str, names: list[str]) -> list[list[str]]:
        return [found for name in names if (found := named(name, is_own and field in LISTS))]

    usual: dict[str, list[str]] = {}
    if batch.is_table:  # Web of Science's ID is no id
        usual = {field: names for field, names in dialects()["table"].fields.items() if field != "id"}
        if not is_own or present("authors", usual["authors"]):
            usual |= dialects()["details"].fields
        for field in (*FIRST_COLUMNS[1:], *LISTS, *_SINGLE):  # a field's own name is always one of its headings
            if field not in usual.setdefault(field, []):
                usual[field] = [*usual[field], field]
    sources = {}
    for field in usual | dialect.fields:
        choices = present(field, dialect.fields.get(field, [])) or present(field, usual.get(field, []))
        if choices := choices + present(field, dialect.last_resort.get(field, [])):
            choices = [[name for choice in choices for name in choice]] if field in dialect.joined else choices
            sources[field] = Source(choices, is_own and field in (LISTS if batch.is_table else _TYPED_LISTS))
    for field, names in columns.items():
        holds_one = field in (*FIRST_COLUMNS, *_SINGLE) and field not in LISTS
        if holds_one and len(names) > 1:
            raise UserError(f"dataset.columns.{field} takes one column, as a record has one {field}.")
        if found := list(dict.fromkeys(each for name in names for each in named(name, not holds_one))):
            sources[field] = Source([found], takes_separator=not holds_one)
    return sources


def to_fields(batch: Batch, sources: Mapping[str, Source], separator: str | None) -> pl.DataFrame:
    """Return a batch's records with the common fields, and after them a table's other columns."""
    cells = mended_cells(batch.dialect.name, batch.cells)
    is_own = batch.is_table and not batch.dialect.source

    def column(field: str) -> pl.Series:
        given = separator if sources[field].takes_separator else None
        usual = batch.dialect.separator_of(field)
        choices = [[cells[name] for name in names] for names in sources[field].choices]
        if given and usual and not batch.is_table:  # the reader has put the usual one between the lines of a tag
            choices, given = [[_replaced(each, given, usual) for each in choice] for choice in choices], None
        if not usual and field in _TYPED_LISTS and has_stray_commas(choices[0][0]) and _repeats_records(cells, sources):
            usual = ";"
        if field == "type":
            return document_types([_read(field, choice, None) for choice in choices]).alias(field)
        if field in _TYPED_LISTS and not (given or usual):
            choices = [[with_one_separator(each) for each in choice] for choice in choices]
        value = _field(field, choices, given or usual).alias(field)
        if field in _TYPED_LISTS:
            return tidy_terms(value, mend_decimals=not is_own)
        return languages(value) if field == "language" else value

    of_places = [field for field in sources if field in PLACES]
    with ThreadPoolExecutor(1) as pool:  # places take as long as all the rest
        placing = pool.submit(lambda: _placed({field: column(field) for field in of_places}, batch))
        fields = _with_derived(for_each([field for field in sources if field not in of_places], column), batch)
    fields |= placing.result()
    fields = _with_last_page(_with_export_day(fields, batch))
    if not batch.is_table:
        return pl.DataFrame(fields or {"title": pl.repeat(None, len(cells), dtype=pl.String, eager=True)})
    taken = {*fields, *FIRST_COLUMNS}  # "Title" would only repeat "title"
    others = [other for other in batch.cells if other.name.casefold() not in taken]
    used = {name for source in sources.values() for choice in source.choices for name in choice}
    is_free = others and others[0].name == cells.columns[0] and others[0].name not in used
    if is_free and fields.keys().isdisjoint(("id", "title", *IDENTIFIERS)):
        fields |= _first_column_as_id(others[0], batch)
    return pl.DataFrame([*fields.values(), *others] or [pl.repeat(None, len(cells), dtype=pl.String, eager=True)])


def _placed(fields: dict[str, pl.Series], batch: Batch) -> dict[str, pl.Series]:
    """Add the places that follow from these fields, and drop the fields that only served for it."""
    found = fields | places(fields, batch.format)
    return {name: column.alias(name) for name, column in found.items() if name not in PLACE_SOURCES}


def _with_derived(fields: dict[str, pl.Series], batch: Batch) -> dict[str, pl.Series]:
    """Add the short names and the database to the fields of a database's export."""
    if batch.is_table and not batch.dialect.source:
        return fields
    if "authors" in fields and "short_authors" not in fields:
        fields["short_authors"] = short_names(fields["authors"]).alias("short_authors")
    return fields | {"database": databases(fields, batch.format, len(batch.cells)).alias("database")}


def _with_export_day(fields: dict[str, pl.Series], batch: Batch) -> dict[str, pl.Series]:
    """Take the day of the export from the record's own field, else its notes, else the top of its file."""
    found = [fields["exported"]] if "exported" in fields else []
    if "export_note" in fields:
        found.append(days_in_notes(fields["export_note"]))
    if batch.exported:
        found.append(pl.repeat(batch.exported, len(batch.cells), eager=True))
    others = {name: column for name, column in fields.items() if name != "export_note"}
    return others | {"exported": pl.select(exported=pl.coalesce(found)).to_series()} if found else others


def _with_last_page(fields: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """Write out the end of MEDLINE's `1123-30`. A paper of one page has no last page."""
    if "first_page" not in fields or "last_page" not in fields:
        return fields
    first, last = pl.lit(fields["first_page"]), pl.lit(fields["last_page"])
    left_out = first.str.len_chars().cast(pl.Int32) - last.str.len_chars().cast(pl.Int32)
    whole = pl.when(left_out > 0, last.str.contains("^[0-9]+$")).then(first.str.head(left_out) + last).otherwise(last)
    return fields | pl.select(last_page=pl.when(whole.ne_missing(first)).then(whole)).to_dict()


def bare_rows(records: pl.DataFrame, is_own: bool) -> pl.Series:
    """Say which rows have no title, terms or identifier, as a row of totals has not.

    In a user's own table a document may have none of them, so the row must also be called a total.
    """
    telling = [name for name in ("title", "abstract", *LISTS, *IDENTIFIERS) if name in records.columns]
    called: dict[str, pl.Expr] = {name: pl.col(name) for name in ("id", "title") if name in records.columns}
    # Scopus has the authors in the first column, where a spreadsheet puts that word.
    called |= {name: pl.col(name).list.first() for name in ("authors", "short_authors") if name in records.columns}
    totals = {name: cell.str.contains(_TOTAL).fill_null(False) for name, cell in called.items()}
    empty = [pl.col(name).is_null() | totals.get(name, False) for name in telling]
    if is_own:
        empty.append(pl.any_horizontal(False, *totals.values()))
    return records.select(pl.all_horizontal(pl.repeat(bool(telling), pl.len()), *empty)).to_series()


def _first_column_as_id(column: pl.Series, batch: Batch) -> dict[str, pl.Series]:
    """A first column that stands for no field, and has another name in each row, names the records."""
    if batch.cells.width == 1 or column.dtype != pl.String:
        return {}
    is_name = not column.null_count() and not column.str.contains_any([";", "|"]).any() and column.is_unique().all()
    return {"id": column.alias("id")} if is_name else {}


def _repeats_records(cells: pl.DataFrame, sources: Mapping[str, Source]) -> bool:
    """Say whether a table has several rows for a record, and so one term in a cell."""
    names = [sources[field].choices[0][0] for field in ("id", "doi", "title") if field in sources]
    return bool(names) and not cells[names[0]].has_nulls() and cells[names[0]].n_unique() <= REPEATED * len(cells)


def _replaced(cells: pl.Series, old: str, new: str) -> pl.Series:
    return (cells.list.join(new) if cells.dtype == pl.List else cells).str.replace_all(old, new, literal=True)


def _field(field: str, sources: list[list[pl.Series]], separator: str | None) -> pl.Series:
    """Return each record's value from the first source that has one."""
    value = _read(field, sources[0], separator)
    for source in sources[1:]:
        missing = (value.list.len() == 0).fill_null(True) if field in LISTS else value.is_null()
        if any((missing & cells.is_not_null()).any() for cells in source):
            value = _read(field, source, separator).zip_with(missing, value)
    return value


def _read(field: str, columns: list[pl.Series], separator: str | None) -> pl.Series:
    if len(columns) > 1:
        return joined_terms(columns, field, separator)
    cells = columns[0]
    if field in (*LISTS, "main_institutions"):
        return split_terms(cells, field, separator)
    if field in (*_IN_VOLUME, "publisher", "database") and cells.dtype == pl.List:
        cells = cells.list.first()
    if isinstance(cells.dtype, pl.List):
        joint = " " if field in ("title", "abstract") else "; "
        cells = cells.list.filter(~pl.element().str.contains(EMPTY_CELL)).list.join(joint).replace("", None)
    if field == "id":  # opaque, so NA is an id like any other
        return cells
    if field == "year":  # a spreadsheet may have written 2019 as 2,019
        digits = cells.str.normalize("NFKC").str.replace(r"^([12])[,. ']([0-9]{3})$", "$1$2")
        return digits.str.extract(r"(?:^|\D)(1[4-9]\d\d|20\d\d)(?:\d{4})?(?:\D|$)").cast(pl.Int32)
    if field == "citations":
        return _citations(cells)
    if field == "exported":
        return days(cells)
    if field == "doi":
        lowered = cells.str.to_lowercase().str.replace("%2f", "/", literal=True)
        return lowered.str.extract(IDENTIFIERS["doi"], 0)
    if field == "wos_id":  # older exports call the same numbers ISI, or give them bare
        return cells.str.extract(IDENTIFIERS[field]).str.replace(r"^(?:ISI:|(\d))", "WOS:$1")
    if field in IDENTIFIERS:
        return cells.str.extract(IDENTIFIERS[field])
    cells = without_placeholders(cells)
    if field == "first_page":
        return cells.str.extract(r"^(?:pp?\.? )?(\w+)")
    if field == "last_page":
        return cells.str.extract(r"^(?:(?:pp\.? )?\w+ ?\p{Pd}+ ?)?(\w+)")
    if field in ("title", "venue") and cells.str.contains("\n", literal=True).any():
        return cells.str.replace_all(r"\s*\n\s*", " ")
    return cells


def _citations(cells: pl.Series) -> pl.Series:
    """A count is whole, so `1,234` and `1.234` are thousands, unless every cell has three zeros for decimals."""
    cells = cells.str.normalize("NFKC")
    grouped = cells.str.contains(r"^[1-9][0-9]{0,2}(?:[,. '\u2019][0-9]{3})+$").fill_null(False)
    if grouped.any() and not cells.str.contains(r"^[0-9]+[.,]000$").all():
        cells = cells.str.replace_all(r"\D", "").zip_with(grouped, cells)
    return cells.str.extract(r"(?i)(?:^|cited by:? )([0-9]{1,9})(?:[.,]0+)?(?:$|; )").cast(pl.Int32)


def require_few_terms(records: pl.DataFrame, lines: pl.Series, path: Path) -> None:
    """Refuse a record whose list is longer than any real one."""
    for lengths in records.select((cs.by_name(LISTS, require_all=False) & cs.list()).list.len()):
        if (row := lengths.arg_max()) is not None and (lengths[row] or 0) > MAX_TERMS:
            raise UserError(
                f"{path}, line {lines[row]}: one record has {lengths[row]:,} {lengths.name}, and the limit is "
                f"{MAX_TERMS:,}. Check the separator, and that each record has its own row."
            )
