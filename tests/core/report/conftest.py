"""A small corpus with two topics and awkward keywords, its saved run, and a browser to see it in."""

import json
import re
import subprocess

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import clustrum

MARKUP = "</script><img src=x onerror=alert(1)>"
FORMULA = "=1+1"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture(scope="session")
def awkward():
    """Keywords that must stay text."""
    return [MARKUP, FORMULA, '"quoted" $x^{$', "Gödel"]


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, awkward):
    """A CSV file: six papers on birds, and six on the awkward keywords, one of which mentions owls too."""
    birds = ["owls; ravens; nests", "owls; nests", "owls; ravens", "ravens; nests", "owls; eggs", "eggs; nests; owls"]
    others = ["; ".join(awkward)] * 5 + [f"{FORMULA}; owls"]
    papers = {
        "title": [*(f"Birds, part {part}" for part in range(6)), *(f"{MARKUP} {part}" for part in range(6))],
        "authors": ["Author A; Author B; Author C"] * 6 + ["<b>Author D</b>"] * 6,
        "year": range(2010, 2022),
        "doi": [f"10.1000/{part}" for part in range(12)],
        "keywords": birds + others,
    }
    file = tmp_path_factory.mktemp("corpus") / "<i>papers.csv"
    pl.DataFrame(papers).write_csv(file)
    return file


@pytest.fixture(scope="session")
def saved(corpus, tmp_path_factory):
    """The corpus's run, with its report. Leave its folder as it is."""
    return clustrum.run(corpus, params={"graph.weight": "count"}, out=tmp_path_factory.mktemp("saved") / "run")


@pytest.fixture(scope="session")
def embedded():
    """Read the data that a page holds for its map."""
    return lambda page: json.loads(re.search(r'data-of="[^"]*">(.*?)</script>', page.read_text("utf-8"))[1])


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def page(browser):
    """A tab, which must log nothing and request nothing."""
    opened, events = browser.new_page(viewport={"width": 1280, "height": 800}), []
    opened.set_default_timeout(20_000)
    for kind in ("console", "pageerror", "dialog"):
        opened.on(kind, lambda event: events.append(event.message if hasattr(event, "message") else event.text))
    opened.on("request", lambda request: request.is_navigation_request() or events.append(request.url))
    yield opened
    opened.close()
    assert events == []


@pytest.fixture(scope="session")
def search():
    """Click the search box and type over what it holds, a key at a time."""

    def press_keys(page, text):
        page.get_by_role("searchbox").click(click_count=3)
        page.keyboard.type(text)

    return press_keys


@pytest.fixture
def printed(program, tmp_path):
    """Print a page, and return its text."""

    def print_page(page):
        page.pdf(path=tmp_path / "page.pdf", format="A4")
        command = [program("pdftotext"), "-layout", tmp_path / "page.pdf", "-"]
        return " ".join(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())

    return print_page
