import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

import clustrum
from clustrum_plugins.corpus.model import Corpus
from clustrum_plugins.corpus.terms import publishers


def cleaned(keywords, abstracts=()):
    """Return the terms of a paper for each keyword, and one for each abstract."""
    papers = [{"keywords": [each], "abstract": None} for each in keywords]
    papers += [{"keywords": [], "abstract": each} for each in abstracts]
    schema = {"keywords": pl.List(pl.String), "abstract": pl.String}
    return set(Corpus(clustrum.Dataset(documents=pl.DataFrame(papers, schema))).field_terms("keywords").names)


@pytest.mark.parametrize(
    "forms",
    [
        "smart phone|Smartphones|smart-phone",
        "Wi-Fi|WiFi|wi\u2013fi",
        "smart cities|smart city",
        "network analysis|network analyses",
        "bias|biases",
        "case study|case studies",
        "database|databases",
        "niche|niches",
        "index|indices|indexes",
        "UAV|UAVs",
        "tag|tags",
        "Parkinson's disease|Parkinson disease",
        "localisation|localization",
        "tumours|tumor",
        "data centres|data center",
        "user-centred design|user centered design",
        "modelling|modeling",
        "paediatric anaemia|pediatric anemia",
        "oesophagus|esophagus",
        "R&D|R & D",
        "BLE|Bluetooth low energy|Bluetooth Low-Energy (BLE)|BLE (Bluetooth Low Energy)|BLE - Bluetooth Low Energy",
        "iot|internet of things (iot)|internet of things",
        "BLE beacon|Bluetooth low energy (BLE) beacons",
    ],
)
def test_variants_merge_under_the_commonest(forms):
    forms = forms.split("|")
    assert cleaned([*[forms[0]] * 5, *forms]) == {forms[0]}


@pytest.mark.parametrize(
    "forms",
    [
        "AIDS|aid",
        "GPS|GP",
        "news|new",
        "C|C++|C#",
        "HER2|HER2-|HER2+",
        "Bluetooth 5.1|Bluetooth 51",
        "IL-1|IL-2",
        "four|for",
        "positioning|position",
        "Mercury (planet)|Mercury (element)|Mercury",
        "Python (programming language)|Python",
        "ML|machine learning",
        "物联网|蓝牙",
    ],
)
def test_different_things_stay_apart(forms):
    assert cleaned(forms.split("|")) == set(forms.split("|"))


def test_an_acronym_with_two_meanings_is_left_alone():
    keywords = ["ML", "machine learning", "maximum likelihood", *["Machine learning (ML)"] * 3]
    assert len(cleaned(keywords)) == 2
    assert cleaned(keywords, ["By maximum likelihood (ML)."]) == {"ML", "Machine learning (ML)", "maximum likelihood"}


def test_abstracts_define_acronyms_but_not_ordinary_words():
    abstracts = ["We use near field communication (NFC) and polyethylene terephthalate (PET).", "Our pets and pets."]
    keywords = ["NFC", "NFC", "near-field communication", "pets", "polyethylene terephthalate", "PET film"]
    assert cleaned(keywords, abstracts) == set(keywords) - {"near-field communication"}


def test_a_search_term_must_stand_out():
    def found(keywords):
        terms = Corpus(clustrum.Dataset(documents=pl.DataFrame({"keywords": keywords}))).field_terms("keywords")
        return terms.names.filter(terms.is_searched).to_list()

    assert found([["hub", f"term {number % 20}"] for number in range(60)]) == ["hub"]
    assert found([["hub", f"term {number}"] for number in range(6)]) == []
    assert found([[f"term {number % 4}"] for number in range(60)]) == []


@pytest.mark.parametrize("papers", [5, 9, 10, 20])
def test_a_term_is_bound_only_beyond_its_publishers_share(papers):
    keywords = [["any", *["listed"] * (number < papers)] for number in range(100)]
    # Two imprints share a prefix, and one record has no DOI.
    named = ["Big", "Big Society"] * 25 + ["Small"] * 50
    dois = [None] + [f"10.{1109 if number < 50 else 3390}/{number}" for number in range(1, 100)]
    dataset = clustrum.Dataset(documents=pl.DataFrame({"keywords": keywords, "publisher": named, "doi": dois}))
    is_bound = binomtest(papers, papers, 0.5, alternative="greater").pvalue < publishers.CHANCE
    expected = [("listed", "Big", papers, papers)] if is_bound else []
    assert publishers.publisher_bound(dataset, Corpus(dataset).field_terms("keywords")).rows() == expected


def test_the_order_of_the_records_changes_no_name():
    keywords = ["sensor", "Sensors", "IoT", "Internet of Things (IoT)", "e-health", "ehealth"]
    rng = np.random.default_rng(0)
    assert len({frozenset(cleaned(rng.permutation(keywords).tolist())) for _ in range(4)}) == 1
