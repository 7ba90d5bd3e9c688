import polars as pl
import pytest

import clustrum
from clustrum_plugins.corpus.model import Corpus
from clustrum_plugins.corpus.terms.fields import default_field
from clustrum_plugins.corpus.terms.terms import column_terms


def held(terms):
    return [terms.names.filter(row > 0).to_list() for row in terms.incidence.toarray()]


def corpus(**columns):
    return clustrum.Dataset(documents=pl.DataFrame(columns))


def test_spellings_are_one_term_shown_in_the_commonest_and_counted_once():
    cells = [["Café  au lait", "cafe\u0301 AU\u00a0lait"], [" Café au lait", "\ufb01lter"], ["filter", "Straße"]]
    terms = column_terms(pl.Series([*cells, ["fil\u00adter", "STRASSE"]]))
    assert terms.names.to_list() == ["Café au lait", "filter", "Straße"]
    assert terms.frequency.tolist() == [2, 3, 2]
    assert set(terms.incidence.data) == {1}


def test_missing_and_blank_values_are_no_terms():
    terms = column_terms(pl.Series([None, [], ["", None, " "], ["b", None, "a"], None]))
    assert held(terms) == [[], [], [], ["a", "b"], []]
    assert terms.covered == 1


def test_names_are_opaque_text():
    names = ["007", "1e3", "7", "=cmd", "NA", "null"]
    assert column_terms(pl.Series([names[::-1]])).names.to_list() == names


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a; b, c", "d", None], [["a", "b, c"], ["d"], []]),
        (["a|b", "b"], [["a", "b"], ["b"]]),
        (["a\nb", "b"], [["a", "b"], ["b"]]),
        (["a, b, c", "b, c"], [["a", "b", "c"], ["b", "c"]]),
        (["Ito, K.", "Roe, J."], [["Ito, K."], ["Roe, J."]]),
        (["Salt, Sand, Sea", "Optics", "Topology", "Cell"], [["Salt, Sand, Sea"], ["Optics"], ["Topology"], ["Cell"]]),
        ([2020, None], [["2020"], []]),
        ([[1, 2], [2]], [["1", "2"], ["2"]]),
    ],
)
def test_a_column_is_split_on_its_evident_separator(cells, expected):
    assert held(column_terms(pl.Series(cells))) == expected


def test_the_rows_of_a_sample_keep_their_terms(toy):
    assert held(Corpus(toy.sample([7, 3, 3])).field_terms("keywords", clean=False)) == [["a"], ["c", "d"], ["c", "d"]]


def test_one_reference_spelt_two_ways_is_one_term():
    cited = [["Ito K, 2001, J MAPS, V3, P7, DOI 10.1000/a1"], ["ITO K, 2001, JOURNAL MAPS, V3, P7"]]
    assert Corpus(corpus(references=cited)).field_terms("references", clean=False).frequency.tolist() == [2]


def test_an_unknown_or_empty_field_is_named_with_the_coverage_of_the_others():
    dataset = corpus(authors=[["x"], ["y"], []], keywords=[[" "], [], None], year=[1, 2, 3])
    with pytest.raises(clustrum.UserError, match=r"no field 'autors'\. Did you mean 'authors'.*authors 2.*year 3"):
        Corpus(dataset).field_terms("autors", clean=False)
    with pytest.raises(clustrum.UserError, match=r"No document has a value in the field 'keywords'.*authors 2"):
        Corpus(dataset).field_terms("keywords", clean=False)
    assert Corpus(dataset).field_terms("Authors", clean=False) is Corpus(dataset).field_terms("authors", clean=False)


def test_the_default_field_is_the_evident_one_or_the_user_is_asked():
    assert default_field(corpus(codes=[["1"]], keywords=[["k"]])) == "keywords"
    assert default_field(corpus(codes=[["1"]], keywords=[[]], authors=[["x"]])) == "codes"
    assert default_field(corpus(genes=["a;b"], year=[2000])) == "genes"
    with pytest.raises(clustrum.UserError, match=r"no keywords.*graph\.field"):
        default_field(corpus(genes=["a;b"], drugs=["c;d"]))
