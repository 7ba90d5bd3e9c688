"""The held-out gain of clusters of papers."""

import numpy as np
import polars as pl
import pytest
from scipy import optimize, sparse

import clustrum
from clustrum_plugins.corpus.text.words import words_of
from clustrum_plugins.judging import hidden_words


@pytest.fixture(scope="module")
def papers():
    """Papers on four topics, each of which has forty words."""
    rng = np.random.default_rng(0)
    words = [[f"t{row % 4}w{word}" for word in rng.integers(40, size=24)] for row in range(160)]
    return pl.DataFrame(
        {
            "id": [f"p{row}" for row in range(160)],
            "title": [" ".join(each[:4]) for each in words],
            "keywords": [[" ".join(each[4:6]), "-".join(each[6:8])] for each in words],
            "abstract": [" ".join(each[8:]) for each in words],
        }
    )


def gain(papers, **settings):
    return clustrum.run(papers, graph="text", holdout=0.2, metrics=[], **settings).metrics["held_out_gain"]


def test_the_gain_peaks_at_the_planted_number_whatever_the_order(papers):
    gains = {k: gain(papers, clusterer="walktrap", match_k=k) for k in (4, 30)}
    assert gains[4] == pytest.approx(np.log(4), abs=0.15)
    assert gains[4] > gains[30]
    assert gain(papers.reverse(), clusterer="walktrap", match_k=30) == gains[30]


def test_no_builder_can_read_a_hidden_word_and_the_others_stay(papers, rng):
    dataset = clustrum.Dataset(documents=papers)
    words = words_of(dataset)
    hidden = hidden_words._hidden(words, np.arange(len(papers)), 0.2, rng)
    again = words_of(hidden_words._without(dataset, words, hidden))

    def held(words, marked):
        marked = marked & (words.stem >= 0)
        return set(zip(words.paper[marked], words.stems.gather(words.stem[marked]), strict=True))

    assert held(again, True) == held(words, ~hidden)
    assert not held(again, True) & held(words, hidden)
    assert len(held(words, hidden)) / len(held(words, True)) == pytest.approx(0.2, abs=0.03)


def test_the_gain_is_its_definition(rng):
    labels = np.arange(30) % 3
    holds = rng.random((30, 40)) < np.where(np.arange(40) % 3 == labels[:, None], 0.7, 0.15)
    unseen = holds & (rng.random(holds.shape) < 0.2)
    seen, lifts = holds & ~unseen, []
    for paper, word in np.argwhere(unseen & (seen.sum(axis=0) > 1)):
        others = np.arange(30) != paper
        own, everyone = seen[others & (labels == labels[paper])], seen[others]
        lifts.append(own[:, word].sum() / own.sum() / (everyone[:, word].sum() / everyone.sum()))
    best = optimize.minimize_scalar(lambda t: -np.log(1 - t + t * np.array(lifts)).mean(), bounds=(0, 1))
    matrices = sparse.csr_array(seen), sparse.csr_array(unseen)
    assert hidden_words.word_gain(*matrices, labels) == pytest.approx(-best.fun, abs=1e-5)
    assert hidden_words.word_gain(*matrices, labels * 0) == hidden_words.word_gain(*matrices, np.arange(30)) == 0


def test_a_comparison_of_papers_chooses_their_number_of_themes(papers, tmp_path):
    methods = ["leiden", "average_linkage"]
    sweep = clustrum.sweep(papers, graph="text", study="compare", clusterer=methods, out=tmp_path, report=False)
    assert "Its 4 clusters best predict" in sweep.record.notes[0]
