"""The description of a corpus, against figures worked out by hand and those that bibliometrix publishes."""

import json
import re
from types import SimpleNamespace

import polars as pl
import pytest

import clustrum
import clustrum.testing
from clustrum_plugins.corpus.model import Corpus
from clustrum_plugins.review.changes import new_leaders
from clustrum_plugins.review.description import describe
from clustrum_plugins.review.flow import account_for
from clustrum_plugins.review.years import years_of

NAMES = ("screening", "description", "profiles", "trends", "bursts", "periods")


def read(files, **values):
    return clustrum.load_dataset(clustrum.create("dataset", "records", files=files, **values))


def described(tmp_path, **columns):
    pl.DataFrame(columns).with_columns(id=pl.row_index()).write_csv(file := tmp_path / "papers.csv")
    return describe(Corpus(read(str(file))))


def by_name(table, *columns):
    return {name: tuple(values) for name, *values in table.select("name", *columns).rows()}


@pytest.mark.parametrize(
    "check", [check for name in NAMES for check in clustrum.testing.checks(clustrum.create("analysis", name))], ids=str
)
def test_contract(check):
    check()


def test_the_figures_that_bibliometrix_publishes(data):
    tables = describe(Corpus(read(str(data / "bibliometrix/management.xlsx")))).tables
    figures = dict(tables["main_figures"].rows())
    published = {
        "Papers": 898,
        "Sources": 281,
        "Years, 1985\u20132020": 36,
        "Annual growth, 1985\u20132020 (%)": 14.05,
        "Citations a paper": 37.12,
        "Authors' names, by initials": 2079,
        "Authorships": 2657,
        "Single-authored papers": 121,
        "Index terms": 1918,
    }
    assert {name: figures[name] for name in published} == published
    assert tables["years"].tail(2)["year", "papers"].rows() == [(2019, 125), (2020, 199)]
    assert tables["authors"].head(3).select("name", "papers", pl.col("fractional").round(2)).rows() == [
        ("Porter, Alan L.", 19 + 3, 6.29),  # two are signed PORTER, ALAN and one PORTERC, ALAN L.
        ("Merigo, Jose M.", 20 + 1, 5.76),  # MERIGO-LINDAHL, JOSE M.
        ("Kostoff, Ronald N.", 16, 7.77),
    ]
    cited = tables["most_cited"].head(2)["year", "citations", "against_year"].rows()
    assert cited == [(2012, 2161, 15.64), (2015, 844, 17.17)]

    # The manual explains these differences.
    assert (figures["Keywords"], figures["Multi-country papers"]) == (2243 - 2, 327 + 2)
    assert figures["Distinct cited works"] == pytest.approx(43_935, rel=0.02)
    led = by_name(tables["countries"], "corresponding", "corresponding_multi_country")
    led["China"] = tuple(map(sum, zip(led["China"], led["Taiwan"], strict=True)))
    for name, counts in {"United States": (146, 54), "China": (84, 43), "Spain": (72, 21), "Brazil": (65, 13)}.items():
        assert led[name] == pytest.approx(counts, abs=3)


def test_counts_and_h_indices(tmp_path):
    found = described(
        tmp_path,
        authors=["Aa, Xena; Bb, Yuri", "Aa, Xena", "Aa, Xena; Bb, Yuri; Cc, Zoe; Dd, Wim", *["[Anonymous]"] * 4],
        countries=["Peru; Chile", "Peru", "Peru", None, None, None, None],
        citations=[10, 2, 1, 0, 0, 0, 99],
        journal=["Ants, Bees; and Wasps"] * 7,
    )
    authors = by_name(found.tables["authors"], "papers", "fractional", "citations", "h_index")
    assert list(authors.items())[:2] == [("Aa, Xena", (3, 1.75, 13, 2)), ("Bb, Yuri", (2, 0.75, 11, 1))]
    assert len(authors) == 4
    assert by_name(found.tables["countries"], "single_country", "multi_country") == {"Peru": (2, 1), "Chile": (0, 1)}
    assert by_name(found.tables["sources"], "papers", "h_index") == {"Ants, Bees; and Wasps": (7, 2)}
    assert [warning.split()[1] for warning in found.warnings if warning.startswith("No")] == [
        "output",
        "table",
        "local",
    ]
    assert all(note.exhibit in found.tables for note in found.notes)
    assert found.captions.keys() == {*found.tables, *found.figures}


