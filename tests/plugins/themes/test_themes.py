from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import clustrum
from clustrum_plugins.themes.groups import Groups
from clustrum_plugins.themes.levels import Levels
from clustrum_plugins.themes.renaming import Known, new_names
from tests import texts

pytestmark = pytest.mark.slow

QUICK = {"consensus": 5, "analysis.themes.resamples": 3}
DATA = Path(__file__).parents[4] / "shared" / "data"


def themes(frame, **params):
    return clustrum.run(frame, experiment="themes", params=QUICK | params)


def test_themes_are_named_by_their_subjects_and_every_paper_is_listed():
    frame = texts.with_rows(texts.papers((45, 35, 25)), {"id": "bare", "title": "Editorial"})
    result = themes(frame)
    found, papers = result.tables["themes"], result.tables["papers"]
    assert [name.split(", ")[0] for name in found["name"]] == list(texts.SUBJECTS)
    assert not found["name"].str.contains("field work").any()
    assert found.select("papers", "grade").rows() == [(45, "stable"), (35, "stable"), (25, "stable")]
    by_subject = frame.drop_nulls("subject").group_by("subject", maintain_order=True)
    expected = by_subject.agg(mean_year=pl.col("year").mean().round(1), citations=pl.col("citations").sum())
    assert found.select("mean_year", "citations").rows() == expected.drop("subject").rows()
    assert found["most_cited_papers"][0].startswith(f"{frame['title'][44]} (2004) | ")
    assert sorted(papers["id"]) == sorted(frame["id"])
    assert papers.filter(pl.col("theme").is_null()).select("id", "remark").rows() == [("bare", "too little text")]
    assert papers["fit"].min() > 0.5
    assert (papers["theme"] != papers["second_theme"]).all()
    assert clustrum.name_clusters(result)["name"].equals(found["name"])
    assert not [warning for warning in result.record.warnings if "themes" in warning]


def test_the_order_of_the_records_does_not_matter():
    frame = texts.papers((60, 30))
    one, other = themes(frame), themes(frame.reverse())
    assert all(one.tables[name].equals(other.tables[name]) for name in ("themes", "papers"))


def test_subthemes_are_the_subjects_inside_a_theme():
    frame = texts.papers((40, 30, 20))
    # Words in common draw two subjects into one theme.
    shared = pl.when(subject="bird migration").then(pl.lit("")).otherwise(pl.lit("; sunlight, warmth, shallows" * 3))
    frame = frame.with_columns(pl.col("title") + shared)
    result = themes(frame, match_k=2, **{"graph.k": 45})
    parts, papers = result.tables["subthemes"], result.tables["papers"].join(frame, "id")
    assert result.tables["themes"]["papers"].to_list() == [70, 20]
    assert parts.select("subtheme", "papers").rows() == [("0a", 40), ("0b", 30)]
    assert papers.drop_nulls("subtheme").select(pl.col("subtheme_name").str.starts_with(pl.col("subject")).all()).item()


@pytest.mark.parametrize(
    ("frame", "verdict"),
    [
        (texts.shuffled(texts.papers((60, 60, 60))), "No themes"),
        (texts.papers((150,)), "No themes"),
        (texts.papers((8, 8)), "Too small for themes"),
        (texts.papers((2, 2)), "Too small for themes"),
        (texts.papers((25, 25)), "is small for themes"),
    ],
)
def test_a_corpus_without_themes_says_so(frame, verdict):
    assert any(verdict in warning for warning in themes(frame).record.warnings)


def test_a_language_does_not_pass_for_a_theme():
    rng = np.random.default_rng(0)
    spanish = [{"id": f"s{n}", "abstract": " ".join(rng.permutation(texts.SPANISH.split()))} for n in range(15)]
    result = themes(texts.with_rows(texts.papers(), *spanish))
    assert result.tables["themes"]["name"].str.starts_with("[Spanish] ").to_list() == [False, False, False, True]
    assert any("may be a language" in warning for warning in result.record.warnings)
    assert result.tables["papers"].filter(language="Spanish").height == 15


