"""From a command line to its jobs."""

import time

import pytest

import clustrum
from clustrum.base.errors import UserError
from clustrum.config.arguments import parse_arguments
from clustrum.config.request import Request


def plan(line, *more):
    return Request(parse_arguments([*line.split(), *map(str, more)])).plan


def values(planned, key):
    return [job.params.get(key) for job in planned.jobs]


def test_a_parameter_applies_where_it_is_declared_and_equal_jobs_collapse():
    planned = plan("-m clusterer=mcl,leiden clusterer.inflation=1.5,2")
    assert values(planned, "clusterer") == ["mcl", "mcl", "leiden"]
    assert values(planned, "clusterer.inflation") == [1.5, 2, None]


def test_hydras_sweep_grammar():
    assert values(plan("-m clusterer.resolution=range(0.1,0.5,0.1)"), "clusterer.resolution") == [0.1, 0.2, 0.3, 0.4]
    assert values(plan("-m clusterer=glob([le*n,lo*n])"), "clusterer") == ["leiden", "louvain"]
    assert values(plan("-m graph.field=[keywords,authors],codes"), "graph.field") == [["keywords", "authors"], "codes"]
    assert values(plan("-m clusterer=entropy seed=2,3 clusterer.k=${seed}"), "clusterer.k") == [2, 3]


def test_values_need_no_quoting():
    planned = plan("graph.field=Schlüsselwörter out=März,1.50")
    assert (planned.jobs[0].graph.field, planned.out) == ("Schlüsselwörter", "März,1.50")


@pytest.mark.parametrize(
    "typed",
    [
        ["dataset.columns={keywords:Thèmes clés,year:Jahr}"],
        ["dataset.columns=keywords:Thèmes clés", "dataset.columns=year:Jahr"],
    ],
    ids=["quoted", "expanded by the shell"],
)
def test_a_mapping_with_accents(typed):
    assert plan("dataset=records", *typed).jobs[0].dataset.columns == {"keywords": "Thèmes clés", "year": "Jahr"}


@pytest.mark.parametrize("name", ["a,b.csv", "k=v.csv", "Müller [1] #2 & 'x'.csv", "${x}.csv", "2020", "???", "~a"])
def test_a_file_may_have_any_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text("id,keywords\n1,a;b\n")
    [job] = plan("-m", name).jobs
    assert [path.name for path in job.dataset.paths()] == [name]


def test_the_bare_command_compares_and_a_study_needs_no_flag():
    assert plan("").study.name == plan("out=x tracking=none").study.name == "compare"
    assert plan("clusterer=mcl").study is None
    assert plan("experiment=subject_codes").study.name == "subject_codes"


def test_a_users_recipe_and_its_parameters_for_a_swapped_component(tmp_path):
    (tmp_path / "experiment").mkdir()
    recipe = "# @package _global_\ndefaults:\n  - override /clusterer: mcl\nclusterer: {%s: 3}\nseed: 5\n"
    (tmp_path / "experiment" / "mine.yaml").write_text(recipe % "inflation")
    (tmp_path / "experiment" / "typo.yaml").write_text(recipe % "inflatoin")
    assert values(plan("experiment=mine --config-dir", tmp_path), "clusterer.inflation") == [3]
    assert values(plan("experiment=mine clusterer=leiden --config-dir", tmp_path), "seed") == [5]
    with pytest.raises(UserError, match="Did you mean 'inflation'"):
        plan("experiment=typo --config-dir", tmp_path)


