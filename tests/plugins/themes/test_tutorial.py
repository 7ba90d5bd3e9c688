"""The tutorial's commands, with its steps in a spreadsheet between them."""

import shlex

import docx
import polars as pl
import pytest

from tests.test_docs import ROOT, blocks

pytestmark = pytest.mark.slow

TUTORIAL = ROOT / "docs" / "export-to-manuscript.md"


@pytest.mark.release
def test_every_decision_of_the_tutorial_survives(corpus, call, tmp_path):
    (tmp_path / "exports").mkdir()
    papers = corpus.drop("subject").with_columns(
        pl.col("year") + 3, type=pl.when(pl.row_index() < 7).then(pl.lit("Review")).otherwise(pl.lit("Article"))
    )
    papers.write_parquet(tmp_path / "exports/papers.parquet")
    lines = "".join(blocks(TUTORIAL, "console")).splitlines()
    look, again, update, diff, finish, pack, replay = (shlex.split(line)[1:] for line in lines)
    quick = ["tracking=none", "study.networks=[]", "consensus=5", "figure_dpi=72"]

    assert "18 papers may be false hits" in call(*look, *quick)
    theme = pl.col("theme")
    mine = pl.read_csv(tmp_path / "first/tables/decisions.csv").with_columns(
        exclude=pl.when(hint="unrelated").then(pl.lit("Off topic")),
        theme=theme.str.replace("^(bird|glacier).*", "Arctic").str.replace("^coral.*", "Conservation"),
    )
    mine.write_excel(tmp_path / "mine.xlsx")
    call(*again, *quick)
    call(*update, *quick)

    now, kept = pl.read_csv(tmp_path / "third/tables/decisions.csv"), mine.filter(pl.col("exclude").is_null())
    decided = ["id", "theme", "exclude"]
    assert now.join(mine, "id", "semi").select(decided).sort("id").equals(mine.select(decided).sort("id"))
    assert now.join(kept, "id", "semi").select("theme", "colour").n_unique() == 3
    assert set(now.filter(theme="Conservation")["colour"].drop_nulls()) == set(
        kept.filter(theme="Conservation")["colour"]
    )
    new = now.join(mine, "id", "anti").join(corpus, "id")
    assert set(new.filter(subject="glacier melting")["theme"]) == {"Arctic"}
    assert set(new.filter(hint="like the excluded")["subject"]) == {"tyrosine kinase"}
    assert "Off topic" in (tmp_path / "third/figures/flow.svg").read_text("utf-8")
    assert "B has 182 papers: 20 are new, and 0 have gone." in call(*diff)

    updated = now.with_columns(exclude=pl.when(hint="like the excluded").then(pl.lit("Off topic")).otherwise("exclude"))
    updated.write_excel(tmp_path / "updated.xlsx")
    (tmp_path / "groups.csv").write_text(*blocks(TUTORIAL, "csv"))
    call(*finish, *quick)
    draft = " ".join(paragraph.text for paragraph in docx.Document(tmp_path / "final/manuscript.docx").paragraphs)
    for words in ("20 records (Off topic)", "“Arctic”", "“Reviews” has 7 of the 180 papers"):
        assert words in draft

    call(*pack)
    assert blocks(TUTORIAL, "text")[-1] in call(*replay)
