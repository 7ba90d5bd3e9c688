import numpy as np
import polars as pl
import pytest

from clustrum import UserError
from clustrum_plugins.tables.labels import reference_labels

NAMES = pl.Series(["007", "NA", "=c", "d"])
LABELS = ["dark red", "dark red", "blue", "blue"]
PAIRS = list(zip(NAMES, LABELS, strict=True))


def lines(form):
    return "".join(form.format(*pair) + "\n" for pair in PAIRS)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "file").write_text(text)
        return reference_labels(str(tmp_path / "file"), NAMES, {})

    return read


@pytest.mark.parametrize(
    "text",
    [
        lines("{},{}"),
        lines("{} {}"),
        lines("{}\t{}\r\r"),
        lines("{},{}") * 2,
        "node,label\n" + lines("{},{}"),
        "Person;Team\n" + lines("{};{}"),
        "Team,Person\n" + lines("{1},{0}"),
        "node,cluster,frequency\n" + lines("{},{},3").replace("=", "'="),
        "# teams\n" + lines("{1}"),
        lines("{1}"),
        "Team\n" + lines("{1}"),
    ],
)
def test_every_form_of_file_gives_the_same_labels(read, text):
    reference = read(text)
    assert reference.labels.rows() == PAIRS
    assert not reference.warnings


def test_binary_files(tmp_path):
    np.save(tmp_path / "a.npy", np.array([1.0, 1, np.nan, 2]))
    pl.DataFrame({"node": NAMES, "cluster": [1, 1, None, 2]}).write_parquet(tmp_path / "a.parquet")
    for name in ("a.npy", "a.parquet"):
        assert reference_labels(str(tmp_path / name), NAMES, {}).labels.rows() == [
            ("007", "1"),
            ("NA", "1"),
            ("d", "2"),
        ]


def test_a_group_a_line_as_mcl_writes_it(read):
    assert read("007\td\t=c\nNA\n").labels.rows() == [("007", "0"), ("d", "0"), ("=c", "0"), ("NA", "1")]


def test_na_is_missing_among_numbers_and_a_label_among_words(read):
    assert read("1\nNA\n2\n2\n").labels["label"].to_list() == ["1", "2", "2"]
    assert read("EU\nNA\nEU\nNA\n").labels["label"].to_list() == ["EU", "NA", "EU", "NA"]


def test_labels_of_unknown_nodes_are_reported(read):
    assert "1 node that the data lack, such as '7'" in read("d,x\n7,x\nNA,y\n").warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\na\nb\n", "3 labels for 4 objects"),
        ("1\n1\n1\n2\n2\n", "5 labels for 4 objects"),
        ("d,x,1\nNA,y,2\n", "3 columns"),
    ],
)
def test_faulty_files_are_refused(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


@pytest.mark.parametrize("groups", [[["a"], ["a", "b"], None, ["b"]], ["a", "a\nb", None, "b"]])
def test_a_column_by_any_case_and_a_row_for_each_value_of_a_list(groups):
    columns = pl.DataFrame({"Groups": groups})
    reference = reference_labels("groups", NAMES, columns)
    assert (reference.column, reference.labels.rows()) == (
        "Groups",
        [("007", "a"), ("NA", "a"), ("NA", "b"), ("d", "b")],
    )
    with pytest.raises(UserError, match="Did you mean 'Groups'"):
        reference_labels("grups", NAMES, columns)
    with pytest.raises(UserError, match="No such file"):
        reference_labels("nowhere/labels.csv", NAMES, columns)


def test_a_gap_among_many_numbers_is_no_label():
    names = pl.Series([f"p{number}" for number in range(50_001)])
    reference = reference_labels("n", names, {"n": pl.Series([*map(str, range(50_000)), "NA"])})
    assert len(reference.labels) == 50_000


def test_a_tilde_that_names_no_home_is_part_of_the_name():
    assert reference_labels("~no such user", NAMES, {"~no such user": pl.Series(LABELS)}).column == "~no such user"
