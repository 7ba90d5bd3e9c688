"""RIS, as databases and reference managers write it."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import polars as pl

from clustrum_plugins.corpus import COMMAS, LIST_MARKS
from clustrum_plugins.readers.records.batch import Batch
from clustrum_plugins.readers.records.dialects import dialects
from clustrum_plugins.readers.records.formats.tagged import Tagging, read_tagged

# What Scopus and Web of Science put in the notes.
_NOTES = {
    "Scopus references": "^References: ",
    "Scopus correspondence": "^Correspondence Address: ",
    "Times cited": r"(?:Cited By ?|^Times Cited(?: in Web of Science Core Collection)?): *",
}
_COMMA = f"[{COMMAS}]"
_TAGGING = Tagging(
    form="RIS",
    pattern=r"^(?:[A-Z][A-Z0-9](?:\s\s[-\u2013]|\s[-\u2013](?:\s|$))|ER\s*$)",
    width=2,
    dash=True,
    first="TY",
    last="ER",
    line_by_line=("KW", "AU", "A1", "UR", "CR", "AD"),  # EndNote tags only the first keyword
    outside=("NL",),  # Ovid writes it after ER, where the file's last would open a record
    rewrite={
        "KW": lambda keyword: keyword.str.strip_prefix("*"),  # the mark of a major topic
        "UR": lambda link: pl.when(link.str.contains(r"//(?:dx\.)?doi\.org/|scopus\.com/")).then(link),
    },
)


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    batch = with_commas_parted(read_tagged(path, content, _TAGGING, dialects()["ris"], wanted), "KW")
    batch = replace(batch, cells=_with_export_day(batch.cells))
    if "N1" not in batch.cells.columns:
        return batch
    notes = batch.cells["N1"]
    return replace(batch, cells=batch.cells.with_columns(_noted(notes, *each) for each in _NOTES.items()))


def _with_export_day(cells: pl.DataFrame) -> pl.DataFrame:
    """`DA` is the day of publication, unless it is one and the same ISO date in all of Web of Science's records."""
    if not {("AN", pl.String), ("DA", pl.String)} <= {*cells.schema.items()}:
        return cells
    is_wos = cells["AN"].str.starts_with("WOS:")
    dates = cells["DA"].filter(is_wos)
    if len(dates) < 2 or dates.n_unique() > 1 or not dates.str.contains(r"^\d{4}-\d\d-\d\d$").any():
        return cells
    return cells.with_columns(
        pl.when(is_wos).then("DA").alias("Export day"), DA=pl.when(is_wos).then(None).otherwise("DA")
    )


def _noted(notes: pl.Series, name: str, label: str) -> pl.Series:
    """Return what follows a label in each record's notes."""
    if notes.dtype == pl.List:
        notes = notes.list.filter(pl.element().str.head(60).str.contains(label)).list.first()
    else:
        notes = notes.set(~notes.str.head(60).str.contains(label).fill_null(False), None)
    if name == "Times cited":
        return notes.str.extract(rf"{label}(\d+)").alias(name)
    return notes.str.splitn(": ", 2).struct[1].alias(name)


def with_commas_parted(batch: Batch, tag: str) -> Batch:
    """Part a record's only line of keywords at its commas, if most records are written so."""
    if tag not in batch.cells.columns:
        return batch
    keywords = batch.cells[tag]
    lists = keywords if keywords.dtype == pl.List else keywords.reshape((len(keywords), 1)).arr.to_list()
    line = lists.list.first()
    listed = ((lists.list.len() == 1) & line.str.contains(_COMMA) & ~line.str.contains_any(LIST_MARKS)).fill_null(False)
    if 2 * listed.sum() <= keywords.count():
        return batch
    parted = line.str.replace_all(_COMMA, ";").str.split(";").zip_with(listed, lists)
    return replace(batch, cells=batch.cells.with_columns(parted))
