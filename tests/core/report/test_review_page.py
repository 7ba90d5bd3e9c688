"""A review's page: what leads where, what it must not get wrong, and the decisions that a co-author sends back."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

import clustrum
from tests import texts
from tests.browsing import Reader, go_back

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
QUICK = {"consensus": 3, "analysis.themes.resamples": 2, "study.resamples": 1, "figure_dpi": 72}


def reviewed(papers, out, **params):
    params = QUICK | {"study.networks": ["keywords", "authors"]} | params
    return clustrum.sweep(papers, experiment="review", params=params, out=out)


@pytest.fixture(scope="module")
def papers():
    """Sixty authors have one paper each. A leading author has a namesake, by their identifiers."""
    frame, row = texts.with_a_false_hit().drop("subject"), pl.row_index()
    second = (
        pl.when(row < 60).then(pl.format("Rare{}, C", row)).when((row < 72) | (row == 150)).then(pl.lit("Anvik, Jora"))
    )
    authors = pl.concat_list("authors", second).list.drop_nulls()
    ids = authors.list.eval(pl.element().hash().cast(pl.String))
    ids = pl.when(row == 150).then(pl.concat_list(ids.list.first(), pl.lit("7"))).otherwise(ids)
    return frame.with_columns(authors=authors, author_ids=ids, doi=pl.format("10.5555/{}", row))


@pytest.fixture(scope="module")
def review(papers, tmp_path_factory):
    return reviewed(papers, tmp_path_factory.mktemp("review") / "out")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    networks = {"study.networks": ["keywords", "cocitation", "citation"], "dataset.documents": 400}
    return reviewed(None, tmp_path_factory.mktemp("demo") / "out", **networks)


def opened(page, review, place=""):
    page.goto((review.folder / "report.html").as_uri() + place)
    return Reader(page)


def test_a_theme_has_its_own_view_and_its_papers_sort(page, review, papers):
    opened(page, review)
    page.locator("#findings").get_by_role("link", name=re.compile("^solar cells")).first.click()
    panel = page.locator(".panel")
    expect(panel.locator("h3")).to_contain_text("solar cells")
    expect(page.locator("#findings")).to_be_hidden()
    for part in ("50 papers (25%)", "stable", "Papers by year", "Most typical papers", "Leading authors"):
        expect(panel).to_contain_text(part)
    own = papers.filter(pl.col("title").str.contains("solar"))
    listed = panel.locator(".sorting ~ div .paper button")
    expect(listed.first).to_have_text(own.sort("citations")["title"][-1])
    page.get_by_label("Sort the papers").select_option("Oldest")
    expect(panel.locator(".sorting ~ div .details").first).to_contain_text("2000")
    panel.get_by_role("button", name="Show 40 more").click()
    title = listed.nth(30).inner_text()
    listed.nth(30).click()
    expect(panel).to_contain_text(re.compile(r"Fit: \d+%"))
    doi = own.filter(title=title)["doi"].item()
    expect(panel.get_by_role("link", name="DOI")).to_have_attribute("href", f"https://doi.org/{doi}")
    go_back(page)
    expect(panel.get_by_role("button", name=title)).to_be_focused()
    expect(panel.get_by_role("button", name=title)).to_be_in_viewport()


def test_a_count_opens_just_its_papers_and_a_merged_theme_its_heir(page, review):
    reader, panel = opened(page, review, "#map&cluster=1"), page.locator(".panel")
    leader = panel.locator(".leaders .row").first
    count = leader.locator("small").inner_text()
    leader.click()
    expect(panel.locator(".sorting h4")).to_have_text(f"{count} papers")
    reader.decide_on_theme("solar", "Merge into", "coral", "Merge")
    reader.press("Findings", "link")
    page.locator("#findings").get_by_role("link", name=re.compile("^solar cells")).first.click()
    expect(panel.locator("h3")).to_contain_text("coral")


def test_sorting_a_cut_table_finds_the_true_leader_and_back_returns_to_its_row(page, review):
    fewest = review.tables["authors"].with_row_index().sort("citations", maintain_order=True).row(0, named=True)
    assert fewest["index"] >= 50
    opened(page, review, "#exhibit-authors")
    figure = page.locator("#exhibit-authors")
    figure.get_by_text("The numbers").click()
    assert figure.get_by_role("button", name="name").count() == 0
    figure.get_by_role("button", name="citations", exact=True).dblclick()
    first = figure.locator("tbody tr:visible a").first
    expect(first).to_have_text(fewest["name"])
    first.click()
    expect(page.locator(".panel h3")).to_have_text(fewest["name"])
    expect(figure).to_be_hidden()
    go_back(page)
    expect(first).to_be_focused()
    expect(first).to_be_in_viewport()


@pytest.mark.parametrize("exhibit", ["sources", "commonest_words", "citation_historiograph"])
def test_a_name_in_a_figure_opens_its_view(page, demo, exhibit):
    opened(page, demo, f"#exhibit-{exhibit}")
    link = page.locator(f"#exhibit-{exhibit} svg a").first
    name = " ".join(link.locator("text").all_text_contents())
    link.locator("text").first.click()
    expect(page.locator(".panel")).to_contain_text(name)
    expect(page.locator(".panel h3")).to_be_focused()


def test_a_cited_work_leads_to_its_citing_papers_and_to_its_own_map(page, demo):
    work, citing = demo.tables["cited_references"].select("work", "citing_papers").row(0)
    reader = opened(page, demo, "#chapter-2")
    page.locator("#chapter-2 [data-note]").get_by_role("link", name=work, exact=True).click()
    expect(page.locator(".panel")).to_contain_text(f"cited by {citing} papers")
    expect(page.locator(".panel")).to_contain_text(demo.tables["cited_references"]["reference"][0])
    reader.press("Its place on the map of cited works", "link")
    expect(page.locator("#map h2:not([hidden])")).to_contain_text("Co-cited works")
    expect(page.locator(".panel h3")).to_have_text(work)


def test_keywords_say_what_was_merged_what_a_link_is_and_why_one_has_none(page, data, tmp_path):
    result = clustrum.run(data / "wos_ble", analyses=[], out=tmp_path / "run")
    reader, panel = opened(page, result), page.locator(".panel")
    merged = result.tables["thesaurus"].filter(pl.col("label").is_in(["IoT", "BLE", "UWB"]))
    assert len(merged) == 3
    for spelling, term in merged.select("label", "replace by").rows():
        reader.open_theme(spelling)
        expect(panel.locator("h3")).to_have_text(term)
        expect(panel.get_by_text("Also written")).to_contain_text(spelling)
    reader.open_theme("BLE")
    expect(panel).to_contain_text("taken for a search term")
    reader.open_theme("UWB")
    expect(panel).to_contain_text("They need not share a paper")
    reader.write("Papers shared with", "bluetooth low energy")
    page.keyboard.press("Enter")
    names = merged.filter(pl.col("label") != "IoT")["replace by"]
    both = result.graph.incidence[:, [result.graph.nodes.index_of(name) for name in names]].sum(axis=1) == 2
    expect(panel.locator(".sorting h4")).to_have_text(f"{both.sum()} papers")


@pytest.mark.parametrize("width", [1280, 390])
def test_no_chapter_is_wider_than_the_window_and_numbers_are_readable(page, demo, width):
    page.set_viewport_size({"width": width, "height": 800})
    opened(page, demo)
    for link in page.locator("nav a:visible").all():
        link.click()
        expect(page.locator("main > section:visible")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if width > 1000:
            wide = "boxes => boxes.map(box => box.scrollWidth / box.clientWidth)"
            assert max(page.locator(".scroll:visible").evaluate_all(wide), default=1) < 1.1
    figures = page.locator("#exhibit-main_figures td.number").all_text_contents()
    assert figures and not [text for text in figures if re.search(r"\.\d{3}", text)]
    assert page.locator("#exhibit-themes tbody tr").first.locator("td").nth(3).text_content().strip().endswith("%")


def test_paper_gets_the_findings_and_their_exhibits(page, demo, printed, program, tmp_path):
    opened(page, demo)
    text = printed(page)
    assert " ".join(demo.record.notes[0].split()[:6]) in text and "Papers by year of publication" in text
    assert "Lotka" not in text
    info = subprocess.check_output([program("pdfinfo"), tmp_path / "page.pdf"], text=True)
    assert int(re.search(r"Pages: +(\d+)", info)[1]) <= 10


@pytest.mark.parametrize("by_keys", [False, True], ids=["mouse", "keyboard"])
def test_a_co_author_decides_on_the_page_alone_and_the_command_takes_their_files(
    page, review, papers, tmp_path, by_keys
):
    page.goto(Path(shutil.copy(review.folder / "report.html", tmp_path)).as_uri())
    reader, panel, name = Reader(page, by_keys), page.locator(".panel"), '=Reefs, "warm" <b>'
    reader.decide_on_theme("tyrosine", "Reason to drop it", "Cancer research", "Drop")
    reader.decide_on_theme("coral", "Name", name, "Rename")
    expect(panel.locator("h3")).to_have_text(name)
    reader.decide_on_theme("glacier", "Merge into", "bird", "Merge")
    expect(panel).to_contain_text("70 papers")
    expect(panel).to_contain_text("not yet recomputed")
    reader.decide_on_theme("solar", "Reason to drop it", "A slip", "Drop")
    reader.press("Undo")
    reader.write("Search", "solar 2005")
    reader.unfold("Move or exclude these 3 papers")
    reader.write("Or to a new theme", "Early solar")
    reader.press("Make it")
    reader.write("Search", papers["title"][1])
    page.keyboard.press("Enter")
    reader.unfold("Move or exclude this paper")
    reader.write("Reason to exclude", "No study")
    reader.press("Exclude")

    page.reload()
    expect(panel).to_contain_text("Excluded: No study")
    reader.press("5 decisions", "link")
    reader.press("They are one")
    saved = []
    page.on("download", lambda download: saved.append(download))
    reader.press("Save the decisions")
    while len(saved) < 2:
        page.wait_for_event("download")
    for download in saved:
        download.save_as(tmp_path / download.suggested_filename)
    own = {"decisions": str(tmp_path / "decisions.csv"), "dataset.thesaurus": str(tmp_path / "thesaurus.csv")}
    again = reviewed(papers, tmp_path / "again", **own, **{"study.networks": []})
    sizes = {theme.split(",")[0]: count for theme, count in again.tables["themes"].select("name", "papers").rows()}
    assert sizes == {"bird migration": 70, "=Reefs": 59, "solar cells": 47, "Early solar": 3}
    assert name in again.tables["themes"]["name"]
    assert again.tables["flow"].filter(by="person")["records"].to_list() == [20, 1]
    assert again.tables["authors"].filter(name="Anvik, Jora")["papers"].item() == 13
    assert len(set(again.results[0].palette)) == 4


@pytest.mark.release
def test_a_second_round_renames_the_excluded_too_and_a_dropped_theme_frees_its_name(page, review, papers, tmp_path):
    rows = review.tables["decisions"].with_columns(exclude=pl.when(id="p60").then(pl.lit("Too early")))
    rows.write_csv(tmp_path / "first.csv")
    second = reviewed(papers, tmp_path / "second", decisions=str(tmp_path / "first.csv"), **{"study.networks": []})
    reader, dropped = opened(page, second), rows.filter(id="p199")["theme"].item()
    reader.decide_on_theme("tyrosine", "Reason to drop it", "Cancer", "Drop")
    reader.decide_on_theme("solar", "Name", dropped, "Rename")
    expect(page.locator(".panel")).not_to_contain_text("false hits")
    reader.press("2 decisions", "link")
    page.locator(".item", has_text="Too early").or_(page.get_by_role("button", name="Show 16 more")).first.click()
    page.locator(".item", has_text="Too early").get_by_role("button").click()
    saved = pl.read_csv(reader.download("Save", "button").path())
    assert saved.filter(id="p60").select("theme", "exclude").row(0) == (dropped, "")


@pytest.mark.release
def test_real_pages_hold_what_their_types_say(review, demo, saved, program, tmp_path):
    tools, script = ROOT / ".ci/web", ROOT / "framework/clustrum/report/script"
    lines = []
    for folder in (review.folder, demo.folder, saved.folder):
        page = (folder / "report.html").read_text("utf-8")
        for kind, data in re.findall(r'<script type="application/json" data-(\w+)[^>]*>(.*?)</script>', page):
            lines.append(f"const data{len(lines)}: {'MapData' if kind == 'of' else 'LiteratureData'} = {data};")
    assert len(lines) >= 8
    (tmp_path / "pages.ts").write_text("\n".join(lines), "utf-8")
    config = {"compilerOptions": {"strict": True, "noEmit": True}, "files": ["pages.ts", str(script / "payload.d.ts")]}
    (tmp_path / "tsconfig.json").write_text(json.dumps(config))
    done = subprocess.run([program(str(tools / "node_modules/.bin/tsc"))], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[:2000]
