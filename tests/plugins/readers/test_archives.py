"""Zip archives, and workbooks of several sheets."""

import gzip
import io
import zipfile
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import clustrum
from clustrum import UserError
from clustrum.runs.job import recognise
from clustrum_plugins.tables import parts, text

SAMPLES = Path(__file__).parent / "records" / "samples"
README = "These files were exported in May.\nPlease cite them, and tell us.\n"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        for name, columns in sheets.items():
            pl.DataFrame(columns).write_excel(book, name)
    return buffer.getvalue()


def papers(*numbers):
    return {"title": [f"Paper {n}" for n in numbers], "year": [2000 + n for n in numbers], "keywords": "a; b"}


@pytest.fixture
def load(tmp_path):
    def load(content, name="data.zip"):
        (tmp_path / name).write_bytes(content)
        return clustrum.create("dataset", recognise([tmp_path / name]), files=[tmp_path / name]).load()

    return load


def test_an_archive_gives_what_its_files_give(load):
    files = [SAMPLES / "library.ris", SAMPLES / "wos.txt"]
    members = {"in/a.ris": files[0].read_bytes(), "in/b.gz": gzip.compress(files[1].read_bytes())}
    clutter = {"README": README, "__MACOSX/._a.ris": b"\0" * 9, "a.pdf": b"%PDF-1.4\n\x81\x98\0\0\0", "empty/": ""}
    dataset = load(zipped(members | clutter))
    assert dataset.documents.equals(clustrum.create("dataset", "records", files=files).load().documents)
    assert any("left out" in warning and "README, a.pdf" in warning for warning in dataset.warnings)


def test_a_graph_in_an_archive_beside_its_description(load):
    dataset = load(
        zipped({"about.txt": README, "graph.csv": "from,to\n" + "".join(f"n{i},n{i + 1}\n" for i in range(20))})
    )
    assert (len(dataset), dataset.edges.nnz) == (21, 20)
    assert any("about.txt" in note for note in dataset.notes)


@pytest.mark.parametrize("in_archive", [False, True])
def test_every_sheet_of_records_is_read_and_no_tally(load, in_archive):
    tally = {"keywords": ["a", "b"], "count": [5, 5]}
    book = workbook(cover={"Our review": ["May"]}, tally=tally, first=papers(1, 2), second=papers(3, 4, 5))
    dataset = load(zipped({"book.xlsx": book})) if in_archive else load(book, "book.xlsx")
    assert dataset.documents["year"].sort().to_list() == [2001, 2002, 2003, 2004, 2005]
    assert any("book.xlsx [tally]" in warning for warning in dataset.warnings)


def test_records_behind_a_sheet_of_numbers(load):
    book = workbook(counts={"year": [2001, 2002, 2003], "papers": [10, 25, 31]}, records=papers(1, 2))
    assert len(load(book, "book.xlsx").documents) == 2


def test_of_a_workbook_of_numbers_the_first_table_is_read_and_named(load):
    points = {"x": [1.5, 2, 3], "y": [4.5, 5, 7]}
    dataset = load(workbook(spring=points, autumn=points), "book.xlsx")
    assert len(dataset) == 3
    assert "book.xlsx [spring]" in dataset.notes[0]


def test_a_damaged_member_is_not_passed_over(load):
    with pytest.raises(UserError, match=r"data\.zip/b\.csv, line 3"):
        load(zipped({"a.csv": "id,keywords\n1,a\n", "b.csv": "id,keywords\n2,a\n3,b,c\n"}))


def test_limits(load, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 10_000)
    monkeypatch.setattr(parts, "MAX_MEMBERS", 5)
    table = b"id,keywords\n" + b"1,a\n" * 1000
    understated = bytearray(zipped({"a": table * 100}))
    size = understated.index(b"PK\x01\x02") + 24
    understated[size : size + 4] = (100).to_bytes(4, "little")
    for content, message in [
        (zipped({"a": table * 3}), "the limit for one file"),
        (zipped(dict.fromkeys("abc", gzip.compress(table))), "the limit for one file"),
        (zipped({"xl/workbook.xml": table * 3}), "the limit for one file"),
        (zipped(dict.fromkeys("abcdef", "")), "over 5 files"),
        (zipped({"a.zip": zipped({"a": table})}), "inside an archive"),
        (zipped({"a": table}, zipfile.ZIP_BZIP2), "unusual kind of compression"),
        (bytes(understated), "damaged"),
        (zipped({"a": table})[:-20], "cut off"),
    ]:
        with pytest.raises(UserError, match=message):
            load(content)
