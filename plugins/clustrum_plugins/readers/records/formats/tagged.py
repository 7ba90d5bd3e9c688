"""Formats with a tag at the start of a line, in which an untagged line continues the one above."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from clustrum_plugins.readers.records.batch import Batch, at_lines, cut_off, for_each
from clustrum_plugins.readers.records.dialects import Dialect

Indices = NDArray[np.integer]


@dataclass(frozen=True)
class Tagging:
    """How a format marks its fields and records.

    pattern: matches the start of a tagged line.
    width: of the tag. `dash` says that one follows it.
    first, last: the tags that open and close a record.
    line_by_line: tags under which each untagged line is a value of its own.
    outside: tags that belong to no record.
    rewrite: what to do to each value of some tags.
    """

    form: str
    pattern: str
    width: int
    dash: bool
    first: str
    last: str | None
    line_by_line: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()
    rewrite: Mapping[str, Callable[[pl.Expr], pl.Expr]] = field(default_factory=dict)


def read_tagged(path: Path, content: bytes, tagging: Tagging, dialect: Dialect, wanted: Collection[str]) -> Batch:
    """Return a column for each tag in use: of text, or of lists if a record repeats the tag."""
    text = pl.read_lines(content).to_series().rechunk()
    tagged_lines = np.flatnonzero(text.str.contains(tagging.pattern).to_numpy())
    categories = pl.Categories.random()
    heads = text.gather(tagged_lines).str.head(tagging.width).cast(pl.Categorical(categories))
    spellings = [tag.strip() for tag in categories.to_series()]
    number_of = {tag: number for number, tag in enumerate(spellings)}
    tags = np.array([number_of[tag] for tag in spellings], np.int32)[heads.to_physical().to_numpy()]
    record_of, opens, unclosed = _find_records(tags, number_of, tagging)
    lines = pl.Series(tagged_lines[opens] + 1)

    # A line that was cut off may end in half a word.
    end = len(text) - (len(lines) - 1 in unclosed and not content.endswith(b"\n"))
    spans = np.diff(tagged_lines, append=end)

    def column(tag: str) -> pl.Series:
        fields = np.flatnonzero((tags == number_of[tag]) & (record_of >= 0) & (spans > 0))
        values, field_of = _values(text, tagged_lines[fields], spans[fields], tagging, tag)
        return _by_record(values, record_of[fields][field_of], len(lines))

    columns = for_each(sorted(number_of.keys() & {name.upper() for name in (*dialect.names, *wanted)}), column)
    cells = pl.DataFrame(columns or {tagging.first: pl.repeat(None, len(lines), dtype=pl.String, eager=True)})

    warnings = []
    if inner := [lines[record] for record in unclosed if record < len(lines) - 1]:
        warnings.append(f"{at_lines(path, inner)}: no {tagging.last} line closes the record. It was read as it is.")
    if len(lines) - 1 in unclosed:
        warnings.append(cut_off(path, lines[-1], kept=True))
    return Batch(tagging.form, dialect, cells, lines, warnings=tuple(warnings))


def _find_records(tags: Indices, number_of: dict[str, int], tagging: Tagging) -> tuple[Indices, Indices, list[int]]:
    """Return each tag's record or -1, the tags that open a record, and the records that nothing closes."""
    inside = np.flatnonzero(~np.isin(tags, [number_of[tag] for tag in tagging.outside if tag in number_of]))
    is_first = tags[inside] == number_of.get(tagging.first, -1)
    is_last = tags[inside] == number_of.get(tagging.last or "", -1)
    after_last = np.append(True, is_last)[:-1]
    # Some programs write the opening tag in mid-record, so only its repetition opens another.
    firsts = np.cumsum(is_first)
    firsts_before = np.maximum.accumulate(np.where(after_last, firsts - is_first, 0))
    opens = (after_last & ~is_last) | (is_first & (firsts - firsts_before > 1))
    record = np.full(len(tags), -1)
    record[inside] = np.cumsum(opens) - 1
    closed = np.zeros(opens.sum() + 1, bool)
    closed[record[inside[is_last]]] = True
    return record, inside[opens], np.flatnonzero(~closed[:-1]).tolist() if tagging.last else []


def _values(text: pl.Series, starts: Indices, spans: Indices, tagging: Tagging, tag: str) -> tuple[pl.Series, Indices]:
    """Return the values of the fields that start on these lines, and the field that each comes from."""
    values, label = text.gather(starts), f"{tag:4}-" if tagging.dash else tag
    is_usual = values.str.starts_with(label).all()
    values = values.str.strip_prefix(label) if is_usual else values.str.replace(tagging.pattern, "")
    field_of = np.repeat(np.arange(len(starts)), spans)
    if len(field_of) > len(starts):
        firsts = np.cumsum(spans) - spans
        lines = starts[field_of] + np.arange(len(field_of)) - firsts[field_of]
        lines[firsts] = len(text) + np.arange(len(starts))
        values = pl.concat([text, values]).gather(lines)
    values = values.str.strip_chars()
    if len(field_of) > len(starts) and tag not in tagging.line_by_line:
        values, field_of = _runs(values, field_of).list.join(" ").str.strip_chars(), np.arange(len(starts))
    if tag in tagging.rewrite:
        values = pl.select(tagging.rewrite[tag](pl.lit(values))).to_series()
    filled = (values != "").fill_null(False)
    return values.filter(filled), field_of[filled.to_numpy()]


def _by_record(values: pl.Series, record_of: Indices, records: int) -> pl.Series:
    holders = record_of[np.diff(record_of, prepend=-1) > 0]
    if len(holders) < len(values):
        values = _runs(values, record_of)
    position = np.full(records, np.nan)
    position[holders] = np.arange(len(holders))
    return values.gather(pl.Series(position, nan_to_null=True).cast(pl.UInt32))


def _runs(values: pl.Series, keys: Indices) -> pl.Series:
    """Return a list of the values for each run of rising keys."""
    pairs = pl.DataFrame([pl.Series("key", keys).set_sorted(), values.alias("value")])
    return pairs.group_by("key", maintain_order=True).agg("value")["value"]
