"""Abstracts, addresses and a user's own columns stand in the clean corpus, and in no other file."""

import sqlite3
import zipfile

import polars as pl
import pytest

import clustrum

pytestmark = pytest.mark.slow

PRIVATE = {
    "abstract": "Zqxabstract",
    "affiliations": "4711 Zqxstreet",
    "email": "zqx@example.org",
    "my notes": "Zqxnote",
}
QUICK = ("consensus=2", "analysis.themes.resamples=1", "figure_dpi=72")
COMMANDS = {
    "review": ("experiment=review", "study.resamples=1", "study.networks=[keywords,institutions]", *QUICK),
    "one run": ("analyses=[screening,description]",),
    "sweep": ("-m", "analyses=[screening]", "seed=0,1"),
}


def content(file):
    """All the text of a file, also where it is compressed."""
    if file.suffix == ".parquet":
        return str(pl.read_parquet(file).rows())
    if file.suffix in (".xlsx", ".docx"):
        with zipfile.ZipFile(file) as book:
            return " ".join(book.read(name).decode(errors="ignore") for name in book.namelist())
    if file.parent.name == "steps":
        with zipfile.ZipFile(file) as step:
            parts = [step.read(name) for name in step.namelist()]
        return str([part if part.startswith(b"\x89PNG") else pl.read_ipc_stream(part).rows() for part in parts])
    if file.suffix == ".db":
        return " ".join(sqlite3.connect(file).iterdump())
    return file.read_bytes().decode(errors="ignore")


@pytest.mark.parametrize("command", COMMANDS)
def test_only_the_corpus_in_the_users_folder_holds_what_is_private(call, tmp_path, command):
    papers = clustrum.load_dataset(clustrum.create("dataset", "demo", documents=150)).documents
    row = pl.row_index().cast(pl.String)
    papers = papers.select(
        "title",
        "year",
        "doi" if "doi" in papers.columns else "id",
        pl.col("authors", "keywords").list.join("; "),
        abstract=pl.col("title") + ". " + PRIVATE["abstract"] + row,
        affiliations=pl.format("Dept of Soil, Univ {}, 4711 Zqxstreet, Lima, Peru", pl.row_index() % 12),
        email=pl.lit(PRIVATE["email"]),
        **{"my notes": pl.lit(PRIVATE["my notes"])},
    )
    (exports := tmp_path / "exports").mkdir()
    pl.concat([papers, papers.head(2)]).write_csv(exports / "papers.csv")
    call("exports", *COMMANDS[command], "dataset.years=2005-", "out=out")

    files = [file for file in tmp_path.rglob("*") if file.is_file() and file.parent != exports]
    assert any("mlruns" in file.parts and file.name == "clusters.csv" for file in files)
    holding = {file for file in files if any(text.lower() in content(file).lower() for text in PRIVATE.values())}
    assert holding
    assert {(file.relative_to(tmp_path).parts[0], file.stem) for file in holding} == {("out", "corpus")}
