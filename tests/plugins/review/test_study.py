"""The whole review, as its user runs it."""

from types import SimpleNamespace

import polars as pl
import pytest

import clustrum
from clustrum_plugins.review.networks import NETWORKS

pytestmark = pytest.mark.slow

QUICK = {"consensus": 3, "analysis.themes.resamples": 2, "study.resamples": 2, "figure_dpi": 72}
COLUMNS = {
    "themes": {"theme", "name", "papers", "stability"},
    "papers": {"id", "title", "theme", "second_theme", "fit"},
    "flow": {"step", "records"},
    "theme_years": {"theme", "year", "papers", "share"},
    **{
        name: {"name", "papers", "fractional", "citations"}
        for name in ("sources", "authors", "institutions", "countries")
    },
}


def review(data, out, report=False, **params):
    return clustrum.sweep(data, experiment="review", params=QUICK | params, out=out, report=report)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return review(None, tmp_path_factory.mktemp("review") / "out", report=True)


def test_the_demo_shows_every_part(demo):
    assert demo.record.error is None
    titles = [
        "Screening",
        "Description",
        "Output",
        "Themes",
        "Time",
        "Words",
        "Cited years",
        *(network.title for network in NETWORKS.values()),
    ]
    assert [chapter.title for chapter in demo.chapters] == titles
    for name, columns in COLUMNS.items():
        assert columns <= set(demo.tables[name].columns)
    for name in NETWORKS:
        assert demo.tables[f"{name}_clusters"]["stability"].count()
        assert (demo.folder / f"figures/{name}_map.svg").exists()
    assert (demo.folder / "figures/keywords_map.png").exists(), "the manuscript shows it"
    sheets = pl.read_excel(demo.folder / "review.xlsx", sheet_name="contents")["sheet"]
    assert set(demo.tables) - {"corpus", "index"} <= set(sheets)


def test_every_leading_finding_links_to_something_on_the_page(demo):
    page = (demo.folder / "report.html").read_text("utf-8")
    assert 8 < len(demo.record.notes) <= 12
    for note in demo.record.notes:
        evidence = demo.record.evidence[note]
        assert f'id="exhibit-{evidence["exhibit"]}"' in page
        assert set(evidence["documents"]) <= set(demo.tables["papers"]["id"])


def test_the_methods_cover_every_step(demo):
    methods = (demo.folder / "report.html").read_text("utf-8").partition('id="methods"')[2]
    for words in ("Kleinberg", "search path count", "bootstrap", "bibliographic coupling", "consensus", "inclusion"):
        assert words in methods


def test_it_resumes_and_its_page_can_be_written_again(demo, call):
    assert review(None, demo.folder).record.counts["reused"] == len(demo.results)
    (demo.folder / "report.html").unlink()
    call("report", demo.folder)
    assert "Co-cited works" in (demo.folder / "report.html").read_text("utf-8")


def test_what_the_records_cannot_support_is_left_out_with_what_to_export(tmp_path):
    papers = clustrum.load_dataset(clustrum.create("dataset", "demo", documents=120)).documents
    found = review(papers.select("title", "keywords"), tmp_path / "out", clusterer="mcl")
    assert found.record.error is None
    assert [run.record.title for run in found.results] == ["Themes", "Keywords"]
    assert {run.params["clusterer"] for run in found.results} == {"mcl"}
    assert any("coupling" in line and "Cited References" in line for line in found.record.warnings)


def test_one_paper_with_500_authors_weighs_as_much_as_one_with_two():
    authors = [[f"Member{number}, A." for number in range(500)], ["Apart, A.", "Aside, B."]]
    settings = dict(NETWORKS["authors"].settings) | {"graph.top": 502, "graph.min_frequency": 1}
    params = {key: value for key, value in settings.items() if key.startswith("graph")}
    graph = clustrum.run(pl.DataFrame({"authors": authors}), params=params, metrics=[], analyses=[]).graph
    strength, in_crowd = graph.weights.sum(axis=1), graph.nodes.str.starts_with("Member").to_numpy()
    assert strength[in_crowd].sum() == pytest.approx(strength[~in_crowd].sum())


