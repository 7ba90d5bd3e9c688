"""One quantity agrees in every table and sentence, whichever analyses are run together."""

import re

import polars as pl

import clustrum
from tests import texts

SMALL = {"dataset.documents": 400, "metrics": []}


def test_a_cluster_of_terms_has_the_same_papers_in_every_table():
    tables = clustrum.run(analyses=["structure", "profiles", "trends"], params=SMALL).tables
    papers = tables["clusters"]["papers"].to_list()
    by_year = tables["theme_years"].group_by("theme").agg(pl.col("papers").sum())
    for table in (tables["theme_profiles"], tables["trends"], by_year):
        assert table.sort("theme")["papers"].to_list()[: len(papers)] == papers


def test_a_theme_has_the_same_name_papers_and_grade_in_every_table():
    params = SMALL | {"consensus": 3, "analysis.themes.resamples": 3}
    analyses = ["description", "themes", "structure", "profiles", "trends"]
    result = clustrum.run(experiment="themes", analyses=analyses, params=params)
    tables, themes = result.tables, result.tables["themes"]
    listed = tables["papers"].group_by("theme", name="theme_name").len("papers")
    for table in (tables["theme_profiles"], tables["trends"], listed):
        assert table.sort("theme")["name", "papers"].rows() == themes["name", "papers"].rows()
    assert tables["clusters"]["name", "size", "grade"].rows() == themes["name", "papers", "grade"].rows()
    assert tables["years"]["papers"].sum() == themes["papers"].sum() == dict(tables["main_figures"].rows())["Papers"]
    stable = set(re.findall(r"(\d+) (?:were )?stable", " ".join(result.record.notes)))
    assert stable == {str((themes["grade"] == "stable").sum())}


def test_a_run_has_one_stability():
    params = {"consensus": 3, "bootstrap": 3, "analysis.themes.resamples": 2, "clusterer.resolution": 3}
    result = clustrum.run(texts.papers(), experiment="themes", params=params)
    assert result.tables["themes"]["stability"].equals(result.tables["cluster_stability"]["stability"])
    assert len([note for note in result.record.notes if "resamples" in note]) == 1
