import polars as pl
import pytest

import clustrum
from clustrum import Dataset
from clustrum_plugins.corpus.model import Corpus, carrying_thesaurus
from clustrum_plugins.review.description import describe
from clustrum_plugins.review.fields import actors_of


def counts(terms):
    return dict(zip(terms.names, terms.frequency.tolist(), strict=True))


def ranked(kind, duplicates=None, **columns):
    tables = {"duplicates": duplicates.with_columns(decision=pl.lit("merged"))} if duplicates is not None else {}
    return counts(actors_of(Corpus(Dataset(documents=pl.DataFrame(columns), tables=tables)), kind))


def test_an_institution_goes_by_its_fullest_name_and_others_stay_apart():
    groups = [
        ["University of Coimbra", "Univ Coimbra"],
        ["École Centrale Paris", "Ecole Cent Paris"],
        ["Université Paris-Dauphine", "Univ. Paris Dauphine"],
        ["Federal University of Pernambuco", "Univ Fed Pernambuco", "Univ Fed Pernambuco (UFPE)"],
        ["University of Washington", "Univ Washington"],
        ["Washington University", "Washington Univ"],
        ["Indian Institute of Technology (BHU)"],
        ["Indian Institute of Technology"],
        ["北京大学"],
    ]
    found = ranked("institutions", institutions=[[name] for group in groups for name in group])
    assert found == {group[0]: len(group) for group in groups}


def test_merged_records_show_which_names_are_one():
    pairs = [("Univ Paris 09", "Université Dauphine")] * 2 + [("CNRS", "INRA")]
    merged = pl.DataFrame(pairs, ["institutions", "other_institutions"], orient="row").with_row_index("id")
    found = ranked("institutions", merged, institutions=[[name] for name in (*pairs[0], *pairs[2])])
    assert found == {"Université Dauphine": 2, "CNRS": 1, "INRA": 1}

    pairs = [
        ("OMEGA-INT J", "Omega (United Kingdom)"),
        ("OMEGA-INT J", "Omega"),
        ("Advances A", "Advances"),
        ("Advances B", "Advances"),
    ]
    merged = pl.DataFrame(pairs, ["venue", "other_venue"], orient="row")
    venues = ["OMEGA-INT J", *pairs[0], "Advances A", "Advances B", "R & D", "R & D", "R and D"]
    assert ranked("sources", merged, venue=venues) == {"OMEGA-INT J": 3, "Advances A": 1, "Advances B": 1, "R & D": 3}


@pytest.mark.parametrize(
    ("papers", "expected"),
    [
        ([["Dias, L"], ["Dias, L.C."], ["Dias, L.C."], ["Dias, Luis C."]], {"Dias, Luis C.": 4}),
        ([["Kim, J"], ["Kim, J.H."], ["Kim, J.S."]], {"Kim, J": 1, "Kim, J.H.": 1, "Kim, J.S.": 1}),
        ([["Kim, J", "Kim, J.H."]], {"Kim, J": 1, "Kim, J.H.": 1}),
        ([["Li, Ming"], ["Li, Ming Hui"]], {"Li, Ming": 1, "Li, Ming Hui": 1}),
        ([["Dias, Luis", "Roy, B"], ["Dias, Luis C.", "Roy, B"]], {"Dias, Luis C.": 2, "Roy, B": 2}),
    ],
)
def test_fewer_initials_join_more_if_they_fit_one_person(papers, expected):
    assert ranked("authors", authors=papers) == expected


def test_one_thesaurus_holds_for_every_field(tmp_path):
    rules = {
        "United States": "USA",
        "Univ Coimbra": "UC",
        "Dias, L": "Dias, Luís",
        "review": "",
        "Roy 1991": "Roy 1993",
        "nothing": "x",
    }
    (file := tmp_path / "rules.txt").write_text("".join(f"{old}\t{new}\n" for old, new in rules.items()))
    documents = pl.DataFrame(
        {
            "countries": [["United States"]] * 3,
            "corresponding_country": ["United States"] * 3,
            "institutions": [["University of Coimbra"]] * 3,
            "authors": [["Dias, L"], ["Dias, L.C."], ["Dias, Luis C."]],
            "keywords": [["review", "maps"], ["review"], ["reviews"]],
            "references": [["Roy B, 1991, THEOR DECIS, V31, P49"], ["Roy B, 1993, AIDE MULTICRITERE"], []],
        }
    )
    dataset = carrying_thesaurus(Dataset(documents=documents), str(file))
    assert dataset.warnings == ("Thesaurus rules that match no term of any field: 'nothing'.",)
    tables = describe(Corpus(dataset)).tables
    assert tables["countries"].select("name", "papers", "corresponding").rows() == [("USA", 3, 3)]
    assert tables["institutions"].select("name", "papers").rows() == [("UC", 3)]
    assert tables["authors"].select("name", "papers").rows() == [("Dias, Luís", 3)]
    assert Corpus(dataset).cited_works().table.select("node", "citations", "year").rows() == [("Roy 1993", 2, 1993)]
    assert counts(Corpus(dataset).field_terms("keywords")) == {"maps": 1}
    assert counts(Corpus(dataset.sample([0, 0])).field_terms("countries", clean=False)) == {"USA": 2}


def test_a_graph_follows_the_datasets_thesaurus(tmp_path):
    (file := tmp_path / "rules.txt").write_text("review\t\nmap\tatlas\n")
    frame = pl.DataFrame({"keywords": ["review; map; b", "reviews; map; b", "review; maps; c", "b; c"]})
    result = clustrum.run(frame, params={"dataset.thesaurus": str(file)})
    assert result.graph.all_terms.names.to_list() == ["atlas", "b", "c"]
