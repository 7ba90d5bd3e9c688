import polars as pl
import pytest

import clustrum
from clustrum_plugins.corpus.model import Corpus
from clustrum_plugins.readers.records.loader import Records
from clustrum_plugins.review.flow import account_for

WOS = """
@article{WOS:1, Author = {Dias, L and Roy, B}, Title = {Old}, DOI = {10.1000/a}, Times-Cited = {229},
 Unique-ID = {WOS:000001}}
@article{WOS:2, Author = {Brito, Anderson J.}, Title = {New}, DOI = {10.1000/b}, Times-Cited = {5},
 Unique-ID = {WOS:000002}}
@article{WOS:3, Author = {Ito, Ken}, Title = {Alone}, DOI = {10.1000/c}, Unique-ID = {WOS:000003}}
"""
SCOPUS = """
@article{a, author={Dias, L.C. and Roy, B.}, title={Old}, doi={10.1000/a}, note={cited By 275}, url={2-s2.0-1},
 abstract={Fuller}, author_keywords={x; y; z}, document_type={Article}}
@article{b, author={Brito, A.J.}, title={New}, doi={10.1000/b}, note={cited By 9}, url={2-s2.0-2},
 abstract={Fuller}, author_keywords={x; y; z}, document_type={Article}}
@conference{c, title={Smart Systems}, url={2-s2.0-3}, document_type={Conference Review}}
@conference{d, title={Proceedings of the 3rd Workshop}, url={2-s2.0-4}, document_type={Conference Paper}}
@article{e, author={Li, X.}, title={Citing conference proceedings}, url={2-s2.0-5}, document_type={Article}}
"""


@pytest.fixture
def files(tmp_path):
    (tmp_path / "wos.bib").write_text(WOS)
    (tmp_path / "scopus.bib").write_text(SCOPUS)
    return str(tmp_path / "wos.bib"), str(tmp_path / "scopus.bib")


def test_web_of_science_is_believed_in_any_format_and_the_fullest_names_are_kept(files):
    dataset = Records(files=files).load()
    both = dataset.documents.filter(pl.col("abstract") == "Fuller").sort("doi")
    assert both.select("database", "citations", "authors").rows() == [
        ("Web of Science", 229, ["Dias, L.C.", "Roy, B."]),
        ("Web of Science", 5, ["Brito, Anderson J."]),
    ]
    assert (
        "6 distinct documents: 3 only in Scopus, 1 only in Web of Science and 2 in both."
        in account_for(Corpus(dataset)).notes[0]
    )


def test_front_matter_has_its_own_type_and_the_warning_says_how_to_drop_it(files):
    dataset = Records(files=files).load()
    assert dataset.documents.filter(type="Front matter")["id"].to_list() == ["c", "d"]
    assert "'dataset.types=[Article]'" in dataset.warnings[-1]
    screened = Records(files=files, types=("Article",)).load()
    assert (len(screened), screened.warnings) == (4, ())


def test_the_users_reasons_reach_the_flow_and_the_excluded(files, tmp_path):
    (tmp_path / "off.csv").write_text("id,Reason\n10.1000/A,off topic\n,stray\nc,Off topic\nd,\ne,no full text\n")
    tables = Records(files=files, exclude_ids=str(tmp_path / "off.csv")).load().tables
    assert tables["excluded"]["reason"].to_list() == ["off topic", "Off topic", "no reason given", "no full text"]
    assert tables["flow"].select("step", "records").rows()[-5:] == [
        ("Documents screened", 6),
        ("Excluded: off topic", 2),
        ("Excluded: no full text", 1),
        ("Excluded: no reason given", 1),
        ("Documents analysed", 2),
    ]


def test_doubtful_pairs_alone_merge_nothing(data):
    file = data / "scopus_csv/old_scientopy_2017.csv.gz"
    dataset = clustrum.load_dataset(clustrum.create("dataset", "records", files=[str(file)]))
    table = dataset.tables["duplicates"]
    assert len(table.filter(decision="merged")) == dataset.counts["duplicates"] == 2
    assert len(table.join(dataset.documents, ["id", "title"], "semi")) == len(table) > 2
