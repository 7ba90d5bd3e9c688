"""What the release stored opens whole, and its manual's examples run. The release's own code writes the folders."""

import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tomllib

import pytest

import clustrum
from tests.stand_ins import write_stand_ins
from tests.support import store
from tests.test_docs import PAGES, ROOT, blocks, run_examples

pytestmark = pytest.mark.slow

FIRST, RELEASE = "5d928ca", "67c7547"
UPGRADE = ("clustrum_plugins.toolkit.flat_corpus", "clustrum_plugins.corpus")  # a step of the changelog
REVIEW = ("savedrecs.txt", "experiment=review", "consensus=2", "analysis.themes.resamples=2", "study.resamples=2")
RUN = ("savedrecs.txt", "clusterer=louvain", "bootstrap=3", "out=run")
SWEEP = ("-m", "football.gml", "dataset.labels=value", "clusterer=louvain,walktrap", "seed=0,1", "out=sweep")


def checked_out(commit, program, folder):
    """A release's files, with the metadata that installing them would add."""
    archive = subprocess.run([program("git"), "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    (installed := folder / "framework" / "clustrum-0.dist-info").mkdir()
    (installed / "METADATA").write_text(f"Name: clustrum\nVersion: {project['version']}\n")
    points = (f"{name} = {module}" for name, module in project["entry-points"]["clustrum"].items())
    (installed / "entry_points.txt").write_text("\n".join(["[clustrum]", *points]))
    return folder


@pytest.fixture(scope="module")
def first(program, tmp_path_factory):
    return checked_out(FIRST, program, tmp_path_factory.mktemp("first"))


@pytest.fixture(scope="module")
def release(program, tmp_path_factory):
    return checked_out(RELEASE, program, tmp_path_factory.mktemp("release"))


def run_with(code, folder, *commands):
    write_stand_ins(folder)
    old = os.environ | {"PYTHONPATH": os.pathsep.join(str(code / part) for part in ("framework", "plugins"))}
    old["NUMBA_DISABLE_JIT"] = "1"  # on so few records, compiling takes longer than running
    for command in commands:
        done = subprocess.run([sys.executable, "-m", "clustrum", *command], cwd=folder, env=old, capture_output=True)
        assert done.returncode == 0, done.stderr


def test_a_run_and_a_review_of_the_release_and_their_store_open_whole(release, call, tmp_path):
    run_with(release, tmp_path, RUN, (*REVIEW, "study.networks=[keywords]", "out=review"))
    review = clustrum.load_sweep(tmp_path / "review")
    assert (review.record.format, len(review.results), len(review.chapters) > 3) == (1, 2, True)
    for each in (clustrum.load(tmp_path / "run"), review, *review.results):
        stored = json.loads(next(each.folder.glob("[rs][uw]*.json")).read_text())
        assert (each.record.metrics, each.record.notes) == (stored["metrics"], stored["notes"])
        assert stored["params"].items() <= each.record.params.items()
        assert set(each.tables) == {file.stem for file in each.folder.glob("tables/*.parquet")}
        assert all(table.width for table in each.tables.values())

    def headings(folder):
        return re.findall(r"<h[12][^>]*>(.*?)</h", (tmp_path / folder / "report.html").read_text())

    for folder in ("run", "review"):
        before = headings(folder)
        (tmp_path / folder / "report.html").unlink()
        call("report", folder)
        assert headings(folder) == before
    assert "Clusters: the same" in call("replay", "run")
    assert "0 of 3 runs were added" in call("sync", "run", "review")
    client, parents, runs = store(tmp_path)
    assert [each.info.status for each in (*parents, *runs)] == ["FINISHED"] * 4
    assert all("clusters.csv" in {file.path for file in client.list_artifacts(each.info.run_id)} for each in runs)


def test_a_run_a_sweep_and_their_store_open_replay_and_outlast_a_rerun(first, call, tmp_path):
    run_with(first, tmp_path, RUN, SWEEP)
    assert not list(tmp_path.rglob(".clustrum.json")), "the release must have written them"
    results = {file: file.read_bytes() for file in tmp_path.glob("*/**/clusters.*")}
    (summary := tmp_path / "sweep" / "summary.csv").write_text("my notes\n")
    os.utime(summary, (later := summary.stat().st_mtime + 1, later))  # no person edits in the moment that a sweep ends

    run, sweep = clustrum.load(tmp_path / "run"), clustrum.load_sweep(tmp_path / "sweep")
    assert run.graph.weights.nnz // 2 == run.record.counts["edges"]
    assert len(run.tables["node_stability"]) == len(run.graph)
    assert (len(sweep.results), len(sweep.tables["leaderboard"]), len(sweep.best.graph)) == (4, 2, 40)
    for folder in ("run", "sweep"):
        assert call("report", folder).splitlines()[0].endswith(f"{folder}/report.html")
    assert "Strongest links" in call("explain", "run", run.clusters["node"][0])
    for folder in (run.folder, sweep.best.folder):
        printed = call("replay", folder)
        assert "Data:     the same" in printed
        assert "Clusters: the same" in printed

    assert "0 of 5 runs were added" in call("sync", "run", "sweep")
    client, [parent], runs = store(tmp_path)
    assert [each.info.status for each in (parent, *runs)] == ["FINISHED"] * 6
    assert all("clusters.csv" in {file.path for file in client.list_artifacts(each.info.run_id)} for each in runs)
    assert all(file.read_bytes() == content for file, content in results.items())

    assert "done already" not in call(*SWEEP), "another version's jobs are run again"
    assert summary.read_text() == "my notes\n"
    kept = [clustrum.load(folder).record.id for folder in (tmp_path / "sweep").glob("earlier/**/[0-9]*_seed_*")]
    assert sorted(kept) == sorted(each.record.id for each in sweep.results)


@pytest.mark.parametrize("which", ["first", "release"])
def test_every_parameter_added_since_says_what_the_release_did(request, which):
    sections = (request.getfixturevalue(which) / "docs" / "reference.md").read_text().split("\n### ")[1:]
    then = {section.partition("\n")[0]: section for section in sections}
    silent = [
        f"{component.name}: {name}"
        for kind in ("dataset", "graph", "clusterer", "metric", "analysis")
        for component in clustrum.components(kind)
        for name, declared in component.parameters().items()
        if component.name in then and f".{name}`" not in then[component.name] and declared.before is ...
    ]
    assert silent == []


@pytest.mark.release
def test_the_examples_that_the_manual_has_changed_since_still_run(release, tmp_path):
    today = {block for page in PAGES for block in blocks(page, "(?:bash|python)")}
    pages = [release / "README.md", *(release / "docs").glob("*.md")]
    assert len(pages) > 10
    for page in (page for page in pages if not today.issuperset(blocks(page, "(?:bash|python)"))):
        page.write_text(page.read_text().replace(*UPGRADE))
        (tmp_path / page.stem).mkdir()
        run_examples(page, tmp_path / page.stem)
