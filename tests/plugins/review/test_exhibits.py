"""Each measure of a review's exhibits, against a plain computation on real records."""

import math
from collections import Counter, defaultdict
from itertools import combinations
from statistics import mean, median

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy import stats

import clustrum
from clustrum_plugins.corpus import Corpus, country_of_code
from clustrum_plugins.review.historiograph import _direct
from clustrum_plugins.review.laws import bradford
from clustrum_plugins.review.world_map import equal_earth, map_world

ANALYSES = ["description", "production", "words", "bradford", "lotka", "world", "three_fields", "reference_years"]


@pytest.fixture(scope="module")
def run(data):
    params = {"graph.field": "countries", "analysis.words.field": "keywords"}
    params["analysis.three_fields.fields"] = ["authors", "countries", "sources"]
    return clustrum.run(data / "bci", analyses=[*ANALYSES, "structure", "main_path"], params=params)


@pytest.fixture(scope="module")
def papers(run):
    """A dict a paper, with a set of names for each kind."""
    corpus = Corpus(run.dataset)
    rows = corpus.documents.select("id", "year", "citations").to_dicts()
    fields = {"authors": "distinct_authors", "sources": "distinct_sources", "institutions": "distinct_institutions"}
    for kind, field in (fields | {name: name for name in ("countries", "keywords", "references")}).items():
        terms = corpus.field_terms(field)
        names = terms.names.to_list()
        for row, columns in zip(rows, terms.incidence.tolil().rows, strict=True):
            row[kind] = {names[column] for column in columns}
    return rows


def test_the_g_and_m_index(run, papers):
    last = max(paper["year"] for paper in papers)
    for author in run.tables["authors"].gather_every(37).to_dicts():
        own = [paper for paper in papers if author["name"] in paper["authors"]]
        cited = sorted((paper["citations"] for paper in own), reverse=True)
        assert author["g_index"] == max(g for g in range(len(cited) + 1) if sum(cited[:g]) >= g * g)
        years = last - min(paper["year"] for paper in own) + 1
        assert author["m_index"] == pytest.approx(sum(n > place for place, n in enumerate(cited)) / years, abs=1e-3)


def test_locally_cited_authors(run, papers):
    cited, counts = Counter(Corpus(run.dataset).local_citations()["cited"]), Counter()
    for paper in papers:
        counts.update(dict.fromkeys(paper["authors"], cited[paper["id"]]))
    table = run.tables["locally_cited_authors"]
    assert table["local_citations"].to_list() == [count for _, count in counts.most_common(100)]
    assert all(counts[name] == count for name, count in table.select("name", "local_citations").rows())


@pytest.mark.parametrize(
    ("table", "kind"),
    [
        *(("author_years", "authors"), ("source_years", "sources"), ("words", "keywords")),
        *(("institution_years", "institutions"), ("country_years", "countries")),
    ],
)
def test_papers_by_year(run, papers, table, kind):
    rows, totals = run.tables[table].rows(), Counter(paper["year"] for paper in papers if paper[kind])
    names = {row[0] for row in rows}
    counts = Counter((name, paper["year"]) for paper in papers for name in paper[kind] & names)
    assert {(name, year): count for name, year, count, _ in rows} == counts
    assert all(share == pytest.approx(count / totals[year], abs=1e-4) for _, year, count, share in rows)
    assert Counter(name for paper in papers for name in paper[kind]).most_common(1)[0][0] == rows[0][0]


def test_bradford_s_zones(run, papers):
    sizes = sorted(Counter(name for paper in papers for name in paper["sources"]).values(), reverse=True)
    ends = [next(n for n in range(len(sizes) + 1) if 3 * sum(sizes[:n]) >= zone * sum(sizes)) for zone in (1, 2, 3)]
    assert run.tables["bradford"]["sources"].cum_sum().to_list() == ends
    assert run.facts("bradford") == {"holds": False}


def test_bradford_s_law_holds_where_it_was_built_in():
    venues = [
        f"Journal {size} {n}" for size, count in ((32, 2), (8, 8), (2, 32)) for n in range(count) for _ in range(size)
    ]
    frame = pl.DataFrame({"id": map(str, range(len(venues))), "venue": venues})
    found = bradford(Corpus(clustrum.Dataset(frame)))
    assert (found.tables["bradford"]["multiplier"].to_list(), found.facts["holds"]) == ([None, 4, 4], True)


def test_lotka_s_law_agrees_with_scipy(run, papers):
    counts = np.array(list(Counter(name for paper in papers for name in paper["authors"]).values()))
    grid = np.arange(2, 4, 0.005)
    exponent = grid[np.argmax([stats.zipf.logpmf(counts, power).sum() for power in grid])]
    facts = run.facts("lotka")
    assert facts["exponent"] == pytest.approx(exponent, abs=0.005)
    gaps = [abs(np.mean(counts <= n) - stats.zipf.cdf(n, facts["exponent"])) for n in range(1, counts.max() + 1)]
    assert facts["distance"] == pytest.approx(max(gaps))
    assert facts["critical"] == pytest.approx(stats.kstwobign.ppf(0.99) / math.sqrt(len(counts)), rel=0.01)