def test_initials_join_the_only_given_name_that_they_fit(tmp_path):
    names = ["Aa, Xena", "Aa, X", "Aa, Xena", "Bb, Yuri", "Bb, Yann", "Bb, Y"]
    authors = by_name(described(tmp_path, authors=names, title=list("uvwxyz"), year=2020).tables["authors"], "papers")
    assert authors == {"Aa, Xena": (3,), "Bb, Yuri": (1,), "Bb, Yann": (1,), "Bb, Y": (1,)}


@pytest.mark.parametrize(
    ("papers", "complete"),
    [((80, 100, 30), 2001), ((80, 100, 90), 2002), ((80, 100, 4), 2000), ((4, 5, 2), 2002), ((50,), 2000)],
)
def test_a_last_year_far_short_is_unfinished(papers, complete):
    years = [2000 + place for place, count in enumerate(papers) for _ in range(count)]
    dataset = clustrum.Dataset(documents=pl.DataFrame({"year": [*years, None, 20010101]}))
    assert years_of(Corpus(dataset)).last_complete == complete


@pytest.mark.parametrize(
    ("papers", "exported", "complete"),
    [
        ((80, 100, 85), ["2002-08-15"], 2001),
        ((80, 100, 30), ["2005-08-15"], 2002),  # a real fall
        ((80, 100, 60), ["2003-01-10"], 2001),  # not all indexed yet
        ((80, 100, 95), ["2003-01-10"], 2002),
        ((80, 100, 85), ["2004-05-01", "2002-08-15"], 2001),  # two databases
        ((80, 100, 85), ["1999-08-15"], 2002),  # the papers disprove it
    ],
)
def test_the_date_of_the_export_says_which_year_is_whole(papers, exported, complete):
    years = [2000 + place for place, count in enumerate(papers) for _ in range(count)]
    dates = [exported[row % len(exported)] for row in range(len(years))]
    dataset = clustrum.Dataset(documents=pl.DataFrame({"year": years, "exported": dates, "database": dates}))
    assert years_of(Corpus(dataset)).last_complete == complete


@pytest.mark.parametrize(("strays", "first"), [([2030, 2042], 2010), ([1900, 2026], 2010), ([2003], 2003)])
def test_stray_years_are_named_and_make_no_finding(tmp_path, strays, first):
    years = [*range(2010, 2024)] * 20 + [2024] * 5 + strays
    found = described(tmp_path, year=years, title=[f"Paper {n}" for n in range(len(years))], citations=[7] * len(years))
    table = found.tables["years"]
    assert (table["year"][0], table["year"][-1], table.filter(complete=False)["year"].item()) == (first, 2024, 2024)
    assert found.tables["most_cited"]["citations_a_year"].max() == 7
    for year in set(strays) - {first}:
        assert str(year) in " ".join(read(str(tmp_path / "papers.csv")).warnings)
        assert str(year) not in " ".join(found.notes)


def test_the_flow_of_two_databases_adds_up(data, tmp_path):
    files = (str(data / "wos_bibtex/pybibx_wos.bib.gz"), str(data / "scopus_bibtex/old_pybibx.bib.gz"))
    ids = read(files, types=("article",)).names[:7]
    (tmp_path / "off.txt").write_text("\n".join(ids))
    found = account_for(Corpus(dataset := read(files, types=("article",), exclude_ids=str(tmp_path / "off.txt"))))
    drawn = " ".join(text.get_text() for text in found.figures["flow"].axes[0].texts)
    boxes = ("identified", "before screening", "automation tools", "screened", "by the authors", "analysed")
    identified, removed, automatic, screened, by_people, analysed = (
        int(re.search(rf"{box} \(n\s=\s(\d+)", drawn)[1]) for box in boxes
    )
    assert (identified, identified - removed, by_people, screened - by_people) == (499, screened, 7, analysed)
    assert (len(found.tables["corpus"]), len(found.tables["excluded"])) == (len(dataset), automatic + by_people)
    by = found.tables["flow"].drop_nulls("by").select("by", "records").rows()
    assert (by, analysed) == ([("filter", automatic), ("person", 7)], len(dataset))
    assert "Scopus (263) and Web of Science (236)" in found.notes[0]


