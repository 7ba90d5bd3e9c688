import polars as pl

import clustrum
from clustrum_plugins.corpus.terms.terms import column_terms
from clustrum_plugins.graphs.cooccurrence import Cooccurrence

# Each row is one name, and no two rows are.
PEOPLE = [
    ["Zhang Y.", "Zhang, Y", "Zhang Y", "ZHANG, Y", "Y. Zhang", "Zhang, Y."],
    ["Zhang Y.-Z.", "Zhang, YZ", "Zhang YZ", "Zhang, Y. Z.", "Y.Z. Zhang", "Zhang, Y Z", "Zhang Y.Z."],
    ["Zhang, ZY"],
    ["Zhang, Yi", "Yi Zhang"],
    ["Zhang, Y.I."],
    ["Yi, Zhang"],
    ["John Smith", "Smith, John", "SMITH, JOHN"],
    ["Smith, John A.", "John A Smith"],
    ["Smith, J"],
    ["Smith, JR", "Smith J.R."],
    ["Smith, J., Jr.", "Smith Jr., J.", "Smith J Jr", "Smith, Jr., J.", "J. Smith Jr."],
    ["van der Aalst, WMPA", "van der Aalst W.M.P.A.", "W. M. P. A. van der Aalst"],
    ["O'Neil, K", "O\u2019Neil K.", "ONeil, K"],
    ["Ivanov Yu.A.", "Ivanov, Yu. A."],
    ["Pérez-Møller Á.", "Perez-Moller, A"],
    ["Lu, X"],
    ["Lü, X", "Lv, X"],
    ["Müller, K"],
    ["Múller, K"],
    ["Muller, K"],
    ["Иванов И.П.", "Иванов, И. П."],
    ["Barnes and Noble"],
    ["WHO"],
    ["王伟"],
]


def test_one_name_is_one_term_and_different_names_stay_apart():
    terms = column_terms(pl.Series("short_authors", PEOPLE))
    assert terms.incidence.sum(axis=1).tolist() == [1] * len(PEOPLE)
    assert len(terms) == len(PEOPLE)


def test_the_commonest_spelling_is_shown_and_other_fields_are_left_alone():
    cells = [["Vitamin D"], ["Vitamin D"], ["D. Vitamin"]]
    assert column_terms(pl.Series("authors", cells)).names.to_list() == ["Vitamin D"]
    assert len(column_terms(pl.Series("keywords", cells))) == 2


def test_a_thesaurus_may_use_any_spelling(tmp_path):
    cells = [["Ito, K", "Roe, Jo"], ["Ito, K", "Roe, J"], ["Ito K.", "Poe, A"]]
    dataset = clustrum.Dataset(documents=pl.DataFrame({"authors": cells}))
    assert "'Roe, J' from 'Roe, Jo'" in Cooccurrence(field="authors").build(dataset).warnings[0]
    (tmp_path / "rules").write_text("label\treplace by\nIto K.\tIto, Kim\nroe, j\tJo Roe\n")
    graph = Cooccurrence(field="authors", thesaurus=str(tmp_path / "rules")).build(dataset)
    assert dict(zip(graph.nodes, graph.frequency, strict=True)) == {"Ito, Kim": 3, "Poe, A": 1, "Roe, Jo": 2}
    assert not graph.warnings