def test_joint_papers_and_the_links_of_fields(run, papers):
    pairs = Counter(frozenset(pair) for paper in papers for pair in combinations(paper["countries"], 2))
    assert {frozenset(row[:2]): row[2] for row in run.tables["joint_papers"].rows()} == pairs
    assert set(run.tables["field_links"]["field"]) == {"authors", "countries"}
    for field, term, next_field, next_term, count in run.tables["field_links"].rows():
        assert count == sum(term in paper[field] and next_term in paper[next_field] for paper in papers)


def test_the_map_names_the_countries_that_it_lacks():
    frame = pl.DataFrame({"id": ["a", "b"], "countries": [[country_of_code("SG"), "USSR"], ["Peru"]]})
    assert "Not on the map: USSR." in map_world(Corpus(clustrum.Dataset(frame))).captions["world"]


@pytest.mark.parametrize("south", [-600, 0, 450, 700])
def test_the_projection_keeps_areas(south):
    x, y = equal_earth([900, south, 901, south, 901, south + 1, 900, south + 1]).T
    on_sphere = math.radians(0.1) * (math.sin(math.radians((south + 1) / 10)) - math.sin(math.radians(south / 10)))
    assert (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2 == pytest.approx(on_sphere, rel=1e-4)


def test_reference_years(run, papers):
    year_of = dict(Corpus(run.dataset).works().select("work", "year").rows())
    counts = Counter(year_of[work] for paper in papers for work in paper["references"])
    for year, references, _, deviation in run.tables["reference_years"].rows():
        assert references == counts[year]
        assert deviation == references - median(counts[each] for each in range(year - 2, year + 3))
    peaks = set(run.tables["reference_peaks"]["work"])
    assert {"Berger 1929", "Vidal 1973", "Farwell 1988"} <= peaks  # the EEG, the term BCI and the P300 speller


def test_centralities_agree_with_networkx(run):
    graph, members = run.to_networkx(), run.tables["members"]
    expected = {
        "degree": dict(graph.degree),
        "pagerank": nx.pagerank(graph, tol=1e-10, max_iter=1000),
        "betweenness": nx.betweenness_centrality(graph),
        "closeness": {node: value / (len(graph) - 1) for node, value in nx.harmonic_centrality(graph).items()},
    }
    for name, values in expected.items():
        assert dict(members.select("node", name).rows()) == pytest.approx(values, abs=2e-6)


def test_the_historiograph_has_the_main_path_and_the_most_cited(run):
    shown, cited = run.tables["historiograph_papers"], Counter(Corpus(run.dataset).local_citations()["cited"])
    assert set(shown.filter("on_main_path")["id"]) == set(run.tables["main_path"]["id"])
    assert {paper for paper, _ in cited.most_common(15)} <= set(shown["id"])
    assert all(cited[paper] == count for paper, count in shown.select("id", "local_citations").rows())
    graph = nx.DiGraph(map(sorted, nx.gnp_random_graph(25, 0.3, seed=1).edges))
    assert set(_direct(list(graph.edges))) == set(nx.transitive_reduction(graph).edges)


def test_groups_and_themes_against_their_years(data, papers, tmp_path):
    (file := tmp_path / "groups.csv").write_text(
        "group,field,value\nIberia,countries,Spain\nIberia,countries,Portugal\n"
    )
    quick = {"consensus": 2, "analysis.themes.resamples": 0, "analysis.themes.subthemes": False}
    result = clustrum.run(data / "bci", experiment="themes", groups=str(file), params=quick)
    by_year = defaultdict(list)
    for paper in papers:
        by_year[paper["year"]].append(paper["citations"])
    means = {year: mean(counts) for year, counts in by_year.items()}
    ratios = {paper["id"]: paper["citations"] / means[paper["year"]] for paper in papers if means[paper["year"]]}
    theme_of = dict(result.tables["papers"].select("id", "theme").rows())
    for theme, found in result.tables["themes"].select("theme", "against_year").rows():
        assert found == pytest.approx(mean(ratios[each] for each in ratios if theme_of[each] == theme), abs=0.005)

    known = [paper | {"theme": theme_of[paper["id"]]} for paper in papers if paper["countries"]]
    inside = [paper for paper in known if paper["countries"] & {"Spain", "Portugal"}]
    [group] = result.tables["groups"].to_dicts()
    assert (group["papers"], group["of"]) == (len(inside), len(known))
    own = [ratios[paper["id"]] for paper in inside if paper["id"] in ratios]
    assert group["against_year"] == pytest.approx(mean(own), abs=0.005)
    margin = stats.t.ppf(0.975, len(own) - 1) * stats.sem(own) / mean(own)
    assert group["against_year_high"] == pytest.approx(mean(own) * math.exp(margin), abs=0.005)
    for table, key in (("group_years", "year"), ("group_themes", "theme")):
        for row in result.tables[table].filter(pl.col("of") > 0).to_dicts():
            count, among = (sum(paper[key] == row[key] for paper in each) for each in (inside, known))
            interval = stats.binomtest(count, among).proportion_ci(method="wilson")
            assert (row["papers"], row["share_low"], row["share_high"]) == pytest.approx((count, *interval), abs=1e-4)
