"""The day of the export, and the citation counts that it dates."""

import json
from pathlib import Path

import polars as pl
import pytest

from clustrum_plugins.corpus.flat_file import write_corpus

QUIRKS = Path(__file__).parent / "quirks"
FETCHED = {"id": "https://openalex.org/W1", "title": "Moss", "referenced_works": [], "cited_works": []}
WOS_RIS = (
    "TY  - JOUR\nTI  - Moss\nDA  - {}\nAN  - WOS:1\nER  - \nTY  - JOUR\nTI  - Peat\nDA  - {}\nAN  - WOS:2\nER  - \n"
)


@pytest.mark.parametrize(
    "text",
    [
        "FN Clarivate\nPT J\nTI Moss\nDA 2024-03-08\nER\nEF\n",
        "PT\tTI\tDA\nJ\tMoss\t2024-03-08\n",
        "Article Title,Date of Export,UT (Unique WOS ID)\nMoss,2024-03-08 00:00:00,WOS:1\n",
        "@article{a,\nTitle = {{Moss}},\nUnique-ID = {{WOS:1}},\nDA = {{2024-03-08}},\n}\n",
        WOS_RIS.format("2024-03-08", "2024-03-08"),
        "TY  - JOUR\nTI  - Moss\nDA  - 2020-01-01\nN1  - Cited By :2\nN1  - Export Date: 8 March 2024\nER  - \n",
        "@article{a,\ntitle = {Moss},\nnote = {Cited by: 2; Export Date: 08 March 2024},\n}\n",
        "%0 Book\n%T Moss\n%Z Export Date: 8 March 2024\n",
        "Scopus\nEXPORT DATE: 08 March 2024\n\n@ARTICLE{a,\ntitle = {Moss}\n}\n",
        "Scopus\nEXPORT DATE:8 Mar 2024\n\nAlder B.\nMoss\n(2020) Bogs\n",
        '"About the data: Exported on Mar 08, 2024. Criteria: moss"\nPublication ID,Title,PubYear\npub.1,Moss,2020\n',
        json.dumps(FETCHED | {"fetched": {"query": "moss", "date": "2024-03-08"}}),
    ],
)
def test_each_source_says_it_in_its_own_way(read, tmp_path, text):
    documents = read(text).documents
    assert set(documents["exported"]) == {"2024-03-08"}
    write_corpus(documents, file := tmp_path / "corpus.csv")
    assert read(file).documents.equals(documents)


@pytest.mark.parametrize(
    "text",
    [
        "TY  - JOUR\nTI  - Moss\nDA  - 2024-03-08\nN1  - 2024-03-08: read\nER  - \n",
        WOS_RIS.format("2024-03-08", "2021-01-05"),
        "@article{a,\ntitle = {Moss},\nda = {2024/03/08},\n}\n",
        "PMID- 1\nDA  - 20240308\nTI  - Moss\n",
        "PT\tTI\tDA\nJ\tMoss\t03/08/2024\n",
    ],
)
def test_other_dates_and_doubtful_ones_are_not_taken_for_it(read, text):
    assert "exported" not in read(text).documents


def test_the_newer_export_gives_the_citations(read):
    documents = read(QUIRKS / "wos_older_export.txt", QUIRKS / "wos_newer_export.txt").documents
    assert documents["citations"].to_list() == [50, 51, 52, 53, 54, 55]
    assert set(documents["exported"]) == {"2026-02-01"}


@pytest.mark.parametrize(
    ("fuller", "other", "citations"),
    [
        ("TC 9\nDA 2020-01-01", "TC 8\nDA 2021-01-01", 8),
        ("TC 7", "TC 9", 9),
        ("TC 7\nDA 2020-01-01", "TC 9", 9),
        ("TC 7\nDA 2020-01-01", "DA 2021-01-01", 7),
    ],
)
def test_with_no_dates_the_higher_count_is_the_newer(read, fuller, other, citations):
    texts = [f"PT J\nTI Moss\nDI 10.9999/a\n{more}\nER\n" for more in (f"DE a; b; c\n{fuller}", other)]
    scopus = (
        "TY  - JOUR\nTI  - Moss\nDO  - 10.9999/a\nDB  - Scopus\nN1  - Export Date: 1 May 2025; Cited By: 99\nER  - \n"
    )
    merged = read(*texts, scopus).documents
    assert merged.select("citations", "exported").row(0) == (citations, "2025-05-01")


def test_real_exports(read, data):
    days = {"r_savedrecs.bib": "2025-06-29", "pybibx_scopus_m.bib": "2023-07-08", "asysd_scopus.ris": "2025-01-28"}
    for name, day in days.items():
        assert read(data / "wild" / f"{name}.gz").documents.select(pl.col("exported").unique()).item() == day


def test_a_date_that_a_spreadsheet_made_doubtful_is_named(read):
    assert "such as '03/08/2024'" in read("PT\tTI\tDA\nJ\tMoss\t03/08/2024\n").warnings[0]
