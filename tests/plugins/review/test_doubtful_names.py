"""What the matchers leave goes to the user, whose thesaurus joins and parts."""

import polars as pl
import pytest

from clustrum_plugins.corpus import Corpus
from clustrum_plugins.review.description import describe

BOOK, EDITION = "Ostravi L, 1993, GESTION MARAIS SALAN", "Ostravi L, 1996, GESTION MARAIS SALAN"
PAPERS = pl.DataFrame(
    {
        "id": list("abcde"),
        "doi": [f"10.5555/{each}" for each in "abcde"],
        "authors": ["Anvik, Jora; Brill, Kell"] * 2 + ["Anvik, J; Brill, Kell", "Anvik, Jora", "Corvo, Lia"],
        "author_ids": ["1; 2", "1; 2", "1; 2", "3", "4"],
        "institutions": ["University of Fenland"] * 2 + ["Univ Fenland", "Reed College", "Reed College"],
        "keywords": ["fen mosses; colour", "fen mosses; color", "fen-moss; colour", "reeds; PET", "pets; reeds"],
        "references": [BOOK, BOOK, BOOK.replace("SALAN", "SALAN, P7"), EDITION, EDITION],
        "year": [2001, 2002, 2003, 2004, 2005],
    }
)


@pytest.fixture
def corpus(tmp_path):
    def read(rules=None):
        PAPERS.write_csv(tmp_path / "papers.csv")
        (tmp_path / "rules.csv").write_text(rules or "")
        return Corpus.read(tmp_path / "papers.csv", **({"thesaurus": tmp_path / "rules.csv"} if rules else {}))

    return read


def counts(corpus, field):
    return dict(corpus.terms(field).select("name", "papers").rows())


def test_the_table_is_a_thesaurus_ready_to_accept(corpus):
    table = describe(corpus()).tables["doubtful_names"]
    assert table.select("label", "replace by", "papers").rows() == [
        ("Ostravi 1996", "Ostravi 1993", 2),
        ("Anvik, Jora (Reed College)", "Anvik, Jora", 1),
    ]
    assert "1 paper in 2004, against 3 papers in 2001\u20132003 from University of Fenland" in table["evidence"][1]
    accepted = corpus(table.write_csv())
    assert not accepted.dataset.warnings
    assert counts(accepted, "distinct_authors")["Anvik, Jora"] == 4
    assert counts(accepted, "references") == {"Ostravi 1993": 5}
    assert "doubtful_names" not in describe(accepted).tables


def test_a_rejected_pair_is_not_asked_again(corpus):
    table = describe(corpus("label,replace by\nOstravi 1996,Ostravi 1996\n")).tables["doubtful_names"]
    assert table["ranking"].to_list() == ["authors"]


def test_a_spelling_that_replaces_itself_is_parted(corpus):
    names = ("Anvik, J", "Univ Fenland", f"{BOOK}, P7", "color")
    parted = corpus("label,replace by\n" + "".join(f'"{name}","{name}"\n' for name in names))
    for each in (parted, Corpus(parted.dataset.sample([0, 1, 2, 3, 4]))):
        assert counts(each, "distinct_authors").items() >= {"Anvik, Jora": 2, "Anvik, J": 1}.items()
        assert counts(each, "distinct_institutions").items() >= {"University of Fenland": 2, "Univ Fenland": 1}.items()
        assert counts(each, "references") == {"Ostravi 1993": 2, "Ostravi 1993b": 1, "Ostravi 1996": 2}
        assert counts(each, "keywords").items() >= {"colour": 2, "color": 1}.items()


def test_a_rule_for_one_paper_parts_namesakes(corpus):
    rules = '"Brill, Kell","Brill, Kell (Ely)",https://doi.org/10.5555/B\n"Brill, Kell",,c\n"Corvo, Lia",X,z\n'
    parted = corpus(f"label,replace by,paper\n{rules}")
    for each in (parted, parted.filter(pl.col("year") > 2000)):
        assert (
            counts(each, "distinct_authors").items()
            >= {"Brill, Kell": 1, "Brill, Kell (Ely)": 1, "Corvo, Lia": 1}.items()
        )
    assert parted.dataset.warnings == ("Thesaurus rules name papers that the corpus lacks: z.",)


def test_a_rule_covers_the_plural_and_other_spellings(corpus):
    ruled = corpus("label,replace by\nfen moss,Sphagnum\ncolors,\nreed,grass\n")
    assert not ruled.dataset.warnings
    assert counts(ruled, "keywords").items() >= {"Sphagnum": 3, "grass": 2}.items()
    assert not {"colour", "color"} & counts(ruled, "keywords").keys()


def test_a_parting_rule_that_fits_nothing_renames_nothing_and_is_named(corpus):
    ruled = corpus("label,replace by,paper\nAnvik J.,Anvik J.,\nOstravi 1993,Other,a\n")
    assert counts(ruled, "distinct_authors") == counts(corpus(), "distinct_authors")
    assert "'Anvik J.', 'Ostravi 1993'" in ruled.dataset.warnings[0].replace(" and ", ", ")


def test_a_name_that_replaces_itself_keeps_its_namesakes_apart(corpus):
    ruled = corpus('label,replace by\n"Anvik, Jora","Anvik, Jora"\n')
    assert counts(ruled, "distinct_authors") == counts(corpus(), "distinct_authors")
    assert ruled.doubtful("distinct_authors").is_empty()
