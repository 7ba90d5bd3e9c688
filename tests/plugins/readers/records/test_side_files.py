"""Lists of ids, thesauri and labels, as people keep them."""

import polars as pl
import pytest

import clustrum
from clustrum import UserError

TABLE = """id,title,keywords,doi
a,Moss on roofs,moss; roof,10.5555/a
b,"Peat, after drought",moss; peat,
c,Editorial,moss; fen,10.5555/c
d,Editorial,peat; fen,10.5555/d
"""


@pytest.fixture
def beside(tmp_path):
    def write(text, name="side.csv"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize(
    ("text", "excluded"),
    [
        ("id,title,decision\na,x,Exclude\nb,y,include\nc,z,\nd,z,maybe\n", {"a": "no reason given"}),
        ("ID;Included\na;1\nb;0\n", {"b": "no reason given"}),
        ("id,theme,exclude\na,Moss,\nb,,off topic\nc,,no\n", {"b": "off topic"}),
        ("My report,\n,\ndoi,reason\n10.5555/a,off topic\n", {"a": "off topic"}),
        ("My report\n\nDOI\n10.5555/a\n", {"a": "no reason given"}),
        ("Title,DOI,Reason for exclusion\nx,10.5555/a,old\npeat after drought.,,dry\n", {"a": "old", "b": "dry"}),
        ("Title\nMoss on roofs\n", {"a": "no reason given"}),
    ],
)
def test_screening_tables(read, beside, text, excluded):
    dataset = read(TABLE, exclude_ids=beside(text))
    assert dict(dataset.tables["excluded"].select("id", "reason").rows()) == excluded
    assert not dataset.warnings


def test_a_row_that_finds_no_one_paper_is_named(read, beside):
    dataset = read(TABLE, exclude_ids=beside("Title,DOI\nx,10.5555/a\nLichens,\nEditorial,\n"))
    assert dataset.names.to_list() == ["b", "c", "d"]
    assert "2 of the 3 in side.csv: Lichens, Editorial" in dataset.warnings[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        *((name, None, f"dataset.{name}: no such file") for name in ("exclude_ids", "thesaurus", "labels")),
        ("exclude_ids", "paper,why\na,old\n", "no column id, doi or title"),
        ("exclude_ids", "id,decision\na,exclude\nb,yes\n", "line 3: the decision is 'yes'"),
        ("thesaurus", "from,to\nmoss,peat\n", "is no thesaurus"),
        ("labels", "id,theme,rater\na,x,y\n", "Name one `label`"),
    ],
)
def test_a_wrong_path_or_heading_is_found_before_the_exports_are_read(read, beside, name, text, message):
    with pytest.raises(UserError, match=message):
        read(b"\x1f\x8b a damaged export", **{name: beside(text) if text else "missing.csv"})


def test_side_files_in_the_folder_are_no_records(beside, tmp_path):
    def load(*more, **values):
        return clustrum.create("dataset", "records", files=[tmp_path, *more], **values).load()

    beside(TABLE, "export.csv")
    ids, rules = beside("id,title,reason\na,x,old\n", "ids.csv"), beside("label,replace by\nfen,peat\n", "rules.csv")
    named = load(exclude_ids=ids, thesaurus=rules, labels=beside("id,label\nb,x\nc,y\n", "labels.csv"))
    assert (named.counts["records_read"], len(named), named.warnings) == (4, 3, ())

    (tmp_path / "labels.csv").unlink()
    beside("https://doi.org/10.5555/a\n10.5555/c\n", "dois.txt")
    pl.DataFrame({"DOI": ["10.5555/a"], "Decision": ["exclude"]}).write_excel(tmp_path / "screening.xlsx")
    unnamed = load()
    assert unnamed.counts["records_read"] == 4
    assert "dois.txt, ids.csv, rules.csv, screening.xlsx" in unnamed.warnings[0]
    assert load(ids).counts["records_read"] == 5
