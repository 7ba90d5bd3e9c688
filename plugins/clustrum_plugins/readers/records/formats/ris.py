"""RIS, as databases and reference managers write it."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import polars as pl

from clustrum_plugins.readers.records.batch import Batch
from clustrum_plugins.readers.records.dialects import dialects
from clustrum_plugins.readers.records.formats.tagged import Tagging, read_tagged
from clustrum_plugins.toolkit.tables.lists import COMMAS, LIST_MARKS

_REFERENCES = "References: "
_COMMA = f"[{COMMAS}]"
_TAGGING = Tagging(
    form="RIS",
    pattern=r"^(?:[A-Z][A-Z0-9](?:\s\s[-\u2013]|\s[-\u2013](?:\s|$))|ER\s*$)",
    width=2,
    dash=True,
    first="TY",
    last="ER",
    line_by_line=("KW", "AU", "A1", "UR", "CR"),  # EndNote tags only the first keyword
    rewrite={
        "KW": lambda keyword: keyword.str.strip_prefix("*"),  # the mark of a major topic
        "UR": lambda link: pl.when(link.str.contains(r"//(?:dx\.)?doi\.org/|scopus\.com/")).then(link),
    },
)


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    batch = read_tagged(path, content, _TAGGING, dialects()["ris"], [*wanted, "N1"])
    if "KW" in batch.cells.columns:
        batch = replace(batch, cells=batch.cells.with_columns(_commas_parted(batch.cells["KW"])))
    if "N1" not in batch.cells.columns:
        return batch
    notes = batch.cells["N1"]  # Scopus puts the references in one of the notes
    if notes.dtype == pl.List:
        notes = notes.list.filter(pl.element().str.starts_with(_REFERENCES)).list.first()
    references = pl.when(notes.str.starts_with(_REFERENCES)).then(notes.str.strip_prefix(_REFERENCES))
    return replace(batch, cells=batch.cells.with_columns(references.alias("Scopus references")))


def _commas_parted(keywords: pl.Series) -> pl.Series:
    """Part a record's only KW line at its commas, if most records are written so."""
    lists = keywords if keywords.dtype == pl.List else keywords.reshape((len(keywords), 1)).arr.to_list()
    line = lists.list.first()
    listed = ((lists.list.len() == 1) & line.str.contains(_COMMA) & ~line.str.contains_any(LIST_MARKS)).fill_null(False)
    if 2 * listed.sum() <= keywords.count():
        return keywords
    return line.str.replace_all(_COMMA, ";").str.split(";").zip_with(listed, lists)