@pytest.mark.parametrize(
    "params", [{"clusterer": "mcl"}, {"clusterer": "fris_tax", "match_k": 3}, {"graph": "coupling"}]
)
def test_other_clusterers_and_graphs_give_themes(params):
    found = themes(texts.papers((55, 30, 20)), **params).tables["themes"]
    assert {name.split(", ")[0] for name in found["name"]} >= {"solar cells", "bird migration"}
    assert found["stability"].null_count() == 0


def test_a_file_renames_a_theme_everywhere(call, tmp_path):
    texts.papers().write_parquet(tmp_path / "papers.parquet")
    (tmp_path / "names.csv").write_text('Theme;Name\n0;Life on reefs\n2;"Birds, moving"\n', encoding="utf-8-sig")
    quick = [f"{key}={value}" for key, value in QUICK.items()]
    printed = call(
        "papers.parquet", "experiment=themes", "analysis.themes.names=names.csv", *quick, "tracking=none", "out=run"
    )
    assert all(text in printed for text in ("Life on reefs", "Birds, moving", "solar cells", "stable"))
    assert len(printed.split("Score")[1].split("\n\n")[0].splitlines()) - 2 <= 5
    for file in ("report.html", "tables/themes.csv", "tables/papers.csv", "figures/map.svg", "exports/vosviewer.json"):
        assert "Life on reefs" in (tmp_path / "run" / file).read_text(encoding="utf-8"), file
    assert "Life on reefs" in call("explain", "run", "p0")


@pytest.mark.parametrize(
    ("text", "message"),
    [("theme,name\n7,x\n", "line 2.*7"), ("a,b\n1,x\n", "two columns"), ("theme,name\n1,x\n1,y\n", "line 3.*already")],
)
def test_a_bad_file_of_names_is_refused(tmp_path, text, message):
    (tmp_path / "names.csv").write_text(text)
    with pytest.raises(clustrum.UserError, match=message):
        themes(texts.papers(), **{"analysis.themes.names": str(tmp_path / "names.csv")})


@pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
def test_the_bluetooth_literature_has_its_known_themes():
    found = themes(
        DATA / "wos_ble", consensus=40, **{"analysis.themes.resamples": 0, "analysis.themes.subthemes": False}
    )
    leading = [name.split(", ")[0] for name in found.tables["themes"]["name"]]
    assert {"indoor positioning", "contact tracing", "beacons", "energy harvesting"} < set(leading)
    assert 8 <= len(leading) <= 20


def test_named_subthemes_outlast_a_merger():
    labels, within = np.repeat([0, 1], [6, 4]), np.array([0, 0, 0, 1, 1, 1, -1, -1, -1, -1])
    merged = Groups(clustrum.Clustering(labels), within, {}, {}).parts_in(clustrum.Clustering(np.zeros(10, int)))
    assert merged.tolist() == [1, 1, 1, 2, 2, 2, 0, 0, 0, 0]


def test_a_theme_is_renamed_although_its_phrases_have_moved(tmp_path):
    (file := tmp_path / "names.csv").write_text('theme,name\n"Reefs, coral, algae",Corals\n')
    names = {"0": "soil, erosion", "1": "coral, bleaching, reefs", "1a": "coral, reefs, fish"}
    assert new_names({number: Known(name) for number, name in names.items()}, str(file)) == {"1": "Corals"}


def edited_themes(frame, file, change):
    found = themes(frame).tables["themes"]
    clustrum.helpers.write_csv(change(found), file)
    return {"analysis.themes.names": str(file)}


def subjects_by_name(result, frame):
    return dict(result.tables["papers"].join(frame, "id").select("theme_name", "subject").unique().rows())


def test_names_follow_their_papers_when_the_numbers_change(tmp_path):
    frame = texts.papers((30, 45, 60))
    first = frame.filter(pl.row_index().over("subject") < 30 - 5 * pl.col("subject").rle_id())
    own = pl.col("name").str.split(", ").list.first().str.to_uppercase()
    names = edited_themes(first, tmp_path / "themes.csv", lambda found: found.with_columns(own))
    assert subjects_by_name(themes(frame, **names), frame) == {subject.upper(): subject for subject in texts.SUBJECTS}
    with pytest.raises(clustrum.UserError, match=r"line \d: The papers of “CORAL REEFS” no longer form one theme"):
        themes(frame.filter(pl.col("subject") != "coral reefs"), **names)


