"""The file of `dataset.exclude_ids`: identifiers one a line, or a person's screening table."""

import re

import polars as pl

from clustrum import UserError
from clustrum.helpers import listing
from clustrum_plugins.readers.records.dialects import dialects, plain
from clustrum_plugins.readers.records.fields import IDENTIFIERS
from clustrum_plugins.tables import Table, find_heading, named_file, read_table, table_text, unguarded

NO_REASON = "no reason given"
_IDS = [*map(plain, ("id", *dialects()["table"].fields["doi"], *IDENTIFIERS)), "pubmedid", "eid", "ut", "utuniquewosid"]
_TITLES = [plain(name) for name in dialects()["table"].fields["title"]]
_EXCLUDING, _INCLUDING = ("exclude", "excluded"), ("include", "included", "labelincluded", "keep")
_DECISIONS = ("decision", "finaldecision", "screeningdecision", "verdict", *_EXCLUDING, *_INCLUDING)
_OUT = r"^(?:exclu|reject|remove|drop|irrelevant|not relevant|out$)"
_IN = r"^(?:inclu|accept|keep|relevant|maybe|unsure|unclear|undecided|in$|\?$)"
_YES, _NO = r"^(?:yes|y|true|1|1\.0|x)$", r"^(?:no|n|false|0|0\.0|-)$"


def read_id_list(file: str, encoding: str | None = None) -> pl.DataFrame:
    """Return the rows that ask for a paper to be left out: its `id`, else its `title`, and any `reason`."""
    path = named_file("dataset.exclude_ids", file)
    content = table_text(path, encoding)
    lines = [cell for line in content.decode().splitlines() if (cell := line.strip().strip('"'))]
    table = read_table(path, known=is_list_heading, ragged=True, content=content) if lines else None
    if table and find_heading(table.cells.columns, [*_IDS, *_TITLES]):
        table.refuse_long_rows()
        return _left_out(table)
    if table and len(table.cells) and table.cells.width > 1 and all(len(row.cells) > 1 for row in table.layout.rows):
        raise UserError(
            f"dataset.exclude_ids: {path} has no column id, doi or title, but {listing(table.cells.columns)}. "
            "Give the column that names the papers one of these headings."
        )
    if heading := next((line for line in lines[:20] if plain(line) in _IDS), None):  # a title row stands above it
        lines = lines[lines.index(heading) + 1 :]
    nothing = pl.lit(None, pl.String)
    return pl.DataFrame({"id": lines}, {"id": pl.String}).with_columns(title=nothing, reason=nothing)


def is_list_heading(heading: str) -> bool:
    """Say whether a heading is one that such a table may have."""
    return len(heading) < 40 and (plain(heading) in (*_IDS, *_TITLES, *_DECISIONS) or _is_reason(heading))


def is_id_list(rows: list[list[str]]) -> bool:
    """Say whether a table's first rows only name papers and judge them, and so are no records."""
    header = [cell for cell in rows[0] if cell]
    if all(re.fullmatch(rf"(?:\S*doi\S*[/:] ?)?{IDENTIFIERS['doi']}", " ".join(row)) for row in rows):
        return True
    names = set(map(plain, header))
    judges = any(name in _DECISIONS or _is_reason(name) for name in names)
    if {"theme", "exclude"} <= names:  # a copy of decisions.csv
        return True
    return all(map(is_list_heading, header)) and (judges or names.isdisjoint(_TITLES))


def _is_reason(heading: str) -> bool:
    return re.fullmatch(r"(?:exclusion)?reasons?(?:(?:for|of)?exclu\w+)?", plain(heading)) is not None


def _left_out(table: Table) -> pl.DataFrame:
    cells = table.cells

    def first_of(headings: list[str]) -> pl.Expr:
        return pl.coalesce(*headings, pl.repeat(None, pl.len(), dtype=pl.String))

    ids, titles = ([name for name in cells.columns if plain(name) in known] for known in (_IDS, _TITLES))
    reasons = [name for name in cells.columns if _is_reason(name)]
    rows = unguarded(cells.select(id=first_of(ids), title=first_of(titles), reason=first_of(reasons)))
    if heading := find_heading(cells.columns, _DECISIONS):
        is_out, own_words = excluded_rows(table, heading)
        rows = rows.with_columns(pl.col("reason").fill_null(own_words)).filter(is_out)
    return rows.filter(pl.col("id").is_not_null() | pl.col("title").is_not_null())


def excluded_rows(table: Table, heading: str) -> tuple[pl.Series, pl.Series]:
    """Say which rows are excluded, and give the words of a column `exclude` that are a reason. An empty cell keeps."""
    cells = table.cells[heading]
    out, kept, yes, no = (
        cells.str.to_lowercase().str.contains(words).fill_null(False) for words in (_OUT, _IN, _YES, _NO)
    )
    other = cells.is_not_null() & ~(out | kept | yes | no)
    own_words = cells.set(~other, None)
    if plain(heading) in _EXCLUDING:
        is_phrase = cells.str.contains(r"\S\s+\S|(?i)^irrelevant").fill_null(False)
        if (unclear := kept & is_phrase).any():  # as "included elsewhere"
            row = unclear.arg_true()[0]
            mend = "Empty the cell to keep the paper, or start the reason with another word."
            raise UserError(f"{table.where(row)}: '{cells[row]}' under {heading} may mean either. {mend}")
        return out | yes | other, cells.set(~(other | is_phrase), None)
    unclear = other if plain(heading) in _INCLUDING else other | yes | no  # a yes may be to either
    if unclear.any():
        row = unclear.arg_true()[0]
        raise UserError(f"{table.where(row)}: the {heading} is '{cells[row]}'. Write include or exclude.")
    return out | no, own_words
