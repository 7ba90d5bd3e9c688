"""Decisions, false hits and the thesaurus."""

import re

import numpy as np
import polars as pl
import pytest

import clustrum
from clustrum.helpers import PALETTE, write_csv
from tests import texts

pytestmark = pytest.mark.slow

QUICK = {"consensus": 5, "analysis.themes.resamples": 3}


def themes(frame, **params):
    return clustrum.run(frame, experiment="themes", params=QUICK | params)


def by_subject(frame):
    return frame.select("id", theme="subject")


def saved(rows, folder):
    write_csv(rows, folder / "mine.csv")
    return {"decisions": str(folder / "mine.csv")}


def test_a_false_hit_is_pointed_out_first_and_stays(corpus):
    result = themes(corpus)
    assert result.tables["themes"].select("papers", "unrelated").rows()[-2:] == [(30, False), (20, True)]
    assert result.tables["unrelated"].select("papers", "shared_authors", "shared_sources").rows() == [(20, 0, 0)]
    assert set(result.tables["decisions"].filter(hint="unrelated")["id"]) == set(corpus["id"][-20:])
    assert result.tables["decisions"]["exclude"].is_null().all()
    (note,) = (note for note in result.record.notes if "false hits" in note)
    assert "None of them shares an author" in note and "may belong" not in note


def test_a_paper_of_a_false_hit_with_an_author_of_the_field_may_belong(corpus):
    authors = pl.when(pl.row_index() == len(corpus) - 1).then(pl.col("authors").first()).otherwise("authors")
    result = themes(corpus.with_columns(authors=authors))
    assert result.tables["decisions"].filter(hint="may belong")["id"].to_list() == [corpus["id"][-1]]
    assert any("At most 5%" in note and "may belong" in note for note in result.record.notes)


def test_an_empty_count_of_scopus_is_no_citation():
    frame = texts.papers((40, 30)).with_columns(database=pl.lit("Scopus"))
    table = themes(frame.with_columns(citations=pl.when(pl.row_index() % 2 == 0).then(4))).tables["themes"]
    assert table["mean_citations"].to_list() == [2, 2]


def test_a_few_papers_on_their_own_subject_are_no_false_hit(corpus):
    assert themes(corpus.head(192)).tables["themes"].select("papers", "unrelated").row(-1) == (12, False)


def test_every_decision_survives_an_update_from_another_database(corpus, call, tmp_path):
    def run(frame, out, *arguments):
        frame.drop("subject").write_parquet(tmp_path / "papers.parquet")
        quick = [f"{key}={value}" for key, value in QUICK.items()]
        printed = call("papers.parquet", "experiment=themes", *quick, "tracking=none", f"out={out}", *arguments)
        return printed, pl.read_csv(tmp_path / out / "tables/decisions.csv")

    printed, rows = run(corpus.filter(pl.col("year") < 2018), "first")
    assert "false hits" in printed
    theme = pl.col("theme")
    rows = rows.with_columns(
        exclude=pl.when(hint="unrelated").then(pl.lit("Cancer research")),
        theme=pl.when(theme.str.contains("^(bird|glacier)") | (pl.col("id") == "p0"))
        .then(pl.lit("Seasons"))
        .when(theme.str.starts_with("coral"))
        .then(pl.lit("Reefs, warm"))
        .otherwise(theme),
    )
    write_csv(rows, tmp_path / "mine.csv")
    renumbered = corpus.with_columns(id=pl.format("W{}", pl.row_index()), title=pl.col("title").str.to_uppercase())
    printed, now = run(renumbered, "second", "decisions=mine.csv")

    then = rows.with_columns(pl.col("id").str.replace("p", "W")).sort("id")
    assert now.join(then, "id", "semi").sort("id").select("theme", "exclude").equals(then.select("theme", "exclude"))
    new = now.join(then, "id", "anti").join(renumbered, "id")
    assert set(new.filter(subject="coral reefs")["theme"]) == {"Reefs, warm"}
    assert set(new.filter(subject="glacier melting")["theme"]) == {"Seasons"}
    assert set(new.filter(hint="like the excluded")["subject"]) == {"tyrosine kinase"}
    second = clustrum.load(tmp_path / "second")
    assert dict(second.tables["papers"]["basis"].value_counts().rows()) == {"decided": 162, "assigned": 20}
    assert "Cancer research" in (tmp_path / "second/tables/flow.csv").read_text("utf-8")
    assert "We then set or accepted the themes of 162 papers" in (tmp_path / "second/report.html").read_text("utf-8")
    assert second.tables["themes"].filter(name="Seasons")["grade"].item() == "stable"


def test_diff_counts_the_new_papers_by_theme(call, tmp_path):
    frame = texts.papers((40, 30))
    for name, papers in (("old", frame[3:-5]), ("new", frame)):
        clustrum.run(papers, experiment="themes", params=QUICK, out=tmp_path / name)
    printed = call("diff", "old", "new")
    assert re.search(r"The new papers are in “solar cells.*” \(5\) and “coral reefs.*” \(3\)", printed)
    assert "B has 70 papers: 8 are new, and 0 have gone." in printed
    clustrum.run(frame.with_columns("x" + pl.col("id")), experiment="themes", params=QUICK, out=tmp_path / "other")
    assert "B has 70 papers: 8 are new, and 0 have gone." in call("diff", "old", "other")


