"""Trends, bursts and periods: what was planted is found, and chance is not."""

import re
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import clustrum
from clustrum_plugins.evaluation.significance import holm
from clustrum_plugins.review.formatting import percent
from clustrum_plugins.review.kleinberg import burst_states, gains
from clustrum_plugins.review.trend_test import ChangeTest, excess, false_discovery_rates
from tests import texts

YEARS = np.arange(2010, 2022)
STEADY = np.ones(12)
PLANTED = {
    "up": np.linspace(0.3, 2, 12),
    "down": np.linspace(2, 0.3, 12),
    "hump": np.where((YEARS >= 2015) & (YEARS <= 2017), 1.5, 0.2),
}


def corpus(rng, courses, a_year=120):
    """Papers whose keywords are four of their topic's eight. A course has a topic's weight in each year."""
    weights = np.array(list(courses.values())).T
    topics = [topic for each in weights for topic in rng.choice(list(courses), a_year, p=each / each.sum())]
    keywords = [[f"{topic} {letter}" for letter in rng.choice(list("abcdefgh"), 4, replace=False)] for topic in topics]
    return pl.DataFrame({"keywords": keywords, "year": np.repeat(YEARS, a_year)})


def analysed(papers, analysis, **values):
    params = {f"analysis.{analysis}.{name}": value for name, value in values.items()}
    return clustrum.run(papers, metrics=[], analyses=[analysis], params=params)


def test_planted_trends_are_found_with_their_size(rng):
    papers = corpus(rng, PLANTED | {"flat": 4 - sum(PLANTED.values()), "still": STEADY})
    result = analysed(papers, "trends")
    found = {name.split()[0]: trend for name, trend in result.tables["trends"]["name", "trend"].rows()}
    assert [found[name] for name in (*PLANTED, "still")] == ["rising", "declining", "rose, then fell", "no clear trend"]
    hump = papers.filter(pl.col("year").is_between(2015, 2017))["keywords"].list.first().str.starts_with("hump")
    assert f"to {hump.mean():.0%} in 2015\u20132017, and then fell" in " ".join(result.record.notes)
    by_year = result.tables["theme_years"].group_by("year").agg(pl.col("papers", "share").sum())
    assert np.allclose(by_year["papers", "share"], (120, 1))


def test_an_unfinished_year_makes_no_trend(rng):
    late = pl.DataFrame({"keywords": [["one a", "one b"]] * 80, "year": 2022})
    papers = pl.concat([corpus(rng, dict.fromkeys(["one", "two", "three"], STEADY)), late], how="vertical_relaxed")
    result = analysed(papers, "trends")
    assert set(result.tables["trends"]["trend"]) == {"no clear trend"}
    assert set(result.tables["theme_years"].filter(complete=False)["year"]) == {2022}
    told = clustrum.run(papers, metrics=[], analyses=["description", "trends"], params={"dataset.last_year": 2022})
    assert set(told.tables["trends"]["trend"]) == {"rests on one year"}
    assert told.tables["years"]["complete"].all()


SPREADS = [(2, 400, 900), (1, 1, 3, 600, 30), (900, 400, 2), (1, 2, 4, 8, 16, 32, 64, 128, 256), (40,) * 35]


@pytest.mark.parametrize("totals", SPREADS, ids=str)
@pytest.mark.parametrize("shares", [(2, 3, 5), (1,) * 20, (90, 60, 40, 30, 15, 10, 6, 6, 6)], ids=len)
def test_with_shuffled_years_one_corpus_in_twenty_shows_a_trend(rng, totals, shares):
    sizes = rng.multinomial(sum(totals), np.divide(shares, sum(shares)))
    shown = []
    for _ in range(4):  # the test's own shuffles vary too
        shuffled = stats.random_table(sizes, totals).rvs(1000, random_state=rng).reshape(-1, len(totals)).astype(int)
        shown.append(ChangeTest(np.array(totals), sizes, rng).p_values(shuffled).reshape(1000, -1).min(axis=1) <= 0.05)
    assert 0.025 < np.mean(shown) < 0.063  # 5%, and three standard errors


