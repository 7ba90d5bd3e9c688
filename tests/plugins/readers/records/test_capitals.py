"""What a database has in capitals is shown in its usual case."""

import polars as pl
import pytest

from clustrum_plugins.corpus import Corpus, usual_case


@pytest.mark.parametrize(
    "text",
    [
        "IEEE Transactions on Moss and Peat",
        "2015 37th Annual Conference of the Fen Society (AFS 2015), Vols 1-7",
        "The R&D of McCain's Firm: A Study in 3D, Part II",
        "Appl Electr Engn Lett",
        "A Lack of Vitamin A in the U.S.A. and Hepatitis A",
        "IJCNN 2011: Strength in NMR of O'Neil",
        "Études sur la Mousse",
        "Peat, Water & Society - The US and the EU",
    ],
)
def test_a_title_comes_back_from_capitals(text):
    expected = text.replace("sur", "Sur")
    assert usual_case(pl.Series([text.upper(), text, None])).to_list() == [expected, text, None]


def test_one_word_is_an_acronym_unless_the_others_are_in_capitals_too():
    assert usual_case(pl.Series(["NEURIPS", "IJCAI", "Fen Letters"])).to_list() == ["NEURIPS", "IJCAI", "Fen Letters"]
    assert usual_case(pl.Series(["NATURE", "FEN LETT", "J MOSS"])).to_list() == ["Nature", "Fen Lett", "J Moss"]


def test_records_in_capitals(read):
    dataset = read(
        "FN Clarivate\nPT J\nAU ZHANG, Y\n   ROY, AL\n   MCCAIN, KW\nAF ZHANG, YI\n   ROY, AL\n   MCCAIN, KATE W.\n"
        "TI LIDAR AND SONAR IN THE FENS (MOSSES)\nSO JOURNAL OF MOSS\nCR ROY B, 1993, J FEN RES, V1, P2\n"
        "AB We took LiDAR and sonar to mosses, and LiDAR saw more mosses.\nC1 UNIV FEN, ELY, ENGLAND.\nER\nEF\n"
    )
    assert dataset.documents.select("title", "venue", "authors", "short_authors").row(0) == (
        "LiDAR and Sonar in the Fens (Mosses)",
        "Journal of Moss",
        ["Zhang, Yi", "Roy, AL", "McCain, Kate W."],
        ["Zhang, Y", "Roy, AL", "McCain, KW"],
    )
    assert dataset.names.to_list() == ["LIDAR AND SONAR IN THE FENS (MOSSES)"]  # lists of ids still find it
    fields = ("distinct_institutions", "cited_sources", "cited_authors")
    assert [Corpus(dataset).terms(field)["name"].item() for field in fields] == ["Univ Fen", "J Fen Res", "Roy B"]


def test_short_given_names_among_long_ones(read):
    names = ["Wang, Wei", "Anvik, Jora", "Brill, Kell", "Corvo, Lina", "IEEE Computer Society"]
    assert read(f'title,authors\nMoss,"{"; ".join(names).upper()}"\n').documents["authors"].to_list() == [names]
