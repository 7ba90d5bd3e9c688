"""One work, one reference."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum_plugins.corpus import cut_references
from clustrum_plugins.corpus.model import Corpus

# The spellings of each list are one work, and no two lists are.
WORKS = [
    [
        "Quillon R, 2003, J TIDAL STUD, V12, P45, DOI 10.5555/jts.12.45",
        "QUILLON R, 2003, J TIDAL STUD, V0012, P00045, DOI 10.2307/123",
        "Quillon, R., Marbeck, T., Silt and the spring tide (2003) Journal of Tidal Studies, 12 (2), pp. 45-60",
        "Quilon R.; Marbeck T., Silt and the spring tide, Journal of Tidal Studies, 12, 2, pp. 45-60, (2003)",
        "Quillon, Rhea, Silt and the spring tide, Journal of Tidal Studies, 12, 2, pp. 45-60, (2003)",
        "Quillon R, Marbeck T. Silt and the spring tide. J Tidal Stud. 2003;12(2):45-60.",
    ],
    ["Quillon R, 2003, J TIDAL STUD, V12, P61"],
    ["Marbeck T, 2003, REED BED ECOL, V12, P45", "MARBECK T., 2003, REED BED ECOLOGY, V12"],
    [
        "Ostravi L., 1993, GESTION MARAIS SALAN",
        "OSTRAVI L, 1993, GESTION MARAIS SALAN, P695",
        "Ostravi, L., Elkin, M., (1993) Gestion des marais salants: méthodes et cas, , Fen Press, Paris",
        "Ostravi, L., Elkin, M., Gestion des Marais Salants: Methodes et Cas (1993), Fen Press",
        "Ostravi L., Elkin M., Gestion des marais salants, (1993)",
    ],
    ["Ostravi L., 1996, GESTION MARAIS SALAN"],
    ["Ostravi K., 1993, GESTION MARAIS SALAN"],
    [
        "Dor Ran A., 2002, ESTUAR NOTES, V11, P29",
        "DORRAN A, 2002, ESTUARY NOTES, V11, P29",
        "RAN AD, 2002, EST NOTES, V11, P29",
    ],
    ["Brill, K., An axiomatic approach to the draining of fens, I (2007) Fen Letters"],
    ["Brill, K., An axiomatic approach to the draining of fens, II (2007) Fen Letters"],
    ["Brill, K., Marsh fever and its relapses in elderly men (2008) Fen Letters"],
    ["Brill, K., Marsh fever and its relapses in elderly women (2008) Fen Letters"],
    [
        "Elkin, M., Dorran, S., & Fenward, P. (2015). Counting reeds. Reed Bed Ecology, 7(1), 101-110.",
        "Elkin M, Dorran S, Fenward P (2015) Counting reeds. Reed Bed Ecol 7:101-110",
        "Elkin M, 2015, REED BED ECOL, V7, P101",
    ],
    ["Elkin, M., Dorran, S., & Fenward, P. (2015). Counting boats. Fen Press."],
    ["Yew, W., Sluice gates: theory and a guide to their use (1992) Fen Press"],
    [
        "Yew, W., Sluice gates: theory and a manual for their use (1992) Fen Press",
        "Yew, W., (1992) Sluice Gates: Theory and a Manual for Their Use, , Report 74",
    ],
    ["Anvik J, 2010, P INT C DYKES, P10"],
    ["Anvik J, 2010, P INT C DYKES, P90"],
    ["Anvik J, 2011, FEN LETT, V3, P9, DOI 10.5555/a"],
    ["Anvik J, 2011, FEN LETT, V3, P9, DOI 10.5555/b"],
    ["Anvik J, 2013, FEN LETT, V5, P1, DOI 10.5555/c"],
    ["Anvik J, 2013, REED NOTES, V5, P1, DOI 10.6666/c"],
    [
        "Corvo L, 1973, SOCIOLOGY FENS THEOR",
        "CORVO L. K., 1973, SOCIOLOGY FENS",
        "Corvo Lia, 1973, SOCIOLOGY FENS THEOR, V8",
        "Corvot L, 1973, SOCIOLOGY FENS THEOR",
        "[Anonymous], 1973, SOCIOLOGY FENS THEOR",
    ],
    ["Dorne M, 1992, 74 U FENLAND", "Dorne M., 1992, DOCUMENT REEDLAB, V74"],
    ["Dorne M, 1992, 80 U FENLAND"],
    [
        "Elkin MR, 2000, IEEE T REHABIL ENG, V8, P164",
        "Elkin MR, 2000, IEEE T REHABILITATIO, V8",
        "Elkin Miro R., 2000, IEEE T REHABIL ENG",
        "2000, IEEE T REHABIL ENG, V8, P164",
    ],
    ["Anvik J, 2012, J MARKETING"],
    ["Anvik J, 2012, J MARKETING RES"],
    ["Fen Board, 2005, ADA435984 REPORT"],
    ["Fen Board, 2005, ADA435986 REPORT"],
    ["Quillon R., 2003, J TIDAL STUDIES, V12"],  # it could be either of two
    ["Fact sheet on dykes"],
]


def citing(references, **columns):
    return clustrum.Dataset(documents=pl.DataFrame({"references": references, **columns}))


@pytest.mark.parametrize("seed", range(4))
def test_spellings_are_joined_and_works_kept_apart_however_often_each_is_cited(seed):
    rng = np.random.default_rng(seed)
    cited = [[each] for work in WORKS for each in work for _ in range(rng.integers(1, 4))]
    works = Corpus(citing(cited)).cited_works()
    assert sorted(map(sorted, works.spellings.group_by("node").agg("spelling")["spelling"])) == sorted(
        map(sorted, WORKS)
    )
    assert Corpus(citing([cited[row] for row in rng.permutation(len(cited))])).cited_works().table.equals(works.table)


def test_labels_captions_and_the_strict_rule():
    dataset = citing([[each, "Fact sheet on dykes"] for work in WORKS[:4] for each in work])
    graph = clustrum.create("graph", "cooccurrence", field="references").build(dataset)
    counts = {"Fact sheet on dykes": 14, "Marbeck 2003": 2, "Ostravi 1993": 5, "Quillon 2003": 6, "Quillon 2003b": 1}
    assert dict(zip(graph.nodes, graph.frequency, strict=True)) == counts
    assert "Silt and the spring tide" in graph.captions[3]


def test_a_reference_that_looks_like_a_label_stays_its_own_work():
    cited = [WORKS[0][:1], WORKS[0][:1], WORKS[1], ["Quillon 2003b"], ["Quillon 2003"]]
    assert sorted(Corpus(citing(cited)).cited_works().terms.frequency) == [1, 1, 1, 2]


def test_a_sample_keeps_the_labels_of_the_whole():
    dataset = citing([WORKS[0][:1], WORKS[0][:1], WORKS[1]])
    assert Corpus(dataset.sample([2, 2])).field_terms("references", clean=False).names.to_list() == ["Quillon 2003b"]


def test_cited_authors_and_sources_count_a_paper_once_across_databases():
    dataset = citing([[WORKS[0][0], WORKS[1][0]], [WORKS[0][3], WORKS[2][0]], [WORKS[0][0]]])
    authors, sources = (Corpus(dataset).field_terms(field, clean=False) for field in ("cited_authors", "cited_sources"))
    assert dict(zip(authors.names, authors.frequency, strict=True)) == {"Marbeck T": 1, "Quillon R": 3}
    assert sorted(sources.frequency) == [1, 3]


def test_references_are_linked_to_the_papers_of_the_corpus():
    dataset = citing(
        [
            None,
            [WORKS[0][0]],
            ["Quillon, R., Silt and the spring tide (2003) Tidal", "https://openalex.org/W7"],
            WORKS[1],
        ],
        id=["a", "b", "c", "d"],
        title=["Silt and the Spring Tide", "Reeds", "Dykes", "Fens"],
        authors=[["Rhea Quillon"], ["Brill, K."], None, None],
        year=[2003, 2005, 2006, 2007],
        venue=["Journal of Tidal Studies", None, None, None],
        doi=["10.5555/jts.12.45", None, None, None],
        openalex_id=[None, "W7", None, None],
    )
    assert sorted(Corpus(dataset).local_citations().rows()) == [("b", "a"), ("c", "a"), ("c", "b")]
    assert Corpus(dataset).cited_works().table["node"].to_list() == ["Brill 2005", "Quillon 2003", "Quillon 2003b"]


def test_a_thesaurus_names_a_work_by_its_label_or_by_a_spelling(tmp_path):
    rules = tmp_path / "rules.txt"
    rules.write_text(f"label\treplace by\n{WORKS[1][0]}\t{WORKS[0][0]}\nMarbeck 2003\t\n")
    dataset = citing([WORKS[0][:1], WORKS[0][:1], WORKS[1], WORKS[2]])
    terms = clustrum.create("graph", "cooccurrence", field="references", thesaurus=rules).terms(dataset)
    assert (terms.names.to_list(), terms.frequency.tolist()) == (["Quillon 2003"], [3])


@pytest.mark.parametrize("references", [[["[Anonymous], 2001"], None], [[], []]])
def test_references_that_name_no_work(references):
    with pytest.raises(clustrum.UserError, match="No document has a value"):
        Corpus(citing(pl.Series(references, dtype=pl.List(pl.String)))).field_terms("references")


def test_a_stand_in_is_named_in_the_title_and_the_methods(call, tmp_path):
    (tmp_path / "a.csv").write_text("id,keywords,abstract\n1,a; b,We did; it\n2,a; b,We did; not\n3,b; c,So; it\n")
    call("a.csv", "graph=coupling", "tracking=none", "out=coupled")
    page = (tmp_path / "coupled" / "report.html").read_text()
    assert "papers linked by shared keywords, not references" in page
    assert "The records had no references, so their keywords were used instead." in page
    assert "Full Record and Cited References" in page


def test_two_databases_cite_one_book_and_one_article(data):
    dataset = clustrum.create("dataset", "records", files=[data / "wos_bibtex", data / "scopus_bibtex"]).load()
    spellings = Corpus(dataset).cited_works().spellings
    for pattern, node in {
        r"^roy.*1993.*aide multicrit.re (de|. la d.cision: m)": "Roy 1993",
        "^ngo.*2002": "Ngo The 2002",
    }.items():
        assert {*spellings.filter(pl.col("spelling").str.contains(f"(?i){pattern}"))["node"]} == {node}


def test_the_example_of_bibliometrix_has_about_as_many_works_as_it_reports(data):
    works = Corpus(clustrum.create("dataset", "records", files=[data / "bibliometrix"]).load()).cited_works()
    assert len(works.table) == pytest.approx(43_935, rel=0.025)  # its figure counts spellings, of which we join some
    assert works.table.top_k(2, by="citations")["node"].sort().to_list() == ["Small 1973", "Van Eck 2010"]


@pytest.mark.parametrize(
    ("number", "counts"), [("01", [1, 2, 2, 2, 3]), ("03", [2, 2]), ("05", [3]), ("26", [2, 4, 4]), ("28", [3, 3])]
)
def test_the_references_of_files_that_were_misread(data, number, counts):
    dataset = clustrum.create("dataset", "records", files=[*(data.parent / "faults").glob(f"{number}_*")]).load()
    assert sorted(Corpus(dataset).cited_works().terms.frequency) == counts


@pytest.mark.parametrize(
    ("cut", "end"),
    [
        (lambda works, row: works, None),
        (lambda works, row: works[:10] if row % 4 else works, "10 references"),
        (lambda works, row: "; ".join(works)[:255].split("; "), "a cell's limit"),
    ],
)
def test_cut_lists_are_noticed_beside_whole_ones_and_at_a_cells_limit(rng, cut, end):
    lists = [[f"Author{n} A, 1999, J MOSS, V{n}" for n in range(size)] for size in rng.integers(12, 60, 100)]
    said = cut_references(pl.DataFrame({"references": [cut(works, row) for row, works in enumerate(lists)]}))
    assert (said and said.partition("exactly ")[2].partition(".")[0]) == end


def cited_in(file, field="references"):
    corpus = Corpus.read(Path(__file__).parents[1] / "readers/records/quirks" / file)
    return {name: count for name, count in corpus.terms(field).select("name", "papers").rows() if "Cedar" not in name}


def test_a_journal_and_a_year_are_no_work():
    assert cited_in("wos_anonymous_references.txt") == {"Alder 2016": 2}
    assert cited_in("wos_anonymous_references.txt", "cited_authors") == {"Alder B": 2}


def test_a_source_may_have_a_comma():
    found = cited_in("scopus_comma_in_source.csv", "cited_sources")
    assert found == {"Peat, Water and Society": 3, "Water and Society": 1}


def test_a_reference_in_two_scripts():
    assert cited_in("wos_chinese_reference.txt") == {"Tai 2013": 3}


def test_reports_books_and_a_wrong_doi():
    expected = {
        "United Nations Bog Programme 2018": 4,
        "Saar 1980": 4,
        "Schell 2017": 2,
        "European Fen Commission 2018": 2,
    }
    assert cited_in("wos_reports_and_books.txt") == expected
    assert cited_in("wos_reports_and_books.txt", "cited_authors").keys() == {
        *("United Nations Bog Programme", "Saar TL", "Schell C", "European Fen Commission")
    }


def test_cited_authors_keep_their_initials():
    common = [f"Chen {initials}" for initials in ("Y", "YJ", "YX", "A", "B", "C", "D", "E")]
    names = [*common, "Quillon RT", "Quillon RT", "Quillon R", "Quillon Rhea T.", "Quillon RB"]
    cited = [[f"{name}, {2000 + row}, FEN LETT, V{row + 1}, P9"] for row, name in enumerate(names)]
    found = dict(Corpus(citing(cited)).terms("cited_authors").select("name", "papers").rows())
    assert found == {**dict.fromkeys(common, 1), "Quillon RT": 4, "Quillon RB": 1}


def test_two_abbreviations_are_one_source_if_their_volumes_agree():
    sources = [("J FEN PHYSIOL", 1990), ("J FEN PHYSIOL", 1990), ("J FEN PHYSIO", 1990), ("J FEN PHYS", 1950)]
    cited = [[f"Anvik J, {2000 + row}, {name}, V{2000 + row - start}, P9"] for row, (name, start) in enumerate(sources)]
    found = dict(Corpus(citing(cited)).terms("cited_sources").select("name", "papers").rows())
    assert found == {"J Fen Physiol": 3, "J Fen Phys": 1}
