"""Analyses declare what they need and give, so the order in which they are listed does not matter."""

from dataclasses import dataclass

import polars as pl
import pytest

import clustrum
from tests import texts


def test_the_order_of_the_analyses_changes_nothing():
    listed, papers = ["profiles", "trends", "bootstrap", "subjects"], texts.papers()
    one, other = (clustrum.run(papers, graph="text", analyses=each, metrics=[]) for each in (listed, listed[::-1]))
    assert one.tables.keys() == other.tables.keys() >= {"trends", "cluster_stability", "cluster_name"}
    assert all(table.equals(other.tables[name]) for name, table in one.tables.items())


def test_two_analyses_cannot_give_one_table():
    @dataclass(frozen=True)
    class Twin(clustrum.Analysis):
        """Give a table whose name is taken."""

        name = "twin"

        def analyse(self, result, rng):
            return clustrum.Findings(tables={"cluster_stability": pl.DataFrame({"x": [1]})})

    with pytest.raises(clustrum.UserError, match="both give 'cluster_stability'"):
        clustrum.run(texts.papers(), analyses=[Twin()], bootstrap=2)
