import html
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum.base.words import number
from clustrum.report import explorer, write_run_report
from clustrum.report.tables import MAX_ROWS, leaderboard, tabulate
from clustrum_plugins.judging.figures import agreement_figure


def text_of(page):
    body = re.sub(r"<(script|style).*?</\1>", "", page.read_text("utf-8"), flags=re.DOTALL)
    return " ".join(re.sub(r"<[^>]*>|&nbsp;", " ", body).split())


@dataclass(frozen=True)
class Lump(clustrum.Clusterer):
    """Put all nodes together."""

    name = "lump"

    def cluster(self, graph, rng):
        return clustrum.Clustering(np.zeros(len(graph)), curves={"loss": {0: 2, 1: 1}}, warnings=["It never settled."])


@dataclass(frozen=True)
class Doubts(clustrum.Analysis):
    """Add what the report shows beside scores, clusters and nodes."""

    name = "doubts"

    def analyse(self, result, rng):
        tables = {
            "cluster_stability": pl.DataFrame({"cluster": [0], "stability": [0.625]}),
            "node_stability": pl.DataFrame({"node": ["a"], "stability": [0.25]}),
        }
        return clustrum.Findings({"modularity_random": -0.125, "ratio": np.nan}, tables=tables)


def test_a_page_shows_flags_warnings_chance_levels_and_why_a_score_is_missing(toy, tmp_path, embedded):
    clustrum.run(toy, clusterer=Lump(), metrics=["modularity", "purity"], analyses=[Doubts()], out=tmp_path / "run")
    text = text_of(page := tmp_path / "run" / "report.html")
    scores = text[text.index("Scores") : text.index("Analyses")]
    assert "One cluster holds 100% of the nodes." in scores
    assert "It never settled." in scores
    assert "modularity ↑ 0 -0.125" in scores
    assert "purity missing no node has a reference label" in scores
    data = embedded(page)
    assert data["clusters"]["remark"] == ["stability 0.62"]
    assert dict(zip(data["nodes"]["name"], data["nodes"]["remark"], strict=True))["a"] == "stability 0.25"
    assert (tmp_path / "run" / "figures" / "curves.svg").exists()


def test_a_page_says_what_was_read_and_how_and_saves_its_map(saved):
    text = text_of(saved.folder / "report.html")
    assert "2 clusters of 8 " in text
    assert "2 n clusters 50.0% largest share" in text
    assert "The corpus held 12 documents" in text
    assert "Leiden algorithm (Traag et al., 2019; resolution 1," in text
    assert "@article{traag2019," in text
    assert {file.name for file in (saved.folder / "figures").iterdir()} >= {"map.svg", "map.png"}


def test_a_stored_run_gets_the_same_page(saved, tmp_path, call):
    shutil.copytree(saved.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("report.html"))
    call("report", tmp_path / "copy")
    assert (tmp_path / "copy" / "report.html").read_bytes() == (saved.folder / "report.html").read_bytes()


def test_without_its_data_and_graph_a_run_gets_a_lesser_page_and_keeps_the_full_one(corpus, tmp_path, embedded):
    file = shutil.copy(corpus, tmp_path / "gone.csv")
    folder = clustrum.run(file, out=tmp_path / "run", report=False).folder
    shutil.rmtree(folder / "graphs")  # as in format 1, or past the limits
    file.write_text(file.read_text().replace("eggs", "worms"))
    first = write_run_report(clustrum.load(folder))
    assert "The data have changed" in text_of(first)
    assert first.name == "report.html"
    first.write_text("the full page")
    file.unlink()
    lesser = write_run_report(clustrum.load(folder))
    assert first.read_text() == "the full page"
    assert "No such file" in text_of(lesser)
    assert "eggs" in embedded(lesser)["nodes"]["name"]
    assert not (folder / "exports").exists()


def test_a_sweep_has_one_page_and_its_jobs_none(corpus, tmp_path, call):
    call("-m", corpus, "clusterer=leiden,walktrap", "tracking=none", f"out={tmp_path / 'sweep'}")
    assert list(tmp_path.rglob("report.html")) == [tmp_path / "sweep" / "report.html"]
    assert "2 runs of the Leiden algorithm (Traag et al., 2019) and" in text_of(tmp_path / "sweep" / "report.html")


def test_a_corpus_too_large_for_the_page_keeps_each_term_s_newest_paper(corpus, tmp_path, embedded, monkeypatch):
    monkeypatch.setattr(explorer, "PAPER_BYTES", 500)
    data = embedded(clustrum.run(corpus, out=tmp_path / "run").folder / "report.html")
    assert data["papers"]["total"] == 12
    assert data["papers"]["columns"]["year"] == [2021, 2020, 2015, 2013]
    assert {node for nodes in data["holdings"] for node in nodes} == set(range(8))


def test_clusters_are_named_by_terms_by_keywords_or_by_labels(saved, corpus):
    assert "owls · nests · ravens" in clustrum.name_clusters(saved)["name"]
    papers = clustrum.run(corpus, graph="coupling", analyses=[], params={"graph.field": "keywords"})
    assert any({"owls", "nests"} < set(name.split(" · ")) for name in clustrum.name_clusters(papers)["name"])
    points = np.array([[0.0], [1], [2], [50], [51]])
    labelled = clustrum.run(points, clusterer="average_linkage", match_k=2, labels=["x", "x", "y", None, None])
    assert clustrum.name_clusters(labelled)["name"].to_list() == ["66% labelled x", "around node 3"]


