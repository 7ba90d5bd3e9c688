"""Making one document of the records of one paper, and giving the documents names and an order.

Nothing here depends on the order of the files or of their records.
"""

import numpy as np
import polars as pl

from clustrum.helpers import Integers, counted
from clustrum_plugins.readers.records.databases import database_rank, fullest_names
from clustrum_plugins.readers.records.fields import IDENTIFIERS

# Bookkeeping columns: the record's file, its dialect's rank, its place among all records read, and its paper.
FILE, RANK, PLACE, PAPER = "\0file", "\0rank", "\0place", "\0paper"
_SOURCE = "\0source"  # the rank of its database
_CONTENT = pl.exclude(FILE, RANK, PLACE, PAPER, "exported")


def gather_rows(records: pl.DataFrame) -> pl.DataFrame:
    """Make one record of a table's rows that share an id, as in a table with a row for each keyword."""
    if "id" not in records.columns or records["id"].null_count() or are_distinct(records["id"]):
        return records
    keys = [name for name in ("id", "title") if name in records.columns]
    if "title" in keys:  # a title may stand on only the first of a record's rows
        records = records.with_columns(pl.col("title").fill_null(pl.col("title").min().over("id")))

    def gathered(name: str) -> pl.Expr:
        if isinstance(records.schema[name], pl.List):
            return pl.col(name).explode().drop_nulls().unique(maintain_order=True)
        if name == "exported":
            return pl.col(name).max()
        if records.schema[name] == pl.String and name not in IDENTIFIERS:
            return pl.when(pl.col(name).count() > 0).then(pl.col(name).drop_nulls().unique().sort().str.join("; "))
        return pl.col(name).min()

    return records.group_by(keys, maintain_order=True).agg(
        gathered(name) for name in records.columns if name not in keys
    )


def same_identifiers(records: pl.DataFrame) -> tuple[Integers, list[str]]:
    """Number the papers, giving one number to records that share an identifier."""
    keys, notes = _keys(records)
    links = [
        key.to_frame("key").with_row_index("row").drop_nulls().select("row", first=pl.col("row").min().over("key"))
        for key in keys
    ]
    pairs = pl.concat(links).filter(pl.col("row") != pl.col("first")) if links else pl.DataFrame()
    return connect(len(records), pairs), notes


def merge(records: pl.DataFrame, paper: Integers) -> tuple[pl.DataFrame, Integers]:
    """Return a row for each paper, in which each field comes from the best record that has it; and that record's row.

    A row has its paper's number as PAPER, and the best records are in the order of those numbers.
    The database counts before the format, and the authors are the fullest.
    """
    best = np.empty(paper.max() + 1, np.int32)
    best[paper] = np.arange(len(paper))
    records = records.with_columns(pl.Series(PAPER, paper))
    if len(best) == len(records):
        return records, best
    repeated = np.bincount(paper)[paper] > 1
    copies = records.filter(repeated).rechunk()
    lists = pl.selectors.list()
    values_held = pl.sum_horizontal(lists.list.len(), (~lists).is_not_null()).cast(pl.Int64)
    source = database_rank(copies, pl.col(RANK))
    chosen = [*fullest_names(copies), *_newest(copies)]
    others = pl.exclude(PLACE, _SOURCE, *(each.meta.output_name() for each in chosen))
    age = [pl.col("exported").rank("dense", descending=True)] if "exported" in copies.columns else []
    merged = (
        copies.lazy()
        .with_columns(pl.when(lists.list.len() > 0).then(lists), source.alias(_SOURCE))
        .sort(_SOURCE, RANK, *age, -values_held, pl.lit(digests(copies)), nulls_last=True)
        .group_by(PAPER)
        .agg(others.first(ignore_nulls=True), *chosen, pl.col(PLACE).min(), pl.col(PLACE).first().alias("\0best"))
        .collect(engine="in-memory")  # the streaming engine is slow to start
    )
    best[merged[PAPER].to_numpy()] = merged["\0best"].to_numpy()
    return pl.concat([records.filter(~repeated), merged.select(records.columns)]), best


def _newest(records: pl.DataFrame) -> list[pl.Expr]:
    """Return, for a paper's records, the latest day of export and the best database's latest count of citations."""
    is_dated = "exported" in records.columns
    latest = [pl.col("exported").max()] if is_dated else []
    if "citations" not in records.columns:
        return latest
    counts = pl.col("citations").is_not_null()
    counts &= pl.col(_SOURCE) == pl.col(_SOURCE).filter(counts).min()
    if is_dated:
        counts &= (pl.col("exported") == pl.col("exported").filter(counts).max()).fill_null(True)
    return [*latest, pl.col("citations").filter(counts).max()]  # counts grow, so with no date the highest is the latest


