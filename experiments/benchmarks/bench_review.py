"""The whole review: beside the last release, again after a correction, and on large exports."""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from clustrum.app.folder import Folder
from clustrum.app.reviews import Review
from experiments.benchmarks.harness import CLUSTRUM, DATA, Row, beside_release, measured, timed
from experiments.benchmarks.records import with_references

REVIEW = "experiment=review"
_IN_PYTHON = "import sys, clustrum; clustrum.sweep(sys.argv[1], experiment='review', out='out', report=False)"


def run(seed: int) -> Iterator[Row]:
    """Time whole commands with all defaults, so with MLflow, the page and the draft."""
    exports = sorted((DATA / "bci").iterdir())  # of 500 records each
    # bibliometrix is not run here. Its 22 usual steps once took so many times as long as the release.
    for name, files, target, bibliometrix in (
        ("2,000 records (`bci`)", exports, 2, None),
        ("4,071 records (`wos_ble`)", [DATA / "wos_ble"], 2, None),
        ("1,000 records", exports[2:], None, (4.5, 8)),
        ("500 records", exports[3:], 2, (1.5, 2.5)),
    ):
        row = beside_release(f"Review, {name}", target, *files, REVIEW)
        if target:
            yield row
        if bibliometrix and row.peer_seconds:
            factor, aim = bibliometrix
            peer = f"bibliometrix, taken as {factor} times {row.peer}"
            yield replace(row, peer=peer, peer_seconds=factor * row.peer_seconds, target=aim)
    for name, files in (
        ("1,000 records", [DATA / "lemur/savedrecs3.bib.gz"]),
        ("10,000 generated records", list(with_references(10_000, seed).iterdir())),
    ):
        with tempfile.TemporaryDirectory() as folder:
            (own := Path(folder, "exports")).mkdir()
            for file in files:
                shutil.copy(file, own)
            yield from _corrected(name, own, Path(folder))
    yield from _large(seed)


def _corrected(name: str, files: Path, folder: Path) -> Iterator[Row]:
    """Time a review, its corrections, and what is done with it afterwards."""

    def command(*arguments: str | Path) -> float:
        return measured(CLUSTRUM, *arguments, folder=folder).seconds

    first, peer = command(files, REVIEW, "out=first"), "its first run"
    decisions = pl.read_csv(folder / "first/tables/decisions.csv", infer_schema=False)
    last_theme = pl.col("theme") == pl.col("theme").drop_nulls().last()
    decisions = decisions.with_columns(exclude=pl.when(last_theme).then(pl.lit("Off topic")))
    merged = pl.col("theme").replace(decisions["theme"].drop_nulls().unique(maintain_order=True).head(2), "Mine")
    corrections = {"excluding a theme": decisions, "merging two themes": decisions.with_columns(merged)}
    app = Folder(shutil.copytree(files, folder / "app"))
    for out, (what, table) in zip(("second", "third"), corrections.items(), strict=True):
        table.write_csv(folder / f"{out}.csv")
        seconds = command(files, REVIEW, f"decisions={out}.csv", f"out={out}")
        yield Row(f"Review again, after {what}: {name}", seconds, peer, first, 3)
        seconds, _ = timed(partial(_applied, app, table.write_csv()), repeats=1)
        yield Row(f"The same in the app: {name}", seconds, "an allowance", 3, 1)
    (folder / "groups.csv").write_text("group,field,value\nReviews,type,Review\nModels,words,model*\n")
    seconds = command(files, REVIEW, "decisions=third.csv", "groups=groups.csv", "out=fourth")
    yield Row(f"Review again, after adding groups: {name}", seconds, peer, first, 3)
    for arguments in (("report", "second"), ("diff", "first", "second"), ("pack", "second", "--out", "pack.zip")):
        yield Row(f"`clustrum {arguments[0]}` of that review: {name}", command(*arguments))
    yield Row(f"`clustrum replay` of that pack: {name}", command("replay", "pack.zip", files))
    in_python = measured(sys.executable, "-c", _IN_PYTHON, files)
    yield Row(f"Review in Python, with no page or MLflow: {name}", in_python.seconds, megabytes=in_python.megabytes)


def _applied(folder: Folder, decisions: str) -> None:
    review = Review.start(folder, [], {"decisions": decisions})
    while review.status == "running":
        time.sleep(0.05)
    assert review.status == "finished", review.error


def _large(seed: int) -> Iterator[Row]:
    tenth = measured(CLUSTRUM, with_references(4000, seed), REVIEW)
    for count, limits in (
        (40_000, "the targets are 1,500 MB and 300 MB"),
        (150_000, "the target is 5,000 MB of memory"),
    ):
        with tempfile.TemporaryDirectory() as folder:
            usage = measured(CLUSTRUM, with_references(count, seed), REVIEW, "out=out", folder=Path(folder))
            # Hard links are counted once.
            sizes = {file.stat().st_ino: file.stat().st_size for file in Path(folder, "out").rglob("*")}
        remark = f"its folder has {sum(sizes.values()) / 1e6:,.0f} MB; {limits}"
        row = Row(f"Review, {count:,} generated records", usage.seconds, megabytes=usage.megabytes, agreement=remark)
        if count == 40_000:
            yield replace(row, peer="12 times that of 4,000", peer_seconds=12 * tenth.seconds, target=1, agreement="")
            row = replace(row, peer="an allowance", peer_seconds=80, target=1)
        yield row
