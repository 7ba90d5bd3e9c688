import polars as pl
import pytest

import clustrum
from clustrum_plugins.corpus.terms import codes
from clustrum_plugins.corpus.terms.codes import code_names


def apply(function, value, *arguments):
    return pl.DataFrame({"value": [value]}).select(function(pl.col("value"), *arguments)).to_series().to_list()[0]


@pytest.mark.parametrize(
    ("text", "found", "others"),
    [
        ("60H15 (35R60 28Dxx)", ["60H15", "35R60", "28Dxx"], []),
        ("08.30 (60.0X)", ["08.30", "60.0X"], []),
        ("18M70,14A30,18M70", ["18M70", "14A30"], []),
        ("Primary: 62g05; secondary 60--01, 60-xx, 60HXX.", ["62G05", "60-01", "60-XX", "60Hxx"], []),
        ("Thesis", [], ["THESIS"]),
        ("802.11, 160H15, 60H15", ["60H15"], ["802.11", "160H15"]),
        ("", [], []),
    ],
)
def test_codes_are_found_in_order_and_the_rest_is_listed(text, found, others):
    assert apply(codes.extract_codes, text) == found
    assert apply(codes.non_codes, text) == others
    assert apply(codes.holds_only_codes, text) == (bool(found) and not others)


@pytest.mark.parametrize(("prefix", "rolled"), [(None, "62G05"), (9, "62G05"), (3, "62G"), (2, "62")])
def test_roll_up(prefix, rolled):
    assert apply(codes.roll_up, "62G05", prefix) == rolled


@pytest.mark.parametrize(
    ("code", "top"), [("62G05", "62"), ("08.30", "08"), ("05.45.-a", "05"), ("C14", "C"), ("math.PR", "math")]
)
def test_top_class_of_several_schemes(code, top):
    assert apply(codes.top_class, code) == top
    assert apply(codes.primary_class, [code, "99Z99"]) == top


def test_classes_are_reference_labels_only_where_they_group_the_codes():
    assert codes.reference_classes(pl.Series(["60H15", "62G05", "62M10"])).to_list() == ["60", "62", "62"]
    assert codes.reference_classes(pl.Series(["60", "62"])) is None
    assert codes.reference_classes(pl.Series(["62G05", "62M10"])) is None


@pytest.mark.parametrize(
    "content",
    [
        "code,name\n62G05,Schätzung\n62Gxx,Inference\n05-XX,Graphs\n".encode(),
        "62g05;Schätzung;more\r\n62G;Inference;more\r\n5;Graphs;more\r\n".encode("cp1252"),
        "name\tcode\nSchätzung\t62G05\nInference\t62G\nGraphs\t05\n".encode("utf-16"),
    ],
)
def test_names_from_tables_as_people_save_them(tmp_path, content):
    (file := tmp_path / "names.csv").write_bytes(content)
    names = code_names(str(file), pl.Series(["62G05", "62G", "05", "99Z99"]))
    assert names.to_list() == ["Schätzung", "Inference", "Graphs", None]


def test_a_missing_or_narrow_table_of_names_is_refused(tmp_path):
    with pytest.raises(clustrum.UserError, match="no such file"):
        code_names(str(tmp_path / "names.csv"), pl.Series(["62G05"]))
    (tmp_path / "names.csv").write_text("62G05\n62G07\n")
    with pytest.raises(clustrum.UserError, match="one column"):
        code_names(str(tmp_path / "names.csv"), pl.Series(["62G05"]))


def test_names_from_the_published_msc(data):
    names = code_names(str(data / "msc" / "MSC_2020.csv"), pl.Series(["60", "60H", "60Hxx", "00A07", "60.0X"]))
    assert names.to_list() == [
        "Probability theory and stochastic processes",
        "Stochastic analysis",
        "Stochastic analysis",
        "Problem books",
        None,
    ]
