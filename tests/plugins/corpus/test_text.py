import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from clustrum_plugins.corpus.text.phrases import find_phrases
from clustrum_plugins.corpus.text.words import read_words
from clustrum_plugins.numerics.neighbours.similar import most_similar
from tests import texts


def content(abstract):
    words = read_words(pl.DataFrame({"abstract": [abstract]}))
    return " ".join(words.forms.gather(words.form[words.stem >= 0])).lower()


@pytest.mark.parametrize(
    "abstract",
    [
        "Reefs bleach. Corals die. (C) 2019 Elsevier B.V. All rights reserved.",
        "Reefs bleach. Corals die. © 2017 IEEE.",
        "© 2016 Elsevier Ltd. Reefs bleach. Corals die.",
        "REEFS BLEACH. CORALS DIE. COPYRIGHT (C) 2008 JOHN WILEY & SONS, LTD.",
        "Reefs bleach. Corals die. Published by Elsevier Inc.",
        "BACKGROUND: Reefs bleach. METHODS AND RESULTS: Corals die.",
        "Purpose - Reefs bleach. Design/methodology/approach - Corals die.",
        "Purpose Reefs bleach. Originality/value Corals die.",
        "<jats:p>Reefs <i>bleach</i>. Corals die.</jats:p>",
    ],
)
def test_what_publishers_add_is_no_evidence(abstract):
    assert content(abstract) == "reefs bleach corals die"


def test_the_same_words_stay_where_they_are_the_subject():
    assert content("Copyright law matters. Methods vary (c) widely.") == "copyright law matters methods vary widely"


def test_a_sentence_that_several_abstracts_repeat_is_dropped():
    notice = "A summary is unavailable so a preview has been provided instead."
    words = read_words(texts.with_rows(texts.papers(), *[{"abstract": notice}] * 4))
    assert "preview" not in words.stems
    assert "lagoon" in words.stems


def test_phrases_merge_case_and_plurals_and_keep_their_usual_spelling():
    abstracts = [
        "We see the internet of things, COVID-19 and RSSI maps, here and there.",
        "Some draw an RSSI map in COVID-19. Internet of things, too.",
        "A sea with RSSI maps",
    ]
    phrases = find_phrases(read_words(pl.DataFrame({"abstract": abstracts})), 3)
    found = {phrases.text(each) for each in np.flatnonzero(phrases.lengths > 1)}
    assert found == {"internet of things", "COVID-19", "RSSI maps"}


def test_counts_are_those_of_scikit_learn():
    rng, vocabulary = np.random.default_rng(0), ["reef", "atol", "lagoon", "polyp", "tide", "urchin"]
    abstracts = [" ".join(rng.choice(vocabulary, 8)) for _ in range(12)]
    phrases = find_phrases(read_words(pl.DataFrame({"abstract": abstracts})), longest=3)
    peer = CountVectorizer(ngram_range=(1, 3), min_df=2)
    expected = dict(
        zip(peer.fit(abstracts).get_feature_names_out(), peer.transform(abstracts).T.toarray(), strict=True)
    )
    found = {phrases.text(each): column for each, column in enumerate(phrases.counts().T.toarray())}
    np.testing.assert_equal(found, expected)


def test_languages_are_told():
    abstracts = {
        "The reef is one of the largest in the world": "english",
        "Reef ecology": "english",
        "Measure theory. Vol. II": "english",
        "Quasi topology and fine topology": "english",
        "Ecología de los arrecifes": "spanish",
        "On the ecology of a lagoon": "english",
        texts.SPANISH: "spanish",
        f"This is a survey of pupils in the schools of the region. {texts.SPANISH}": "spanish",
        "Die Riffe sind nicht nur für die Fische, sondern auch für uns wichtig": "german",
        "珊瑚礁的生态研究": "chinese",
        "It is in the sea": "english",
    }
    assert read_words(pl.DataFrame({"abstract": list(abstracts)})).languages.to_list() == list(abstracts.values())


@pytest.mark.parametrize(("dense", "budget", "least"), [(0, 10**6, 1), (4, 10**6, 1), (0, 600, 0.9)])
def test_the_search_finds_the_nearest(dense, budget, least):
    rng = np.random.default_rng(0)
    share = np.linspace(0.01, 0.2, 200)
    vectors = normalize(
        (rng.random((300, 200 + dense)) < np.append(share, [1] * dense)) * rng.random((300, 1 + 199 + dense))
    )
    vectors = vectors.astype(np.float32)
    exact = vectors @ vectors.T - 2 * np.eye(300)
    found, similarity = most_similar(sparse.csr_array(vectors[:, :200]), 8, vectors[:, 200:] if dense else None, budget)
    np.testing.assert_allclose(similarity, np.take_along_axis(exact, found, axis=1), atol=1e-5)
    assert np.mean(similarity >= np.sort(exact)[:, -8, None] - 1e-5) >= least