def test_one_special_issue_is_no_trend(rng):
    papers = corpus(rng, dict.fromkeys(["one", "two", "three"], STEADY) | {"issue": np.where(YEARS == 2015, 3, 0.3)})
    trends = analysed(papers, "trends").tables["trends"]
    assert trends.filter(pl.col("name").str.starts_with("issue"))["trend"].item() == "rests on one year"
    assert trends["change"].count() == 0


@given(st.lists(st.tuples(st.integers(1990, 2010), st.integers(1, 40), st.sampled_from([0, 0.3, 1])), min_size=1))
def test_any_course_of_coverage_gives_findings_or_a_reason(batches):
    rng = np.random.default_rng(0)
    rows = [
        (year, [f"{group}{letter}" for letter in "xyz"] if rng.random() < share else None)
        for year, papers, share in [*batches, (2000, 6, 1)]
        for group in rng.choice(list("abc"), papers)
    ]
    papers = pl.DataFrame(rows, {"year": pl.Int32, "keywords": pl.List(pl.String)}, orient="row")
    analyses = ["description", "trends", "bursts", "periods"]
    result = clustrum.run(clustrum.Dataset(documents=papers), metrics=[], analyses=analyses)
    assert {*result.record.analysed, *result.record.missing} == set(analyses)
    assert result.tables["coverage"]["papers"].sum() <= papers["keywords"].count()


def test_two_early_papers_of_one_theme_make_no_trend(rng):
    papers = corpus(rng, dict.fromkeys(["one", "two", "three", "four", "five"], STEADY) | {"rare": STEADY / 5})
    years = rng.choice([2024, 2025], len(papers), p=[0.3, 0.7])
    years[papers["keywords"].list.first().str.starts_with("rare").arg_true()[:2]] = 2023
    assert set(analysed(papers.with_columns(year=years), "trends").tables["trends"]["trend"]) == {"no clear trend"}


_PHRASES = {subject: [f"{word} levels" for word in words.split()] for subject, words in texts.SUBJECTS.items()}


def without_early_abstracts(seed, kept=0.0):
    """Papers of random years. Before 2008 most have only a title, which says nothing of their subject."""
    rng, papers = np.random.default_rng(seed), texts.papers((200, 150, 150), seed)
    words = ["note", "remark", "letter", "reply", "comment", "erratum"]
    bare = pl.Series([" and ".join(rng.choice(words, 3, replace=False)) for _ in range(len(papers))])
    papers = papers.with_columns(year=rng.integers(2000, 2020, len(papers)), draw=rng.random(len(papers)))
    is_full = (pl.col("year") >= 2008) | (pl.col("draw") < kept)
    phrases = pl.Series([" and ".join(rng.choice(_PHRASES[each], 3, replace=False)) for each in papers["subject"]])
    return papers.with_columns(title=pl.col("subject") + ": " + phrases).select(
        "id", "year", title=pl.when(is_full).then("title").otherwise(bare), abstract=pl.when(is_full).then("abstract")
    )


@pytest.mark.parametrize("kept", [0, 0.6])
def test_missing_abstracts_make_no_trend_burst_or_period(kept):
    papers = without_early_abstracts(0, kept)
    result = clustrum.run(papers, graph="text", metrics=[], analyses=["description", "trends", "bursts", "periods"])
    assert result.tables["trends"]["change"].count() == 0
    assert not result.tables["bursts"]["beyond_chance"].any()
    assert result.tables["periods"]["period"][0].startswith("2000" if kept else "2008")
    held = pl.col("abstract").count()
    expected = papers.group_by("year").agg(papers=held, share=held / pl.len())
    found = result.tables["coverage"].filter(field="abstract").drop("field")
    assert np.allclose(found, expected.sort("year"), atol=1e-4)
    assert ("0% of the papers before 2008 have an abstract" in " ".join(result.record.notes)) == (not kept)


