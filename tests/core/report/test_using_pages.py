"""The pages as people use them: by keyboard alone, with Back and reload, in the dark and on paper."""

import io
import re
import subprocess

import matplotlib.image
import numpy as np
import polars as pl
import pytest
from matplotlib.colors import to_rgb
from playwright.sync_api import expect

import clustrum
from clustrum.helpers import cluster_colour
from clustrum.report import write_sweep_report
from clustrum.runs.record import Record
from clustrum.store.runfolder import save_exhibits
from tests.browsing import go_back, tab_to, wait_until_drawn

pytestmark = pytest.mark.slow

TITLE = "“Smart” R&amp;D for Wi-Fi: the owl's <i>view</i>"


def address(folder):
    return (folder / "report.html").as_uri()


def picture(page):
    wait_until_drawn(page)
    return matplotlib.image.imread(io.BytesIO(page.locator("canvas").screenshot()))[20:-20, 20:-20, :3]


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """One keyword with 30 links, and a paper that has no keyword on the map."""
    papers = pl.DataFrame(
        {
            "title": [TITLE, *(f"Paper {number}" for number in range(60))],
            "authors": [["First, A", "Second, B", "Søndergård, C"], *[["Other, D"]] * 60],
            "keywords": [["rare"], *(["hub", f"spoke {number // 2}"] for number in range(60))],
        }
    )
    raw = {"graph.min_frequency": 2, "graph.clean": False, "graph.weight": "cosine"}  # the hub is no search term
    return clustrum.run(papers, params=raw, out=tmp_path_factory.mktemp("hub") / "run").folder


@pytest.fixture(scope="module")
def wide_sweep(corpus, tmp_path_factory):
    """Two real runs, under a leaderboard of four factors and beside a table far wider than paper."""
    folder = tmp_path_factory.mktemp("wide")
    runs = [
        clustrum.run(corpus, params={"clusterer.resolution": resolution}, out=folder / f"000{job}_leiden", report=False)
        for job, resolution in enumerate([1, 50])
    ]
    names = [f"label_propagation field=keywords weight=association min_frequency=3 min_count={n}" for n in range(120)]
    board = pl.DataFrame({"name": names, "run": [run.folder.name for run in runs] + [None] * 118}).with_columns(
        held_out_gain=0.5, held_out_gain_low=0.4, held_out_gain_high=0.6, clusters=7, largest_share=0.25
    )
    board = board.with_columns(rank=pl.int_range(1, 121), standing=pl.lit("within noise"), modularity=0.5)
    wide = pl.DataFrame({f"graph.measure_{column}": [f"r{row}c{column}x" for row in range(25)] for column in range(30)})
    findings = clustrum.Findings(tables={"leaderboard": board, "wide": wide}, notes=["Use the first.", "It is best."])
    record = Record(best=runs[0].folder.name, params={"study": "grid"})
    findings.enter_in(record)
    save_exhibits(findings.tables, {}, folder)
    return write_sweep_report(clustrum.Sweep(folder, record, runs)).parent


def test_the_keyboard_alone_searches_opens_and_leaves(page, saved):
    page.goto(address(saved.folder))
    box, keys = page.get_by_role("searchbox"), page.keyboard
    tab_to(page, box)
    keys.type("ravex")
    keys.press("Backspace")
    expect(box).to_have_value("rave")
    keys.press("Tab")
    expect(box).not_to_be_focused()
    tab_to(page, page.locator(".panel .row").first)
    keys.press("Enter")
    expect(page.get_by_role("heading", name="ravens")).to_be_focused()
    tab_to(page, page.locator(".paper button").first, "ArrowDown")
    keys.press("Space")
    expect(page.get_by_role("heading", name="Birds, part 3")).to_be_focused()
    tab_to(page, page.locator("#clusters [data-cluster='1']"))
    keys.press("Enter")
    expect(page.locator(".panel h3")).to_be_focused()
    expect(page.locator(".panel h3")).to_be_in_viewport()
    tab_to(page, page.get_by_role("link", name="Methods"), "Shift+Tab")
    keys.press("Enter")
    keys.press("Tab")
    expect(page.get_by_text("BibTeX", exact=True)).to_be_focused()
    keys.press("/")
    expect(box).to_be_focused()