def _keys(records: pl.DataFrame) -> tuple[list[pl.Series], list[str]]:
    """Return columns in which equal values mean one paper."""
    names = [name for name in IDENTIFIERS if name in records.columns]
    keys = {name: records[name] for name in names if not are_distinct(records[name])}
    title = pl.col("title").str.to_lowercase().str.replace_all(r"[\W_]+", "") if "title" in records.columns else None
    notes = []
    if "doi" in keys and title is not None:
        # The chapters of a book may all carry its DOI. One file or one database then lists them apart.
        sharing = pl.when(pl.col("doi").is_duplicated()).then("doi")
        apart = [title.drop_nulls().n_unique().over("doi", FILE) > 1]
        apart += [pl.col(name).drop_nulls().n_unique().over("doi") > 1 for name in names if name != "doi"]
        rows = records.select(sharing.is_not_null().arg_true()).to_series()
        key = pl.when(pl.any_horizontal(apart).any().over("doi")).then(pl.col("doi") + " " + title).otherwise("doi")
        keyed = records[rows].select("doi", key=key)
        keys["doi"] = keys["doi"].clone().scatter(rows, keyed["key"])
        if len(shared := keyed.filter(pl.col("key").n_unique().over("doi") > 1)["doi"].unique().sort()):
            notes.append(f"Kept apart the different titles under {counted(len(shared), 'DOIs')}, such as {shared[0]}.")
    repeats_ids = "id" in records.columns and not are_distinct(records["id"])
    if repeats_ids and title is not None:  # anyone's id or key may be another paper's in another file
        keys["id"] = records.select(pl.col("id") + "\0" + title).to_series()
    if records[FILE][0] != records[FILE][-1] and (repeats_ids or title is not None):
        keys["content"] = _same_in_other_files(records, names)
    return list(keys.values()), notes


def _same_in_other_files(records: pl.DataFrame, identifiers: list[str]) -> pl.Series:
    """Key the records without identifiers by all they hold. Two editorials in one file may be alike, and stay two."""
    named = pl.any_horizontal(pl.col(name).is_not_null() for name in ("id", "title") if name in records.columns)
    rows = records.select(
        pl.all_horizontal(named, *(pl.col(name).is_null() for name in identifiers)).arg_true()
    ).to_series()
    unidentified = records[rows].select(FILE, digest=digests(records[rows]))
    key = unidentified.select(pl.format("{} {}", "digest", pl.int_range(pl.len()).over(FILE, "digest"))).to_series()
    return pl.repeat(None, len(records), dtype=pl.String, eager=True).scatter(rows, key)


def connect(size: int, pairs: pl.DataFrame) -> Integers:
    """Number the groups of items that a frame's two columns link."""
    root = np.arange(size, dtype=np.int32)
    ends = pairs.to_numpy().T if len(pairs) else np.empty((2, 0), np.int32)
    # Links are few, and importing SciPy's graphs would take as long as reading thousands of records.
    while (root[ends[0]] != root[ends[1]]).any():
        np.minimum.at(root, root[ends].max(axis=0), root[ends].min(axis=0))
        while (root != root[root]).any():
            root = root[root]
    return (np.cumsum(root == np.arange(size), dtype=np.int32) - 1)[root]


def name_documents(documents: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Give each document a unique id: its own, else an identifier, else its title, else a number."""
    sources = [name for name in ("id", *IDENTIFIERS, "title") if name in documents.columns]
    ids = documents.select(pl.coalesce(sources or pl.repeat(None, pl.len(), dtype=pl.String))).to_series()
    if not ids.null_count() and are_distinct(ids):
        return documents.with_columns(id=ids), []
    own = documents["id"].drop_nulls() if "id" in documents.columns else ids.clear()
    clashes = own.filter(own.is_duplicated()).unique().sort()
    unclear = (ids.is_null() | ids.is_duplicated()).arg_true()
    numbers = pl.zeros(len(ids), pl.UInt64, eager=True).scatter(unclear, digests(documents[unclear]))
    table = pl.DataFrame({"id": ids, "digest": numbers})
    number = pl.col("digest").rank("ordinal").over("id")
    table = table.with_columns(pl.col("id").fill_null(pl.format("record {}", number)))
    while not are_distinct(table["id"]):
        table = table.with_columns(id=pl.when(number > 1).then(pl.format("{} ({})", "id", number)).otherwise("id"))
    notes = [
        f"Different records share {counted(len(clashes), 'ids')}, such as {first}. All were kept, as in '{first} (2)'."
        for first in clashes[:1]
    ]
    return documents.with_columns(id=table["id"]), notes


def in_order(documents: pl.DataFrame) -> pl.DataFrame:
    """Sort documents by id: as numbers if all are, else as text."""
    numbers = documents["id"].cast(pl.Int64, strict=False)
    return documents.sort("id") if numbers.null_count() else documents.sort(pl.lit(numbers), "id")


def are_settled(records: pl.DataFrame) -> bool:
    """Say whether rising numbers are the only identifiers, so that there is nothing to merge, name or sort."""
    if "id" not in records.columns or not IDENTIFIERS.keys().isdisjoint(records.columns):
        return False
    if {"title", "authors"} <= set(records.columns):  # by which duplicates are found too
        return False
    numbers = records["id"].cast(pl.Int64, strict=False)
    return not numbers.null_count() and bool((np.diff(numbers.to_numpy()) > 0).all())


def are_distinct(values: pl.Series) -> bool:
    """Say whether no value occurs twice."""
    return values.drop_nulls().n_unique() == values.count()


def digests(records: pl.DataFrame) -> pl.Series:
    """Return a number for each record that depends only on what it holds."""
    content = records.select(_CONTENT)
    return content.select(sorted(content.columns)).hash_rows()
