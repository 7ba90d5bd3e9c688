"""study=genetic and its recipe, as users run them."""

import shlex
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_mutual_info_score

import clustrum
from clustrum import Job
from clustrum.runs.pipeline import run_job
from clustrum_plugins.evaluation.spaces import read_gene
from clustrum_plugins.judging.label_split import hold_out
from clustrum_plugins.papers.fris_tax.genetic import Genetic

pytestmark = pytest.mark.slow

QUIET = "tracking=none", "report=false"
SMALL = "study.population=6", "study.generations=3", "study.target=null"
RANK = "graph.rank:2/4/8"


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    """A small table of papers with no codes, under a name that needs quoting."""
    file = tmp_path_factory.mktemp("papers") / "my papers.parquet"
    clustrum.create("dataset", "demo", documents=150).load().documents.drop("codes").write_parquet(file)
    return file


def job_of(file, **params):
    return Job.from_params({"dataset.files": [str(file)], "graph": "attributes", "clusterer": "fris_tax", **params})


def search(job, **values):
    """Run a study in this process. Return its findings and its batches of results."""
    steps, batches = Genetic(**values).conduct([job], np.random.default_rng(0)), []
    try:
        while True:
            batches.append([run_job(each) for each in steps.send(batches[-1] if batches else None)])
    except StopIteration as end:
        return end.value, batches


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("graph.lists", ("share", "any")),
        ("clusterer.merge", (False, True)),
        ("graph.max_edits", (0, 1, 2, 3)),
        ("clusterer.k", (2, 3, 4)),
        ("clusterer.max_k", (2, 3, 4)),
        ("clusterer.k:null/7", (None, 7)),
        ("clusterer.merge_border", (0, 0.2, 0.25, 0.5, 0.75, 1)),
        ("clusterer.rival: 16..1", (1, 2, 4, 8, 16)),
        ("graph.rank:2..512", (2, 8, 32, 128, 512)),
        ("graph.text_fields:title/title+abstract", (("title",), ("title", "abstract"))),
    ],
)
def test_a_genes_values(text, values):
    assert read_gene(text, job_of("a.csv", **{"clusterer.max_k": 4, "dataset": "records"}), steps=5).values == values


def test_a_gene_takes_its_declared_range():
    job = Job.from_params({"clusterer": "mcl"})
    values = read_gene("clusterer.inflation", job, 64).values
    assert (values[0], values[-1]) == (1.1, 6.0)
    assert job.clusterer.inflation in values


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["study.genes=[graph.rnak]"], "Did you mean 'graph.rank'"),
        (["study.genes=[graph.text]"], "graph.text:LOW..HIGH"),
        (["study.genes=[graph.rank:0..4]"], "at least 2"),
        (["study.genes=[graph.lists:share..any]"], "no range of numbers"),
        (["study.genes=[graph.codes:0/1]"], "can change nothing"),
        (["study.genes=[graph.year:0]", "graph.text=0", "graph.authors=0", "graph.keywords=0"], "nothing to compare"),
        (["study.fixed=[graph.yaer]"], "Did you mean 'graph.year'"),
        (["study.metric=purty"], "Did you mean 'purity'"),
        (["study.metric=n_clusters"], "no better direction"),
        (["study.metric=held_out_ami"], "study.held_out"),
        (["study.metric=ami"], "dataset.labels"),
        (["study.metric=rival_similarity"], "own graph"),
        (["study.elite=32"], "below study.population"),
        (["seed=1,2"], "starts from one job"),
    ],
)
def test_mistakes_are_named(call, papers, arguments, message):
    assert message in " ".join(call(papers, "experiment=fris_tax", *arguments, *QUIET, fails=True).split())


def test_the_recipe_ends_with_a_winner_that_its_command_repeats(call, papers, tmp_path):
    call(papers, "experiment=fris_tax", "dataset.labels=topic", "clusterer.max_k=5", "seed=3", "out=s", *SMALL, *QUIET)
    sweep, best = clustrum.load_sweep(tmp_path / "s"), clustrum.load(tmp_path / "s" / "best")
    *individuals, _ = sweep.results
    assert {name for each in individuals for name in each.metrics} == {"training_purity", "pillars"}
    assert best.metrics["training_purity"] == max(each.metrics["training_purity"] for each in individuals)
    assert {"held_out_purity", "held_out_ami", "ami", "rmsd"} <= best.metrics.keys()
    assert all(each.clustering.n_clusters <= 5 for each in individuals)
    curves = sweep.record.curves
    assert all(curves["best_fitness"][step] >= curves["mean_fitness"][step] for step in (1, 2, 3))
    assert "graph.codes" in sweep.record.notes[-1]

    call(*shlex.split(sweep.record.notes[1].partition(": clustrum ")[2]), "out=again", *QUIET)
    again = clustrum.load(tmp_path / "again")
    assert (again.clusters.equals(best.clusters), again.metrics) == (True, best.metrics)


