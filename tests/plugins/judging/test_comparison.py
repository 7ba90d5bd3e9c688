from itertools import product

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from clustrum_plugins.judging import disagreement
from clustrum_plugins.judging.comparison import Leaderboard
from clustrum_plugins.judging.criteria import Criterion
from clustrum_plugins.judging.entries import entries_of
from clustrum_plugins.judging.significance import told_apart

compare = Leaderboard().compare


def gain(value):
    return {"held_out_gain": value}


def column(findings, name):
    return findings.tables["leaderboard"][name].to_list()


def test_a_steady_lead_is_clear_though_the_ranges_overlap_and_an_erratic_one_is_not(made_up):
    luck = [0.1, 0.3, 0.2, 0.5, 0.4]
    gaps = {"mcl": [0.05, 0.051, 0.049, 0.05, 0.05], "leiden": [0] * 5, "louvain": [0.03, -0.02, 0.04, -0.02, 0]}
    runs = [made_up(name, gain(luck[seed] - gaps[name][seed]), seed=seed) for name in gaps for seed in range(5)]
    found = compare(runs)
    assert column(found, "name") == ["leiden", "louvain", "mcl"]
    assert column(found, "standing") == ["first", "within noise", "behind"]
    assert found.tables["leaderboard"].select("^held_out_gain.*$").row(0) == pytest.approx((0.3, 0.1, 0.5))
    assert found.notes[0].startswith("Use leiden.")
    assert "does not clearly differ from louvain" in found.notes[1]
    assert found.best is runs[5]


def test_one_seed_is_said_to_be_too_few(made_up):
    assert "add seed=" in compare([made_up("mcl", gain(0.2)), made_up("leiden", gain(0.3))]).notes[1]


def test_scores_without_a_split_are_told_apart_by_welchs_test(made_up, rng):
    outcomes = set()
    for _ in range(40):
        samples = {"leiden": rng.normal(0.5, 0.01, 4), "louvain": rng.normal(0.47, 0.02, 6)}
        runs = [made_up(name, {"modularity": q}, seed=s) for name in samples for s, q in enumerate(samples[name])]
        outcomes.add(expected := stats.ttest_ind(*samples.values(), equal_var=False).pvalue < 0.05)
        assert told_apart(*entries_of(runs), Criterion.named("modularity")) == expected
    assert outcomes == {True, False}


def test_different_graphs_are_not_ranked_by_modularity(made_up):
    runs = [
        made_up("leiden", {"modularity": q}, graph__weight=weight) for weight, q in [("count", 0.2), ("cosine", 0.6)]
    ]
    found = compare(runs)
    assert found.best is None
    assert "rank" not in found.tables["leaderboard"].columns
    assert "holdout=0.2" in found.notes[0]
    for run, value in zip(runs, (0.3, 0.1), strict=True):
        run.metrics.update(gain(value), held_out_documents=500)
    assert compare(runs).best is runs[0]


@pytest.mark.parametrize("key", ["graph__field", "graph__prefix", "graph__thesaurus", "data", "holdout"])
def test_held_out_gain_ranks_only_within_a_corpus_a_vocabulary_and_a_split(made_up, key):
    gains = {("mcl", 0.1): 0.2, ("leiden", 0.1): 0.1, ("mcl", 0.2): 0.8, ("leiden", 0.2): 0.9}
    found = compare([made_up(name, gain(value), **{key: str(choice)}) for (name, choice), value in gains.items()])
    assert found.best is None
    assert column(found, "rank") == [1, 2, 1, 2]
    assert column(found, "held_out_gain") == [0.2, 0.1, 0.9, 0.8]


def test_scores_that_follow_the_number_of_clusters_rank_only_equal_numbers(made_up):
    runs = [made_up("mcl", {"purity": 0.9}, labels=(0, 0, 1, 1, 2, 2)), made_up("leiden", {"purity": 0.7})]
    assert compare(runs).best is None
    runs = [made_up("mcl", {"expected_entropy": 9}), made_up("entropy", {"expected_entropy": 7})]
    assert compare(runs).best is runs[1]


def test_an_undefined_score_has_no_rank(made_up):
    runs = [made_up("mcl"), made_up("leiden", {"silhouette": -0.3}), made_up("cpcl", {"silhouette": -0.1})]
    runs[0].record.missing["silhouette"] = "there is only one cluster"
    found = compare(runs)
    assert list(zip(column(found, "name"), column(found, "rank"), strict=True)) == [
        ("cpcl", 1),
        ("leiden", 2),
        ("mcl", None),
    ]
    assert any("mcl (there is only one cluster)" in note for note in found.notes)


def test_runs_with_no_score_are_not_ranked(made_up):
    found = compare([made_up("mcl", {"mean_stability": 1.0}), made_up("leiden", {"mean_stability": 0.5})])
    assert found.best is None
    assert "holdout=0.2" in found.notes[0]