def test_a_row_that_was_not_edited_is_passed_over_when_its_theme_is_gone(tmp_path):
    frame, name = texts.papers((30, 45, 60)), pl.col("name")
    edited = pl.when(name.str.starts_with("solar")).then(pl.lit("Sun")).otherwise(name).alias("name")
    names = edited_themes(frame, tmp_path / "themes.csv", lambda found: found.with_columns(edited))
    rest = frame.filter(pl.col("subject") != "coral reefs")
    assert subjects_by_name(themes(rest, **names), rest)["Sun"] == "solar cells"


def test_the_row_of_a_merged_theme_does_not_name_one_of_its_parts(tmp_path):
    frame = texts.papers((30, 45, 60))
    merged = {"name": pl.lit("Two in one"), "papers": 2 * pl.col("papers")}
    names = edited_themes(frame, tmp_path / "themes.csv", lambda found: found.head(1).with_columns(**merged))
    with pytest.raises(clustrum.UserError, match="no longer form one theme"):
        themes(frame, **names)


@pytest.mark.parametrize("heading", ["new name", "New_Name", "Rename to"])
def test_a_column_of_new_names_renames(tmp_path, heading):
    (file := tmp_path / "names.csv").write_text(f"theme,name,{heading}\n0,coral reefs,Reefs\n1,solar cells,\n")
    assert themes(texts.papers(), **{"analysis.themes.names": str(file)}).tables["themes"]["name"][0] == "Reefs"


def test_new_names_under_an_unknown_heading_are_not_ignored(tmp_path):
    names = edited_themes(texts.papers(), tmp_path / "themes.csv", lambda found: found.with_columns(mine=pl.lit("x")))
    with pytest.raises(clustrum.UserError, match=r"changes no name\. If 'mine'"):
        themes(texts.papers(), **names)


def test_one_name_for_two_themes_makes_them_one_everywhere(tmp_path):
    (file := tmp_path / "names.csv").write_text("theme,name\n1,Sun and sky\n2,sun and  sky\n")
    params = {"analysis.themes.names": str(file), "analyses": ["trends", "profiles", "themes"]}
    result = themes(texts.papers((40, 30, 20)), **params)
    assert result.tables["themes"].select("papers", "grade").rows() == [(50, "stable"), (40, "stable")]
    assert result.tables["themes"]["name"][0].casefold() == "sun and sky"
    assert result.tables["subthemes"].select("subtheme", "papers").rows() == [("0a", 30), ("0b", 20)]
    assert sorted(result.tables["trends"]["papers"]) == [40, 50]
    assert (result.metrics["n_clusters"], result.clusters["cluster"].max()) == (2, 1)


@pytest.mark.parametrize("study", [(), ("experiment=review",)])
@pytest.mark.parametrize(("text", "message"), [(None, "no such file"), ("a,b\n1,x\n", "two columns")])
def test_a_wrong_file_of_names_is_found_before_any_work(call, tmp_path, study, text, message):
    if text:
        (tmp_path / "names.csv").write_text(text)
    printed = call(*study or ["experiment=themes"], "analysis.themes.names=names.csv", "tracking=none", fails=True)
    assert message in printed
    assert "Reading" not in printed


def test_markup_in_a_name_stays_text_for_vosviewer(tmp_path):
    (file := tmp_path / "names.csv").write_text("theme,name\n0,<img src=x>\n")
    params = QUICK | {"analysis.themes.names": str(file)}
    clustrum.run(texts.papers(), experiment="themes", params=params, out=tmp_path / "run", report=True)
    assert "<img" not in (tmp_path / "run/exports/vosviewer.json").read_text("utf-8")


def test_a_paper_with_no_tie_in_its_theme_is_no_subtheme():
    cliques = sparse.block_diag([1 - np.eye(size) for size in (30, 25, 1, 20)], "csr")
    result = clustrum.run(cliques, dataset="edges", metrics=[], analyses=[])
    result.graph = clustrum.Graph(pl.int_range(76, eager=True).cast(pl.String), sparse.csr_array(cliques))
    result.clustering = clustrum.Clustering(np.arange(76) >= 56)
    parts = Levels(result, np.arange(76)).divide(result.clustering, np.random.default_rng(0))
    assert parts.tolist() == [0] * 30 + [1] * 25 + [-1] * 21
