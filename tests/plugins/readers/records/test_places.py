"""Institutions and countries, from the address to the ranking."""

from pathlib import Path

import pytest

from clustrum_plugins.corpus import Corpus

QUIRKS = Path(__file__).parent / "quirks"


def listed(dataset, field):
    return sorted(dataset.documents[field].explode().drop_nulls())


def wos(*records):
    """Each record is its authors, its addresses and its unified names."""
    texts = (
        f"PT J\nAF {authors}\nTI Paper {row}\nC1 {addresses}\nC3 {known}\nUT WOS:{row}\nER\n"
        for row, (authors, addresses, known) in enumerate(records)
    )
    return "FN Clarivate\n" + "".join(texts).replace("C3 \n", "") + "EF\n"


def at(address):
    return f'title,authors,affiliations\nA,"Anvik, J","{address}"\n'


def ranked(dataset):
    return dict(Corpus(dataset).places("institutions").select("name", "papers").rows())


def test_a_states_code_is_american_only_if_nothing_speaks_against_it(read):
    assert "countries" not in read(QUIRKS / "medline_state_codes.nbib").documents
    assert listed(read(at("Fen University, Seattle, WA.")), "countries") == ["United States"]


def test_web_of_sciences_short_and_former_countries(read):
    assert listed(read(QUIRKS / "wos_short_countries.txt"), "countries") == [
        *("Belarus", "DR Congo", "Serbia and Montenegro"),
        *("St. Kitts and Nevis", "Trinidad and Tobago", "United Kingdom"),
    ]


@pytest.mark.parametrize(
    ("ending", "country"),
    [
        ("U Arab Emirates", "United Arab Emirates"),
        ("Papua N Guinea", "Papua New Guinea"),
        ("Dominican Rep", "Dominican Republic"),
        ("Cent Afr Republ", "Central African Republic"),
        ("Equat Guinea", "Equatorial Guinea"),
        ("Dem Rep Congo", "DR Congo"),
        ("Bosnia & Herceg", "Bosnia and Herzegovina"),
    ],
)
def test_a_country_is_known_by_its_abbreviation(read, ending, country):
    assert listed(read(wos(("Anvik, J", f"Univ Fen, Capital, {ending}.", ""))), "countries") == [country]


def test_a_town_or_a_park_may_be_part_of_a_name(read):
    found = listed(read(QUIRKS / "scopus_town_in_institution.csv"), "institutions")
    assert found == ["Dublin City University", "Fenwick Park Research Institute", "University of Cape Town"]


@pytest.mark.parametrize(
    "address",
    [
        "Faculty of Arts, Media and Design, Fenworks, Ely, United Kingdom",
        "School of Computing, Engineering, Media and Design, Fenworks, Ely, United Kingdom",
        "Moss Department, Fenworks, 12 University Road, University Park, Ely, United Kingdom",
    ],
)
def test_no_part_of_a_faculty_or_a_street_is_an_institution(read, address):
    assert listed(read(at(address)), "institutions") == ["Fenworks"]


@pytest.mark.parametrize("last", ["Brill, Kell B., V", "Brill, Kell, Jr.", "Brill Kell"])
def test_no_part_of_an_author_is_an_institution(read, last):
    entry = f"""@article{{ WOS:1,
Author = {{Anvik, Jora and {last}}},
Title = {{Moss}},
Affiliation = {{Anvik, Jora; {last}, Univ Fen, Dept Moss, Ely, England.}},
Unique-ID = {{WOS:1}},
}}"""
    assert listed(read(entry), "institutions") == ["Univ Fen"]


def test_an_address_takes_only_its_own_unified_name(read):
    dataset = read(
        wos(
            (
                "Anvik, J",
                "UCL, London, England.\n   Fenworks, Ely, England.",
                "University of London; University College London",
            ),
            ("Brill, K", "UCL, London, England.", ""),
            (
                "Corvo, L",
                "Reedham Natl Univ, Ely, England.\n   Reedbury Natl Univ, Ely, England.",
                "Reedham National University",
            ),
            ("Dorne, M", "Swiss Fen Inst, Bern, Switzerland.", "EFH Bern"),
        )
    )
    assert ranked(dataset) == {
        "University College London": 2,
        **dict.fromkeys(["Fenworks", "Reedham National University", "Reedbury Natl Univ", "EFH Bern"], 1),
    }


@pytest.mark.parametrize(
    ("one", "other", "author", "count"),
    [
        ("Univ Fenland, Ely, England", "Fenland Univ, Ely, England", "Brill, Kell", 1),
        ("Museum Natl Fen Hist, Ely, England", "MNFH, Ely, England", "Brill, Kell", 1),
        ("Univ Fenland, Ely, England", "Univ Fenland Ely, Ely, England", "Brill, Kell", 1),
        ("German Primate Ctr, Bonn, Germany", "Deutsch Primatenzentrum GmbH, Bonn, Germany", "Anvik, Jora", 1),
        ("German Primate Ctr, Bonn, Germany", "Deutsch Primatenzentrum GmbH, Bonn, Germany", "Brill, Kell", 2),
        ("Univ Fenland, Ely, England", "Fenland Univ, Boston, MA 02115 USA", "Brill, Kell", 2),
        ("Eastern Univ, Ely, England", "Eastern Univ, Shenyang, Peoples R China", "Brill, Kell", 2),
        ("Fenworks, Ely, England", "Fenworks, Shenyang, Peoples R China", "Brill, Kell", 1),
        ("Univ Reedham, Reedham, England", "Med Univ Reedham, Reedham, England", "Anvik, Jora", 2),
    ],
)
def test_names_are_compared_within_their_town(read, one, other, author, count):
    assert len(ranked(read(wos(*[("Anvik, Jora", one, "")] * 3, *[(author, other, "")] * 3)))) == count


def test_a_university_of_several_campuses_is_told_by_its_town(read):
    towns = ["Univ Fen, Elmby", "Univ Fen, Reedham", "Univ Fen Elmby, Elmby", "Univ Fen Elmby, Elmby"]
    dataset = read(wos(*((f"Anvik, {'JKLM'[row]}", f"{town}, England", "") for row, town in enumerate(towns))))
    assert ranked(dataset) == {"Univ Fen Elmby": 3, "Univ Fen": 1}


def test_an_export_reads_alike_whole_and_in_parts_among_other_files(read):
    one = "Anvik, J\n   Brill, K", "UCL, London, England.", "University College London"
    two = "Corvo, L", "UCL, London, England.", ""
    first, second = wos(one), wos(two).replace("Paper 0", "Paper 1").replace("WOS:0", "WOS:1")
    table = "id,title\nx,Reeds\n"
    whole = read(wos(one, two), table).documents
    assert whole.equals(read(first, second, table).documents)
    assert whole.equals(read(second, table, first).documents)


@pytest.mark.parametrize("mark", ["(reprint author), ", "(通讯作者)\uff0c"])
def test_the_reprint_address_counts_if_the_others_lack_it(read, mark):
    reprints = f"RP Anvik, J {mark}Reed Coll, Cork, Ireland.\nUT "
    text = wos(("Anvik, J", "Univ Fen, Ely, England.", "")).replace("UT ", reprints)
    assert listed(read(text), "institutions") == ["Reed Coll", "Univ Fen"]
