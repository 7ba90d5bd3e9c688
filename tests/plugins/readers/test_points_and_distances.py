import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import clustrum
from clustrum import UserError
from clustrum.runs.job import recognise

POINTS = np.array([[1.5, -2.25], [1200.5, 0.5], [-3, 4.75], [-3, 4.75], [7, 9.5]])
IDS, LABELS = ["007", "NA", "c", "d", "e"], ["red", "red", "blue", "blue", "red"]
FRAME = pd.DataFrame({"id": IDS, "x": POINTS[:, 0], "y": POINTS[:, 1], "label": LABELS})
NAMES = ["Ada", "Bo", "Cy", "Dee"]
MATRIX = squareform([1.5, 2, 3.25, 4, 5.5, 6])


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Load text, or an object, with the loader that recognises it. The way for large files must agree."""

    def outcome(data, dataset, **values):
        try:
            found = load(data, dataset, **values)
        except UserError as error:
            return re.sub(r"[\d.,]+ GB are free", "", str(error))  # it changes between two readings
        labels = None if found.labels is None else found.labels.rows()
        return getattr(found, found.holds).tolist(), found.names.to_list(), labels

    def read(data, dataset=None, **values):
        if isinstance(data, str):
            (tmp_path / "data.txt").write_text(data)
            data = tmp_path / "data.txt"
            usual = outcome(data, dataset, **values)
            with monkeypatch.context() as patch:
                patch.setattr("clustrum_plugins.readers.grid._LARGE", 0)
                assert outcome(data, dataset, **values) == usual
        return load(data, dataset, **values)

    def load(data, dataset, **values):
        loader = clustrum.create("dataset", dataset or recognise([data]), **values)
        return loader.with_values(files=[data]).load() if hasattr(data, "is_file") else loader.convert(data)

    return read


@pytest.mark.parametrize(
    "data",
    [
        FRAME.to_csv(index=False),
        FRAME.to_csv(index=False, sep=";", decimal=","),
        FRAME.to_csv(index=False, sep=" ", decimal=","),
        FRAME.to_csv(index=False, sep="\t", header=False),
        FRAME.to_csv(),
        FRAME.to_csv(index=False).replace("-", "\u2212") + "Total,1203,17.25,\n",
        FRAME.to_csv(index=False, sep=" ").removeprefix("id "),
        FRAME[["label", "x", "id", "y"]].assign(remark="checked").to_csv(index=False),
        "Measurements\n\n" + FRAME.rename(columns={"id": "Site", "label": "Colour"}).to_csv(index=False),
        FRAME.rename(columns={"x": "*", "y": "^y$"}),
        FRAME,
        FRAME.set_index("id"),
        pl.from_pandas(FRAME),
    ],
)
def test_points_with_names_and_labels(read, data):
    dataset = read(data)
    assert np.array_equal(dataset.vectors, POINTS)
    assert dataset.labels.rows() == list(zip(IDS, LABELS, strict=True))


def test_points_in_binary_files(read, tmp_path):
    np.save(tmp_path / "a.npy", np.asfortranarray(POINTS, np.float32))
    FRAME.to_parquet(tmp_path / "a.parquet")
    pl.from_pandas(FRAME).write_excel(tmp_path / "a.xlsx")
    for name in ("a.npy", "a.parquet", "a.xlsx"):
        assert np.array_equal(read(tmp_path / name).vectors, POINTS)


@pytest.mark.parametrize(
    "data",
    [
        POINTS,
        POINTS.tolist(),
        "5 2\n" + "".join(f"{x} {y}\n" for x, y in POINTS),
        sparse.csr_array(POINTS),
        pd.DataFrame(POINTS),
        pd.DataFrame(POINTS).to_csv(),
        pd.DataFrame(POINTS).to_csv(index=False),
        "".join(f"{x:12.4e} {y:12.4e}\n" for x, y in POINTS),
    ],
)
def test_points_without_names_are_numbered(read, data):
    dataset = read(data)
    assert np.array_equal(dataset.vectors, POINTS)
    assert dataset.names.to_list() == list("01234")


def test_numbers_that_name_or_label_are_no_coordinates(read):
    numbered = FRAME.assign(id=[9, 3, 5, 1, 2], label=[1, 1, 2, 2, np.nan])
    dataset = read(numbered)
    assert np.array_equal(dataset.vectors, POINTS)
    assert dataset.labels.rows() == [("9", "1"), ("3", "1"), ("5", "2"), ("1", "2")]
    bare = np.c_[POINTS, [1, 1, 2, 2, 1]]
    assert "dataset.labels=column_3" in read(pd.DataFrame(bare).to_csv(index=False, header=False)).warnings[0]
    assert np.array_equal(read(bare, labels="column_3").vectors, POINTS)


def test_one_coordinate_and_a_label_have_no_header(read):
    assert read("1.5,red\n2.5,red\n7.5,blue\n8.5,blue\n", "points").vectors.ravel().tolist() == [1.5, 2.5, 7.5, 8.5]


def test_chosen_and_standardised_coordinates(read):
    assert np.array_equal(read(FRAME, columns=["Y"]).vectors, POINTS[:, 1:])
    vectors = read(FRAME.assign(constant=0.1), standardise=True).vectors
    assert np.allclose(vectors.mean(axis=0), 0)
    assert np.allclose(vectors.std(axis=0), [1, 1, 0])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("x,y\n1.5,2\n3,\n4,5\n", "line 3, column 'y': the coordinate is missing"),
        ("x,y\n1.5,2\n3,inf\n4,5\n", "line 3, column 'y': the coordinate is infinite"),
        (",2.5\n3.5,1\n4,5\n6,7\n", "line 1, column 'column_1': the coordinate is missing"),
        ("oops,2.5\n3.5,1\n4,5\n6,7\n", "line 1, column 'column_1': 'oops' is not a number"),
        ("x,y,z\n1.5,2,3 cm\n3,4,5 cm\n", "line 2, column 'z': '3 cm' is not a number"),
        ("id,x,y\na,1.5,2\na,3,4\n", "line 3: the name 'a' comes a second time"),
        (np.array([[1, 2], [3, 4], [5, np.nan]]), "row 2, column 1: the coordinate is missing"),
    ],
)
def test_faulty_points_are_refused_with_their_place(read, data, message):
    with pytest.raises(UserError, match=message):
        read(data)


def table(keep=lambda i, j: True, above=False, left=False, separator=",", pad=False, cell=None):
    """Write MATRIX, or a part of it, as text."""
    rows = [[f"{value:g}" for value in row] for row in MATRIX]
    if cell:
        rows[cell[0]][cell[1]] = cell[2]
    rows = [
        [text if keep(i, j) else "" for j, text in enumerate(row) if pad or keep(i, j)] for i, row in enumerate(rows)
    ]
    rows = [[name] * left + row for name, row in zip(NAMES, rows, strict=True)]
    return "\n".join(separator.join(row) for row in [[""] * left + NAMES] * above + rows) + "\n"


PARTS = {
    "square": lambda i, j: True,
    "lower": lambda i, j: j <= i,
    "upper": lambda i, j: j >= i,
    "below the diagonal": lambda i, j: j < i,
    "above the diagonal": lambda i, j: j > i,
}


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize(("above", "left"), [(False, False), (True, False), (False, True), (True, True)])
@pytest.mark.parametrize(("separator", "pad"), [(",", True), ("\t", False), (" ", False)])
def test_squares_and_triangles_with_or_without_names(read, part, above, left, separator, pad):
    dataset = read(table(PARTS[part], above, left, separator, pad))
    assert np.array_equal(dataset.distances, MATRIX)
    assert dataset.names.to_list() == (NAMES if above or left else list("0123"))


LABELLED = pd.DataFrame(MATRIX, NAMES, NAMES)


@pytest.mark.parametrize(
    "data",
    [
        LABELLED,
        LABELLED.iloc[:, ::-1].to_csv(),
        LABELLED.to_csv(sep=";", decimal=","),
        "Distances in km\n\n" + LABELLED.to_csv(index_label="Town"),
        "4\n" + table(PARTS["below the diagonal"], left=True, separator="  "),
        table(lambda i, j: i != j, above=True, left=True, pad=True),
        pl.DataFrame(MATRIX, NAMES),
    ],
)
def test_other_forms_of_a_named_matrix(read, data):
    dataset = read(data)
    assert np.array_equal(dataset.distances, MATRIX)
    assert dataset.names.to_list() == NAMES


@pytest.mark.parametrize(
    "data",
    [
        MATRIX,
        np.tril(MATRIX),
        MATRIX + np.triu(np.full((4, 4), 1e-15)),
        pd.DataFrame(MATRIX),
        pd.DataFrame(MATRIX).to_csv(),
        pd.DataFrame(MATRIX).to_csv(index=False),
        pd.DataFrame(MATRIX, range(1, 5), range(1, 5)).to_csv(),
        table(cell=(0, 0, "NA")),
        table(lambda i, j: i != j, pad=True),
    ],
)
def test_other_forms_of_an_unnamed_matrix(read, data):
    distances = read(data).distances
    assert np.allclose(distances, MATRIX, rtol=1e-12, atol=0)
    assert np.array_equal(distances, distances.T)


def test_a_matrix_larger_than_a_tile_and_the_callers_array_is_untouched(read, rng, tmp_path):
    condensed = pdist(rng.random((700, 2)))
    square = squareform(condensed)
    lower = np.tril(square)
    np.save(tmp_path / "a.npy", square)
    for data in (tmp_path / "a.npy", lower, lower.T):
        assert np.array_equal(read(data).distances, square)
    assert np.array_equal(read(condensed, "distances").distances, square)
    assert np.array_equal(lower, np.tril(square))
    square[600, 3] += 1
    with pytest.raises(UserError, match="row 600, column 3 is"):
        read(square)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9", "line 3, row 'Bo', column 'Cy' is 4, but row 'Cy', column 'Bo' is 9"),
        ("-4", "line 4, row 'Cy', column 'Bo': the distance is negative"),
        ("", "line 4, row 'Cy', column 'Bo': the distance is missing"),
        ("NA", "line 4, row 'Cy', column 'Bo': the distance is missing"),
        ("far", "line 4, row 'Cy', column 'Bo': 'far' is not a number"),
        ("4,7", "line 4, row 'Cy', column 5: the matrix has only 4 columns"),
    ],
)
def test_a_faulty_cell_is_refused_by_name(read, text, message):
    with pytest.raises(UserError, match=message):
        read(table(above=True, left=True, cell=(2, 1, text)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (table(lambda i, j: (i, j) != (1, 3), True, True), "row 'Bo', column 'Dee': the distance is missing"),
        (table(lambda i, j: (i, j) != (1, 3)), "line 2, row 2, column 4: the distance is missing"),
        (table(PARTS["lower"], True, True, pad=True, cell=(2, 0, "")), "row 'Cy', column 'Ada': the distance is miss"),
        (table(above=True, left=True, cell=(1, 1, "1")), "row 'Bo', column 'Bo': an object's distance from itself"),
        (LABELLED[:3].to_csv(), "3 rows and 4 columns"),
        (LABELLED.rename(index={"Cy": "Si"}).to_csv(), "the row 'Si' stands for the column 'Cy'"),
    ],
)
def test_a_misshapen_matrix_is_refused(read, data, message):
    with pytest.raises(UserError, match=message):
        read(data)


def test_a_matrix_too_large_for_memory_is_refused_before_it_is_allocated(read):
    with pytest.raises(UserError, match=r"needs 8,000\.0 GB"):
        read(np.broadcast_to(np.float32(1), (10**6, 10**6)), "distances")
    names = [f"n{i}" for i in range(90_000)]
    with pytest.raises(UserError, match=r"needs .* GB"):
        read("\n".join([",".join(["id", *names]), *(f"{name},0" for name in names)]), "distances")


def test_real_matrices_have_their_published_sums(read, data):
    languages, yeast = (read(data / "mstknn" / name) for name in ("dslanguages.csv", "dsyeastexpression.csv.gz"))
    assert (languages.distances.shape, languages.distances.sum()) == ((84, 84), pytest.approx(41.095574))
    assert (yeast.vectors.shape, yeast.vectors.sum()) == ((2467, 79), pytest.approx(-23041.555))
    assert (languages.names[0], yeast.names[0]) == ("IrishA", "YBR166C")


def test_real_point_sets_are_read_as_numpy_reads_them(read, data):
    files = sorted((data / "points").glob("*.data.gz"))
    assert files
    for file in files:
        labels = file.with_name(file.name.replace(".data", ".labels0"))
        dataset = read(file, labels=str(labels))
        assert np.array_equal(dataset.vectors, np.loadtxt(file))
        assert np.array_equal(dataset.labels["label"].cast(int), np.loadtxt(labels))


@pytest.mark.parametrize(
    "extra",
    [
        {"CustomerID": range(1000, 1012)},
        {"order": [5, 3, 1, 2, 4, 6, 12, 11, 10, 9, 8, 7]},
        {"PMID": [i * i for i in range(12)]},
        {"store_id": [700, 900] * 6},
        {"name": list("abcdefghijkl"), "row": range(12)},
    ],
)
def test_serial_numbers_are_no_coordinates_wherever_they_stand(read, extra):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2)), columns=["x", "y"])
    frame["lipid"] = np.arange(12) ** 2
    dataset = read(frame.assign(**extra).to_csv(index=False), "points")
    assert np.allclose(dataset.vectors, frame)
    assert any("The coordinates are x, y, lipid." in note for note in dataset.notes)
    last = list(extra)[-1]
    assert read(frame.assign(**extra), "points", columns=["x", last]).vectors[:, 1].tolist() == list(extra[last])