def test_back_retraces_the_steps_and_a_reload_keeps_the_view(page, saved, search):
    page.goto(address(saved.folder))
    search(page, "raven")
    page.keyboard.press("Enter")
    link, heading = page.get_by_role("button", name="owls 2", exact=True), page.locator(".panel h3")
    link.click()
    framed = picture(page)
    tab_to(page, page.locator("canvas"), "Shift+Tab")
    page.keyboard.press("-")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Tab")
    # The zoom is written to the history once it has come to rest, by the page's clock.
    page.evaluate("new Promise(done => setTimeout(done, 200))")
    page.get_by_role("searchbox").focus()
    moved = picture(page)
    assert not np.array_equal(framed, moved)
    page.reload()
    expect(heading).to_have_text("ravens + owls")
    assert np.mean(picture(page) != moved) < 0.001
    go_back(page)
    expect(heading).to_have_text("ravens")
    expect(link).to_be_focused()
    go_back(page)
    expect(page.get_by_role("searchbox")).to_have_value("raven")
    go_back(page)
    expect(page.locator(".panel h4")).to_have_text("2 clusters")


@pytest.mark.parametrize(
    "query",
    ['"Smart" R&D for Wi-Fi: the owl\u2019s view.', TITLE, "smart wifi", "sondergard", "Second, B."],
    ids=["as printed", "as exported", "loosely", "last author", "second author"],
)
def test_search_finds_a_paper_that_has_no_keyword_on_the_map(page, hub, search, query):
    page.goto(address(hub))
    search(page, query)
    expect(page.locator(".paper button")).to_have_text(["“Smart” R&D for Wi-Fi: the owl's view"])
    page.keyboard.press("Enter")
    expect(page.locator(".panel")).to_contain_text("First, A; Second, B; Søndergård, C")


def test_a_node_leads_to_all_its_links(page, hub, search):
    page.goto(address(hub))
    search(page, "hub")
    page.keyboard.press("Enter")
    expect(page.locator(".panel")).to_contain_text("30 links")
    tab_to(page, page.get_by_role("button", name="Show 25 more"))
    page.keyboard.press("Enter")
    links = page.get_by_role("button", name=re.compile(r"^spoke \d+ [\d.]+$"))
    expect(links).to_have_count(30)
    expect(links.nth(5)).to_be_focused()


def test_a_node_that_is_not_drawn_shows_its_own_cluster_and_says_so(page, search, tmp_path, monkeypatch):
    monkeypatch.setattr("clustrum.drawing.scene.MAX_NODES", 8)
    monkeypatch.setattr("clustrum.drawing.scene.MAX_PAPERS", 8)
    monkeypatch.setattr("clustrum.report.runview.MAX_LINKS", 0)
    keywords = [["a", "b", "c"]] * 12 + [["x", "y", "z"]] * 12 + [["x", "y", "a"]]
    papers = pl.DataFrame({"title": [*(f"Paper {number}" for number in range(24)), "Stray"], "keywords": keywords})
    monkeypatch.setattr("clustrum.drawing.scene.prominence", lambda graph, _: -np.arange(len(graph)) + 30.0)
    result = clustrum.run(papers, graph="coupling", out=tmp_path / "run")
    page.goto(address(result.folder))
    search(page, "stray")
    page.keyboard.press("Enter")
    expect(page.locator(".panel")).to_contain_text("not among the papers drawn")
    expect(page.locator(".panel")).to_contain_text("8 of 24 links")
    shown, own = picture(page), result.clustering.labels[-1]
    lit = [np.isclose(shown, to_rgb(cluster_colour(each)), atol=0.005).all(axis=2).any() for each in (0, 1)]
    assert lit == [own == 0, own == 1]


