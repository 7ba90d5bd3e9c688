"""Ordinary exports are read with no format named: whole, in part, and below other text."""

import csv
import gzip
import random
import re
from pathlib import Path

import pytest

import clustrum
from clustrum.runs.job import recognise

QUIRKS = Path(__file__).parent / "quirks"
# Where a record starts, found without the readers.
STARTS = (rb"^PMID- ", rb"^PT [A-Z]", rb"^TY  - ", rb"^@\w+\{")
ABOVE = ["", "\ufeff", "\n\n", "\ufeff\r\n", "Search 2 of 3\nsaved on Monday\n\n", "My notes\n\ufeff"]


def records_in(file):
    return clustrum.create("dataset", recognise([file]), files=[file]).load().counts.get("records_read")


@pytest.fixture
def wild(data):
    with (data / "wild" / "index.csv").open() as index:
        counts = {data / "wild" / row["file"]: int(row["records"]) for row in csv.DictReader(index)}
    assert set(counts) == set((data / "wild").glob("*.gz"))
    return counts


def parted(file):
    """Return what a run of records cannot do without, and the records."""
    content = gzip.decompress(file.read_bytes()).removeprefix("\ufeff".encode())
    if ".csv" in file.suffixes:
        header, *rows = content.splitlines(keepends=True)
        return header, rows
    start = next(each for each in STARTS if re.search(each, content, re.M))
    return b"", re.split(b"(?m)(?=%s)" % start, content)[1:]


@pytest.mark.slow
def test_every_wild_export_is_read_whole(wild):
    assert {file: records_in(file) for file in wild} == wild


@pytest.mark.slow
def test_so_are_runs_of_its_records(wild, tmp_path):
    chance = random.Random(0)
    for file, count in wild.items():
        header, records = parted(file)
        assert len(records) == count, file.name
        for trial in range(2):
            first = chance.randrange(count)
            run = records[first : first + chance.choice([1, 2, 5, 20])]
            part = tmp_path / f"{file.name}_{trial}_from_{first}"
            part.write_bytes(chance.choice(ABOVE[: 4 if header else None]).encode() + header + b"".join(run))
            assert records_in(part) == len(run), part.name


@pytest.mark.parametrize("above", ABOVE)
@pytest.mark.parametrize(
    "text",
    [
        "FN Clarivate Analytics\nVR 1.0\nPT J\nTI Moss\nPY 2020\nVL 1\nIS 2020\nER\nEF\n",
        "PT J\nTI Moss\nAB We draw a\n   graph [1] of it\nER\n",
        "AU Alder\nTI Moss\nPY 2020\nUT WOS:000999000000001\nER\n",
        "PMID- 1\nSTAT- MEDLINE\nDCOM- 20200101\nTI  - Moss\n",
        "TY  - JOUR\nTI  - Moss\nAB  - We draw a\ngraph [1] of it\nER  - \n",
        "%0 Book\n%T Moss\n%A Alder\n%D 2020\n",
        "RT Book\nT1 Moss\nA1 Alder\nYR 2020\n",
        "Scopus\nEXPORT DATE: 2 March 2026\n\nTY  - JOUR\nTI  - Moss\nER  - \n",
        "Scopus\nEXPORT DATE: 2 March 2026\n\nAlder B.\nMoss\n(2020) Bogs\n",
        "\nAlder B.\nMoss\n(2020) Bogs\n\nDOCUMENT TYPE: Article\nSOURCE: Scopus\n",
    ],
)
def test_a_signature_outranks_a_guess(tmp_path, text, above):
    (file := tmp_path / "export").write_bytes((above + text).encode("utf-16" if above == "\n\n" else "utf-8"))
    assert recognise([file]) == "records"
    assert clustrum.create("dataset", "records", files=[file]).load().documents["title"].to_list() == ["Moss"]


def test_scopus_bibtex_has_the_header_of_its_plain_text(read):
    assert read(QUIRKS / "scopus_bibtex_header.bib").documents["keywords"].to_list() == [
        ["peat", "drought"],
        ["peat", "rewetting"],
    ]


@pytest.mark.parametrize(
    "text", ["FN GB\nRT US\nPT ES\nER FN\nUS GB\n", "source,target\n@ada (Ada),@bo\n@bo,@cy\n@cy,@ada (Ada)\n"]
)
def test_nodes_that_look_like_tags_are_still_nodes(tmp_path, text):
    (file := tmp_path / "links").write_text(text)
    assert recognise([file]) == "edges"