def test_a_value_that_the_user_sets_is_kept(call, papers, tmp_path):
    call(papers, "experiment=fris_tax", "graph.year=0", "clusterer.k=4", "out=s", *SMALL, *QUIET)
    sweep = clustrum.load_sweep(tmp_path / "s")
    assert {(each.params["graph.year"], each.params["clusterer.k"]) for each in sweep.results} == {(0, 4)}
    assert sweep.best.metrics["rmsd"] == min(each.metrics["rmsd"] for each in sweep.results)  # there are no labels


def test_held_out_labels_cannot_steer_the_search(papers, tmp_path):
    values = {"genes": (RANK, "graph.venue:0/1/3", "clusterer.k"), "held_out": 0.5, "population": 5, "generations": 3}
    findings, batches = search(job_of(papers, **{"dataset.labels": "topic"}), target=None, **values)
    split = findings.best.tables["label_split"]
    scored = split.join(findings.best.clusters, "node").filter("held_out")
    assert findings.metrics["held_out_ami"] == pytest.approx(
        adjusted_mutual_info_score(scored["label"], scored["cluster"])
    )

    scrambled = split.select(id="node", topic=pl.when("held_out").then(pl.col("label").shuffle(1)).otherwise("label"))
    pl.read_parquet(papers).update(scrambled, on="id").write_parquet(tmp_path / "scrambled.parquet")
    other, others = search(job_of(tmp_path / "scrambled.parquet", **{"dataset.labels": "topic"}), target=None, **values)
    assert [[each.metrics for each in batch] for batch in others[:-1]] == [
        [each.metrics for each in batch] for batch in batches[:-1]
    ]
    assert other.metrics["held_out_ami"] < findings.metrics["held_out_ami"] / 2


def test_a_nodes_part_does_not_depend_on_the_other_nodes():
    names = [f"node {number}" for number in range(2000)]
    whole, some = (hold_out(part, 0.3, np.random.default_rng(5)) for part in (names, names[::-7]))
    assert (whole[::-7] == some).all()
    assert whole.mean() == pytest.approx(0.3, abs=0.03)
    assert (whole != hold_out(names, 0.3, np.random.default_rng(6))).any()


def test_equal_individuals_run_once_and_those_with_no_weight_never(papers):
    job = job_of(papers, **{"graph.text": 0, "graph.keywords": 0, "clusterer.k": 3})
    genes = "graph.authors:0/1/2/3", "graph.title_match", "graph.max_edits"
    findings, batches = search(job, genes=genes, generations=4)
    assert [len(batch) for batch in batches] == [1, 0, 0, 0, 1]
    assert findings.metrics["individuals"] == 1


def test_it_stops_at_the_target():
    job = Job.from_params({"dataset": "blobs", "clusterer": "fris_tax"})
    assert search(job, population=4)[0].metrics["generations"] == 1
    assert search(job, population=4, generations=3, metric="ami")[0].metrics["generations"] == 3
    assert search(job, population=4, metric="rmsd", target=1e9)[0].metrics["generations"] == 1


def test_a_score_that_is_never_defined_is_refused_with_its_reason():
    job = Job.from_params({"dataset": "blobs", "clusterer": "fris_tax"})
    with pytest.raises(clustrum.UserError, match="needs two clusters"):
        search(job, genes=("clusterer.k:1",), metric="rival_similarity")


def test_the_winner_has_the_searched_score_beside_the_usual_ones():
    job = Job.from_params({"dataset": "blobs", "clusterer": "fris_tax"})
    values = {"metric": "rival_similarity", "population": 3, "generations": 1}
    assert {"rival_similarity", "ami"} <= search(job, **values)[0].best.metrics.keys()
    assert "ami" not in search(replace(job, metrics=()), **values)[0].best.metrics


def test_it_tunes_the_inflation_of_mcl(call, data, tmp_path):
    football = data / "graphs" / "football.gml"
    genes = "study.genes=[clusterer.inflation]"
    call(football, "dataset.labels=value", "study=genetic", "clusterer=mcl", genes, "study.metric=ami", "out=s", *QUIET)
    tuned = clustrum.load(tmp_path / "s" / "best").metrics["ami"]
    for inflation in (1.3, 1.6, 2, 2.5, 4):
        run = clustrum.run(football, labels="value", clusterer="mcl", params={"clusterer.inflation": inflation})
        assert tuned >= run.metrics["ami"] - 0.005


def test_the_result_does_not_depend_on_the_ranks(call, cli, papers, tmp_path):
    command = papers, "experiment=fris_tax", "dataset.labels=topic", *SMALL, *QUIET
    call(*command, "out=one")
    cli(*command, "out=two", "ranks=2")
    one, two = (clustrum.load_sweep(tmp_path / name) for name in ("one", "two"))
    assert [(each.params, each.metrics) for each in one.results] == [
        (each.params, each.metrics) for each in two.results
    ]
    assert (one.record.curves, one.record.notes) == (two.record.curves, two.record.notes)
