"""One paper, one document."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.sparse import coo_array, csgraph

from clustrum_plugins.readers.records.merging import connect

QUIRKS = Path(__file__).parent / "quirks"
HEADER = "title,authors,year,venue,type,doi\n"
TITLE = "Silt and the spring tide in northern marshes"


def record(title=TITLE, author="Anvik, Jora", year=2020, venue="Fen Letters", kind="Article", doi=""):
    return f'"{title}","{author}; Brill, K.",{year},{venue},{kind},{doi}\n'


@pytest.mark.parametrize(
    "copy",
    [
        record(TITLE.upper() + "."),
        record(author="Ánvik J."),
        record(author="Jora Anvik", year=2021, venue="FEN LETT"),
        record(f"{TITLE} [Le limon et la grande marée dans les marais]"),
        record(TITLE.replace("spring ", "<i>spring</i>-")),
    ],
)
def test_a_copy_without_the_doi_is_merged(read, copy):
    files = HEADER + record(doi="10.5555/1"), HEADER + copy
    dataset = read(*files)
    assert dataset.names.to_list() == ["10.5555/1"]
    assert dataset.documents.equals(read(*reversed(files)).documents)
    (row,) = dataset.tables["duplicates"].iter_rows(named=True)
    assert (row["decision"], row["reason"][:10]) == ("merged", "same title")
    assert len(read(*files, merge="identifiers")) == 2


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        (record(doi="10.5555/1"), record(doi="10.5555/2"), "different DOIs"),
        (record(), record(kind="Erratum"), "a notice or comment, and its paper"),
        (record(), record(f"Erratum: {TITLE}"), "a notice or comment, and its paper"),
        (record("Marsh silt"), record("Marsh silt", year=2021), "short or generic title"),
        (record(), record(year=2022), "years more than one apart"),
        (record(), record(author="Elkin, Miro"), "different first authors"),
        (record(f"{TITLE} I"), record(f"{TITLE} II"), "different numbers in the titles"),
        (record(), record(TITLE.replace("nor", "sou")), "titles differ slightly"),
        (record(), record(venue="Dykes 2020", kind="Conference Paper"), "a journal's version and another"),
    ],
)
def test_doubtful_pairs_stay_apart_and_are_listed(read, one, other, reason):
    dataset = read(HEADER + one, HEADER + other)
    assert len(dataset) == 2
    assert dataset.tables["duplicates"].select("decision", "reason").rows() == [("left apart", reason)]


@pytest.mark.parametrize(("venue", "documents"), [("Fen Letters", 3), ("Reed Notes", 2)])
def test_a_record_without_a_doi_never_joins_two_dois(read, venue, documents):
    dataset = read(HEADER + record(doi="10.5555/1") + record(venue=venue, doi="10.5555/2"), HEADER + record())
    assert (len(dataset), dataset.documents["doi"].count()) == (documents, 2)


def test_two_real_exports_in_either_order(read, data, tmp_path):
    texts = [next((data / name).iterdir()).read_bytes() for name in ("wos_bibtex", "scopus_bibtex")]
    dataset = read(*texts)
    assert len(dataset) == 324
    assert dataset.documents.equals(read(*reversed(texts)).documents)
    assert (dataset.tables["duplicates"]["decision"] == "merged").sum() == 499 - 324


def test_a_doubtful_pair_is_listed_alike_in_either_order(read):
    files = [HEADER + record(doi="10.5555/2"), HEADER + record(doi="10.5555/1")]
    for order in (files, files[::-1]):
        assert read(*order).tables["duplicates"].select("id", "other_id").rows() == [("10.5555/1", "10.5555/2")]


@pytest.mark.parametrize("links", [0, 30, 150, 600])
def test_linked_records_are_grouped_as_by_scipy(links):
    ends = np.random.default_rng(links).integers(200, size=(2, links))
    expected = csgraph.connected_components(coo_array((np.ones(links), tuple(ends)), (200, 200)), directed=False)[1]
    assert connect(200, pl.DataFrame({"first": ends[0], "second": ends[1]})).tolist() == expected.tolist()


def test_a_table_that_numbers_its_rows_is_searched_for_duplicates_too(read):
    row = "Water storage of moss cushions on slate roofs,Alder B.,2020,Bogs,Moss holds water."
    dataset = read(f"id,title,authors,year,journal,abstract\n1,{row}\n2,{row}\n")
    assert dataset.counts["duplicates"] == 1


def test_notes_subtitles_and_a_conference_in_the_source_part_no_copies(read):
    assert len(read(QUIRKS / "duplicates_title_notes.ris")) == 6


def test_a_column_in_three_issues_and_an_abstract_in_two_journals_stay_apart(read):
    assert len(read(QUIRKS / "duplicates_column.ris")) == 5


def placed(title=TITLE, author="Anvik, Jora", venue="Fen Letters", issue="2", pages="112-9"):
    return f'title,authors,year,venue,volume,issue,pages\n"{title}","{author}",2020,{venue},7,{issue},{pages}\n'


@pytest.mark.parametrize(
    ("one", "other", "documents"),
    [
        (placed(), placed("Le limon et la grande marée", venue="Fen Lett.", pages="112-119"), 1),
        (placed(), placed("", issue=""), 1),
        (placed(), placed(author=""), 1),
        (placed("Editorial"), placed("EDITORIAL"), 1),
        (placed(), placed(pages="1-8"), 1),
        (placed(f"{TITLE}: its colour"), placed(f"{TITLE}: its color", pages=""), 1),
        (placed(), placed("Reeds and the neap tide", issue="3"), 2),
        (placed(pages="S12"), placed("Reeds and the neap tide", pages="S12"), 2),  # two abstracts on a page
        (placed(f"{TITLE}, part I", pages="S12"), placed(f"{TITLE}, part II", pages="S12"), 2),
        (placed(pages="1-8"), placed("Reeds and the neap tide", pages="1-8"), 2),
        (placed(pages="40"), placed(author="Elkin, Miro", pages="40"), 2),  # a letter and its answer
        (placed(), placed(issue="9", pages="903"), 2),
        (placed(f"{TITLE} for male voles", pages=""), placed(f"{TITLE} for female voles", pages=""), 2),
        (placed(f"{TITLE} of Iran", pages="S12"), placed(f"{TITLE} of Iraq", pages="S12"), 2),
        (placed(f"{TITLE} [11C]", pages=""), placed(f"{TITLE} [18F]", pages=""), 2),
        (placed("北京市沼泽泥炭生长调查研究", pages=""), placed("南京市沼泽泥炭生长调查研究", pages=""), 2),
        (placed(f"[{TITLE}]", pages="1-5"), placed("[Reeds and the neap tide]", pages="1-9"), 2),
        (placed(pages="S45-S47"), placed("Reeds and the neap tide", pages="45-47"), 2),
        (placed(pages=""), placed(TITLE.replace("northern", "northarn"), pages=""), 1),
    ],
)
def test_where_a_paper_stands_tells_its_copies(read, one, other, documents):
    assert (len(read(one, other)), len(read(other, one))) == (documents, documents)


def test_the_last_page_is_written_out(read):
    documents = read(placed(pages="1123-30"), placed("Reeds and the neap tide", pages="S12")).documents
    assert documents.select("issue", "first_page", "last_page").rows() == [("2", "S12", None), ("2", "1123", "1130")]


def test_one_database_lists_no_paper_under_two_titles(read):
    one, other = (placed(title).replace("pages\n", "pages,pmid\n").rstrip() for title in (TITLE, "Reeds"))
    assert len(read(f"{one},1\n", f"{other},2\n")) == 2