def test_a_flagged_run_never_wins_unflagged(made_up):
    giant, sound = made_up("mcl", gain(0.9), flags=["giant"]), made_up("leiden", gain(0.2))
    found = compare([giant, sound])
    assert found.best is sound
    assert "Set aside, despite a better score: mcl" in found.notes[1]
    found = compare([giant, made_up("cpcl", gain(0.1), flags=["singletons"])])
    assert found.best is None
    assert "Flagged: It is giant." in found.notes[0]


def test_clusters_from_a_file_do_not_beat_a_method_on_held_out_documents(made_up):
    given, method = made_up("labels", gain(0.9), clusterer__file="mine.csv"), made_up("leiden", gain(0.2))
    found = compare([given, method])
    assert found.best is method
    assert column(found, "flags") == ["", "given"]


def test_a_winner_that_is_no_better_than_chance_is_not_recommended(made_up):
    assert "trust none" in compare([made_up("mcl", gain(0.001)), made_up("leiden", gain(0.0))]).notes[0]


def test_after_a_study_that_names_its_runs_it_gives_one_second_opinion(made_up):
    runs = [made_up(name, {"ami": ami}, seed=seed) for name, ami in [("mcl", 0.2), ("leiden", 0.4)] for seed in (0, 1)]
    for run in runs:
        run.record.title = f"my {run.params['clusterer']} seed={run.params['seed']}"
    assert list(compare(runs).notes) == ["The leaderboard ranks by AMI, and puts my leiden first (0.400)."]


@pytest.mark.parametrize("cause", ["clusterer", "graph.weight", "graph.threshold", "seed"])
def test_the_disagreement_goes_to_the_only_choice_that_matters(made_up, cause):
    levels = {"clusterer": ("mcl", "leiden"), "graph.weight": ("count", "cosine"), "graph.threshold": (0, 0.1)}
    levels["seed"] = (0, 1, 2)
    runs = []
    for values in product(*levels.values()):
        params = dict(zip(levels, values, strict=True))
        labels = np.random.default_rng(levels[cause].index(params[cause])).integers(4, size=60)
        own = {"clusterer.inflation": 2} if params["clusterer"] == "mcl" else {}
        runs.append(made_up(labels=labels, **params, **own))
    shares = dict(compare(runs).tables["disagreement"].select("choice", "share").rows())
    assert shares == {key: float(key == cause) for key in levels}


def test_agreement_is_measured_on_shared_nodes(made_up, rng, monkeypatch):
    first = rng.integers(5, size=3000)
    second = np.where(rng.random(3000) < 0.8, first, 5)[1000:][::-1]
    names = [f"n{node}" for node in range(3000)]
    runs = [
        made_up("mcl", labels=first),
        made_up("mcl", labels=second, nodes=names[1000:][::-1], graph__min_frequency=9),
    ]
    exact = adjusted_rand_score(first[1000:], second[::-1])
    assert disagreement.Partitions().agreement(*runs) == pytest.approx(exact)
    monkeypatch.setattr(disagreement, "MOST_NODES", 800)
    assert disagreement.Partitions().agreement(*runs) == pytest.approx(exact, abs=0.06)


def test_fields_that_share_no_nodes_are_not_compared(made_up):
    found = compare(
        [made_up("mcl", graph__field="codes", nodes=list("abcdef")), made_up("mcl", graph__field="authors")]
    )
    assert "agreement" not in found.tables
    assert "share no nodes" in found.notes[-1]


def test_friedmans_statistic_and_the_mean_ranks_are_scipys(made_up, rng):
    methods = ["mcl", "leiden", "cpcl", "louvain"]
    table = np.round(rng.random((9, 4)) / 2 + [0, 0.4, 0.1, 0.1], 1)  # with ties
    found = compare(
        [
            made_up(name, {"ami": table[row, i]}, data=f"d{row}", match_k=row + 2)
            for row in range(9)
            for i, name in enumerate(methods)
        ]
    )
    expected = stats.friedmanchisquare(*table.T)
    assert found.metrics["friedman_statistic"] == pytest.approx(expected.statistic)
    ranks = dict(zip(methods, stats.rankdata(-table, axis=1).mean(axis=0), strict=True))
    assert dict(found.tables["mean_ranks"].select("name", "mean_rank").rows()) == pytest.approx(ranks)
    assert found.notes[0].startswith("Over 9 datasets, leiden")
    assert found.best is None


def test_a_name_stays_text_in_the_figures(made_up, tmp_path):
    labels = {"$x_$": [0, 0, 0, 1, 1, 1], "$\\oops$": [0, 0, 1, 1, 2, 2], "c": [0, 1, 1, 2, 2, 3]}
    found = compare(
        [made_up("labels", {"ami": 0.5}, labels=each, clusterer__file=file) for file, each in labels.items()]
    )
    assert set(found.figures) == {"granularity", "agreement"}
    found.figures["agreement"].savefig(tmp_path / "agreement.svg")
    assert "file=$\\oops$" in (tmp_path / "agreement.svg").read_text()
