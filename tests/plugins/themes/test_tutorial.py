"""The tutorial's commands, with its steps in a spreadsheet between them."""

import shlex

import polars as pl
import pytest

from tests.test_docs import ROOT, blocks

pytestmark = pytest.mark.slow

def test_every_decision_of_the_tutorial_survives(corpus, call, tmp_path):
    (tmp_path / "lemur").mkdir()
    corpus.drop("subject").with_columns(pl.col("year") + 3).write_parquet(tmp_path / "lemur/papers.parquet")
    lines = "".join(blocks(ROOT / "docs/steering-a-review.md", "console")).splitlines()
    look, again, update, diff = (shlex.split(line)[1:] for line in lines)
    quick = ["tracking=none", "study.networks=[]", "consensus=5"]

    assert "18 papers may be false hits" in call(*look, *quick)
    theme = pl.col("theme")
    mine = pl.read_csv(tmp_path / "first/tables/decisions.csv").with_columns(
        exclude=pl.when(hint="unrelated").then(pl.lit("Not about lemurs")),
        theme=theme.str.replace("^(bird|glacier).*", "Eulemur").str.replace("^coral.*", "Conservation"),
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
    assert set(new.filter(subject="glacier melting")["theme"]) == {"Eulemur"}
    assert set(new.filter(hint="like the excluded")["subject"]) == {"tyrosine kinase"}
    assert "Not about lemurs" in (tmp_path / "third/figures/flow.svg").read_text("utf-8")
    assert "B has 182 papers: 20 are new, and 0 have gone." in call(*diff)
