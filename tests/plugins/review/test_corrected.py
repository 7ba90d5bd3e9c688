"""A corrected review takes over the steps that the correction does not touch, and gives what a new one gives."""

import polars as pl
import pytest

import clustrum
from clustrum_plugins.evaluation import Original

pytestmark = pytest.mark.slow

QUICK = {
    "dataset.documents": 300,
    "analyses": ["description", "themes"],
    "study.networks": ["cocitation"],
    **{"consensus": 2, "analysis.themes.resamples": 2, "study.resamples": 2, "figure_dpi": 72},
}


def review(out, **params):
    clustrum.forget_inputs()
    return clustrum.sweep(None, experiment="review", params=QUICK | params, out=out, report=True).folder


def files(folder):
    found = [*folder.glob("tables/*.csv"), *folder.glob("figures/*"), *folder.glob("exports/*")]
    return {file.relative_to(folder): file.read_bytes() for file in found}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return review(tmp_path_factory.mktemp("reviews") / "first")


@pytest.fixture
def decisions(first):
    return pl.read_csv(first / "tables/decisions.csv", infer_schema=False)


@pytest.fixture
def samples(monkeypatch):
    """The samples of papers that are clustered anew for a network."""
    drawn, build = [], Original.graph_on
    monkeypatch.setattr(Original, "graph_on", lambda self, rows: drawn.append(rows) or build(self, rows))
    return drawn


def test_merging_themes_repeats_no_sample_and_leaves_the_others_stability(first, decisions, samples, tmp_path):
    merged = decisions["theme"].unique(maintain_order=True).head(2)
    decisions.with_columns(pl.col("theme").replace(merged, "Mine")).write_csv(file := tmp_path / "mine.csv")
    second = review(first.with_name("merged"), decisions=str(file))
    assert not samples
    assert files(second) == files(review(tmp_path / "alone", decisions=str(file)))
    assert len(samples) == 2

    before, after = (pl.read_csv(each / "tables/themes.csv").select("name", "stability") for each in (first, second))
    assert set(before.rows()) & set(after.rows()) == set(after.filter(pl.col("name") != "Mine").rows()) != set()


def test_an_exclusion_or_another_setting_repeats_them(first, decisions, samples, tmp_path):
    decisions.write_csv(same := tmp_path / "same.csv")
    decisions.with_columns(exclude=pl.when(pl.row_index() == 0).then(pl.lit("Old"))).write_csv(tmp_path / "less.csv")
    review(first.with_name("less"), decisions=str(tmp_path / "less.csv"))
    assert len(samples) == 2
    review(first.with_name("longer"), decisions=str(same), **{"clusterer.iterations": 3})
    assert len(samples) == 4


def test_a_damaged_step_is_computed_again(first, decisions, samples, tmp_path):
    (steps := tmp_path / "out/steps").mkdir(parents=True)
    for number, file in enumerate(sorted((first / "steps").iterdir())):
        content = bytearray(file.read_bytes())
        content[60] ^= 1
        (steps / file.name).write_bytes(content[:100] if number % 2 else content)
    assert files(review(tmp_path / "out")) == files(first)
    assert len(samples) == 2
