import contextlib
import io
import subprocess
import sys

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clustrum
from clustrum import UserError
from clustrum.runs.job import recognise
from clustrum_plugins.readers.recognition import kinds_of


@pytest.mark.parametrize(
    "text",
    [
        "id,codes\n1,60H15;35R60\n2,60H15\n",
        "id,codes\n1,510\n2,510\n3,1\n",
        "id,references\na,b\nb,a\nc,a\n",
        "paper,topic words\n1,graphs;trees\n2,trees\n",
        "doc,code\nd1,A\nd1,B\nd2,A\n",
        "id,year,citations,Author Keywords\n1,2001,3.5,graphs\n2,2002,4,trees\n",
        "paper,year,cited,theme\np1,2001,3,graphs\np2,2002,4,trees\n",
        "FN Clarivate\nVR 1.0\nPT J\nAU Ada, L\nTI On engines and their uses\nPY 1843\nER\n",
        "TY  - JOUR\nKW  - graphs\nPY  - 2001\nER  -\n",
        '{"id": 1, "x": 2.5, "y": 3}\n{"id": 2, "x": 1.5, "y": 3}\n',
        "",
    ],
)
def test_records_are_never_claimed(tmp_path, text):
    (tmp_path / "file.csv").write_text(text)
    assert not kinds_of(tmp_path / "file.csv")


def test_a_frame_of_records_is_not_claimed():
    assert not kinds_of(pl.DataFrame({"x": [1.5, 2], "y": [3.5, 1], "words": [["a"], ["b"]]}))


def test_no_real_export_is_claimed(data):
    exports = [file for file in data.glob("*/*") if file.parent.name not in ("graphs", "points", "mstknn")]
    assert exports
    assert not [file for file in exports if kinds_of(file)]


def test_what_could_be_two_things_needs_saying(tmp_path, rng):
    (tmp_path / "pairs.csv").write_text("age,years\n1,2\n2,3\n3,1\n1,3\n2,2\n")
    np.savetxt(tmp_path / "long.txt", rng.integers(10**8, size=(70_000, 2)), "%d")
    for data in (tmp_path / "pairs.csv", tmp_path / "long.txt", np.corrcoef(rng.random((5, 9))), np.ones(10)):
        with pytest.raises(UserError, match="Say which"):
            recognise([data])


def test_whole_numbers_are_points_if_they_hardly_repeat_and_else_edges_with_a_note(tmp_path, rng):
    np.savetxt(tmp_path / "far.txt", rng.integers(10**6, size=(500, 2)), "%d")
    np.savetxt(tmp_path / "near.txt", rng.integers(100, size=(500, 2)), "%d")
    assert recognise([tmp_path / "far.txt"]) == "points"
    assert "use dataset=points" in " ".join(clustrum.run(tmp_path / "near.txt", analyses=[]).dataset.notes)


def test_recognising_a_text_file_imports_no_polars(tmp_path):
    (tmp_path / "a.csv").write_text("a,b,1\nb,c,2\n")
    code = (
        "import sys, pathlib; from clustrum.runs.job import recognise;"
        "print(recognise([pathlib.Path('a.csv')]), {'polars', 'scipy', 'igraph'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "edges set()\n"


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


GRAPH = nx.Graph([("a", "b", {"weight": 1.5}), ("b", "c", {"weight": 2.0})])
FIXTURES = [
    b"source,target,weight\na,b,1.5\nb,c,2\nc,a,3\n",
    b"# a graph\n1 2\n2 3\n3 1\n",
    b'id;x;y;label\n"a";1,5;2;red\nb;3;4,5;red\nc;5;6;blue\n',
    b"1.5 2\n3 4\n5 6\n",
    b",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n",
    b"0\n1\t0\n2\t3\t0\n4\t5\t6\t0\n",
    b"node,label\na,x\nb,x\nc,y\n",
    b"x\nx\ny\n",
    b"%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1.5\n3 2 2\n",
    *("\n".join(write(GRAPH)).encode() for write in (nx.generate_gml, nx.generate_graphml, nx.generate_pajek)),
    saved(lambda file: np.save(file, np.eye(3))),
    saved(pl.DataFrame({"x": [1.5, 2, 3], "y": [3.5, 4, 5]}).write_parquet),
]
SCRAPS = [
    b"",
    b"\n",
    b",",
    b";",
    b"\t",
    b" ",
    b'"',
    b"-",
    b"0",
    b"9" * 30,
    b"NA",
    b"id",
    b"[",
    b"]",
    b"\xff",
    b"#",
    b"*",
]
DAMAGE = st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 5, 10**6]), st.sampled_from(SCRAPS))


@settings(max_examples=120)
@given(st.sampled_from(FIXTURES), st.lists(DAMAGE, min_size=1, max_size=3))
def test_damaged_files_are_read_or_refused_and_never_crash(tmp_path_factory, content, damage):
    for share, length, scrap in damage:
        start = int(share * len(content))
        content = content[:start] + scrap + content[start + length :]
    file = tmp_path_factory.mktemp("damaged") / "file"
    file.write_bytes(content)
    assert kinds_of(file) <= {"edges", "points", "distances"}
    for name in ("edges", "points", "distances"):
        with contextlib.suppress(UserError):
            dataset = clustrum.create("dataset", name, files=[file]).load()
            values = getattr(dataset, dataset.holds)
            assert np.isfinite(values.data).all()
            assert dataset.names.drop_nulls().n_unique() == len(dataset) > 0
    with contextlib.suppress(UserError):
        clustrum.create("dataset", "edges", labels=str(file)).convert(GRAPH)
