"""Where a correction looks for the steps of earlier reviews."""

import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum.store.steps import keeping_steps, reused


def step(folder, value, *, is_correction=True, made_from=("step",), sample=None):
    """Return the value that a review in this folder gets, if it would itself compute `value`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sweep.json").touch()
    job = clustrum.Job.from_params({"dataset": "demo", "dataset.documents": 100, "groups": "a.csv" * is_correction})
    dataset = clustrum.load_dataset(job.dataset)
    with keeping_steps(folder, job):
        source = dataset if sample is None else dataset.sample(sample)
        return reused(source, made_from, lambda: [pl.DataFrame({"value": [value]})])[0].item()


@pytest.mark.parametrize(
    ("first", "second", "is_found"),
    [("a", "a", True), ("a", "b", True), ("runs/1/review", "runs/2/review", True), ("x/a", "y/a", False)],
)
def test_a_correction_looks_in_its_folder_and_beside_it(tmp_path, first, second, is_found):
    step(tmp_path / first, 1, is_correction=False)
    assert step(tmp_path / second, 2) == (1 if is_found else 2)


def test_a_review_with_no_correction_takes_nothing_from_another_folder(tmp_path):
    step(tmp_path / "a", 1)
    assert step(tmp_path / "b", 2, is_correction=False) == 2


def test_all_of_an_array_counts_and_a_sample_keeps_nothing(tmp_path):
    one, other = np.zeros((2, 5000))
    other[2500] = 1
    assert [step(tmp_path, n, made_from=("step", each)) for n, each in enumerate((one, other, one))] == [0, 1, 0]
    assert [step(tmp_path, n, sample=np.arange(50)) for n in range(2)] == [0, 1]


def test_a_value_that_would_be_named_by_its_first_rows_alone_is_refused(tmp_path):
    with pytest.raises(TypeError, match="not by a Series"):
        step(tmp_path, 1, made_from=("step", pl.Series(range(100))))


def test_a_users_file_of_that_name_stays_and_stops_nothing(tmp_path):
    (tmp_path / "steps").write_text("my notes")
    assert [step(tmp_path, n) for n in range(2)] == [0, 1]
    assert (tmp_path / "steps").read_text() == "my notes"
