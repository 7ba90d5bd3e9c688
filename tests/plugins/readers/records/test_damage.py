"""Damaged files, and files of another kind, end in a warning or a message that names the cause."""

import contextlib
import gzip
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustrum import UserError
from clustrum_plugins.tables import text

JUNK = [b'"', b"{", b"}", b"[", b"]", b",", b";", b"\t", b"\n", b"\r", b"\0", b"\xff", b"\\", b"@", b" ", b"null", b"="]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 0, 1, 5, 40, 400, 9999]), st.sampled_from([b"", *JUNK])),
    min_size=1,
    max_size=4,
)


def test_damage_never_ends_in_a_traceback(read, sample):
    @settings(max_examples=int(os.environ.get("DAMAGE_EXAMPLES", 12)))
    @given(EDITS)
    def check(edits):
        content = sample.read_bytes()
        for place, removed, added in edits:
            start = int(place * len(content))
            content = content[:start] + added + content[start + removed :]
        with contextlib.suppress(UserError):
            dataset = read(content)
            assert dataset.names.n_unique() == dataset.names.count() == len(dataset) > 0

    check()


def test_a_file_cut_off_in_a_record_says_so(read, sample):
    content = sample.read_bytes()
    try:
        said = " ".join(read(content[: content.index(b"with no keywords")]).warnings)
    except UserError as error:
        said = str(error)
    assert "file0.dat" in said
    assert "cut off" in said
    assert "line " in said


def test_an_export_cut_between_records_lacks_its_end(read, samples):
    content = samples["wos.txt"].read_bytes()
    assert "lacks its closing EF" in read(content[: content.rindex(b"PT J")]).warnings[0]


def test_a_record_that_nothing_closes_is_still_read(read, samples):
    dataset = read(samples["library.ris"].read_text("utf-8").replace("ER  - \n", "", 1))
    assert len(dataset) == 3
    assert "line 4: no ER" in dataset.warnings[0]


@pytest.mark.parametrize("title", ['"Quoted"\ttitles', '"Quoted"\ntitles'])
def test_an_exported_row_whose_columns_shift_is_set_aside(read, samples, title):
    rows = samples["wos_tab.txt"].read_text("utf-8")
    dataset = read(rows.replace('"Quoted" titles', title))
    assert dataset.documents["year"].sort().to_list() == [2019, 2021]
    assert "file0.dat, line" in dataset.warnings[0]
    assert " 3" in dataset.warnings[0]
    assert dataset.counts["set_aside"] > 0


def test_a_long_row_in_anyones_table_is_refused(read):
    with pytest.raises(UserError, match="line 3: this row has more cells"):
        read("id,title,keywords\n1,One,a\n2,Two, three,b\n")


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        ("source,target\na,b\n", "dataset=edges"),
        ("a b\nb c\nc d\n", "dataset=edges"),
        ("graph [\n node [ id 1 ]\n]\n", "dataset=edges"),
        ("<?xml version='1.0'?><graphml/>", "dataset=edges"),
        ("id,x,y\np,0.5,1\nq,2,3\n", "dataset=points"),
        (",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n", "dataset=distances"),
        ("1,a;b\n2,b;c\n", "add a header"),
        ("Dear reader\nthis is a letter\n", "holds no records"),
        ("", "holds no record"),
        ("id,keywords\n", "holds no record"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not a text file"),
        (b"PK\x03\x04 half an archive", "zip file that is cut off"),
        (b"PAR1 half a file", "Parquet"),
        (gzip.compress(b"id,codes\n" + b"1,a\n" * 100, mtime=0)[:-10], "cut off"),
    ],
)
def test_other_files_get_a_pointer(read, content, hint):
    with pytest.raises(UserError, match=hint):
        read(content)


def test_limits_lie_above_real_use(read, monkeypatch):
    def paper(authors):
        return "id,authors\n1," + ";".join(f"Author {i}" for i in range(authors)) + "\n"

    assert read(paper(15_000)).documents["authors"].list.len().item() == 15_000
    with pytest.raises(UserError, match="line 2: one record has 50,001 authors"):
        read(paper(50_001))
    with pytest.raises(UserError, match="nested"):
        read('{"title": ' + "[" * 100_000)
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    with pytest.raises(UserError, match="the limit for one file"):
        read(gzip.compress(paper(1000).encode()))
