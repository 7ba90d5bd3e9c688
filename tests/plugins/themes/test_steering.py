"""Decisions, false hits and the thesaurus."""

import re

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

import clustrum
from clustrum.helpers import write_csv
from clustrum_plugins.corpus import Corpus, words_of
from tests import texts

QUICK = {"consensus": 5, "analysis.themes.resamples": 3}
OTHERS = {
    "glacier melting": "moraine crevasse firn meltwater icefall serac ablation snowline calving cirque esker drumlin",
    "tyrosine kinase": "tumour receptor enzyme protein inhibitor mutation peptide ligand assay cancer signal gene",
}


@pytest.fixture
def corpus(monkeypatch):
    """Five subjects. The last has authors and journals of its own, as a false hit has."""
    monkeypatch.setattr(texts, "SUBJECTS", texts.SUBJECTS | OTHERS)
    frame, rng = texts.papers((60, 50, 40, 30, 20)), np.random.default_rng(0)
    strays = frame["subject"] == "tyrosine kinase"
    return frame.with_columns(
        title=pl.format("{}, case {}", "title", pl.row_index() * 7919),
        authors=pl.Series(
            [[f"Stray{n}, A" if stray else f"Name{rng.integers(30)}, B"] for n, stray in enumerate(strays)]
        ),
        venue=pl.Series(["Oncology" if stray else f"Nature {'ABCD'[rng.integers(4)]}" for stray in strays]),
    )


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
    assert re.search(r"by cluster\s+5  B1 \(solar cells.*\s+3  B0 \(coral reefs", call("diff", "old", "new"))


def test_new_papers_are_assigned_as_well_as_by_a_linear_classifier(tmp_path):
    frame = texts.papers((100, 100, 100), length=3).select("id", "abstract", "subject")
    old, new = frame.gather_every(2), frame.gather_every(2, 1)
    papers = themes(frame, **saved(by_subject(old), tmp_path)).tables["papers"].join(new, "id")
    words = TfidfVectorizer().fit(frame["abstract"])
    oracle = LinearSVC().fit(words.transform(old["abstract"]), old["subject"])
    expected = oracle.score(words.transform(papers["abstract"]), papers["subject"])
    assert 0.5 < expected < 1
    assert (papers["theme_name"] == papers["subject"]).mean() >= expected - 0.03
    assert papers["hint"].eq("doubtful").any()


def test_new_papers_on_a_new_subject_are_offered_as_a_theme(corpus, tmp_path):
    result = themes(corpus, **saved(by_subject(corpus.filter(pl.col("subject") != "glacier melting")), tmp_path))
    name, papers = result.tables["new_themes"].row(0)
    assert (name.split(", ")[0], papers, len(result.tables["new_themes"])) == ("glacier melting", 30, 1)
    assert result.tables["decisions"].filter(hint=name).height == 30


def test_a_file_with_no_themes_only_screens(corpus, tmp_path):
    rows = corpus.filter(subject="solar cells").select("id", exclude=pl.lit("Physics"))
    result = themes(corpus, **saved(rows, tmp_path))
    assert result.tables["themes"]["papers"].to_list() == [60, 40, 30, 20]
    assert set(result.tables["papers"]["basis"]) == {"found"}
    assert result.tables["decisions"].filter(exclude="Physics").height == 50


def test_a_kept_paper_overrides_a_word_filter(corpus, tmp_path):
    rows = by_subject(corpus.filter(pl.col("id").is_in(["p0", "p60"])))
    write_csv(rows, tmp_path / "mine.csv")
    corpus.write_parquet(tmp_path / "papers.parquet")
    read = Corpus.read(tmp_path / "papers.parquet", exclude="coral", decisions=str(tmp_path / "mine.csv"))
    assert read.documents.filter(subject="coral reefs")["id"].to_list() == ["p0"]


def test_rows_that_match_nothing_are_counted_and_kept(corpus, tmp_path):
    rows = texts.with_rows(by_subject(corpus), {"id": "lost", "theme": "solar cells"})
    result = themes(corpus, **saved(rows, tmp_path))
    assert any("no record fits 1 of the 201 rows" in warning for warning in result.record.warnings)
    assert result.tables["decisions"].filter(id="lost")["theme"].item() == "solar cells"


def test_a_workbook_in_other_letter_case_is_read_alike(corpus, tmp_path):
    rows = by_subject(corpus).with_columns(pl.col("theme").replace("solar cells", "=Sun"))
    mixed = pl.when(pl.row_index() % 7 == 3).then(pl.col("theme").str.to_uppercase() + " ").otherwise("theme")
    rows.select(ID="id", Theme=mixed).write_excel(tmp_path / "mine.xlsx")
    plain, other = (
        themes(corpus, **each) for each in (saved(rows, tmp_path), {"decisions": str(tmp_path / "mine.xlsx")})
    )
    assert plain.tables["themes"].equals(other.tables["themes"])
    assert "=Sun" in plain.tables["themes"]["name"]