def test_the_demo_supports_every_part():
    params = {"dataset.documents": 500, "metrics": []}
    result = clustrum.run(analyses=list(NAMES), params=params)
    assert (result.record.analysed, result.record.warnings) == (list(NAMES), [])
    assert {*result.tables, *result.figures} <= result.record.captions.keys()
    assert all(clustrum.create("analysis", name).methods_text(result).endswith(".") for name in NAMES)
    papers = result.dataset.documents
    within = papers["references"].explode().str.starts_with("Author").sum()
    assert f"cite one another {within:,} times" in " ".join(result.record.notes)

    leaders = result.tables["theme_leaders"].filter(kind="sources").unique("theme", keep="first")
    assert leaders["lift"].min() > 1.5
    assert result.tables["theme_profiles"]["papers"].sum() == 500


@pytest.mark.parametrize(
    ("papers", "words"),
    [
        ((1, 3, 20, 40, 80), "a compound growth of 100.0% a year in 2002\u20132004"),
        ((1, 30, 52, 48, 50, 47, 49, 50), "to a peak of 52 in 2002, and stood at 50 in 2007."),
        ((1, 2, 4), "to 4 in 2002, and half"),
    ],
)
def test_growth_is_not_reckoned_from_one_paper_or_over_a_plateau(papers, words):
    years = [2000 + place for place, count in enumerate(papers) for _ in range(count)]
    assert words in describe(Corpus(clustrum.Dataset(documents=pl.DataFrame({"year": years})))).notes[0]


def test_a_retracted_paper_leads_no_ranking_unmarked(tmp_path):
    cited = "Aa X, 2010, J SOIL, V1, P1, DOI 10.1000/worms"
    pl.DataFrame(
        {
            "title": ["Worms cure all", "Worms and peat", "Worms and clay"],
            "authors": ["Aa, X", "Bb, Y", "Cc, Z"],
            "type": ["Article; Retracted Publication", "Article", "Article"],
            "doi": ["10.1000/worms", "10.1000/peat", "10.1000/clay"],
            "year": [2010, 2011, 2012],
            "citations": [90, 5, 1],
            "references": [None, cited, cited],
        }
    ).write_csv(file := tmp_path / "papers.csv")
    found = describe(Corpus(read(str(file))))
    assert found.tables["most_cited"]["retracted"].to_list() == [True, False, False]
    naming = [note for note in found.notes if "Worms cure all" in note or "Aa 2010" in note]
    assert len(naming) == 3
    assert all("retracted" in note.lower() for note in naming)


def test_the_flow_of_a_short_download_starts_at_all_that_matched(tmp_path):
    fetched = {"query": "moss", "date": "2026-08-01", "matched": 250, "count": 100}
    works = (
        {"id": f"https://openalex.org/W{n}", "title": f"Moss {n}", "referenced_works": [], "cited_works": []}
        for n in range(1, 101)
    )
    lines = [json.dumps(work | {"fetched": fetched}) for work in works]
    (file := tmp_path / "works.jsonl").write_text("\n".join(lines))
    found = account_for(Corpus(read(str(file))))
    assert found.notes[0].startswith("Of 250 records")
    assert found.notes[0].endswith("100 remained for analysis after losing 150 that were not downloaded.")


def test_the_flow_spells_a_files_name_as_it_is(tmp_path):
    (file := tmp_path / "papers.csv").write_text("title,year,keywords\nMoss,2019,a\nFerns,2020,b\nLichens,2021,c\n")
    dataset = read(str(file), years="-2020")
    drawn = [text.get_text() for text in account_for(Corpus(dataset)).figures["flow"].axes[0].texts]
    assert any(text.startswith("papers.csv") for text in drawn)
    assert "Kept the 2 documents published in 2020 or earlier, and left out 1." in dataset.notes


@pytest.mark.parametrize(("count", "among"), [(9, "sources"), (11, "10 leading sources")])
def test_only_more_than_ten_sources_have_ten_leading_ones(count, among):
    now = pl.DataFrame({"name": [f"S{n}" for n in range(count)], "papers": range(20, 20 - count, -1)})
    earlier, run = (SimpleNamespace(tables={"sources": each}) for each in (now.filter(pl.col("name") != "S3"), now))
    assert new_leaders(earlier, run) == [f"New among the {among}: S3 (17 papers)."]
