"""Screening, its account, and the clean corpus as a table."""

import polars as pl
import pytest

import clustrum
from clustrum import UserError
from clustrum_plugins.corpus.flat_file import flat_corpus, write_corpus

TABLE = """id,title,keywords,year,type,language,doi
a,BLE beacons in marshes,silt; tide,2020,Article,English,10.5555/A
b,A possible C++ library,silt; tide,2020,Article,English,
c,Counting reeds,reed; contact-tracing,2021,Review,French,10.5555/c
d,A* search (on dykes),reed; tide,2021,Letter,English,
e,Études de 蓝牙技术,reed; silt,,,,
f,BLE beacons in marshes,silt; tide,2020,Article,English,10.5555/a
"""


def kept(dataset):
    return "".join(dataset.names).replace("f", "a")  # they are one paper


@pytest.mark.parametrize(
    ("values", "ids"),
    [
        ({"types": ["article", "REVIEW"]}, "abc"),
        ({"languages": "english"}, "abd"),
        ({"types": "journal article", "languages": ["en", "fre"]}, "ab"),
        ({"include": "ble"}, "a"),
        ({"include": ["beacon", "contact tracing"]}, "ac"),
        ({"include": "count*"}, "c"),
        ({"include": ["C++", "(on"]}, "bd"),
        ({"include": "A*"}, "d"),
        ({"include": "etudes"}, "e"),
        ({"include": "蓝牙"}, "e"),
        ({"exclude": ["reed", ".*"]}, "ab"),
    ],
)
def test_filters(read, values, ids):
    assert sorted(kept(read(TABLE, **values))) == [*ids]


@pytest.mark.parametrize(
    "listed", ["https://doi.org/10.5555/C\n\nf\n", "doi:10.5555/a\r\nc\r\n", "Title,DOI\nx,10.5555/a\ny,10.5555/c\n"]
)
def test_a_file_of_ids(read, tmp_path, listed):
    (file := tmp_path / "ids.txt").write_text(listed)
    dataset = read(TABLE, exclude_ids=file)
    assert (kept(dataset), dataset.warnings) == ("bde", ())


def test_a_filter_that_matches_nothing_names_what_there_is(read, tmp_path):
    with pytest.raises(UserError, match=r"(?i)no record has the type 'patent'. They have: Article \(2\), Letter"):
        read(TABLE, types="patent")
    with pytest.raises(UserError, match="commonest keywords are: reed"):
        read(TABLE, include="b.e")
    with pytest.raises(UserError, match=r"dataset\.exclude leaves none of the 2"):
        read(TABLE, types="article", exclude="silt")
    with pytest.raises(UserError, match="needs languages"):
        read("id,keywords\n1,a\n", languages="English")
    assert "French (1)" in read(TABLE, languages=["English", "Dutch"]).warnings[0]
    (file := tmp_path / "ids.txt").write_text("zz\n")
    assert "no record has 1 of the 1 in ids.txt: zz" in read(TABLE, exclude_ids=file).warnings[0]


def test_the_flow_adds_up_and_reaches_the_folder_and_the_methods(call, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    filters = "dataset.years=2020-", "dataset.types=[article,review]", "dataset.exclude=library", "tracking=none"
    call("a.csv", *filters, "out=one")
    run = clustrum.load(tmp_path / "one")
    flow = run.tables["flow"]
    assert flow["records"].to_list() == [6, 1, 1, 1, 1, 2, 2]
    assert flow["kind"].to_list() == ["read", "removed", *["excluded"] * 3, "total", "total"]
    assert run.record.counts["documents"] == 2
    reasons = [(name, reason.lower()) for name, reason in run.tables["excluded"].select("id", "reason").rows()]
    assert reasons == [("e", "no year"), ("d", "type: letter"), ("b", "mentions: library")]
    page = (tmp_path / "one" / "report.html").read_text()
    assert "of the type article or review, which excluded 1." in page
    assert "mention “library”, which were 1." in page

    call("-m", "a.csv", *filters, "seed=1,2", "report=false", "out=many")
    sweep = clustrum.load_sweep(tmp_path / "many")
    assert sweep.tables["flow"].equals(flow)
    assert not any("excluded" in result.tables for result in sweep.results)


def test_the_clean_corpus_reads_back(read, sample, tmp_path):
    documents = read(sample).documents
    write_corpus(documents, file := tmp_path / "corpus.csv")
    assert read(file).documents.equals(documents)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_awkward_text_survives_the_round_trip_and_is_no_formula(read, tmp_path, suffix):
    documents = pl.DataFrame(
        {
            "id": ["007", "NA"],
            "title": ["=1+1", 'A "quoted"\ntitle'],
            "authors": [["Anvik, Jora"], None],
            "year": pl.Series([2020, None], dtype=pl.Int32),
            "keywords": [["-a, b"], ["c; d", "e | f", "g|"]],
            "references": [["Quillon R.; Marbeck T., Silt, (2003)", "X, 1999, DOI 10.1/a;2-Q"], None],
        }
    )
    file = tmp_path / f"corpus.{suffix}"
    if suffix == "csv":
        write_corpus(documents, file)
        assert "'=1+1" in file.read_text("utf-8")
    else:
        flat_corpus(documents).write_excel(file)
    assert read(file).documents.equals(documents)


@pytest.mark.parametrize("names", [("wos_bibtex", "scopus_bibtex"), ("scopus_csv",), ("openalex", "pubmed")])
def test_real_corpora_read_back(read, data, tmp_path, names):
    documents = read(*(data / name for name in names)).documents
    write_corpus(documents, file := tmp_path / "corpus.csv")
    assert read(file).documents.equals(documents)