def test_any_frame_becomes_a_table_that_says_what_it_leaves_out():
    frame = pl.DataFrame({"gain": 0.5, "gain_low": 0.25, "gain_high": 0.75, "sets": [["a", "b"]] * 900, "none": None})
    table = tabulate(frame, {"gain": clustrum.Score("higher")}, "all.csv")
    assert [(column.name, column.cells[0].text) for column in table.columns] == [
        ("gain", "0.500"),
        ("sets", "a; b"),
        ("none", ""),
    ]
    assert table.columns[0].cells[0].interval == "0.250 to 0.750"
    assert f"{MAX_ROWS} of 900 rows; see all.csv" in table.note


def test_a_leaderboard_marks_the_chosen_run_and_scales_its_bars_within_each_group():
    frame = pl.DataFrame(
        {"group": list("xxyy"), "name": list("abab"), "run": list("0123"), "gain": [4.0, 1, 0.5, None]}
    )
    table = leaderboard(frame, {"gain": clustrum.Score("higher")}, best="1")
    assert table.marked == 1
    assert [cell.bar for cell in table.columns[-1].cells] == [1, 0.25, 1, None]


@pytest.mark.parametrize(
    ("value", "text"), [(12345, "12,345"), (0.5, "0.500"), (-0.0, "0"), (0.000123, "0.000123"), (1e300, "1e+300")]
)
def test_numbers_read_well(value, text):
    assert number(value) == text


def test_the_commands_load_no_heavy_library_for_their_help():
    modules = ", ".join(f"clustrum.cli.commands.{name}" for name in ("report", "diff", "explain"))
    check = f"import sys, {modules}; print(*{{'matplotlib', 'polars', 'scipy', 'igraph'}} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout == "\n"


def test_each_cluster_has_its_grade_beside_its_name_and_the_page_gives_the_rule(corpus, tmp_path, embedded):
    result = clustrum.run(corpus, bootstrap=5, out=tmp_path / "run")
    text, table = text_of(result.folder / "report.html"), result.tables["cluster_stability"]
    for name, size, value, grade in (
        clustrum.name_clusters(result).join(table, "cluster").select("name", "size", "stability", "grade").rows()
    ):
        assert re.search(rf"{re.escape(name)} {size} ({value:.3f}|{value:.0f}) {grade} ", html.unescape(text))
    assert "From 0.75 it is stable" in text
    assert embedded(result.folder / "report.html")["clusters"]["grade"] == table["grade"].to_list()


def test_the_headline_counts_single_nodes_and_gives_each_score_s_direction(tmp_path):
    keywords = [["a", "b"]] * 3 + [[f"lone {number}"] for number in range(12)]
    result = clustrum.run(pl.DataFrame({"keywords": keywords}), graph="coupling", out=tmp_path / "run")
    text = text_of(result.folder / "report.html")
    assert "13 clusters of 15 papers linked by shared keywords, not references (12 clusters are single papers)" in text
    assert "modularity ↑ higher is better" in text
    assert "The other 12 clusters have one member each" in text


def test_with_no_best_run_none_is_saved_or_called_so(corpus, tmp_path, call):
    call(
        "-m", corpus, "clusterer=leiden,walktrap", "graph.weight=count,cosine", "tracking=none", "ranks=1", "out=sweep"
    )
    sweep = clustrum.Sweep(tmp_path / "sweep")
    assert sweep.best is None
    assert not [*sweep.folder.rglob("best*"), *sweep.folder.glob("exports")]
    assert "the best run" not in text_of(sweep.folder / "report.html").lower()
    assert "nothing is exported" in call("report", "sweep", "--export")


def test_a_sweep_holds_its_papers_once_and_as_many_runs_as_fit(corpus, tmp_path, call, monkeypatch):
    call("-m", corpus, "clusterer=leiden,louvain,walktrap", "tracking=none", "ranks=1", "out=sweep")
    page = (tmp_path / "sweep" / "report.html").read_text("utf-8")
    assert (page.count('data-of="'), page.count('"Birds, part 3"')) == (3, 1)
    monkeypatch.setattr("clustrum.report.sweepview.OTHER_RUNS_BYTES", 100)
    call("report", "sweep")
    page = (tmp_path / "sweep" / "report.html").read_text("utf-8")
    assert len(set(re.findall('data-o(?:f|pen)="([^"]+)', page))) == 1


def test_a_search_shows_every_gene_of_its_winner_and_lists_it_first(corpus, tmp_path, call, monkeypatch):
    monkeypatch.setattr("clustrum.report.tables.MAX_ROWS", 3)
    genes = "study.genes=[clusterer.iterations:2/3,clusterer.resolution:1/1.1/1.2/1.3]"
    search = ["study=genetic", genes, "study.generations=1", "study.population=12"]
    call(corpus, *search, "tracking=none", "ranks=1", "out=search")
    text = text_of(tmp_path / "search" / "report.html")
    assert "clusterer.resolution=1 clusterer.iterations=2" in text.partition("To run it again")[2][:200]  # the defaults
    assert re.search(r"clusterer.iterations 2 \d+ clusterer.resolution 1 \d+", text)
    assert re.search(r"All runs .* seconds \d+ winner ", text)


def test_long_names_stay_apart_in_figures():
    names = [f"leiden field=keywords weight=association min_frequency=3 min_count={count}" for count in range(3)]
    labels = agreement_figure(names, np.eye(3)).axes[0].get_yticklabels()
    assert [" ".join(label.get_text().split()[:-1]) for label in labels] == names
    graph = clustrum.run(pl.DataFrame({"keywords": [names[:2], names[1:]] * 2})).graph
    assert len({text.get_text() for text in clustrum.draw_map(graph).axes[0].texts} - {""}) == 3
