"""From records to named documents, with a table of what was merged and why."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from clustrum.helpers import Integers, counted
from clustrum_plugins.readers.records.databases import overlap
from clustrum_plugins.readers.records.fields import IDENTIFIERS
from clustrum_plugins.readers.records.lookalikes import lookalikes
from clustrum_plugins.readers.records.merging import (
    FILE,
    PAPER,
    PLACE,
    merge,
    name_documents,
    same_identifiers,
)
from clustrum_plugins.readers.records.placeholder_ids import without_placeholder_ids

_SHOWN = ("title", "year", "venue", "doi", "institutions")


def without_duplicates(
    records: pl.DataFrame, files: Sequence[str], by_title: bool, number_rows: bool
) -> tuple[pl.DataFrame, dict[str, pl.DataFrame], list[str], int]:
    """Return a named document for each paper, the tables that have rows, notes, and the number merged by title."""
    records, ignored = without_placeholder_ids(records.with_row_index(PLACE))
    identified, notes = same_identifiers(records)
    documents, best = merge(records, identified)
    paper, by_identifier = identified, len(best)
    pairs = pl.DataFrame()
    if by_title and (matches := lookalikes(documents)):
        record_of = best[documents[PAPER].to_numpy()]
        pairs = matches.pairs.with_columns(pl.Series(end, record_of[matches.pairs[end]]) for end in ("first", "second"))
        if pairs["same"].any():
            paper = matches.group[documents[PAPER].arg_sort().to_numpy()][identified]
            documents, best = merge(records, paper)
    if number_rows and "id" not in documents.columns:
        documents = documents.with_columns(id=pl.col(PLACE).cast(pl.String))
    documents, id_notes = name_documents(documents)

    ids, kept = documents.select(PAPER, "id").sort(PAPER)["id"].gather(paper), best[paper]
    rows = [_merged(records, kept, identified, pairs), *([_doubtful(pairs, kept, ids)] if len(pairs) else [])]
    table = _described(pl.concat(rows, how="vertical_relaxed"), records, ids, files)
    said = [*ignored]
    if merged := len(records) - len(documents):
        said.append(f"Merged {counted(merged, 'duplicates')}, which leaves {counted(len(documents), 'documents')}.")
    if titled := by_identifier - len(documents):
        said.append(f"Title, authors and year identified {titled:,} of the duplicates.")
    if doubtful := len(table) - merged:
        said.append(f"Left apart {counted(doubtful, 'doubtful pairs')}: see the table duplicates.")
    tables = {"duplicates": table, "overlap": overlap(records, paper)}
    tables = {name: each for name, each in tables.items() if len(each)}
    return documents.drop(PAPER), tables, said + notes + id_notes, titled


def _merged(records: pl.DataFrame, kept: Integers, identified: Integers, pairs: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each record that was merged into the record `kept`."""
    second = np.flatnonzero(kept != np.arange(len(kept)))
    first = kept[second]
    reasons = []
    if len(pairs):
        same = pairs.filter("same").unpivot(["first", "second"], index="reason")
        why = same.group_by(paper=pl.Series(identified[same["value"].to_numpy()])).agg(pl.col("reason").min())
        told = pl.Series(identified[second]).replace_strict(
            why["paper"], why["reason"], default=None, return_dtype=pl.String
        )
        reasons.append(pl.when(pl.Series(identified[first] != identified[second])).then(told))
    for name in (name for name in (*IDENTIFIERS, "id") if name in records.columns):
        equal = records[name].gather(first) == records[name].gather(second)
        reasons.append(pl.when(equal).then(pl.lit("same id and title" if name == "id" else f"same {name}")))
    reason = pl.coalesce(*reasons, pl.lit("same content, or an identifier of a third record"))
    return pl.DataFrame({"first": first, "second": second}).with_columns(decision=pl.lit("merged"), reason=reason)


def _doubtful(pairs: pl.DataFrame, kept: Integers, ids: pl.Series) -> pl.DataFrame:
    """Return a row for each two documents that look alike, the one with the earlier id first."""
    apart = pairs.filter(~pl.col("same")).sort("reason")
    one, other = (pl.Series(kept[apart[end].to_numpy()]) for end in ("first", "second"))
    rising = ids.gather(one) < ids.gather(other)
    ends = pl.DataFrame({"first": one.zip_with(rising, other), "second": other.zip_with(rising, one)})
    ends = ends.with_columns(decision=pl.lit("left apart"), reason=apart["reason"])
    return ends.filter(pl.col("first") != pl.col("second"), pl.struct("first", "second").is_first_distinct())


def _described(rows: pl.DataFrame, records: pl.DataFrame, ids: pl.Series, files: Sequence[str]) -> pl.DataFrame:
    """Show both records of each pair. `ids` has each record's document."""
    first, second = rows["first"], rows["second"]
    own = [name for name in ("id", *IDENTIFIERS) if name in records.columns]
    other = records.select(own)[second].select(pl.coalesce(own)).to_series() if own else None
    table = rows.select("decision", "reason", id=ids.gather(first)).with_columns(
        other_id=pl.coalesce(pl.when(decision="merged").then(other), ids.gather(second))
    )
    shown = records.select(*(name for name in _SHOWN if name in records.columns), file=FILE)
    for name in shown.columns:
        for heading, end in ((name, first), (f"other_{name}", second)):
            values = shown[name].gather(end)
            values = values.list.join("; ") if values.dtype == pl.List(pl.String) else values
            table = table.with_columns((pl.Series(files).gather(values) if name == "file" else values).alias(heading))
    return table.sort("decision", "reason", "id", "other_id", "other_file")