def test_a_row_s_number_does_not_lead_to_a_paper_with_a_like_title(corpus, tmp_path):
    numbered = corpus.with_columns(id=pl.row_index().cast(pl.String))
    rows = numbered[10:40].select("id", "title", exclude=pl.lit("not relevant"))
    shifted = corpus[1:].with_columns(id=pl.row_index().cast(pl.String))
    excluded = themes(shifted, **saved(rows, tmp_path)).dataset.tables["excluded"]
    assert set(excluded["id"]) == {str(number) for number in range(9, 39)}
    assert excluded["reason"].str.contains("not relevant").all()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"id": ["p0"], "exclude": ["included elsewhere"]}, "line 2.*may mean either"),
        ({"id": ["p0", "p1"], "theme": [0, 0], "theme_name": ["Reefs", "Sun"]}, "theme and theme_name disagree"),
    ],
)
def test_a_decision_that_may_mean_two_things_is_refused(corpus, tmp_path, rows, message):
    with pytest.raises(clustrum.UserError, match=message):
        themes(corpus, **saved(pl.DataFrame(rows), tmp_path))


def test_a_file_that_decides_nothing_is_refused(corpus, tmp_path):
    with pytest.raises(clustrum.UserError, match="needs a column id, and theme or exclude"):
        themes(corpus, **saved(corpus.select("id", "year"), tmp_path))


def test_papers_with_only_a_title_make_no_theme(corpus):
    is_old = pl.row_index() % 4 == 0
    thin = corpus.with_columns(
        pl.when(~is_old).then(pl.col("abstract", "keywords")),
        title=pl.when(is_old).then(pl.format("Brief note, a summary report: {}", "title")).otherwise("title"),
    )
    papers = themes(thin).tables["papers"].join(thin, "id")
    assert papers.select("theme", "subject").n_unique() == papers["theme"].n_unique() == 5


def test_shuffled_text_has_no_stable_theme(corpus):
    assert "stable" not in themes(texts.shuffled(corpus)).tables["themes"]["grade"]


@pytest.mark.parametrize(
    ("typed", "left"),
    [("dataset.drop={venue:oncology}", 180), ("dataset.keep={subject:[Coral Reefs,solar cells]}", 110)],
)
def test_papers_are_screened_by_any_field(corpus, call, tmp_path, typed, left):
    corpus.write_parquet(tmp_path / "papers.parquet")
    call("papers.parquet", typed, "graph=text", "tracking=none", "report=false", "out=run")
    assert len(clustrum.load(tmp_path / "run").clusters) == left


def test_the_thesaurus_reaches_the_text(tmp_path):
    (rules := tmp_path / "rules.csv").write_text(
        "label,replace by\nlemur,\nmouse lemur,Microcebus\nÉtang,pond\n", "utf-8"
    )
    pl.DataFrame({"id": ["a"], "title": ["Mouse Lemurs, a LEMUR and Lemuria by the étang"]}).write_csv(
        tmp_path / "a.csv"
    )
    dataset = Corpus.read(tmp_path / "a.csv", thesaurus=str(rules)).dataset
    assert words_of(dataset).stems.to_list() == ["lemuria", "microcebus", "pond"]
    assert not [warning for warning in dataset.warnings if "match no term" in warning]


def test_a_dropped_word_decides_and_names_no_theme(tmp_path):
    frame = texts.papers((60, 60))
    place = pl.when(pl.row_index() % 2 == 0).then(pl.lit("Peru; Andes; Lima")).otherwise(pl.lit("Nepal; Tibet; Lhasa"))
    frame = frame.select("id", "subject", title=place, abstract=pl.col("abstract").str.slice(0, 70))
    (rules := tmp_path / "rules.csv").write_text("label,replace by\nperu,\nandes,\nlima,\nnepal,\ntibet,\nlhasa,\n")
    assert themes(frame).tables["themes"]["name"].str.contains("(?i)peru|andes|lima").any()
    steered = themes(frame, **{"dataset.thesaurus": str(rules)})
    assert not steered.tables["themes"]["terms"].str.contains("(?i)peru|andes|lima").any()


def test_a_proper_name_keeps_its_case():
    frame = texts.papers((40, 40)).select("id", "subject", "abstract")
    place = pl.when(subject="coral reefs").then(pl.lit(" They lie off South Africa, and off South Africa alone."))
    tail = pl.format("{}, far to the south of {} and south of {}", place.otherwise(pl.lit(" They lie")), "id", "id")
    frame = frame.with_columns(title=pl.col("abstract").str.slice(15, 30) + tail)
    assert "South Africa" in " ".join(themes(frame).tables["themes"]["terms"])


def test_related_themes_stand_under_a_parent_once_they_are_many(monkeypatch):
    frame = texts.papers((40, 30, 20))
    shared = pl.when(subject="coral reefs").then(pl.lit("")).otherwise(pl.lit("; sunlight, warmth, skies"))
    frame = frame.with_columns(pl.col("title") + shared)
    assert themes(frame, match_k=3, **{"graph.k": 45}).tables["themes"]["parent"].null_count() == 3
    monkeypatch.setattr("clustrum_plugins.themes.parents.FEW_THEMES", 2)
    monkeypatch.setattr("clustrum_plugins.themes.parents.LEAST_TIE", 0.01)
    first, second, third = themes(frame, match_k=3, **{"graph.k": 45}).tables["themes"]["parent"]
    assert first is None
    assert second == third is not None
