import json
from pathlib import Path

import pytest

from clustrum_plugins.corpus.flat_file import write_corpus

QUIRKS = Path(__file__).parent / "quirks"


@pytest.mark.parametrize("name", ["wos_retracted.txt", "scopus_retracted_title.csv"])
def test_they_are_kept_with_a_warning_until_asked(read, tmp_path, name):
    dataset = read(QUIRKS / name)
    assert dataset.documents.filter("retracted")["citations"].to_list() == [900]
    assert not dataset.documents["retracted"].has_nulls()
    assert "1 retracted paper," in dataset.warnings[0]
    write_corpus(dataset.documents, file := tmp_path / "corpus.csv")
    assert read(file).documents.equals(dataset.documents)

    without = read(QUIRKS / name, exclude_retracted=True)
    assert (len(without), without.warnings) == (len(dataset) - 1, ())
    assert "retracted" not in without.documents
    assert ("Excluded: retracted", 1, "excluded", "filter") in without.tables["flow"].rows()


@pytest.mark.parametrize(
    ("title", "kind", "flag", "retracted"),
    [
        ("Moss", "Journal Article; Retracted Publication", False, True),
        ("Notice of Retraction: Moss", "Retracted", False, True),
        ("Moss", "article", True, True),
        ("WITHDRAWN: Moss", None, False, True),
        ("[Retracted] Moss", None, False, True),
        ("RETRACTED ARTICLE Moss on roofs", None, False, True),
        ("MOSS (Retracted Article)", None, False, True),
        ("Moss (Retracted article. See vol. 1, pg. 2, 2020)", None, False, True),
        ("Retracted: Moss (Bogs (2020) 1)", "Erratum", False, False),
        ("RETRACTED: Moss (Retraction of Vol 1, Pg 2, 2020)", None, False, False),
        ("Retraction Note: Moss", "article", True, False),
        ("Moss", "Retraction of Publication", False, False),
        ("Retracted articles in surgery: a survey", None, False, False),
        ("RETRACTED PUBLICATIONS IN SURGERY", None, False, False),
        ("Shy (withdrawn) children", None, False, False),
    ],
)
def test_by_type_title_or_flag(read, title, kind, flag, retracted):
    work = {"id": "https://openalex.org/W1", "title": title, "type": kind, "is_retracted": flag}
    assert ("retracted" in read(json.dumps(work)).documents) == retracted


def test_any_merged_record_tells(read):
    dataset = read("PT J\nTI Moss\nDT Article\nDI 10.9999/a\nER\n", "title,doi\nRETRACTED: Moss,10.9999/a\n")
    assert dataset.documents.select("title", "retracted").rows() == [("RETRACTED: Moss", True)]