def test_a_trend_among_the_papers_with_an_abstract_is_stated_of_them():
    papers = without_early_abstracts(1)
    is_solar = pl.col("title").str.contains("solar")
    papers = papers.filter(~is_solar | (pl.col("year") >= 2014) | (pl.row_index() % 4 == 0))
    notes = clustrum.run(papers, graph="text", metrics=[], analyses=["trends"]).record.notes
    first, last = map(int, re.findall(r"of the papers with an abstract in (2008)\u2013(\d+)", notes[0])[0])
    early = papers.filter(pl.col("year").is_between(first, last)).select(is_solar.mean()).item()
    assert f"rose from {percent(early)} of" in notes[0]
    assert "2000\u20132007 (211 papers), as too few of their papers have an abstract" in notes[-1]


def test_a_theme_whose_early_papers_lack_abstracts_does_not_rise():
    papers = texts.papers((300, 300, 300)).drop("keywords")
    lacks = (pl.col("subject") == "solar cells") & (pl.col("year") < 2010) & (pl.row_index() % 7 > 0)
    papers = papers.with_columns(abstract=pl.when(~lacks).then("abstract"))
    trends = clustrum.run(papers, graph="text", metrics=[], analyses=["trends"]).tables["trends"]
    assert trends["change"].count() == 0
    assert "may be coverage" in trends["trend"]


def test_the_statistics_are_scipys(rng):
    counts = rng.integers(15, 60, (2, 2))
    fit = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood").statistic
    assert ChangeTest(counts.sum(axis=0), [], rng).statistics(counts) == pytest.approx([fit] * 2)
    is_member, is_later = rng.random((2, 90)) < 0.4
    pearson = stats.chi2_contingency(stats.contingency.crosstab(is_member, is_later).count, correction=False).statistic
    assert excess(is_member, is_later, np.zeros(90, int)) ** 2 == pytest.approx(pearson * 89 / 90)
    assert excess(is_later, is_later, is_later.astype(int)) == 0  # the strata explain it all
    p = rng.random(9) ** 4
    assert false_discovery_rates(p, 20) == pytest.approx(stats.false_discovery_control([*p, *[1] * 11])[:9])
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_the_automaton_finds_the_cheapest_of_all_sequences(rng):
    totals = rng.integers(40, 90, 7)
    counts = rng.binomial(totals, rng.choice([0.04, 0.2], (40, 7)))
    sequences = np.array(list(product([0, 1], repeat=7)))
    entries = (np.diff(sequences, prepend=0) > 0).sum(axis=1) * 0.7 * np.log(7)
    for term, states in zip(counts, burst_states(gains(counts, totals, 2), 0.7), strict=True):
        rates = term.sum() / totals.sum() * 2.0**sequences
        assert list(states) == list(sequences[np.argmin(entries - stats.binom.logpmf(term, totals, rates).sum(axis=1))])


def test_planted_bursts_are_found_and_a_publishers_is_marked(rng):
    papers = corpus(rng, dict.fromkeys(["one", "two", "three"], STEADY))
    papers = papers.with_columns(
        publisher=pl.Series(rng.choice(["P", "Q", "R"], len(papers))), draw=rng.random(len(papers))
    )
    year, draw = pl.col("year"), pl.col("draw")
    flash = pl.when(draw < pl.when(year.is_between(2014, 2015)).then(0.15).otherwise(0.01)).then(pl.lit("flash"))
    is_added = ((year >= 2020) & (pl.col("publisher") == "P") & (draw > 0.6)) | (draw > 0.99)
    added = pl.when(is_added).then(pl.lit("added"))
    papers = papers.with_columns(pl.concat_list("keywords", flash, added).list.drop_nulls()).drop("draw")
    result = analysed(papers, "bursts")
    clear = result.tables["bursts"].filter("beyond_chance").sort("term")
    assert clear["term", "first_year", "last_year", "ongoing", "publisher_bound"].rows() == [
        ("added", 2020, 2021, True, "P"),
        ("flash", 2014, 2015, False, None),
    ]
    in_burst = papers.filter(year.is_between(2014, 2015), pl.col("keywords").list.contains("flash"))
    assert len(result.record.evidence[result.record.notes[0]]["documents"]) == len(in_burst)
    shuffled = papers.with_columns(year.shuffle(0))
    assert not analysed(shuffled, "bursts").tables["bursts"]["beyond_chance"].any()


