"""Authors, keywords and places of real exports, against what bibliometrix publishes for its example."""

from collections import Counter
from itertools import combinations

import polars as pl
import pytest

from clustrum_plugins.corpus.terms.terms import column_terms


def test_the_management_collection(read, data):
    file = data / "bibliometrix/management.xlsx"
    papers = read(file).documents
    authors = papers["short_authors"]
    assert (len(papers), papers["venue"].n_unique()) == (898, 281)
    assert (len(column_terms(authors)), authors.list.len().sum(), (authors.list.len() == 1).sum()) == (2079, 2657, 121)
    assert len(column_terms(papers["keywords"])) == 2241  # "INDUSTRY 4" and "0" are one again
    # Web of Science's own count. A split at every semicolon gives about 62,440, as it cuts DOIs such as "CO;2-X".
    assert papers["references"].list.len().sum() == pytest.approx(papers["NR"].cast(int).sum(), abs=10)

    international = papers["countries"].list.len() > 1
    assert international.sum() / len(papers) == pytest.approx(0.3641, abs=0.003)  # 329 papers, against 327
    # bibliometrix counts Taiwan with China. Of several corresponding authors we take the first.
    country = papers["corresponding_country"].replace("Taiwan", "China")
    published = {"United States": (146, 54), "China": (84, 43), "Spain": (72, 21), "Brazil": (65, 13)}
    for name, figures in published.items():
        assert ((country == name).sum(), ((country == name) & international).sum()) == pytest.approx(figures, abs=3)


def test_its_keywords_as_they_are_written(read, data, as_written):
    papers = read(data / "bibliometrix/management.xlsx").documents
    assert [len(column_terms(papers[field])) for field in ("keywords", "index_terms")] == [2243, 1918]


def test_no_institution_collaborates_with_its_parent(read, data):
    lists = read(data / "wos_ble").documents["institutions"].drop_nulls()
    pairs = Counter(pair for names in lists.to_list() for pair in combinations(sorted(names), 2))
    strongest = [pair for pair, _ in pairs.most_common(20)]
    assert {("University of Guelph", "University of Toronto"), ("ETH Zurich", "University of Bologna")} <= {*strongest}
    assert not pl.Series(strongest).explode().str.contains("System|Alphabet|Domain|IBM USA").any()
