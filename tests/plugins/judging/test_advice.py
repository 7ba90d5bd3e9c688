"""The verdict never advises the wrong run, whatever was typed first and whatever failed."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import clustrum
from clustrum_plugins.evaluation import significance as friedman
from clustrum_plugins.judging.comparison import Leaderboard
from clustrum_plugins.judging.study import Compare
from clustrum_plugins.papers.subject_codes.conclusions import _verdict

compare = Leaderboard().compare

STRANGER = """
from dataclasses import dataclass
import numpy as np
import clustrum

@dataclass(frozen=True)
class Halves(clustrum.Clusterer):
    "Cut the nodes in two."
    name = "halves"
    def cluster(self, graph, rng):
        return clustrum.Clustering(2 * np.arange(len(graph)) // len(graph))

@dataclass(frozen=True)
class Slow(Halves):
    "Take too long."
    name = "slow"
    def is_affordable(self, graph, k):
        return len(graph) < 100

@dataclass(frozen=True)
class Few(clustrum.Metric):
    "Prefer few clusters."
    name = "few"
    better = "lower"
    depends_on_graph = False
    needs = ("reference",)
    judged_as = clustrum.Score(preference=9, title="fewness")
    def score(self, graph, clustering):
        return clustering.n_clusters

@dataclass(frozen=True)
class Tally(clustrum.Comparison):
    "Count the runs."
    name = "tally"
    def compare(self, results):
        return clustrum.Findings({"tally": len(results)})

@clustrum.hookimpl
def clustrum_clusterers():
    return [Halves, Slow]

@clustrum.hookimpl
def clustrum_metrics():
    return [Few]

@clustrum.hookimpl
def clustrum_analyses():
    return [Tally]
"""


@pytest.fixture
def swept(call, tmp_path):
    def sweep(*arguments, out="out", report="false", fails=False):
        call(*arguments, f"out={out}", "tracking=none", f"report={report}", fails=fails)
        return clustrum.load_sweep(tmp_path / out)

    return sweep


def rows(findings):
    return {row["name"]: row for row in findings.tables["leaderboard"].iter_rows(named=True)}


def fail(run):
    run.record = replace(run.record, status="failed", error="It broke.", metrics={}, digests={}, counts={})
    return run


def test_an_exact_recovery_of_uneven_classes_wins(swept, tmp_path, rng):
    points = rng.normal(size=(200, 2)) + 12 * (np.arange(200) >= 170)[:, None]
    (tmp_path / "b.csv").write_text("x,y,of\n" + "".join(f"{x},{y},{'ab'[int(x > 6)]}\n" for x, y in points))
    sweep = swept("b.csv", "dataset=points", "dataset.labels=of", "experiment=compare", "clusterer=infomap,leiden")
    assert "giant" in sweep.best.record.flags
    assert sweep.best.metrics["ami"] == pytest.approx(1)
    assert sweep.record.notes[0].startswith("Use leiden.")


def test_flags_alter_no_mean_rank_by_a_chance_corrected_score(made_up):
    def winner(score):
        runs = [made_up("mcl", {score: 0.9}, flags=["giant"], data=data) for data in "ab"]
        runs += [made_up("leiden", {score: 0.6}, data=data) for data in "ab"]
        return compare(runs).tables["mean_ranks"]["name"][0]

    assert [winner(score) for score in ("ami", "ari", "nmi", "modularity")] == ["mcl", "mcl", "leiden", "leiden"]


def test_the_reference_labels_do_not_win_against_themselves(made_up):
    runs = [made_up("labels", {"ami": 1.0}), made_up("mcl", {"ami": 0.6})]
    assert compare(runs).best is runs[1]


@pytest.mark.parametrize(
    ("scores", "flags"),
    [
        ({"held_out_gain": 0.001}, []),
        ({"ami": 0.01}, []),
        ({"modularity": 0.01, "modularity_random": 0.008}, []),
        ({"modularity": 0.3}, ["giant"]),
        ({"ami": 0.06}, ["giant"]),
    ],
)
def test_no_run_is_advised_or_kept_if_none_deserves_it(made_up, scores, flags):
    found = compare([made_up(name, scores, flags=flags) for name in ("mcl", "leiden")])
    assert found.best is None
    assert found.notes[0].startswith("No run")
    assert "advice" not in found.tables["leaderboard"].columns


def test_a_degenerate_run_does_not_stand_before_one_with_a_lesser_flag(made_up):
    runs = [
        made_up("mcl", {"modularity": 0.5}, flags=["giant"]),
        made_up("cpcl", {"modularity": 0.4}, flags=["coverage"]),
    ]
    assert compare(runs).best is runs[1]


@pytest.mark.parametrize(("k", "is_advised"), [(1, False), (3, True)])
def test_the_page_says_use_this_only_where_the_verdict_does(swept, k, is_advised):
    sweep = swept(
        "-m", "dataset=iris", "clusterer=average_linkage,walktrap", f"match_k={k}", "metrics=[ami]", report="true"
    )
    assert (">use this<" in (sweep.folder / "report.html").read_text()) == is_advised
    assert (sweep.folder / "best").exists() == is_advised


def test_any_score_against_labels_comes_before_the_fit(made_up):
    runs = [
        made_up("leiden", {"nmi": 0.89, "purity": 0.8, "modularity": 0.7}),
        made_up("mcl", {"nmi": 0.92, "purity": 0.9, "modularity": 0.6}, labels=(0, 0, 1, 1, 2, 2)),
    ]
    assert compare(runs).best is runs[1]
    for run in runs:
        del run.metrics["nmi"]
    assert compare(runs).best is None  # purity cannot rank them, and modularity must not


@pytest.mark.parametrize("score", ["ami", "nmi", "purity"])
def test_training_labels_choose_and_held_out_ones_are_reported(made_up, score):
    def run(name, training, held_out, seed=0):
        scores = {"ami": (training + held_out) / 2, f"training_{score}": training, f"held_out_{score}": held_out}
        return made_up(name, scores, label_split=0.5, seed=seed)

    runs = [run("mcl", 0.8, 0.5), run("leiden", 0.7, 0.9)]
    found = compare(runs)
    assert found.best is runs[0]
    assert rows(found)["mcl"][f"held_out_{score}"] == 0.5
    assert "is 0.500" in found.notes[1]
    # The second split chooses leiden, which holds out 0.3.
    assert "report 0.400" in compare([*runs, run("mcl", 0.6, 0.9, 1), run("leiden", 0.65, 0.3, 1)]).notes[1]


def test_every_method_meets_every_split_of_the_labels(swept):
    sweep = swept("dataset=iris", "experiment=compare", "clusterer=leiden,walktrap", "label_split=0.5", "study.seeds=2")
    assert len(sweep.results) == 4
    assert "training AMI" in sweep.record.notes[0]


def test_the_order_of_the_runs_changes_nothing(made_up, rng):
    runs = [
        made_up(name, {"ami": 0.6}, seed=seed, graph__weight=weight)
        for name in ("mcl", "cpcl", "leiden")
        for weight in ("count", "cosine")
        for seed in range(2)
    ]
    found = compare(runs)
    assert found.best.params["clusterer"] == "leiden"
    for _ in range(5):
        again = compare([runs[place] for place in rng.permutation(len(runs))])
        assert (again.best, again.notes, rows(again)) == (found.best, found.notes, rows(found))


@pytest.mark.parametrize(("key", "values"), [("clusterer.inflation", ["1.5", "2"]), ("seed", ["0", "1"])])
@pytest.mark.slow
def test_the_subject_code_study_ignores_the_order_of_typing(swept, key, values):
    one, other = (
        swept("-m", "experiment=subject_codes", f"{key}={','.join(each)}", out=f"o{each[0]}")
        for each in (values, values[::-1])
    )
    assert one.best.params == other.best.params
    assert one.record.notes == other.record.notes


def test_the_subject_code_study_prefers_no_giant_among_two_clusters(made_up):
    giant = made_up("mcl", {"w_ratio": 0.99}, labels=[0] * 249 + [1], flags=["giant"])
    even = made_up("leiden", {"w_ratio": 0.9}, labels=[0, 1] * 125)
    assert _verdict({"mcl": giant, "leiden": even})[0] is even


def test_the_number_of_clusters_to_compare_at_ignores_the_order_of_typing():
    jobs = [clustrum.Job.from_params({"graph.min_frequency": least, "holdout": None}) for least in (2, 40)]
    jobs = [replace(job, typed=frozenset({"clusterer"})) for job in jobs]
    one, other = ({job.match_k for job in next(Compare().conduct(each, None))} for each in (jobs, jobs[::-1]))
    assert one == other


def test_the_advice_names_a_setting_whose_rival_failed(swept, tmp_path):
    (tmp_path / "stranger.py").write_text(STRANGER)
    settings = ("graph.min_frequency=3,5000", "clusterer=leiden,mcl", "holdout=0.2")
    sweep = swept("--plugin", "stranger.py", "-m", "dataset=demo", *settings, fails=True)
    notes = sweep.record.notes
    assert notes[0].startswith("Use leiden min_frequency=3.")
    assert any(note.startswith("Failed: leiden min_frequency=5000 and mcl") and "5,000" in note for note in notes)
    assert sweep.tables["leaderboard"]["standing"].to_list()[2:] == ["failed", "failed"]
    assert sweep.record.metrics["tally"] == 2  # a comparison that did not ask sees only the finished runs


def test_a_method_gains_nothing_by_failing_on_the_hard_split(made_up):
    luck = [0.5, 0.5, 0.5, 0.5, 0.1]
    runs = [
        made_up(name, {"held_out_gain": luck[seed] - lag}, seed=seed)
        for name, lag in [("leiden", 0), ("mcl", 0.02)]
        for seed in range(5)
    ]
    fail(runs[-1])
    found = compare(runs)
    assert [(row["name"], row["held_out_gain"]) for row in rows(found).values()] == [("leiden", 0.5), ("mcl", 0.48)]
    assert "4 random splits" in found.captions["leaderboard"]
    assert "Failed: mcl (seed 4). It broke." in found.notes
    for run in runs[6:]:
        fail(run)
    found = compare(runs)
    assert rows(found)["mcl"]["standing"] == "too few splits"
    assert rows(found)["leiden"]["held_out_gain"] == pytest.approx(0.42)


def test_the_advice_names_the_dataset_if_another_failed(made_up):
    runs = [made_up(name, {"ami": 0.5}, data=data) for data in "ab" for name in ("leiden", "mcl")]
    assert compare([*runs[:2], *map(fail, runs[2:])]).notes[0].startswith("Use leiden a.txt.")


def test_every_number_in_a_row_is_a_mean(made_up):
    runs = [
        made_up("leiden", {"ami": 0.8, "largest_share": 0.5}),
        made_up("leiden", {"ami": 0.6, "largest_share": 0.3}, labels=(0, 0, 1, 1, 2, 2), seed=1),
        made_up("mcl", {"ami": 0.5, "largest_share": 0.5}),
    ]
    row = rows(compare(runs))["leiden"]
    assert (row["ami"], row["clusters"], row["largest_share"]) == pytest.approx((0.7, 2.5, 0.4))


@pytest.mark.parametrize("score", ["ami", "modularity", "held_out_gain", "within_matching"])
def test_a_steady_but_tiny_lead_is_no_lead(made_up, score):
    values = {"mcl": 0.6384, "walktrap": 0.6381}
    found = compare([made_up(name, {score: values[name]}, seed=seed) for name in values for seed in range(3)])
    assert [row["standing"] for row in rows(found).values()] == ["first", "level"]
    assert "too small to matter" in found.notes[1]


def test_two_methods_on_four_datasets_get_one_verdict(made_up):
    runs = [made_up(name, {"ami": ami}, data=data) for data in "abcd" for name, ami in [("mcl", 0.8), ("cpcl", 0.5)]]
    found = compare(runs)
    assert found.metrics["friedman_p"] == pytest.approx(0.125)
    assert "do not differ significantly" in found.notes[0]


@pytest.mark.parametrize(("wins", "losses", "ties"), [(6, 0, 0), (9, 3, 2), (70, 50, 1)])
def test_for_two_methods_friedmans_test_is_the_sign_test(wins, losses, ties):
    ranks = np.array([[1, 2]] * wins + [[2, 1]] * losses + [[1.5, 1.5]] * ties)
    assert friedman.friedman(ranks)[1] == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_friedmans_p_is_that_of_scipys_permutation_test(rng, monkeypatch):
    ranks = stats.rankdata(np.round(rng.random((5, 3)) + np.array([0, 0.3, 0.5]), 1), axis=1)

    def spread(*columns, axis):
        return sum(column.sum(axis=axis) ** 2 for column in columns)

    exact = stats.permutation_test(ranks.T, spread, permutation_type="samples", alternative="greater").pvalue
    assert friedman.friedman(ranks)[1] == pytest.approx(exact)
    monkeypatch.setattr(friedman, "MOST_ENUMERATED", 1)
    assert friedman.friedman(ranks)[1] == pytest.approx(exact, abs=0.01)


def test_a_strangers_declarations_count_like_ours(swept, tmp_path):
    (tmp_path / "stranger.py").write_text(STRANGER)
    sweep = swept("--plugin", "stranger.py", "dataset=iris", "experiment=compare", "study.seeds=1")
    assert "too slow for 150 nodes: slow." in sweep.record.warnings[0]
    assert sweep.record.notes[0].startswith(
        "Use halves. Its 2 clusters agree best with the reference labels, by fewness."
    )


def test_rank_by_chooses_the_score(swept, call, tmp_path):
    methods = ("-m", "dataset=iris", "clusterer=leiden,walktrap")
    assert "by modularity" in swept(*methods, "rank_by=modularity").record.notes[0]
    assert "by separation" in swept(*methods, "rank_by=separation", out="no default").record.notes[0]
    assert "Add holdout=0.2" in swept(*methods, "rank_by=held_out_gain", out="lacking").record.notes[0]
    assert "modularity" in call(*methods, "rank_by=modularty", fails=True)
    sweep = clustrum.sweep(dataset="iris", seed=[0, 1], rank_by="nmi", out=tmp_path / "python", report=False)
    assert "nmi_low" in sweep.tables["leaderboard"].columns


def test_a_seed_of_the_data_is_a_replicate(made_up):
    def run(name, draw, lag, mixing):
        made = made_up(
            name, {"ami": 0.3 + draw / 5 - lag}, dataset__seed=draw, dataset__mixing=mixing, match_k=2 + draw
        )
        made.record.digests["dataset"] = f"{draw} {mixing}"
        return made

    def runs(mixing):
        return [run(name, draw, lag, mixing) for name, lag in [("mcl", 0), ("leiden", 0.05)] for draw in range(3)]

    found = compare(runs(0.1))
    # The draws differ by far more than the methods, so only a paired test tells these apart.
    assert [(row["ami"], row["standing"]) for row in rows(found).values()] == [(0.5, "first"), (0.45, "behind")]
    assert compare(runs(0.1) + runs(0.2)).notes[0].startswith("Over 2 datasets, mcl has")
    assert rows(compare([fail(runs(0.1)[0]), *runs(0.1)[1:]]))["leiden"]["ami"] == pytest.approx(0.55)
