"""CNKI's E-Study and custom exports: lines such as `Title-题名: ...`, with nothing between the records."""

import re
from collections.abc import Collection
from pathlib import Path

import polars as pl

from clustrum_plugins.readers.records.batch import Batch
from clustrum_plugins.readers.records.dialects import dialects

_FIELD = re.compile(r"^(DataType(?=:)|[A-Za-z]+(?=-[\u4e00-\u9fff]))[^:\n]{0,20}:(.*)")


def read(path: Path, content: bytes, wanted: Collection[str]) -> Batch:
    records: list[dict[str, str]] = []
    starts, label = [], None
    for number, line in enumerate(content.decode().split("\n"), 1):
        if field := _FIELD.match(line):
            label = field[1]
            if not records or label == next(iter(records[0])):  # every record starts with the same label
                records.append({})
                starts.append(number)
            records[-1][label] = field[2]
        elif label:
            records[-1][label] += line
    labels = dict.fromkeys(label for record in records for label in record)
    cells = pl.DataFrame({label: [record.get(label, "").strip() or None for record in records] for label in labels})
    return Batch("text", dialects()["cnki"], cells.cast(pl.String), pl.Series(starts, dtype=pl.Int64))