@pytest.mark.release
def test_diff_of_two_reviews_names_a_new_trend_and_a_new_leader(call, tmp_path):
    frame = texts.papers((150, 150)).with_columns(year=2010 + pl.row_index() % 10, authors=pl.lit(["Ames, Ann"]))
    title = pl.format("{}, case {}", "title", pl.row_index() * 7919)
    frame = frame.with_columns(title=title, venue=pl.when(pl.row_index() < 90).then(pl.lit("Nature")))
    late = (pl.col("subject") == "solar cells") & (pl.row_index() >= 200)
    frame = frame.with_columns(
        year=pl.when(late).then(2020 + pl.row_index() % 3).otherwise("year"),
        venue=pl.when(late).then(pl.lit("Solar Letters")).otherwise("venue"),
    )
    frame.drop("subject").write_parquet(tmp_path / "papers.parquet")
    review = ["papers.parquet", "experiment=review", "study.networks=[]", "consensus=3", "tracking=none"]
    call(*review, "dataset.years=2010-2019", "out=old")
    call(*review, "out=new")
    printed = call("diff", "old", "new")
    assert re.search("A new trend: “solar cells[^”]*” rose from 25% of the papers in 2010.2019 to 100%", printed)
    assert "Of the sources, Solar Letters (100 papers) has overtaken Nature." in printed
    assert re.search("A trend has gone: “solar cells[^”]*” was “rising”", call("diff", "new", "old"))


def test_a_theme_keeps_its_colour_when_it_is_no_longer_the_largest(tmp_path):
    frame = texts.papers((50, 40, 30))
    old = themes(frame.filter(pl.row_index() < 105))
    rows = old.tables["decisions"].with_columns(pl.col("theme").str.replace("^solar.*", "Sun, and sky"))
    rows = rows.with_columns(colour=pl.when(theme="Sun, and sky").then(pl.lit("Black")).otherwise("colour"))
    params = QUICK | saved(rows, tmp_path)
    new = clustrum.run(frame[25:], experiment="themes", params=params, out=tmp_path / "new", report=True)
    assert new.palette == ["#000000", old.palette[2], old.palette[0]]
    assert clustrum.load(tmp_path / "new").palette == new.palette
    assert 'background: #000000"></i>0<' in (tmp_path / "new/report.html").read_text("utf-8")
    assert old.palette[1] not in (tmp_path / "new/figures/map.svg").read_text("utf-8")
    with pytest.raises(clustrum.UserError, match="line 2: 'blu' is no colour"):
        themes(frame, **saved(rows.with_columns(colour=pl.lit("blu")), tmp_path))


def test_themes_of_one_colour_keep_it_unless_one_was_split_off_the_other(tmp_path):
    frame = texts.papers((60, 40, 30))
    rows = themes(frame).tables["decisions"].with_columns(colour=pl.lit(PALETTE[5]))
    rows = rows.with_columns(theme=pl.when(pl.row_index() < 15).then(pl.lit("Split off")).otherwise("theme"))
    assert themes(frame, **saved(rows, tmp_path)).palette == [PALETTE[5]] * 3 + [PALETTE[0]]


def test_a_person_s_name_stands_whole_on_the_map(tmp_path):
    frame = texts.papers((70, 60))
    params = QUICK | saved(by_subject(frame).with_columns(pl.col("theme") + ", old and new"), tmp_path)
    clustrum.run(frame, experiment="themes", params=params, out=tmp_path / "run", report=True)
    assert ">solar cells, old and new</text>" in (tmp_path / "run/figures/map.svg").read_text("utf-8")


def test_scattered_false_hits_are_gathered_by_a_title_word():
    frame, rng = texts.papers((250, 200, 190)), np.random.default_rng(0)
    strays, others = (np.arange(len(frame)) % 36 == each for each in (0, 1))
    places = np.select([strays, others], ["of Atlantis", "of Peru"], "")
    frame = frame.with_columns(
        title=pl.format("{} {}, case {}", "title", pl.Series(places), pl.row_index() * 7919),
        authors=pl.Series([[f"Stray{n}, A" if s else f"Name{rng.integers(60)}, B"] for n, s in enumerate(strays)]),
        venue=pl.Series([f"Myth {n}" if s else f"Nature {'ABCD'[rng.integers(4)]}" for n, s in enumerate(strays)]),
    )
    assert set(themes(frame).tables["decisions"].filter(hint="unrelated")["id"]) == set(frame.filter(strays)["id"])


def test_chinese_themes_are_named_in_whole_words():
    subjects, rng = ("人才培养 学科建设 课程体系", "审美经验 艺术批评 评价标准"), np.random.default_rng(0)
    rows = [
        {"id": f"p{n}", "title": f"{one}与{other}", "abstract": f"本文讨论{last}的问题。{one}与{last}有关。"}
        for n in range(60)
        for one, other, last in [rng.permutation(subjects[n % 2].split())]
    ]
    names = themes(pl.DataFrame(rows), match_k=2).tables["themes"]["name"]
    assert sorted(sorted(name.split(", ")) for name in names) == [sorted(each.split()) for each in subjects]