def test_clusters_continue_split_and_merge(rng):
    early, late = ["abcd", "ef", "gh", "ij"], ["ab", "cd", "efgh", "ij"]
    rows = [
        (list(rng.choice([letter + word for letter in group for word in ("ka", "lo", "mi")], 3, replace=False)), year)
        for groups, year, papers in ((early, 2010, 60), (late, 2020, 240))
        for group in groups
        for _ in range(papers)
    ]
    result = analysed(pl.DataFrame(rows, ["keywords", "year"], orient="row"), "periods", periods=["-2015", "2016-"])
    assert result.tables["periods"]["period", "terms"].rows() == [("2010", 30), ("2020", 30)]
    courses = {
        ("".join(sorted({term[0] for term in terms.split("; ")})), origin, fate)
        for terms, origin, fate in result.tables["period_clusters"]["terms", "origin", "fate"].rows()
    }
    assert courses == {
        ("abcd", None, "splits"),
        *((group, None, "continues") for group in ("ef", "gh", "ij")),
        *((group, "continued", None) for group in ("ab", "cd", "ij")),
        ("efgh", "merged", None),
    }
    assert set(result.tables["period_links"]["inclusion"]) == {1}
    assert result.metrics["period_continuity"] == pytest.approx(24 / 30)


@pytest.mark.parametrize(
    ("periods", "message"), [(["2010-2015", "2015-"], "overlap"), (1, "2 to 8"), (["a", "b"], "a year")]
)
def test_bad_periods_are_refused(periods, message):
    with pytest.raises(clustrum.UserError, match=message):
        clustrum.create("analysis", "periods", periods=periods)


def test_without_years_each_says_what_to_export(toy):
    missing = clustrum.run(toy, metrics=[], analyses=["trends", "bursts", "periods"]).record.missing
    assert list(missing.values()) == ["the records have no years: export the year of publication"] * 3


def test_contact_tracing_rises_and_beacons_fall(data):
    params = {"analysis.themes.resamples": 0, "analysis.themes.subthemes": False, "consensus": 5}
    analyses = ["themes", "trends", "bursts"]
    result = clustrum.run(str(data / "wos_ble"), graph="text", metrics=[], analyses=analyses, params=params)
    trends = result.tables["trends"]
    assert trends.filter(pl.col("name").str.contains("contact tracing"))["trend"].item() == "rose, then fell"
    assert trends.filter(pl.col("name").str.starts_with("beacon"))["trend"].item() == "declining"
    bursts = result.tables["bursts"].filter("beyond_chance", pl.col("publisher_bound").is_null())
    assert bursts.head(2)["term", "first_year"].rows() == [("COVID-19", 2020), ("contact tracing", 2020)]


def test_a_few_late_abstracts_make_no_trend(rng):
    papers = texts.papers((300, 300, 300)).drop("keywords").with_columns(year=rng.integers(2000, 2020, 900))
    bare = pl.Series([" and ".join(rng.choice(["note", "remark", "letter", "reply"], 2)) for _ in range(900)])
    papers = papers.with_columns(title=bare, abstract=pl.when(pl.col("year") >= 2017).then("abstract"))
    result = clustrum.run(papers, graph="text", metrics=[], analyses=["trends"])
    assert papers["abstract"].count() < len(papers) / 4
    assert result.tables["trends"]["change"].count() == 0
