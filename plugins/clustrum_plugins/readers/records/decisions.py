"""The file of `decisions=`: a row a paper, with its theme or the reason to leave it out."""

from collections.abc import Callable

import polars as pl

from clustrum import UserError
from clustrum.helpers import abridged, counted, listing, tidy_text
from clustrum_plugins.corpus import folded, likeness
from clustrum_plugins.readers.records.dialects import plain
from clustrum_plugins.readers.records.id_list import NO_REASON, excluded_rows
from clustrum_plugins.readers.records.lookalikes import lookalikes
from clustrum_plugins.tables import Table, find_heading, named_file, read_table, table_text, unguarded

_HEADINGS = {
    "id": ("id",),
    "theme": ("themename", "theme"),
    "exclude": ("exclude", "excluded"),
    "title": ("title",),
    "first_author": ("firstauthor", "authors", "author"),
    "year": ("year",),
    "source": ("source", "venue", "journal"),
    "doi": ("doi",),
    "colour": ("colour", "color"),
}
_SAME_PAPER = 0.9  # likeness of titles, below which one id stands for two papers
Finder = Callable[[pl.DataFrame], pl.DataFrame]


def read_decisions(file: str, encoding: str | None = None) -> pl.DataFrame:
    """Return the rows that decide something, with the columns of _HEADINGS. `exclude` is a reason, or null."""
    path, known = named_file("decisions", file), {name for names in _HEADINGS.values() for name in names}
    table = read_table(path, known=lambda name: plain(name) in known, ragged=True, content=table_text(path, encoding))
    headings = {name: find_heading(table.cells.columns, names) for name, names in _HEADINGS.items()}
    if not any(map(headings.get, ("id", "doi", "title"))) or not (headings["theme"] or headings["exclude"]):
        raise UserError(
            f"decisions: {path} needs a column id, and theme or exclude. It has {listing(table.cells.columns)}. Start "
            "from the decisions.csv that a run of themes writes."
        )
    table.refuse_long_rows()
    number, name = find_heading(table.cells.columns, ["theme"]), headings["theme"]
    if number and name and table.cells.select(number, named=name).n_unique() > table.cells[number].n_unique():
        raise UserError(f"decisions: in {path}, {number} and {name} disagree. Delete the column that you did not edit.")
    nothing = pl.repeat(None, len(table.cells), dtype=pl.String, eager=True)
    rows = pl.DataFrame({name: table.cells[heading] if heading else nothing for name, heading in headings.items()})
    rows = unguarded(rows)
    says_keep = rows["exclude"].is_not_null()
    if heading := headings["exclude"]:
        is_out, reasons = excluded_rows(table, heading)
        rows = rows.with_columns(exclude=reasons.fill_null(NO_REASON).set(~is_out, None))
    rows = rows.with_columns(tidy_text(rows["theme"]), year=pl.col("year").str.extract("[0-9]{4}", 0).cast(pl.Int64))
    rows = rows.with_columns(_colours(rows["colour"], table))
    return rows.filter(says_keep | rows["theme"].is_not_null(), pl.coalesce("id", "doi", "title").is_not_null())


def _colours(written: pl.Series, table: Table) -> pl.Series:
    from matplotlib.colors import is_color_like, to_hex

    lower = written.str.to_lowercase().replace("none", None)
    distinct = lower.drop_nulls().unique(maintain_order=True)
    for colour in distinct:
        if not is_color_like(colour):
            where = table.where(lower.index_of(colour) or 0)
            raise UserError(f"decisions: {where}: '{colour}' is no colour. Write one as #3b7dd8 or green, or nothing.")
    return lower.replace({colour: to_hex(colour) for colour in distinct})


def recognised(rows: pl.DataFrame, documents: pl.DataFrame, by_name: Finder) -> tuple[pl.DataFrame, list[str]]:
    """Give each row the `id` of its document, and say whether it `is_read`. Also return warnings.

    by_name: finds the `id` of the document for each `row` that has an `id`, or else a `title`.
    """
    rows = rows.with_row_index("row").with_columns(reason=pl.lit(None, pl.String))
    titles = documents.select("id", known=pl.col("title") if "title" in documents.columns else pl.lit(None, pl.String))
    by_id = by_name(rows.drop_nulls("id")).join(rows.select("row", "title"), "row").join(titles, "id")
    # The number or the key of a record may be another paper's in another export, so there the title must agree.
    alike = likeness(folded(by_id["title"]), folded(by_id["known"])).fill_null(1)
    found = by_id.filter((alike == 1) | by_id["id"].str.contains("[:/]")).select("row", "id")
    retitled = by_id.filter(alike >= _SAME_PAPER).select("row", "id")
    steps: tuple[Finder, ...] = (
        lambda left: by_name(left.with_columns(id="doi").drop_nulls("id")),
        lambda left: _as_duplicates(left, documents.join(found, "id", "anti")),
        lambda left: by_name(left.with_columns(id=pl.lit(None, pl.String))).join(found, "id", "anti"),
        lambda left: retitled.join(left, "row", "semi").join(found, "id", "anti"),
    )
    for step in steps:
        if len(left := rows.join(found, "row", "anti", maintain_order="left")):
            found = pl.concat([found, step(left).select("row", "id")])
    rows = rows.join(found.unique("row", keep="first").rename({"id": "now"}), "row", "left", maintain_order="left")
    rows = rows.select(pl.exclude("row", "reason", "now"), is_read=pl.col("now").is_not_null()).with_columns(
        id=rows["now"].fill_null(rows["id"])
    )
    warnings = []
    if absent := rows.filter(~pl.col("is_read")).select(pl.coalesce("id", "doi", "title")).to_series().to_list():
        warnings.append(
            f"decisions: no record fits {len(absent):,} of the {counted(len(rows), 'rows')}, such as "
            f"{abridged(absent, 3)}. The table decisions_read lists them, and the new decisions.csv keeps them."
        )
    distinct = rows.filter("is_read").unique(["id", "theme", "exclude"], keep="first", maintain_order=True)
    if twice := distinct.filter(pl.col("id").is_duplicated())["id"].unique(maintain_order=True).to_list():
        warnings.append(f"decisions: rows disagree on {abridged(twice, 3)}. An exclusion prevails, or else the first.")
    distinct = distinct.sort(pl.col("exclude").is_null(), maintain_order=True).filter(pl.col("id").is_first_distinct())
    return pl.concat([distinct, rows.filter(~pl.col("is_read"))]), warnings


def _as_duplicates(rows: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Find the rows among the documents as copies from another database are found."""
    records = rows.select("title", "year", "doi", authors=pl.col("first_author").str.split("; "), venue="source")
    shared = [name for name in records.columns if name in documents.columns and name != "year"]
    alike = [name for name in shared if documents.schema[name] == records.schema[name]]
    papers = pl.concat([documents.select(*alike, pl.col("^year$")), records], how="diagonal_relaxed")
    group = matches.group if (matches := lookalikes(papers)) else pl.int_range(len(papers), eager=True).to_numpy()
    held = documents.select("id", group=group[: len(documents)]).filter(pl.col("group").is_unique())
    return rows.select("row", group=group[len(documents) :]).join(held, "group")
