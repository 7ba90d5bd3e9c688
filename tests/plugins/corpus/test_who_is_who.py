"""People, told by their identifiers and by their company."""

from pathlib import Path

import polars as pl
import pytest

from clustrum import Dataset
from clustrum_plugins.corpus import Corpus

QUIRKS = Path(__file__).parents[1] / "readers/records/quirks"


def people(**columns):
    return dict(Corpus(Dataset(documents=pl.DataFrame(columns))).people().select("name", "papers").rows())


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("scopus_author_ids.csv", {"Thornby, John": 3, "Wang, Wei": 1, "Wang, Wei (2)": 1, "Wang, Wei (3)": 1}),
        ("wos_orcids.txt", {"Pei, Jing": 2, "Qiao, Zhi-Qiang": 2, "Wang, Wei": 1, "Wang, Wei (2)": 1}),
    ],
)
def test_identifiers_join_and_part(file, expected):
    assert dict(Corpus.read(QUIRKS / file).people().select("name", "papers").rows()) == expected


def test_an_identifier_follows_a_change_of_name_and_a_list_with_a_gap_is_not_believed():
    authors = [["Anvik, Jora"], ["Brill, Jora"], ["Corvo, Lia", "Dorne, Max"]]
    assert sorted(people(authors=authors, author_ids=[["7"], ["7"], ["7"]]).values()) == [1, 1, 2]


def test_a_second_researcher_id_is_no_second_person():
    ids = ["Anvik, Jora/A-1000-2010", "Anvik, J./AAB-1000-2020"]
    assert people(authors=[["Anvik, Jora"]] * 2, researcher_ids=ids) == {"Anvik, Jora": 2}


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("Möller, Jörg U.", "Moeller, Joerg", 1),
        ("Anvik, Sergei", "Anvik, Sergey A.", 1),
        ("van der Fen, Anna B.", "VANDERFEN, AB", 1),
        ("Luis Corvo, Jose", "Corvo, Jose Luis", 1),
        ("Corvo-Dorne, Lia", "Corvo, Lia", 1),
        ("Elkin, Jr., Miro E.", "Elkin, ME", 1),
        ("Elkin, Md. Miro", "Elkin, Miro", 1),
        ("Elkin, Christopher", "Elkin, Chris", 1),
        ("Jora Anvik", "Anvik J.", 1),
        ("Elkin, Miro, Jr.", "Elkin, Miro, Sr.", 2),
        ("Elkin, Md. Miro", "Elkin, Md. Kell", 2),
        ("Elkin, M.A.", "Elkin, M.B.", 2),
        ("Elkin, Mario", "Elkin, Maria", 2),
        ("Ouyang, Xuejun", "Ouyang, Xuefeng", 2),
        ("Corvo-Dorne, Lia", "Corvo-Elkin, Lia", 2),
    ],
)
def test_the_spellings_of_a_name(one, other, count):
    others = [[f"O{letter * 5}, Ann", "Reed, Tom"] for letter in "bcdfghklmnpqrstvwxz"]
    found = people(authors=[[one, "Brill, Kell"], [other, "Brill, Kell"], *others])
    assert len(found) - len(others) - 2 == count


def test_a_common_name_needs_company_and_a_rare_one_does_not():
    given = ("Wei", "Jing", "Jin", "Lei", "Yan", "Min", "Tao", "Bo")
    crowd = [[f"{family}, {name}", f"Other{family}{name}, Ann"] for family in ("Wang", "Li") for name in given[3:]]
    papers = [
        ["Wang, Wei", "Anvik, Jora"],
        ["Wang, Wei", "Anvik, Jora"],
        ["Wang, Wei", "Brill, Kell"],
        ["Wang, Jing", "Corvo, Lia"],
        ["Wang, Jin", "Corvo, Lia"],
        ["Li, Wei", "Dorne, Max"],
        ["Elkin, Miro", "Brill, Kell"],
        *crowd,
    ]
    places = [["Fen College"], ["Fen College"], *([f"Place {row}"] for row in range(2, len(papers)))]
    found = people(authors=papers, institutions=places)
    names = ("Wang, Wei", "Wang, Wei (Place 2)", "Wang, Jing", "Wang, Jin", "Brill, Kell")
    assert [found[name] for name in names] == [2, 1, 1, 1, 2]


def test_the_short_name_shows_the_family_name_and_its_accents():
    found = people(authors=[["Luis Pena, Jose", "Pei Jing"]], short_authors=[["Peña, JL", "Pei, J"]])
    assert found.keys() == {"Peña, Jose Luis", "Pei, Jing"}


@pytest.mark.parametrize("authors", [[["王伟"], ["王伟"]], [["WHO"], ["WHO", "", None]], [["-"], ["-"]]])
def test_names_of_one_word(authors):
    assert people(authors=authors) == {authors[0][0]: 2}


def test_a_team_that_signs_every_paper_keeps_its_common_names():
    team = [f"Wang, {initial}." for initial in "BCDFGHJJ"] + [f"{family}, J." for family in ("Anvik", "Brill", "Corvo")]
    found = people(authors=[team] * 20, institutions=[["Fen Lab"]] * 20)
    assert (len(found), set(found.values())) == (len(team), {20})


def test_what_is_no_identifier_joins_nobody():
    found = people(authors=[["Anvik, Jora"], ["Brill, Kell"]], author_ids=[["NA"]] * 2, orcids=["0000-0001", None])
    assert found == {"Anvik, Jora": 1, "Brill, Kell": 1}


def test_pinyin_has_no_umlaut_to_write_out():
    assert len(people(authors=[["Wang, Xuejun"], ["Wang, Xujun"]])) == 2


def test_an_e_mail_address_is_no_part_of_a_name(tmp_path):
    (file := tmp_path / "a.ris").write_text("TY  - JOUR\nTI  - Moss\nAU  - Anvik, J., jora@example.org\nER  - \n")
    assert Corpus.read(file).documents["authors"].to_list() == [["Anvik, J."]]
