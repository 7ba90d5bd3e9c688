"""graph=attributes, against worked values, plain definitions and scikit-learn."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

import clustrum
from clustrum_plugins.papers.fris_tax import document_graph, similarities
from clustrum_plugins.papers.fris_tax.attributes import ATTRIBUTES, Attributes
from clustrum_plugins.papers.fris_tax.metrics import Rmsd

FUZZY = {"authors_match": "levenshtein", "keywords_match": "levenshtein"}


def only(**values):
    return Attributes(**dict.fromkeys(ATTRIBUTES, 0) | values)


def corpus(label_source=None, **columns):
    return clustrum.Dataset(documents=pl.DataFrame(columns), label_source=label_source)


def scores(builder, dataset):
    return 1 - builder.build(dataset).distances.dense()


@pytest.fixture(scope="module")
def documents():
    return clustrum.create("dataset", "demo", documents=300).load().documents


@pytest.mark.parametrize(
    ("edits", "parts", "mean", "mean_of_any"), [(0, [0, 0.4, 1], 0.366667, 0.666667), (1, [2 / 3, 0.8, 1], 0.788889, 1)]
)
def test_the_worked_similarities(edits, parts, mean, mean_of_any):
    pair = corpus(
        authors=[["ivanov", "petrov"], ["ivanova"]],
        keywords=[["graph", "cluster"], ["graphs", "cluster", "entropy"]],
        year=[2015, 2015],
    )

    def score(**values):
        return scores(only(max_edits=edits, **FUZZY, **values), pair)[0, 1]

    assert [score(authors=1), score(keywords=1), score(year=1)] == pytest.approx(parts, abs=1e-6)
    assert score(authors=2, keywords=3, year=1) == pytest.approx(mean, abs=1e-6)
    assert score(authors=2, keywords=3, year=1, lists="any") == pytest.approx(mean_of_any, abs=1e-6)


@given(st.lists(st.sets(st.text("abc", min_size=1, max_size=7), max_size=4), max_size=9), st.integers(0, 3))
def test_lists_score_the_share_of_their_items_that_match(lists, edits):
    lists = [["a"], *map(sorted, lists)]

    def matched(some, others):
        return sum(any(Levenshtein.distance(one, other) <= edits for other in others) for one in some)

    expected = np.array([[(matched(a, b) + matched(b, a)) / max(1, len(a + b)) for a in lists] for b in lists])
    np.fill_diagonal(expected, 1)
    assert scores(only(keywords=1, max_edits=edits, **FUZZY), corpus(keywords=lists)) == pytest.approx(
        expected, abs=1e-6
    )


def test_edits_are_found_across_blocks(rng):
    texts = sorted({"".join(rng.choice(list("ab"), rng.integers(1, 12))) for _ in range(80)})
    found = similarities._edits(texts, height=7)
    expected = np.array([[Levenshtein.distance(a, b) for a in texts] for b in texts])
    assert ((found + found.T).toarray() == np.where(expected <= 3, expected, 0)).all()


@pytest.mark.parametrize(
    ("values", "column", "expected"),
    [
        ({"title": 1, "title_match": "exact"}, ["On Graphs; I", "on  GRAPHS; i", "On Graphs; II"], [1, 0]),
        ({"title": 1, "title_match": "levenshtein"}, ["On graphs", "On graph", "In graph"], [1, 0]),
        ({"title": 1}, ["Теория графов", "теория чисел", None], [1 / 3, 0]),
        ({"title": 1}, ["图论", "数论", "?"], [1 / 3, 0]),
        ({"abstract": 1}, ["aa bb, cc aa", "bb cc dd", ""], [1 / 2, 0]),
        ({"abstract": 1, "abstract_match": "exact"}, ["aa bb", "aa bb", "bb aa"], [1, 0]),
        ({"codes": 1}, [["519.6", "004.9"], ["004.9", "51", "52"], ["519"]], [1, 0]),
        ({"venue": 1}, [None, None, "Vestnik"], [0, 0]),
        ({"year": 1}, [np.nan, np.nan, 2001.0], [0, 0]),
        ({"keywords": 1}, ["a; b", "b; c", "d"], [1 / 2, 0]),
    ],
)
def test_each_attribute(values, column, expected):
    dataset = corpus(**{next(iter(values)): column})
    assert scores(only(**values), dataset)[0, 1:] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("n", [120, 300])  # a dense decomposition, and a sparse one
def test_the_text_space_is_scikit_learns(documents, n):
    texts = documents["abstract"].fill_null("empty abstract")[:n]
    weights = TfidfVectorizer(sublinear_tf=True, min_df=2, max_df=0.5).fit_transform(texts).toarray()
    expected = cosine_distances(PCA(5, svd_solver="full").fit_transform(weights)) / 2
    assert 1 - scores(only(text=1, rank=5), corpus(abstract=texts)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("titles", [["one"], ["aa", "bb"], ["same words"] * 300, ["?", "!"], ["aa bb", "aa bb", None]])
def test_text_with_no_structure_links_nothing(titles):
    graph = Attributes().build(corpus(title=titles))
    assert (graph.distances.dense() == 1 - np.eye(len(titles))).all()
    assert graph.weights.nnz == 0


def test_an_attribute_that_the_corpus_lacks_has_no_weight():
    dataset = corpus(year=[1, 1, 2], authors=[None, None, None])
    graph = only(year=1, authors=3, codes=3).build(dataset)
    assert graph.distances.dense()[0].tolist() == [0, 0, 1]
    assert "no authors and no codes" in graph.notes[1]
    with pytest.raises(clustrum.UserError, match=r"nothing to compare.*graph\.year=1"):
        Attributes().build(dataset)
    with pytest.raises(clustrum.UserError, match="Did you mean 'year'"):
        Attributes(text_fields=("yaer",)).build(dataset)


@pytest.mark.parametrize(
    ("source", "column"), [("venue", "venue"), ("keywords", "keywords"), ("primary_class", "codes")]
)
def test_the_source_of_the_labels_is_never_compared(documents, source, column):
    builder = Attributes(**dict.fromkeys(ATTRIBUTES, 1))
    labelled = clustrum.Dataset(documents=documents, label_source=source)
    assert (scores(builder, labelled) == scores(builder, clustrum.Dataset(documents=documents.drop(column)))).all()
    assert (scores(builder, labelled) != scores(builder, clustrum.Dataset(documents=documents))).any()


def test_order_threads_and_the_store_change_nothing(documents, monkeypatch):
    builder = Attributes(**dict.fromkeys(ATTRIBUTES, 1), **FUZZY)
    monkeypatch.setattr(document_graph, "TILE_CELLS", 1)
    graph = builder.build(clustrum.Dataset(documents=documents))
    matrix = graph.distances.dense()
    assert (matrix == matrix.T).all()
    assert (graph.distances.block(np.array([7, 2]), slice(1, 9)) == matrix[[7, 2], 1:9]).all()
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(document_graph, "KEPT_BYTES", 100_000)
    shuffled = clustrum.Dataset(documents=documents.sample(fraction=1, shuffle=True, seed=1))
    assert (builder.build(shuffled).distances.dense() == matrix).all()
    assert 0 < shuffled.memo(document_graph._Store, None).n_bytes <= 100_000


def test_a_similarity_is_computed_once_for_all_weights(documents, monkeypatch):
    computed, as_tile = [], document_graph._as_tile
    monkeypatch.setattr(document_graph, "_as_tile", lambda scores: computed.append(1) or as_tile(scores))
    dataset = clustrum.Dataset(documents=documents)
    for weight in (1, 2, 3):
        scores(only(authors=weight, text=1), dataset)
    assert len(computed) == 2


def test_builders_with_the_same_graph_simplify_to_one(documents):
    dataset = clustrum.Dataset(documents=documents.drop("codes"))
    plain = only(authors=1, year=2)
    padded = only(authors=2, year=4, codes=1, rank=3, max_edits=0, title_match="exact", **FUZZY)
    assert padded.simplified(dataset) == plain
    fuzzy = only(authors=2, title=2, text=6, rank=3, max_edits=2, **FUZZY)
    assert (scores(fuzzy.simplified(dataset), dataset) == scores(fuzzy, dataset)).all()


def test_rmsd_cannot_be_won_by_comparing_the_year_alone(documents):
    def run(builder, k):
        return clustrum.run(clustrum.Dataset(documents=documents), graph=builder, clusterer="fris_tax", match_k=k)

    k = documents["year"].n_unique()
    by_year = run(only(year=1), k)
    assert by_year.metrics["rival_similarity"] == 1
    assert Rmsd().score(by_year.graph, by_year.clustering) > run(Attributes(), k).metrics["rmsd"] > 0


def test_edges_join_the_most_similar(documents):
    graph = Attributes(neighbours=3).build(clustrum.Dataset(documents=documents))
    similar, weights = 1 - graph.distances.dense() - np.eye(len(graph)), graph.weights.toarray()
    assert (np.sort(weights)[:, -3:] == np.sort(similar)[:, -3:]).all()
    assert (weights == weights.T).all()
    assert graph.weights.nnz <= 2 * 3 * len(graph)


def test_a_resample_has_each_document_once(documents):
    assert len(Attributes().build(clustrum.Dataset(documents=documents).sample([5, 1, 5, 9]))) == 3


def test_a_field_that_was_split_from_the_labels_column_is_not_compared(tmp_path):
    (tmp_path / "papers.csv").write_text("title,UDC,keywords\naa,519.6,x; y\nbb,519.6; 004.9,y\ncc,004.9,z\n")
    graph = clustrum.run(tmp_path / "papers.csv", labels="UDC", graph=only(codes=1, keywords=1), analyses=[]).graph
    assert graph.notes == (
        "Documents were compared with the weights: keywords 1.",
        "The reference labels come from codes, so it was not compared.",
    )


def test_a_corpus_whose_pairs_would_take_hours_is_refused_at_once():
    documents = pl.select(title=pl.repeat("A title", 1_000_000))
    with pytest.raises(clustrum.UserError, match=r"at most 200,000 documents, not 1,000,000\. Use graph=coupling"):
        Attributes().build(clustrum.Dataset(documents=documents))
