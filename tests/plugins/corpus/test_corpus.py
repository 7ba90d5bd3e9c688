"""A corpus in a notebook, with no clustering."""

from collections import Counter

import polars as pl
import pytest

import clustrum
from clustrum_plugins.corpus import Corpus

RECORDS = """id,title,year,authors,keywords,countries,references
a,Moss,2001,"Alder, B.; Birch, C.",Bogs; moss,Finland,"Roy B, 1991, THEOR DECIS, V31, P49"
b,Peat,2005,"Alder, Bea",bog; peat; review,Finland; Chile,"ROY B, 1991, THEOR DECIS, V31, P49; Ash A, 1980, FENS"
c,Fens,2010,"Cedar, D.",fens; peat,Chile,
"""


def papers(frame):
    return dict(frame.select("name", "papers").rows())


def test_terms_people_places_and_works_follow_the_filter_and_the_thesaurus(tmp_path):
    (file := tmp_path / "records.csv").write_text(RECORDS)
    (rules := tmp_path / "rules.txt").write_text("review\t\nfens\tmires\n")
    corpus = Corpus.read(file, thesaurus=str(rules))
    assert sorted(papers(corpus.terms()).values()) == [1, 1, 2, 2]
    assert papers(corpus.people()) == {"Alder, Bea": 2, "Birch, C.": 1, "Cedar, D.": 1}
    assert papers(corpus.places()) == {"Finland": 2, "Chile": 2}
    assert corpus.works().select("work", "citing_papers").rows() == [("Roy 1991", 2), ("Ash 1980", 1)]
    assert papers(corpus.filter(pl.col("year") > 2001).terms()) == {"peat": 2, "bog": 1, "mires": 1}
    with pytest.raises(clustrum.UserError, match="No document passes"):
        corpus.filter(year=1900)


def test_the_counts_are_those_of_the_documents():
    corpus = Corpus(clustrum.load_dataset(clustrum.create("dataset", "demo", documents=200)))
    assert papers(corpus.places()) == Counter(name for names in corpus.documents["countries"] for name in set(names))


def test_tags_are_no_part_of_a_keyword(tmp_path):
    (file := tmp_path / "records.csv").write_text(
        "id,keywords\n1,<italic>Poa; CO<SUB>2</SUB></italic>\n2,Poa; CO2; p<q\n"
    )
    assert papers(Corpus.read([file]).terms()) == {"Poa": 2, "CO2": 2, "p<q": 1}


def test_a_newcomers_mistakes_are_named():
    corpus = Corpus(clustrum.load_dataset(clustrum.create("dataset", "demo", documents=200)))
    assert corpus.terms(["title"]).equals(corpus.terms("title"))
    assert corpus.terms("title")["papers"].max() > 5
    with pytest.raises(clustrum.UserError, match="Did you mean 'countries'"):
        corpus.places("country")
    with pytest.raises(clustrum.UserError, match=r"Corpus\.read"):
        Corpus("savedrecs.txt")