def test_a_pairing_that_cannot_work_is_named_and_skipped():
    planned = plan("-m dataset=blobs clusterer=entropy,leiden")
    assert values(planned, "clusterer") == ["leiden"]
    assert "clusterer=entropy needs" in planned.skipped[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("nowhere.txt", "No such file or folder: nowhere.txt"),
        ("clusterer=lieden", "Did you mean 'leiden'"),
        ("clustrer=mcl", "Did you mean 'clusterer'"),
        ("clusterer=mcl clusterer.inflation=0.5", "clusterer.inflation must be a number, above 1"),
        ("clusterer.inflation=0.5", "inflation.*clusterer=mcl"),
        ("-m clusterer=leiden,mcl clusterer.inflaton=2", "Did you mean 'inflation'"),
        ("graph.weight=cosin", "graph.weight must be one of"),
        ("metrics=[modularty]", "Did you mean 'modularity'"),
        ("experiment=cowords", "Did you mean 'coword'"),
        ("clusterer=mcl,leiden", "Add -m"),
        ("-m ranks=1,2", "takes one value"),
        ("ranks=0", "ranks must be"),
        ("-m seed=range(1000) match_k=range(1,1000)", "over 100,000 jobs"),
        ("dataset=blobs graph=cooccurrence", "holds vectors"),
        ("dataset=blobs clusterer=entropy", "clusterer=entropy needs"),
        ("seed=${nothing}", "nothing"),
        ("hydra/launcher=nothing", "nothing"),
        ("--inflation 2", "KEY=VALUE"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(line, message):
    with pytest.raises(UserError, match=message) as refusal:
        plan(line)
    assert len(str(refusal.value).splitlines()) <= 2


@pytest.mark.parametrize("text", ["a_U000041_b", "50%41", "é%41"])
def test_no_value_is_taken_for_an_escape(text):
    assert values(plan("", f"graph.field={text}"), "graph.field") == [text]
    assert values(plan("-m", f"graph.field={text},x"), "graph.field") == [text, "x"]


def test_a_field_may_have_an_accent():
    assert plan("dataset=records dataset.columns={Förderer:FU}").jobs[0].dataset.columns == {"Förderer": "FU"}


def test_the_name_of_a_file_is_not_interpolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("${seed}.csv", "b.csv"):
        (tmp_path / name).write_text("id,keywords\n1,a;b\n")
    assert values(plan("dataset.files=${seed}.csv"), "dataset.files") == [["${seed}.csv"]]
    assert values(plan("-m dataset.files=${seed}.csv,b.csv"), "dataset.files") == [["${seed}.csv"], ["b.csv"]]
    assert plan("${seed}.csv hydra.run.dir=run${seed}").out == "run0"


def test_hydras_folders():
    assert plan("clusterer=mcl hydra.run.dir=März/${clusterer.name}_${graph.name}").out == "März/mcl_cooccurrence"
    assert plan("match_k=3 seed=2 hydra.run.dir=${hydra:job.override_dirname}").out == "match_k=3,seed=2"
    assert plan("-m seed=0,1 hydra.run.dir=one hydra.sweep.dir=many/${now:%Y}").out == time.strftime("many/%Y")
    assert plan("experiment=compare hydra.run.dir=one").out == "one"
    assert plan("clusterer=mcl hydra.sweep.dir=many").out is None
    assert plan("clusterer=mcl hydra.run.dir=one out=mine").out == "mine"


def test_a_sweep_in_hydras_own_settings(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment" / "mine.yaml").write_text(
        "# @package _global_\nhydra:\n  mode: MULTIRUN\n  sweeper:\n    params:\n"
        "      clusterer: mcl,leiden\n      clusterer.inflation: 1.5,2\n"
    )
    assert values(plan("experiment=mine --config-dir", tmp_path), "clusterer.inflation") == [1.5, 2, None]
    assert values(plan("experiment=mine clusterer=mcl --config-dir", tmp_path), "clusterer.inflation") == [1.5, 2]
    assert values(plan("-m hydra.sweeper.params.seed='range(3)'"), "seed") == [0, 1, 2]
    assert values(plan("-m +hydra.sweeper.params={seed:'4,5'}"), "seed") == [4, 5]


def test_hydra_merges_a_typed_mapping_into_a_recipes(tmp_path):
    (tmp_path / "dataset").mkdir()
    (tmp_path / "dataset" / "mine.yaml").write_text("defaults: [records, _self_]\ncolumns: {year: Jahr}\n")
    [job] = plan("dataset=mine dataset.columns={title:Titel} --config-dir", tmp_path).jobs
    assert job.dataset.columns == {"year": "Jahr", "title": "Titel"}


@pytest.fixture
def two_graphs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in "01":
        (tmp_path / f"g{number}").write_text("source,target\na,b\nc,d\n")
        (tmp_path / f"l{number}").write_text(f"node,label\na,x\nb,x\nc,{number}\nd,{number}\n")


def test_each_dataset_takes_its_own_file_of_labels(two_graphs):
    planned = plan("-m dataset.files=g0,g1 seed=0,1 dataset.labels=l0,l1")
    pairs = {(job.dataset.files, job.dataset.labels) for job in planned.jobs}
    assert (pairs, len(planned.jobs)) == ({(("g0",), "l0"), (("g1",), "l1")}, 4)
    assert len(plan("-m g0 dataset.labels=l0,l1").jobs) == 2
    assert len(plan("-m dataset.files=g0,g1 dataset.labels=venue,year").jobs) == 4
    with pytest.raises(UserError, match="2 datasets have 3 files of labels"):
        plan("-m dataset.files=g0,g1 dataset.labels=l0,l1,l0")


def test_named_datasets_are_swept_under_their_names(two_graphs, tmp_path, call):
    (folder := tmp_path / "configs" / "dataset").mkdir(parents=True)
    (folder / "first.yaml").write_text("files: [g0]\nlabels: l0\n")
    (folder / "second.yaml").write_text("name: second\nfiles: g1\nlabels: l1\n")
    call("-m", "dataset=first,second", "--config-dir", "configs", "out=both", "tracking=none", "report=false")
    summary = clustrum.load_sweep("both").summary()
    assert summary.select("name", "dataset.labels", "ari").rows() == [("first", "l0", 1), ("second", "l1", 1)]


@pytest.mark.parametrize(
    ("typed", "items"),
    [
        ("[Alzheimer's,compost]", ["Alzheimer's", "compost"]),
        ("[Crohn's disease, farmers', Ménière's]", ["Crohn's disease", "farmers'", "Ménière's"]),
        ("""["a, b",Crohn's,'c, d']""", ["a, b", "Crohn's", "c, d"]),
        ("[R&D,C#,vitamin (D),p<0.05,100%]", ["R&D", "C#", "vitamin (D)", "p<0.05", "100%"]),
        ("[peat,compost,]", ["peat", "compost"]),
        ("Alzheimer's disease", "Alzheimer's disease"),
    ],
)
def test_punctuation_leaves_a_list_a_list(typed, items):
    assert values(plan("dataset=records", f"dataset.exclude={typed}"), "dataset.exclude") == [items]


def test_an_apostrophe_in_a_mapping_and_in_a_sweep():
    planned = plan("-m dataset=records", "dataset.columns={keywords:Author's words}", "graph.field=Author's,Editor's")
    assert values(planned, "dataset.columns") == [{"keywords": "Author's words"}] * 2
    assert values(planned, "graph.field") == ["Author's", "Editor's"]