def test_a_dark_screen_gets_a_dark_page_and_paper_a_light_one(page, saved, printed, program, tmp_path):
    page.emulate_media(color_scheme="dark")
    page.goto(address(saved.folder))
    assert np.median(matplotlib.image.imread(io.BytesIO(page.screenshot()))[..., :3]) < 0.2
    assert picture(page).min(axis=2).max() > 0.8  # the labels
    printed(page)
    subprocess.run(
        [program("pdftoppm"), "-r", "30", "-png", "-singlefile", "page.pdf", "first"], cwd=tmp_path, check=True
    )
    assert matplotlib.image.imread(tmp_path / "first.png").mean() > 0.9
    assert np.median(picture(page)) < 0.2


def test_a_leaderboard_row_opens_its_run(page, wide_sweep):
    page.goto(address(wide_sweep))
    tab_to(page, page.locator("#leaderboard a").nth(1))
    page.keyboard.press("Enter")
    expect(page.locator("#map h2:visible")).to_be_focused()
    page.reload()
    expect(page.locator("#map h2:visible")).to_contain_text("Job 0001: resolution=50")
    expect(page.locator(".panel h4")).to_contain_text("8 terms alone")
    expect(page.locator("#clusters [data-cluster]:visible")).to_have_count(8)
    page.locator("#clusters [data-cluster='7']:visible").click()
    expect(page.locator(".paper").first).to_be_visible()
    go_back(page)
    go_back(page)
    expect(page.locator("#map h2:visible")).to_contain_text("The best run")
    expect(page.locator("#clusters [data-cluster]:visible")).to_have_count(2)


@pytest.mark.parametrize(("width", "columns"), [(1280, 7), (380, 3)])
def test_a_leaderboard_of_four_factors_shows_its_rank_and_score(page, wide_sweep, width, columns):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(address(wide_sweep))
    headers = page.locator("#leaderboard th").all()
    assert headers[0].inner_text() == "rank"
    for header in headers[:columns]:
        expect(header).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_paper_has_every_column_and_says_which_rows_it_lacks(page, wide_sweep, printed):
    page.goto(address(wide_sweep))
    text = printed(page)
    assert [cell for row in range(25) for column in range(30) if (cell := f"r{row}c{column}x") not in text] == []
    assert "min_count=99" in text
    assert "min_count=119" not in text
    assert "the first 100 of 120 rows" in text
    assert "clusterer.resolution=1" in text  # folded on the screen
    expect(page.locator("details[open], .printed")).to_have_count(0)
    page.get_by_role("button", name="Show 120 rows").click()
    assert "min_count=119" in printed(page)


@pytest.mark.release
def test_papers_are_coloured_by_year_from_the_keyboard_and_a_reload_keeps_that(page, tmp_path, monkeypatch):
    monkeypatch.setattr("clustrum.drawing.scene.MAX_NODES", 8)
    monkeypatch.setattr("clustrum.report.explorer.MAX_LISTED_DOCUMENTS", 6)  # the others are only dots
    papers = pl.DataFrame({"keywords": [["a", "b"], ["x", "y"]] * 12, "year": [2001, 2020] * 12})
    page.goto(address(clustrum.run(papers, graph="coupling", out=tmp_path / "run").folder))

    def shows(colour):
        return np.isclose(picture(page), to_rgb(colour), atol=0.005).all(axis=2).any()

    assert (shows(cluster_colour(1)), shows("#f2d81e")) == (True, False)
    tab_to(page, page.get_by_role("combobox"))
    page.keyboard.press("ArrowDown")
    assert (shows(cluster_colour(1)), shows("#f2d81e")) == (False, True)
    page.reload()
    expect(page.locator(".key")).to_have_text("≤ 2001≥ 2020")
