"""Tables as people save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustrum import UserError
from clustrum_plugins.tables.delimited import read_table, table_text

ROWS = [("Zoë", "1,5", "x"), ("b c", None, "y")]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('a,b,c\nZoë,"1,5",x\nb c,,y\n', [2, 3]),
        ("a;b;c\nZoë;1,5;x\nb c;;y", [2, 3]),
        ("a\tb\tc\t\r\nZoë\t1,5\tx\t\r\nb c\t\ty\t\r\n", [2, 3]),
        ('a, b, c\nZoë, "1,5", x\n\nb c, , y\n', [2, 4]),
        ("sep=;\na;b;c\nZoë;1,5;x\nb c;;y\n;;\n", [3, 4]),
        ("My table;;\nMade;today;\n;;\na;b;c\nZoë;1,5;x\nb c;;y\n", [5, 6]),
        ('a,b,c\n"Zoë\n","1,5",x\nb c,"",y\n', [2, 4]),
        ('```csv\na,b,c\nZoë,"1,5",x\nb c,,y\n```\n', [3, 4]),
    ],
)
def test_layouts(saved, text, lines):
    table = read_table(saved(text))
    assert (table.header, table.cells.rows(), table.lines.to_list()) == (["a", "b", "c"], ROWS, lines)


def test_blanks_and_comments_with_no_header(saved):
    table = read_table(saved('# note\n  a  "b c"\t1\nd e 2\n'), header=False, separators="\t ", comments="#")
    assert (table.cells.rows(), table.lines.to_list()) == ([("a", "b c", "1"), ("d", "e", "2")], [2, 3])


def test_names_that_mean_something_to_polars(saved):
    table = read_table(saved("x^2,*,^y$\n1,2,3\n"))
    assert table.cells.rows(named=True) == [{"x^2": "1", "column_2": "2", "y$": "3"}]


def test_a_bare_quote_between_tabs_swallows_nothing(saved):
    table = read_table(saved('a\tb\n"open\t1\nplain\t2\nshut"\t3\n'))
    assert table.cells["a"].to_list() == ['"open', "plain", 'shut"']


def test_a_quote_that_is_never_closed_is_refused(saved):
    with pytest.raises(UserError, match="line 3: a quote opens"):
        read_table(saved('a,b\n1,5" disk\n2,"open\n3,x\n4,"y"\n'))


@given(
    st.lists(st.lists(st.text('aé ,;\t"\n', min_size=1, max_size=6), min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t"),
)
def test_it_reads_what_the_csv_module_writes(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["id", "one", "two"], *([i, *row] for i, row in enumerate(rows))])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    table = read_table(path, known=lambda name: name in ("id", "one", "two"))
    assert table.cells.rows() == [(str(i), *(cell.strip() or None for cell in row)) for i, row in enumerate(rows)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(saved, encoding):
    text = "Zoë, “naïve” €5\n" * 10_000
    assert table_text(saved(text.encode(encoding))).decode() == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_long_file_is_decoded_whole(saved, encoding):
    text = "plain\n" * 250_000 + "Zoë\n" * 250_000
    assert table_text(saved(text.replace("\n", "\r\n").encode(encoding))).decode() == text


def test_a_last_letter_that_is_cut_in_half_is_told_from_one_of_a_code_page(saved):
    assert table_text(saved(("Zoë café\n" * 50).encode()[:-2])).decode() == ("Zoë café\n" * 50)[:-2]
    assert table_text(saved("id,term\n1,café".encode("cp1252"))).decode() == "id,term\n1,café"
