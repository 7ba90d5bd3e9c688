import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum.helpers import run_names
from clustrum_plugins.papers.subject_codes.study import SubjectCodes

RECIPE = {
    "graph": "cooccurrence",
    "graph.field": "codes",
    "graph.weight": "count",
    "clusterer": "mcl",
    "analyses": [],
}
METHODS = ["mcl", "entropy", "hclust1", "hclust2", "leiden"]
TABLES = ["top_codes", "top_pairs", "dissimilarity", "sizes", "entropy_and_w_ratio", "paper_findings"]
FIGURES = ["entropy_curve", "top_level_classes", "one_class"]


def conduct(*changes, **parameters):
    """Drive the study in this process, on a job for each change to the recipe."""
    jobs = [clustrum.Job.from_params(RECIPE | change) for change in changes or [{}]]
    study, ran = SubjectCodes(**parameters).conduct(jobs, np.random.default_rng(0)), {}
    try:
        batch = next(study)
        while True:
            ran |= {job.title: clustrum.run(params=job.params) for job in batch}
            batch = study.send([ran[job.title] for job in batch])
    except StopIteration as end:
        return end.value, ran


@pytest.fixture
def library(tmp_path):
    """Settings that read a table of documents' codes."""

    def write(*documents):
        (file := tmp_path / "library.csv").write_text(
            "id,codes\n" + "".join(f"{number},{codes}\n" for number, codes in enumerate(documents))
        )
        return {"dataset": "records", "dataset.files": [str(file)]}

    return write


def test_mcl_fixes_the_number_of_clusters_and_the_tables_hold_the_runs_scores():
    findings, ran = conduct({"metrics": ["ari"]})
    assert list(ran) == METHODS
    k = ran["mcl"].clustering.n_clusters
    assert [ran[method].params["clusterer.k"] for method in METHODS[1:4]] == [k] * 3
    assert [ran[method].params["graph.distance"] for method in METHODS[2:4]] == ["jaccard", "matching"]
    assert ran["leiden"].params["match_k"] == k
    assert (list(findings.tables), list(findings.figures)) == (TABLES, FIGURES)
    assert set(findings.captions) == {*TABLES, *FIGURES}
    for name in TABLES[2:5]:
        for row in findings.tables[name].drop("clusters").iter_rows(named=True):
            metrics = ran[row.pop("method")].metrics
            assert row == {column: metrics[column] for column in row}
    assert ran["hclust2"].metrics["largest_size"] > 0.8 * len(ran["mcl"].graph)
    assert findings.best is not ran["hclust2"]
    assert findings.notes[0].endswith("hclust2.")


def test_top_codes_and_pairs_with_their_names(library, tmp_path):
    (names := tmp_path / "names.csv").write_text("05-XX,Graphs\n05C85,Algorithms\n68R10,$Networks$\n")
    settings = library(*["05C85;68R10"] * 3, "05C85;05C05", "62G05;62G07", "62G05;62G07", "62G05")
    findings, _ = conduct(settings | {"graph.names": str(names)}, top=2, map_class="5")
    assert findings.tables["top_codes"].rows() == [("05C85", "Graphs", "Algorithms", 4), ("62G05", None, None, 3)]
    assert findings.tables["top_pairs"].rows() == [
        ("05C85", "Algorithms", "68R10", "$Networks$", 3),
        ("62G05", None, "62G07", None, 2),
    ]
    drawn = {text.get_text() for text in findings.figures["one_class"].axes[0].texts}
    assert {"05C85", "05C05"} <= drawn
    assert "class 05 Graphs" in findings.captions["one_class"]
    assert "62G05" not in drawn


def test_another_clusterer_or_match_k_can_fix_the_number():
    findings, ran = conduct({"clusterer": "entropy", "match_k": 7})
    assert list(ran) == ["entropy", "mcl", "hclust1", "hclust2", "leiden"]
    assert ran["mcl"].params["match_k"] == ran["hclust1"].clustering.n_clusters == 7
    assert "entropy fixed the number of clusters at 7" in findings.notes[1]


def test_swept_values_repeat_the_study(library):
    settings = library("05C85;68R10", "05C85;05C05", "62G05;62G07")
    findings, ran = conduct(settings | {"clusterer.loops": "one"}, settings | {"clusterer.loops": "max"})
    assert {"entropy loops=one", "entropy loops=max"} <= ran.keys()
    assert findings.captions["sizes_2"].startswith("With loops=one")


@pytest.mark.parametrize("documents", [["62G05"], ["62G05", "60H15"], ["62G05;62G07;60H15"]])
def test_a_corpus_with_nothing_to_compare_gets_no_verdict(library, documents):
    findings, _ = conduct(library(*documents))
    assert "nothing to compare" in findings.notes[0]
    assert findings.best is None


def test_mistakes_are_refused_before_any_job():
    with pytest.raises(clustrum.UserError, match="map_class '99'"):
        next(SubjectCodes(map_class="99").conduct([clustrum.Job.from_params(RECIPE)], None))
    with pytest.raises(clustrum.UserError, match="graph=cooccurrence"):
        next(SubjectCodes().conduct([clustrum.Job.from_params({"graph": "coupling"})], None))


@pytest.mark.slow
def test_the_recipe_on_a_mathscinet_library(call, data, tmp_path):
    call(data / "msc" / "mathscinet_spdes.bib.gz", "experiment=subject_codes", "tracking=none", "out=study")
    sweep = clustrum.load_sweep(tmp_path / "study")
    assert run_names(sweep.results) == METHODS
    assert (sweep.results[0].params["clusterer.inflation"], sweep.results[0].params["clusterer.loops"]) == (1.5, "one")
    assert sweep.tables["top_codes"]["code"][:3].to_list() == ["60H15", "35R60", "60K35"]
    assert sweep.tables["sizes"].filter(pl.col("method") != "leiden")["clusters"].n_unique() == 1
    assert all((tmp_path / "study" / "figures" / f"{name}.png").is_file() for name in FIGURES)
    assert (tmp_path / "study" / "report.html").is_file()
