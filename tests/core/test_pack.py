"""What a referee gets, and what they can do with it."""

import io
import re
import shlex
import zipfile

import polars as pl
import pytest

import clustrum
from clustrum.plugin.registry import registry
from clustrum.sweeps.table_changes import differing
from tests import texts

pytestmark = pytest.mark.slow

QUICK = ("consensus=2", "analysis.themes.resamples=1", "study.resamples=1", "tracking=none", "figure_dpi=72")
SAME = ("Data:     the same", "Clusters: the same", "Tables:   the same")


def text_in(pack):
    with zipfile.ZipFile(pack) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    tables = {name: pl.read_parquet(io.BytesIO(files[name])) for name in files if name.endswith(".parquet")}
    return "\n".join(str(tables[name].rows()) if name in tables else files[name].decode() for name in files)


@pytest.mark.release
def test_a_pack_of_real_records_has_no_abstract_address_or_folder(call, data, tmp_path):
    call(str(data / "bci"), "experiment=review", "study.networks=[keywords,institutions]", *QUICK, "out=out")
    call("pack", "out", "--out", "pack.zip")
    text, records = text_in(tmp_path / "pack.zip"), clustrum.load_sweep(tmp_path / "out").results[0].dataset.documents
    words = set(re.findall(r"[^\s\"]+", text))
    passages = {" ".join(each) for each in zip(*(text.split()[n:] for n in range(10)), strict=False)}
    endings = [" ".join(abstract.split()[-21:-11]) for abstract in records["abstract"].drop_nulls()]
    titles = " ".join(records["title"]).lower()  # an abstract may repeat its title
    assert len(endings) > 1900 and not [each for each in endings if each in passages and each.lower() not in titles]
    assert " ".join(max(records["title"], key=len).split()[1:11]) in passages  # the search can find what is there
    assert not [word for word in words if re.search(r"\w@[\w-]+\.[a-z]{2}", word)]
    assert str(tmp_path) not in text and str(data) not in text
    with zipfile.ZipFile(tmp_path / "pack.zip") as archive:
        assert set(pl.read_csv(archive.read("papers.csv"))["id"]) == set(records["id"])
        assert {"README.md", "report.html", "tables/themes.csv"} <= set(archive.namelist())


def test_a_steered_review_replays_without_its_files_and_names_the_numbers_that_differ(call, tmp_path):
    (own := tmp_path / "own").mkdir()
    papers = texts.papers((50, 40, 30))
    papers.drop("subject").write_parquet(tmp_path / "papers.parquet")
    decisions = papers.select("id", theme=pl.format("={}", "subject"), exclude=None, remark=pl.lit("Zqx"))
    decisions.with_columns(exclude=pl.when(id="p3").then(pl.lit("x"))).write_excel(own / "mine.xlsx")
    (own / "groups.csv").write_text("group,field,value,remark\nEarly,year,-2005,Zqx\n")
    (own / "words.csv").write_text("label,replace by,remark\ncoral reefs,reefs,Zqx\n")
    (own / "off.csv").write_text("id,reason,remark\np1,- no study,Zqx\np2,,Zqx\n")
    files = {"decisions": "mine.xlsx", "groups": "groups.csv"}
    files |= {"dataset.thesaurus": "words.csv", "dataset.exclude_ids": "off.csv"}
    call(
        "papers.parquet", "experiment=review", *(f"{key}=own/{name}" for key, name in files.items()), *QUICK, "out=out"
    )
    call("pack", "out", "--out", "pack.zip")
    assert "Zqx" not in text_in(tmp_path / "pack.zip") and "own/" not in text_in(tmp_path / "pack.zip")
    assert "a new file" in call("pack", "out", "--out", "pack.zip", fails=True)
    (own / "groups.csv").write_text("group,field,value\nEarly,year,-2006\n")
    assert "have changed" in call("pack", "out", "--out", "later.zip", fails=True)
    own.rename(tmp_path / "gone")

    (tmp_path / "copy.parquet").write_bytes((tmp_path / "papers.parquet").read_bytes())
    printed = call("replay", "pack.zip", "copy.parquet")
    assert all(line in printed for line in SAME)
    assert "holds no data" in call("replay", "pack.zip", fails=True)
    papers.drop("subject", "year").with_columns(year=2020).write_parquet(tmp_path / "one_year.parquet")
    assert "trends: not made now" in call("replay", "pack.zip", "one_year.parquet", "--all")
    cited = pl.col("citations") + 1000 * (pl.col("id") == "p7")
    papers.drop("subject").with_columns(cited).write_parquet(tmp_path / "theirs.parquet")
    printed = " ".join(call("replay", "pack.zip", "theirs.parquet", "--all").split())
    assert "Clusters: the same" in printed and "citations in 1 row (p7: 7 -> 1007)" in printed