def test_other_data_and_swept_values_are_refused(call):
    assert "takes documents" in call("dataset=iris", "experiment=review", "tracking=none", fails=True)
    assert "one value" in call("-m", "experiment=review", "seed=0,1", "tracking=none", fails=True)
    assert "cocitation" in call("experiment=review", "study.networks=[cocitaton]", "tracking=none", fails=True)


def test_the_flow_of_two_databases_adds_up(data, tmp_path):
    found = review([data / "scopus_bibtex", data / "wos_bibtex"], tmp_path / "out", **{"study.networks": []})
    flow = found.tables["flow"]
    read, removed = (flow.filter(kind=kind)["records"].sum() for kind in ("read", "removed"))
    assert read - removed == flow["records"][-1] == len(found.tables["papers"]) == 324


def test_natural_slips_are_answered_with_the_setting_that_was_meant(call):
    assert "dataset.years" in call("years=2015-2020", fails=True)
    assert "experiment=review" in call("review", fails=True)


def test_a_part_that_fails_is_named_at_the_top(tmp_path):
    (names := tmp_path / "names.csv").write_text("theme,name\nno such theme,Mine\n")
    settings = {"analysis.themes.names": str(names), "study.networks": ["countries"], "dataset.documents": 200}
    found = review(None, tmp_path / "out", **settings)
    assert found.record.warnings[0].startswith("Themes failed: ")
    assert "no such theme" in found.record.warnings[0]


def test_no_sentence_interprets_an_unstable_theme(demo):
    themes = demo.tables["themes"]
    assert (themes["stability_low"] <= themes["stability"]).all()
    assert (themes["stability"] <= themes["stability_high"]).all()
    notes = [note for chapter in demo.chapters[2:4] for note in chapter.notes if "unstable" not in note]
    for name in themes.filter(grade="unstable")["name"]:
        assert not [note for note in notes if f"“{name}”" in note and "theme" in note]


def test_each_network_calls_its_nodes_what_they_are(demo):
    assert "terms" not in {run.job.graph.node_noun() for run in demo.results}


@pytest.mark.release
def test_lists_of_references_that_were_cut_give_no_map_and_no_ranking(tmp_path):
    papers = clustrum.load_dataset(clustrum.create("dataset", "demo", documents=300)).documents
    cut = papers.with_columns(pl.col("references").list.sort().list.head(10))
    found = review(cut, tmp_path / "out", **{"study.networks": ["cocitation", "coupling", "citation", "keywords"]})
    assert [run.record.title for run in found.results] == ["Themes", "Keywords"]
    assert any("No map of co-cited works" in line and "end at exactly 10" in line for line in found.record.warnings)
    assert "cited_references" not in found.tables
    assert "local_citations" not in found.tables["most_cited"].columns
    assert "cited works" not in clustrum.create("analysis", "profiles").methods_text(found.results[0])
    assert "main_path" in clustrum.run(cut, graph="citation", analyses=["main_path"]).record.missing


def test_a_review_that_would_not_fit_in_memory_is_refused_before_its_first_job(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=20_000_000, percent=1))
    with pytest.raises(clustrum.UserError, match=r"A review of [\d,]+ papers needs .* Screen the records"):
        review(None, tmp_path / "out")
    assert not list(tmp_path.glob("out/*/run.json"))


@pytest.mark.release
def test_new_groups_rerun_only_the_themes_and_the_folder_still_opens_packs_and_replays(call, tmp_path):
    (groups := tmp_path / "groups.csv").write_text("group,field,value\nModels,words,model*\n")
    small = {"dataset.documents": 200, "study.networks": ["countries"]}
    review(None, tmp_path / "out", **small)
    assert review(None, tmp_path / "out", **small, groups=str(groups)).record.counts["reused"] == 1
    assert [run.record.title for run in clustrum.load_sweep(tmp_path / "out").results] == ["Themes", "Countries"]
    call("report", "out")
    call("pack", "out", "--out", "pack.zip")
    assert "Clusters: the same" in call("replay", "pack.zip")
