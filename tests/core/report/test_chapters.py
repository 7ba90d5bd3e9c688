"""A study that hands its findings over in chapters: the page, the workbook and the files."""

import json
import zipfile
from dataclasses import dataclass

import polars as pl
import pytest

import clustrum
from clustrum.helpers import new_figure
from clustrum.store.workbook import sheets_of, write_workbook
from tests.browsing import go_back, wait_until_drawn

pytestmark = pytest.mark.slow

HOSTILE = '=HYPERLINK("x")<script>alert(1)</script>'


@dataclass(frozen=True)
class Firsts(clustrum.Analysis):
    """Point to the first three papers."""

    name = "firsts"

    def analyse(self, result, rng):
        ids = result.dataset.names.head(3)
        figure, axes = new_figure()
        axes.plot([1, 2])
        table = pl.DataFrame({"id": ids, "remark": HOSTILE})
        notes = [clustrum.Note(f"Three came first. {HOSTILE}", "firsts", ids)]
        return clustrum.Findings(tables={"firsts": table}, figures={"firsts": figure}, notes=notes)


@dataclass(frozen=True)
class Booklet(clustrum.Study):
    """Two runs, a chapter each."""

    name = "booklet"
    compared = False

    def conduct(self, jobs, rng):
        one, two = yield [jobs[0], jobs[0].with_params({"clusterer": "mcl"})]
        chapters = [
            clustrum.Chapter("One", one, ["firsts"], map="one"),
            clustrum.Chapter("Two", two, ["firsts"], "two_", "two"),
        ]
        return clustrum.Findings(notes=chapters[1].notes, chapters=chapters)


@pytest.fixture(scope="module")
def booklet(tmp_path_factory):
    out = tmp_path_factory.mktemp("booklet") / "out"
    params = {"figure_format": "pdf"}
    return clustrum.sweep(dataset="demo", analyses=[Firsts()], study=Booklet(), params=params, out=out, report=True)


def test_each_chapter_hands_over_its_tables_figures_and_map(booklet):
    folder = booklet.folder
    for name in ("firsts", "two_firsts", "one", "two"):
        assert (folder / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert b"/Type3" not in (folder / f"figures/{name}.pdf").read_bytes()
        assert "<text" in (folder / f"figures/{name}.svg").read_text()
    assert json.loads((folder / "exports/two.vosviewer.json").read_text())["network"]["links"]
    sheets = pl.read_excel(folder / "booklet.xlsx", sheet_id=0)
    assert sheets["contents"]["sheet"].to_list() == list(sheets)[1:]
    assert sheets["two_firsts"].equals(clustrum.load_sweep(folder).tables["two_firsts"])


def test_a_workbook_keeps_text_as_text_and_takes_any_column(tmp_path):
    table = pl.DataFrame({"text": [HOSTILE, "007"], "n": [float("nan"), 0.5], "list": [["a", "b"], []]})
    names = ["x" * 40 + "a", "x" * 40 + "b", "Contents"]
    write_workbook(sheets_of(dict.fromkeys(names, table), {}), file := tmp_path / "book.xlsx")
    sheets = list(pl.read_excel(file, sheet_id=0).values())
    assert len(sheets) == 4
    assert sheets[1].select("text", "n").rows() == [(HOSTILE, None), ("007", 0.5)]
    assert sheets[1]["list"][0] == "a; b"
    assert b"<f>" not in zipfile.ZipFile(file).read("xl/worksheets/sheet2.xml")


def test_a_finding_leads_by_keyboard_to_its_table_and_its_papers(booklet, page):
    page.goto((booklet.folder / "report.html").as_uri())
    page.locator("#findings .evidence").first.focus()
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.closest('figure').id") == "exhibit-two_firsts"
    go_back(page)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator(".panel h3").inner_text() == f"Three came first. {HOSTILE}"
    titles = booklet.results[0].dataset.documents["title"].head(3).to_list()
    assert page.locator(".panel .paper button").all_inner_texts() == titles


def test_each_map_is_drawn_and_the_page_fits_a_phone(booklet, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((booklet.folder / "report.html").as_uri())
    page.get_by_role("navigation").get_by_role("link", name="Two").click()
    wait_until_drawn(page)
    assert not page.locator("#chapter-1").is_visible()
    assert page.evaluate(
        "() => { const c = document.querySelector('.preview');"
        "return c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean) }"
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.locator("#chapter-2").get_by_text("Explore this map").click()
    assert page.locator("#map h2:visible").inner_text().startswith("Two")


def test_an_interruption_keeps_a_job_whose_figures_were_still_being_drawn(tmp_path):
    @dataclass(frozen=True)
    class Interrupted(Firsts):
        def analyse(self, result, rng):
            if result.params["clusterer"] == "mcl":
                raise KeyboardInterrupt
            return super().analyse(result, rng)

    class Drawn(Booklet):
        in_chapters = True

    with pytest.raises(KeyboardInterrupt):
        clustrum.sweep(dataset="demo", analyses=[Interrupted()], study=Drawn(), out=tmp_path / "out")
    [kept] = tmp_path.glob("out/*/run.json")
    assert (kept.parent / "figures/firsts.png").exists()
