"""A page and its exports are passed on, so they name no folder of the machine that made them."""

import base64
import re
import shutil

import pytest

from clustrum.report.privacy import folder_remover
from clustrum.runs.record import Record


def passed_on(folder):
    page = (folder / "report.html").read_text("utf-8")
    figures = [base64.b64decode(svg).decode() for svg in re.findall(r"svg\+xml;base64,([^\"]*)", page)]
    return "\n".join([page, *figures, *(file.read_text("utf-8") for file in folder.glob("exports/*"))])


@pytest.fixture
def private(tmp_path, corpus):
    folder = tmp_path / "Zed & Zoe" / "zzsecret"
    folder.mkdir(parents=True)
    shutil.copy(corpus, folder / "papers.csv")
    for name, term in (("one.csv", "eggs"), ("two.csv", "ravens")):
        (folder / name).write_text(f"label,replace by\n{term},nests\n")
    return folder


@pytest.mark.parametrize("absolute", [True, False])
def test_a_run_names_its_files_but_not_their_folders(private, tmp_path, call, absolute):
    typed = private if absolute else private.relative_to(tmp_path)
    call(typed / "papers.csv", f"graph.thesaurus='{typed / 'one.csv'}'", "tracking=none", "out=run")
    text = passed_on(tmp_path / "run")
    assert "graph.thesaurus=one.csv" in text
    assert not re.search(f"Zoe|zzsecret|{tmp_path.name}", text)

    (private / "one.csv").unlink()
    shutil.rmtree(tmp_path / "run" / "graphs")
    (tmp_path / "run" / "report.html").unlink()
    call("report", "run")
    text = passed_on(tmp_path / "run")
    assert "this page has no edges" in text
    assert not re.search(f"Zoe|zzsecret|{tmp_path.name}", text)


def test_nor_does_a_sweep_in_its_names_tables_figures_or_errors(private, tmp_path, call):
    shutil.copy(private / "one.csv", private / "three.csv")
    files = ",".join(f"'{private / name}'" for name in ("one.csv", "two.csv", "three.csv"))
    swept = [f"graph.thesaurus={files}", "clusterer=leiden,labels", f"clusterer.file='{private / 'papers.csv'}'"]
    call("-m", private / "papers.csv", *swept, "tracking=none", "ranks=1", "out=sweep", fails=True)
    text = passed_on(tmp_path / "sweep")
    assert "thesaurus=three.csv" in text
    assert not re.search(f"Zoe|zzsecret|{tmp_path.name[:12]}|pytest", text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Read /srv/my data/a/x.txt.", "Read x.txt (1)."),
        ("files=[/srv/my data/a/x.txt,/srv/my data/b/x.txt]", "files=[x.txt (1),x.txt (2)]"),
        ("No such file: '/srv/my data/c/d/y.txt'", "No such file: 'y.txt'"),
        ("in data/2020.csv and data/*.csv", "in 2020.csv and *.csv"),
        (
            "data/information fusion, TCP/IP, https://doi.org/srv/a",
            "data/information fusion, TCP/IP, https://doi.org/srv/a",
        ),
    ],
)
def test_paths_are_cut_and_other_slashes_left(text, shown, tmp_path):
    record = Record(params={"dataset.files": ["/srv/my data/a/x.txt", "/srv/my data/b/x.txt", "data/*.csv"]})
    assert folder_remover([record], tmp_path)(text) == shown
