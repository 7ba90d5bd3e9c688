"""A user's own groups of papers."""

import numpy as np
import polars as pl
import pytest

import clustrum
from tests import texts

CLEAN = "group,field,value\nAndes,countries,Peru\nAndes,countries,Chile\nReefs,words,coral reef\nLate,year,2015-\n"


@pytest.fixture(scope="module")
def papers():
    """Peru's share triples in 2010. Coral reefs are steady. Every tenth paper has no address."""
    frame, rng = texts.papers((200, 200, 200)), np.random.default_rng(0)
    is_peru = rng.random(len(frame)) < np.where(frame["year"] < 2010, 0.15, 0.45)
    countries = [[] if rng.random() < 0.1 else ["Peru" if each else "United States"] for each in is_peru]
    return frame.with_columns(countries=pl.Series(countries))


def groups(papers, folder, text):
    (folder / "groups.csv").write_text(text, "utf-8")
    return clustrum.run(papers, graph="text", analyses=[], groups=str(folder / "groups.csv"))


def test_a_planted_trend_is_found_among_the_papers_that_could_be_members(papers, tmp_path):
    result = groups(papers, tmp_path, CLEAN)
    andes, reefs, late = result.tables["groups"].to_dicts()
    assert (andes["trend"], andes["of"]) == ("rising", (papers["countries"].list.len() > 0).sum())
    assert (reefs["trend"], reefs["papers"], late["papers"], late["p_adjusted"]) == ("no clear trend", 200, 150, None)
    assert result.record.warnings == [
        "groups: no paper has the countries 'Chile'. The commonest are United States and Peru."
    ]
    assert (late["trend"], late["against_year"]) == ("not tested", None)
    assert sorted(result.tables["group_themes"].filter(group="Reefs")["share"]) == [0, 0, 1]


@pytest.mark.slow
def test_groups_drawn_at_random_seldom_have_a_trend(papers, tmp_path):
    rng, found = np.random.default_rng(1), 0
    rows = "".join(f"{field}{value},{field},{value}\n" for field in "ab" for value in "wxyz")
    for _ in range(12):
        drawn = papers.with_columns(**{field: rng.choice([*"wxyz"], len(papers)) for field in "ab"})
        found += groups(drawn, tmp_path, "group,field,value\n" + rows).tables["groups"]["change"].count() > 0
    assert found <= 2


@pytest.mark.parametrize(
    "text",
    [
        "My groups\n\nGroup;Field;Value\nAndes;Country;PERU\n;;Chile\n\nReefs;Text;Coral-Reef\nLate;Years;2015-2019\n",
        'value,group,field,note\n"Peru; Chile",Andes,countries,x\ncoral*,Reefs,title,\n2015-,Late,year,\n',
        "group\tfield\tvalue\nAndes\tcountries\tPE\nReefs\tkeyword\tCoral Reefs\nLate\tyear\t2015-\n",
    ],
)
def test_a_file_as_people_type_it_gives_the_same_groups(papers, tmp_path, text):
    found, clean = (groups(papers, tmp_path, each).tables["groups"] for each in (text, CLEAN))
    assert found.select("group", "papers", "against_year").equals(clean.select("group", "papers", "against_year"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,word\nReefs,coral\n", "needs the columns group, field and value"),
        ("group,field,value\nA,countries,Peru\nB,countries,\n", "line 3 has no value"),
        ("group,field,value\nA,countrys,Peru\n", "Did you mean 'countries'"),
        ("group,field,value\nA,year,recent\n", "a year must be"),
    ],
)
def test_a_bad_file_is_refused(papers, tmp_path, text, message):
    with pytest.raises(clustrum.UserError, match=message):
        groups(papers, tmp_path, text)
