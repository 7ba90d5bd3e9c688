"""Merging, order, periods and labels."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clustrum
from clustrum import UserError


def test_one_paper_from_many_sources_is_one_document(read, samples):
    texts = [path.read_text("utf-8") for path in samples.values()]
    dataset, reversed_dataset = read(*texts), read(*reversed(texts))
    assert dataset.documents.equals(reversed_dataset.documents)
    with_doi = dataset.documents.drop_nulls("doi")
    assert with_doi["doi"].sort().to_list() == ["10.9999/ex.1", "10.9999/ex.2"]
    first = with_doi.sort("year").row(0, named=True)
    assert (first["wos_id"], first["pmid"], first["codes"]) == ("WOS:000000000000001", "1", ["05C82"])
    assert first["index_terms"] == ["NETWORKS", "SCIENCE"]
    assert dataset.counts["records_read"] == 3 * len(texts) == len(dataset) + dataset.counts["duplicates"]
    assert f"Merged {dataset.counts['duplicates']} duplicates" in " ".join(dataset.notes)


def test_overlapping_exports(read, sample):
    text = sample.read_text("utf-8")
    assert read(text, text).documents.equals(read(text).documents)


def test_what_must_not_be_merged(read):
    dataset = read(
        "title,authors,year,venue,doi\n"
        "Editorial,Alpha A.,2020,J,\nEditorial,Alpha A.,2020,J,\n"
        "One,Alpha A.,2020,J,n/a\nTwo,Alpha A.,2020,J,n/a\n"
        "Chapter 1,Alpha A.,2020,Book,10.9999/book\nChapter 2,Alpha A.,2020,Book,10.9999/book\n"
    )
    assert (len(dataset), dataset.names.n_unique()) == (6, 6)


def test_files_that_each_number_their_records(read):
    dataset = read("id,codes\n1,a;b\n2,c\n", "id,codes\n1,d\n2,c\n")
    assert sorted(dataset.documents["codes"].to_list()) == [["a", "b"], ["c"], ["d"]]
    assert sorted(dataset.names) == ["1", "1 (2)", "2"]


def test_a_row_for_each_keyword(read):
    dataset = read("id,keyword,year\n2,x,2001\n1,y,2000\n2,z,2001\n")
    assert dataset.documents.select("id", "keywords", "year").rows() == [("1", ["y"], 2000), ("2", ["x", "z"], 2001)]


@pytest.mark.parametrize("header", ["id,keywords,doi", "title,keywords,doi", "note,keywords,code"])
def test_the_order_of_records_changes_nothing(read, header):
    rows = ["10,a;b,", "9,b;c,10.9999/1", "x,c,10.9999/1", "x,c,10.9999/1", "007,d,", "7,d,", ",e;f,", ",g,"]
    expected = read("\n".join([header, *rows, ""])).documents

    @settings(max_examples=8)
    @given(st.permutations(rows))
    def check(shuffled):
        assert read("\n".join([header, *shuffled, ""])).documents.equals(expected)

    check()


@pytest.mark.parametrize(
    ("years", "kept"),
    [
        (2020, [2020]),
        ("2019-2020", [2019, 2020]),
        ("2020-", [2020, 2021]),
        (-2019, [2019]),
        ([2020, 2021], [2020, 2021]),
    ],
)
def test_years(read, samples, years, kept):
    dataset = read(samples["table.csv"], years=years)
    assert dataset.documents["year"].to_list() == kept
    assert dataset.counts["records_read"] == 3


def test_years_that_cannot_be_met(read, samples):
    with pytest.raises(UserError, match="run from 2019 to 2021"):
        read(samples["table.csv"], years="1990-1999")
    with pytest.raises(UserError, match="no record has one"):
        read("id,codes\n1,a\n", years=2020)
    with pytest.raises(UserError, match="a year or a period"):
        clustrum.create("dataset", "records", years="2020-2010")


def test_labels_follow_the_records_as_read(read, tmp_path):
    table = "id,keywords,group\nz,a,first\na,b,second\n"
    (tmp_path / "labels.txt").write_text("first\nsecond\n")
    for labels in ("group", tmp_path / "labels.txt"):
        assert dict(read(table, labels=labels).labels.rows()) == {"z": "first", "a": "second"}


def test_the_demo_is_seeded_labelled_and_neither_trivial_nor_hopeless():
    demo = clustrum.create("dataset", "demo")
    dataset = demo.load()
    assert "synthetic" in dataset.notes[0]
    assert dataset.documents.equals(demo.load().documents)
    assert not dataset.documents.equals(demo.with_values(seed=1).load().documents)
    labelled = set(dataset.labels["node"])
    assert set(dataset.names) | set(dataset.documents["codes"].explode()) <= labelled
    assert 0.6 < clustrum.run(clusterer="leiden", metrics=["ami"], analyses=[]).metrics["ami"] < 0.95
    assert set(demo.with_values(years=2020).load().documents["year"]) == {2020}


def test_a_column_of_labels_is_known_under_its_fields_name(read, samples):
    assert read(samples["table.csv"], labels="journal").label_source == "venue"


def test_references_are_not_split_between_their_authors(read):
    table = 'Title,References,EID\nT,"Quillon RA; Elkin M, Reeds, (1998); Anvik J.; Brill K., Silt, (2003)",2-s2.0-1\n'
    assert read(table).documents["references"].list.len().item() == 2
