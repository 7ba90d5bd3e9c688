import numpy as np
import polars as pl
import pytest
from scipy import stats

import clustrum
from clustrum_plugins.evaluation import Ranks

PICKY = """
from dataclasses import dataclass
import clustrum

@dataclass(frozen=True)
class Picky(clustrum.Clusterer):
    '''Know the answer, on small graphs alone.'''
    name = "picky"
    def cluster(self, graph, rng):
        if len(graph) > 100:
            raise clustrum.UserError("too large")
        return clustrum.Clustering(graph.classes)

@clustrum.hookimpl
def clustrum_clusterers():
    return [Picky]
"""


def test_ranks_and_statistic_are_scipys(rng):
    merits = rng.integers(4, size=(7, 4, 2)).astype(float)
    rows = [(f"d{dataset}", f"m{method}", merit) for (dataset, method, _), merit in np.ndenumerate(merits)]
    ranks = Ranks(pl.DataFrame(rows, ["dataset", "method", "merit"], orient="row"))
    assert np.array_equal(ranks.ranks, stats.rankdata(-merits.mean(axis=2), axis=1))
    expected = stats.friedmanchisquare(*merits.mean(axis=2).T).statistic
    assert ranks.findings("AMI").metrics["friedman_statistic"] == pytest.approx(expected)


def test_a_lost_run_ranks_behind_a_handicap_and_an_absent_method_is_left_out():
    rows = [("x", "lost", 9.0, 0), ("x", "lost", None, 0), ("x", "flagged", 5.0, 1), ("x", "sound", 1.0, 0)]
    rows += [("hopeless", "sound", None, 0), ("hopeless", "absent", None, 0)]
    ranks = Ranks(pl.DataFrame(rows, ["dataset", "method", "merit", "handicap"], orient="row"))
    assert (ranks.datasets, ranks.left_out) == (["x"], ["absent"])
    assert ranks.means() == {"sound": 1, "flagged": 2, "lost": 3}
    apart = pl.DataFrame({"dataset": ["x", "y"], "method": ["a", "b"], "merit": [1, 2]})
    assert not Ranks(apart).findings("AMI").notes


def test_the_leaderboard_and_the_benchmark_both_rank_a_failed_method_last(call, tmp_path):
    (tmp_path / "picky.py").write_text(PICKY)
    jobs = ("--plugin", "picky.py", "-m", "dataset=planted", "dataset.n=100,300", "clusterer=picky,walktrap,louvain")
    found = []
    for out, study in (("plain", ()), ("paper", ("study=benchmark", "study.seeds=1"))):
        call(*jobs, *study, "tracking=none", "report=false", f"out={out}", fails=True)
        sweep = clustrum.load_sweep(tmp_path / out)
        assert any(note.startswith("Ranked last, with no score: picky on") for note in sweep.record.notes)
        found.append(dict(sweep.tables["mean_ranks"][:, :2].rows()))
    assert found[0]["picky"] == found[1]["picky"] >= 2
