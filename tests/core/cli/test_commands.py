import subprocess
import sys

import polars as pl
import pytest
import yaml

import clustrum

QUIET = ("tracking=none", "report=false")


def test_a_run_prints_its_clusters_scores_and_folder(call, tmp_path):
    printed = call("dataset=demo", *QUIET)
    [folder] = (tmp_path / "outputs").iterdir()
    assert clustrum.name_clusters(clustrum.load(folder))["leading"][0][0] in printed
    assert "modularity" in printed
    assert f"Results: outputs/{folder.name}" in printed
    assert [path.name for path in tmp_path.iterdir()] == ["outputs"]


@pytest.mark.parametrize("flags", [(), ("-m", "seed=0,1")])
def test_an_unknown_field_is_refused_before_any_job(cli, tmp_path, flags):
    refusal = cli("graph.field=autors", *flags, fails=True).stderr
    assert "authors" in refusal
    assert len(refusal.splitlines()) <= 2
    assert not list(tmp_path.rglob("*.json"))


def test_names_cannot_steer_the_terminal(call, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\n[bold]a,b\x1b[2J\n")
    printed = call("edges.csv", *QUIET)
    assert "[bold]a" in printed
    assert "\x1b" not in printed


def test_help_and_listing_load_nothing_heavy():
    script = (
        "import sys\nfrom clustrum.cli.main import _dispatch\n"
        "for arguments in (['--help'], ['list'], ['clusterer=mcl', '--cfg', 'job']): _dispatch(arguments)\n"
        "heavy = {'mlflow', 'numba', 'mpi4py', 'polars', 'scipy', 'igraph', 'matplotlib', 'sklearn', 'pandas'}\n"
        "sys.exit(' '.join(heavy & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_list_shows_packages_parameters_and_citations(call):
    assert any(line.split()[:2] == ["mcl", "clustrum"] for line in call("list").splitlines())
    assert all(part in call("list", "mcl") for part in ("clusterer.inflation=2.0", "above 1", "Dongen"))
    assert "Needs: a graph of terms" in call("list", "entropy")
    assert "Did you mean 'mcl'" in call("list", "mlc", fails=True)


def test_cfg_shows_the_whole_job_without_a_password(call):
    config = yaml.safe_load(call("clusterer=mcl", "tracking.uri=http://me:hunter22@127.0.0.1:1", "--cfg", "job"))
    assert (config["graph"]["name"], config["clusterer"]["inflation"]) == ("cooccurrence", 2.0)
    assert config["tracking"]["uri"] == "http://127.0.0.1:1"


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("clusterer=lei", "clusterer=leiden"),
        ("records.csv clusterer=mcl clusterer.infl", "clusterer.inflation="),
        ("-m records.csv graph.wei", "graph.weight="),
        ("experiment=cow", "experiment=coword"),
    ],
)
def test_tab_completion(call, tmp_path, monkeypatch, line, offered):
    (tmp_path / "records.csv").write_text("id,keywords\n1,a;b\n")
    monkeypatch.setenv("COMP_LINE", f"clustrum {line}")
    assert call("-sc", "query=bash").split() == [offered]


def test_replay_says_what_is_the_same(call, tmp_path):
    records = tmp_path / "records.csv"
    records.write_text("id,keywords\n1,a;b\n2,c;d\n")
    call("records.csv", "out=run", *QUIET)
    assert call("replay", "run").count("the same") == 3
    record = tmp_path / "run" / "run.json"
    record.write_text(record.read_text().replace(f'"polars": "{pl.__version__}"', '"polars": "0.1"'))
    records.write_text("id,keywords\n1,a;c\n2,b;d\n")
    printed = call("replay", "run", fails=True)
    assert printed.count("DIFFERENT") == 3
    assert f"polars 0.1 -> {pl.__version__}" in printed


def test_clusters_do_not_depend_on_the_hash_seed(cli, tmp_path):
    for seed in "12":
        cli("-m", "graph.field=keywords,authors", "analyses=[]", f"out={seed}", *QUIET, env={"PYTHONHASHSEED": seed})
    one, other = (clustrum.load_sweep(tmp_path / seed).results for seed in "12")
    assert [run.clusters.rows() for run in one] == [run.clusters.rows() for run in other]


def test_info_is_hydras_without_a_password(call):
    printed = call("experiment=coword", "tracking.uri=http://me:hunter22@127.0.0.1:1", "--info")
    assert all(part in printed for part in ("MpiLauncher", "Config search path", "clusterer/cpcl", "127.0.0.1"))
    assert "hunter22" not in printed
    assert call("clusterer=mcl", "--cfg", "job", "-p", "clusterer").startswith("name: mcl")


@pytest.mark.parametrize("sweep", [(), ("-m", "seed=0,1")])
def test_an_interruption_that_a_library_turns_into_an_error_is_still_one(cli, tmp_path, sweep):
    (tmp_path / "mine.py").write_text(
        "import signal, clustrum\n"
        "class Stopped(clustrum.Clusterer):\n"
        "    name = 'stopped'\n"
        "    def cluster(self, graph, rng):\n"
        "        try:\n"
        "            signal.raise_signal(signal.SIGTERM)\n"
        "        finally:\n"
        "            None.tidy_up()\n"
        "clustrum_clusterers = clustrum.hookimpl(lambda: [Stopped])\n"
    )
    done = cli("--plugin", "mine.py", "dataset=planted", "clusterer=stopped", "tracking=none", *sweep, fails=True)
    assert done.returncode == 130, done.stderr
    assert "tidy_up" not in done.stderr
    assert not list(tmp_path.rglob("traceback.txt"))


def test_a_stop_that_lands_in_a_finalizer_is_not_lost(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import signal, time, clustrum\n"
        "class Litter:\n"
        "    def __del__(self):\n"
        "        signal.raise_signal(signal.SIGTERM)\n"
        "class Stopped(clustrum.Clusterer):\n"
        "    name = 'stopped'\n"
        "    def cluster(self, graph, rng):\n"
        "        Litter()\n"
        "        for _ in range(200):\n"
        "            time.sleep(0.1)\n"
        "clustrum_clusterers = clustrum.hookimpl(lambda: [Stopped])\n"
    )
    done = cli("--plugin", "mine.py", "dataset=planted", "clusterer=stopped", "tracking=none", fails=True)
    assert (done.returncode, "Traceback" in done.stderr) == (130, False), done.stderr
