"""The pages in a real browser. Each test also requires that its page logs nothing and requests nothing."""

import io

import matplotlib.image
import numpy as np
import polars as pl
import pytest
from matplotlib.colors import to_rgb
from playwright.sync_api import expect

import clustrum
from clustrum.helpers import cluster_colour, new_figure, style_axes
from clustrum.report import write_sweep_report
from clustrum.runs.record import Record
from clustrum.store.runfolder import save_exhibits

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def sweep_page(saved, awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    ranking = {
        "name": [*awkward[:2], *(f"method {place}" for place in range(2, 20))],
        "flags": ["", "giant, coverage", *[""] * 18],
        "modularity": [None if place == 3 else 1 - place / 20 for place in range(20)],
    }
    tables = {"leaderboard": pl.DataFrame(ranking), "awkward": pl.DataFrame({awkward[0]: awkward})}
    findings = clustrum.Findings(
        tables=tables,
        figures={"awkward": style_axes(new_figure()[1], awkward[0]).figure},
        captions={"awkward": awkward[0]},
        notes=[f"Use {awkward[0]}.", awkward[1]],
        warnings=[awkward[0]],
    )
    record = Record(best=saved.folder.name, params={"study": "grid"})
    findings.enter_in(record)
    save_exhibits(findings.tables, findings.figures, folder)
    failed = clustrum.Result(Record(status="failed", error=awkward[0], params=saved.params))
    return write_sweep_report(clustrum.Sweep(folder, record, [saved, failed]))


def test_search_leads_to_a_term_its_links_and_their_papers(page, saved, search):
    page.goto((saved.folder / "report.html").as_uri())
    panel, papers = page.locator(".panel"), page.locator(".paper button")
    search(page, "RAVEN")
    page.keyboard.press("Enter")
    expect(panel.locator("h3")).to_have_text("ravens")
    expect(papers).to_have_text(["Birds, part 3", "Birds, part 2", "Birds, part 0"])
    expect(panel.get_by_role("link").first).to_have_attribute("href", "https://doi.org/10.1000/3")

    panel.get_by_role("button", name="owls 2", exact=True).click()
    expect(panel.locator("h3")).to_have_text("ravens + owls")
    expect(papers).to_have_text(["Birds, part 2", "Birds, part 0"])
    papers.last.click()
    expect(panel.locator(".row")).to_have_count(3)
    panel.get_by_role("button", name="Back").click()
    expect(panel.locator("h3")).to_have_text("ravens + owls")

    search(page, "godel")
    expect(panel.locator(".row span")).to_have_text(["Gödel"])
    search(page, "part 4 birds")
    expect(papers).to_contain_text(["Birds, part 4"])
    search(page, "(*")
    expect(panel).to_contain_text("Nothing matches")


@pytest.mark.parametrize(("other", "is_linked"), [("owls", True), ("Gödel", False)])
def test_a_line_joins_two_terms_only_if_they_are_linked(page, saved, embedded, other, is_linked):
    page.add_init_script("""
        const stroke = CanvasRenderingContext2D.prototype.stroke;
        CanvasRenderingContext2D.prototype.stroke = function (...given) {
          window.hasRay ||= Math.abs(this.lineWidth - 1.1) < 1e-6;
          stroke.apply(this, given);
        };""")
    names = embedded(file := saved.folder / "report.html")["nodes"]["name"]
    page.goto(f"{file.as_uri()}#map&node={names.index('ravens')}&link={names.index(other)}")
    expect(page.locator(".panel h3")).to_have_text(f"ravens + {other}")
    page.wait_for_function("() => 'hasRay' in window")
    assert page.evaluate("window.hasRay") == is_linked


def test_a_cluster_leads_to_its_papers_and_awkward_text_stays_text(page, saved, awkward):
    page.goto((saved.folder / "report.html").as_uri())
    cluster = saved.clusters.filter(node=awkward[0])["cluster"].item()
    page.locator(f"#clusters [data-cluster='{cluster}']").click()
    assert sorted(page.locator(".panel .row span").all_inner_texts()) == sorted(awkward)
    expect(page.locator(".paper button")).to_have_text([f"{awkward[0]} {part}" for part in (4, 3, 2, 1, 0, 5)])
    expect(page.locator(".paper small").first).to_contain_text("<b>Author D</b>")
    expect(page.locator("#clusters")).to_contain_text(awkward[0])
    expect(page.locator(".subtitle")).to_contain_text("<i>papers.csv")
    expect(page.locator("img[src=x]")).to_have_count(0)


def pixels_of_cluster(canvas, cluster):
    """Return the rows and columns at which the screen shows a cluster's colour."""
    screen = matplotlib.image.imread(io.BytesIO(canvas.screenshot()))[..., :3]
    return np.argwhere(np.isclose(screen, to_rgb(cluster_colour(cluster)), atol=0.005).all(axis=2))


def test_the_map_zooms_and_its_nodes_can_be_clicked(page, saved):
    page.goto((saved.folder / "report.html").as_uri())
    canvas = page.locator("canvas")
    whole = pixels_of_cluster(canvas, 1)
    page.get_by_label("Zoom out").click()
    smaller = pixels_of_cluster(canvas, 1)
    assert 0 < len(smaller) < 0.8 * len(whole)
    top, left = smaller[len(smaller) // 2].tolist()
    canvas.click(position={"x": left, "y": top})
    assert page.locator(".panel h3").inner_text() in saved.clusters.filter(cluster=1)["node"]


@pytest.mark.parametrize("width", [1280, 380])
def test_a_sweep_leads_with_its_verdict_and_fits_the_screen(page, sweep_page, awkward, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(sweep_page.as_uri())
    expect(page.locator("h1")).to_have_text(f"Use {awkward[0]}.")
    expect(page.locator("#leaderboard tr.marked")).to_be_in_viewport()
    expect(page.locator("#leaderboard tr.marked")).to_contain_text(awkward[0])
    expect(page.locator("#leaderboard .flag")).to_have_text(["giant", "coverage"])
    expect(page.locator("#runs .bad")).to_contain_text(awkward[0])
    assert page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth > 0)") == [True]
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_table_sorts_with_missing_scores_last_and_unfolds(page, sweep_page):
    page.goto(sweep_page.as_uri())
    board = page.locator("#leaderboard")
    names = board.locator("tbody tr:visible td.name")
    expect(names).to_have_count(10)
    board.get_by_role("button", name="modularity").dblclick()
    expect(names.first).to_have_text("method 19")
    board.get_by_role("button", name="Show 20 rows").click()
    expect(names.last).to_have_text("method 3")


def test_the_page_works_in_a_frame_sandboxed_as_mlflow_does(page, saved):
    page.set_content('<iframe sandbox="allow-scripts" width="1200" height="700"></iframe>')
    show = "(frame, html) => frame.src = URL.createObjectURL(new Blob([html], {type: 'text/html'}))"
    page.locator("iframe").evaluate(show, (saved.folder / "report.html").read_text("utf-8"))
    frame = page.frame_locator("iframe")
    frame.get_by_role("searchbox").click()
    page.keyboard.type("eggs")
    frame.locator(".row").click()
    expect(frame.locator(".paper")).to_have_count(2)
    frame.get_by_role("button", name="Back").click()
    expect(frame.locator(".row span")).to_have_text(["eggs"])
    frame.get_by_role("link", name="Methods").click()
    expect(frame.locator("#methods")).to_be_in_viewport()