def test_a_benchmark_on_files_of_one_name_replays(call, tmp_path):
    for folder, edges in (("a", "1,2\n2,3\n1,3\n3,4\n4,5\n5,6\n4,6\n"), ("b", "1,2\n2,3\n3,4\n4,1\n5,6\n6,1\n")):
        (tmp_path / "data" / folder).mkdir(parents=True)
        (tmp_path / "data" / folder / "edges.csv").write_text("source,target\n" + edges)
    sweep = ("-m", "dataset.files=data/a/edges.csv,data/b/edges.csv", "clusterer=leiden,mcl", "study=benchmark")
    call(*sweep, "rank_by=modularity", "tracking=none", "out=out")
    call("pack", "out", "--out", "pack.zip")
    printed = call("replay", "pack.zip", "data/b/edges.csv", "data/a/edges.csv")
    assert all(line in printed for line in SAME)


def test_the_readme_of_a_plugins_benchmark_has_the_command_that_replays_it(call, tmp_path):
    (tmp_path / "flows.py").write_text(
        "import clustrum\nclass Flows(clustrum.Clusterer):\n    name = 'flows'\n"
        "    def cluster(self, graph, rng): return clustrum.Clustering([n % 2 for n in range(len(graph))])\n"
        "@clustrum.hookimpl\ndef clustrum_clusterers(): return [Flows]\n"
    )
    (tmp_path / "mine.sh").write_text("echo 0 1 2")
    methods = ("clusterer=flows,program", "clusterer.command=sh mine.sh {edges}", "study=benchmark", "study.seeds=1")
    call("--plugin=flows.py", "-m", "dataset=sbm", *methods, "tracking=none", "report=false", "out=out")
    registry.cache_clear()
    assert "--plugin FILE" in call("pack", "out", "--out", "pack.zip", fails=True)
    call("pack", "out", "--out", "pack.zip", "--plugin", "flows.py")
    with zipfile.ZipFile(tmp_path / "pack.zip") as archive:
        readme = archive.read("README.md").decode()
    assert "`tables/`" in readme and not re.search(r"inputs/|papers\.csv|report\.html", readme)
    registry.cache_clear()
    printed = call(*shlex.split(re.search(r"clustrum (replay .*)", readme)[1]))
    assert "Replayed 2 of 2 jobs" in printed and "Clusters: the same" in printed


def test_a_single_run_packs_and_another_zip_is_refused(call, tmp_path):
    call("dataset=planted", "tracking=none", "out=out")
    call("pack", "out", "--out", "pack.zip")
    assert "Clusters: the same" in call("replay", "pack.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "pack.zip").read_bytes()[:500])
    assert "damaged" in call("replay", "cut.zip", fails=True)
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("notes.txt", "")
    assert "is no pack" in call("replay", "other.zip", fails=True)


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ({"name": ["b", "a"], "share": [0.2 + 1e-9, 0.1]}, ""),
        ({"name": ["a", "b"], "share": [0.1, None]}, "share in 1 row (b: 0.2 -> none)"),
        ({"name": ["c", "a", "d"], "share": [0.2, 0.1, 0.3]}, "1 row gone and 2 new"),
        ({"name": ["a", "b"]}, "no share now"),
        ({"name": ["a", "a"], "share": [0.1, 0.2]}, "name in 1 row (row 2: b -> a)"),
    ],
)
def test_tables_are_compared_by_the_rows_own_names(now, expected):
    assert differing(pl.DataFrame({"name": ["a", "b"], "share": [0.1, 0.2]}), pl.DataFrame(now)) == expected
