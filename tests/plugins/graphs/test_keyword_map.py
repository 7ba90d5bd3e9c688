import itertools

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import clustrum
from clustrum_plugins.graphs.cooccurrence import Cooccurrence

pytestmark = pytest.mark.slow

SPELLINGS = ["Bluetooth Low Energy"] * 3 + ["BLE", "Bluetooth low-energy (BLE)"]
SUBJECTS = {
    "indoor positioning": "room floor map metre error beacon",
    "contact tracing": "virus exposure health distance phone privacy",
    "energy harvesting": "solar battery capacitor voltage rectifier antenna",
}


@pytest.fixture(scope="module")
def papers():
    """Three subjects, each with free keywords and words of its own. Every paper has the search term."""
    rng, rows = np.random.default_rng(0), []
    for number, (subject, words) in zip(range(150), itertools.cycle(SUBJECTS.items())):
        own = [f"{subject[0]}{each}" for each in rng.choice(15, 2, replace=False)]
        rows.append(
            {
                "id": f"p{number}",
                "title": f"On {subject} with {SPELLINGS[number % 5]}",
                "abstract": f"Good results in {subject}. The {' and the '.join(rng.choice(words.split(), 4))}.",
                "keywords": [SPELLINGS[number % 5], *own, f"rare {number}"],
                "authors": ["Mill, J", "Mills, J"],
            }
        )
    return pl.DataFrame(rows)


def build(papers, **values):
    return Cooccurrence(**values).build(clustrum.Dataset(documents=papers))


def test_the_search_term_is_one_node_with_no_link_and_the_subjects_are_found(papers):
    result = clustrum.run(papers)
    groups = result.clusters.group_by("cluster").agg(pl.col("node").str.head(1).unique())["node"].to_list()
    assert sorted(groups) == [["B"], ["c"], ["e"], ["i"]]
    assert result.graph.facts["weight"] == "context"
    assert result.tables["search_terms"].rows() == [("Bluetooth Low Energy", 150, 1.0)]
    assert result.metrics["mean_stability"] > 0.8 and "experiment=themes" in result.record.notes[-1]


@pytest.mark.parametrize("dropped", [[], ["abstract", "title"]])
def test_the_contexts_do_not_depend_on_the_order_of_the_records(papers, dropped):
    one, other = build(papers.drop(dropped)), build(papers.drop(dropped).reverse())
    assert one.facts["weight"] == "context" and one.weights.nnz
    assert one.nodes.equals(other.nodes) and (one.weights != other.weights).nnz == 0


def test_a_typed_weight_or_threshold_means_co_occurrence(papers):
    counts = build(papers, weight="count", search_terms=())
    shared = (counts.incidence.T @ counts.incidence).toarray()
    assert np.array_equal(counts.weights.toarray(), shared - np.diag(shared.diagonal()))
    assert (build(papers, threshold=0.1).weights != build(papers, threshold=0.1, weight="cosine").weights).nnz == 0


def test_keywords_with_no_text_in_common_are_linked_by_co_occurrence():
    graph = build(pl.DataFrame({"keywords": [[f"a{number}", f"b{number}"] for number in range(40)]}))
    assert (graph.facts["weight"], graph.weights.nnz) == ("cosine", 80)


def test_names_are_not_cleaned_and_false_keeps_every_spelling(papers):
    assert len(build(papers, field="authors")) == 2
    raw = build(papers, clean=False)
    assert set(SPELLINGS) <= set(raw.nodes) and not raw.searched.any()


def test_search_terms_can_be_named_in_any_spelling(papers):
    graph = build(papers, search_terms=("ble", "I3"))
    assert graph.nodes.filter(np.diff(graph.weights.indptr) == 0).to_list() == ["Bluetooth Low Energy", "i3"]
    with pytest.raises(clustrum.UserError, match="no document has 'zigbee'"):
        build(papers, search_terms=("zigbee",))


def test_the_written_thesaurus_gives_the_same_terms_and_a_sweep_pays_for_no_bootstrap(papers, call, tmp_path):
    papers.with_columns(pl.col("keywords", "authors").list.join("; ")).write_csv(file := tmp_path / "papers.csv")
    call(file, "tracking=none", "report=false", f"out={tmp_path / 'run'}")
    again = build(papers, clean=False, thesaurus=str(tmp_path / "run" / "tables" / "thesaurus.csv"))
    assert again.nodes.equals(clustrum.load(tmp_path / "run").clusters["node"])
    assert "in 150 papers" in call("explain", tmp_path / "run", "ble")
    call("-m", file, "seed=0,1", "tracking=none", "report=false", f"out={tmp_path / 'sweep'}")
    jobs = (tmp_path / "sweep").glob("[0-9]*/run.json")
    assert [clustrum.load(job.parent).record.analysed for job in jobs] == [["chance"]] * 2


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("bluetooth low energy\t", {}),
        ("bluetooth low energy\tRadio", {"Radio": 150}),
        ("BLE\tBLE", {"BLE": 30, "Bluetooth Low Energy": 120}),
        ("rare 0\tBLE", {"BLE": 150}),
    ],
)
def test_the_users_rules_come_before_the_cleaning(papers, tmp_path, rule, expected):
    (file := tmp_path / "rules.txt").write_text(f"label\treplace by\n{rule}\n")
    graph = build(papers, thesaurus=str(file))
    assert {node: count for node, count in zip(graph.nodes, graph.frequency, strict=True) if count > 20} == expected


def test_prose_gives_its_subjects_whole(papers):
    assert set(build(papers, field="title").nodes) == {"Bluetooth low energy", *SUBJECTS}
    assert set(build(papers, field="abstract").nodes) == set(SUBJECTS)


def test_top_keeps_the_commonest(papers):
    everything = build(papers, min_frequency=1)
    assert sorted(build(papers, top=10).frequency) == sorted(everything.frequency)[-10:]


def test_no_stability_is_claimed_for_keywords_of_one_paper_each():
    result = clustrum.run(pl.DataFrame({"keywords": [[f"a{number}", f"b{number}"] for number in range(5)]}))
    assert "mean_stability" not in result.metrics and "one document" in result.record.missing["quick_bootstrap"]


@pytest.mark.parametrize("recipe", ["coword", "mst_knn"])
def test_the_papers_recipes_keep_every_spelling(papers, recipe):
    graph = clustrum.run(papers, experiment=recipe, metrics=[], analyses=[]).graph
    assert set(SPELLINGS) <= set(graph.nodes) and graph.facts["weight"] != "context"


def test_the_map_of_bluetooth_is_clean_and_steady(data):
    result = clustrum.run(data / "wos_ble", metrics=[])
    forms = r"(?i)^(ble|iot|bluetooth.low.energy|internet.of.things?)\s*(\(.*\))?$"
    assert result.clusters.filter(pl.col("node").str.contains(forms))["frequency"].to_list() == [1896, 793]
    assert result.metrics["mean_stability"] >= 0.55
    assert "Real-time systems" in result.tables["node_publisher_share"]["node"]
    runs = [clustrum.recluster(result.job.with_params({"seed": seed}), result.graph)[1].labels for seed in range(10)]
    assert np.mean([adjusted_rand_score(*pair) for pair in itertools.combinations(runs, 2)]) >= 0.9

    params = {"graph.weight": "equivalence", "clusterer.resolution": 5}
    diagram = clustrum.run(data / "wos_ble", analyses=["strategic_diagram"], params=params).tables["strategic_diagram"]
    assert diagram["publisher"].count() and "Bluetooth Low Energy" not in diagram["label"]
