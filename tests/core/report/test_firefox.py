"""The app's loop, and a page that was sent on, in Firefox."""

import shutil

import polars as pl
import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import MarionetteException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests import texts
from tests.browsing import serving

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox(program, tmp_path):
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    places = {"workspace": str(tmp_path), "gecko_log": str(tmp_path)}
    browser = Marionette(bin=program("firefox-esr"), port=0, headless=True, prefs=downloads, **places)
    browser.start_session()
    browser.set_window_rect(width=1280, height=900)
    yield browser
    browser.cleanup()


def find(browser, selector, text="", seconds=30):
    def shown(_):
        found = browser.find_elements(By.CSS_SELECTOR, selector)
        return next((each for each in found if each.is_displayed() and text in each.text), None)

    return Wait(browser, seconds, ignored_exceptions=MarionetteException).until(
        shown, message=f"no {selector} with {text!r}"
    )


def decide(browser, theme, field, keys):
    find(browser, "input[type=search]").send_keys(theme, Keys.ENTER)
    find(browser, "summary", "Rename, merge").send_keys(Keys.ENTER)
    box = browser.find_elements(By.CSS_SELECTOR, ".decide[open] input[type=text]")[field]
    box.clear()
    box.send_keys(keys, Keys.ENTER)


@pytest.mark.release
def test_the_loop_and_a_co_author_s_file(firefox, tmp_path):
    texts.with_a_false_hit().drop("subject").write_parquet(export := tmp_path / "papers.parquet")
    with serving(tmp_path / "review") as (address, _):
        firefox.navigate(address)
        find(firefox, "input[type=file]").send_keys(str(export))
        find(firefox, "button", "Run the review").click()
        find(firefox, ".panel h4", "5 themes", seconds=240)
        decide(firefox, "tyrosine", -1, "Cancer research")
        firefox.refresh()
        find(firefox, ".pending button", "Apply").click()
        find(firefox, "#findings", "excluding 20", seconds=240)

    page = shutil.copy(tmp_path / "review/runs/2/review/report.html", tmp_path)
    firefox.navigate(f"file://{page}")
    find(firefox, "nav a", "Description").click()
    find(firefox, "#exhibit-sources svg a text").click()
    find(firefox, ".panel h3", "Nature")
    firefox.go_back()
    find(firefox, "nav a", "Findings").click()
    decide(firefox, "coral", 0, "Life on reefs")
    firefox.refresh()
    find(firefox, ".pending button", "Save").click()
    file = tmp_path / "decisions.csv"
    Wait(firefox, 30).until(lambda _: file.exists() and file.stat().st_size)
    rows = pl.read_csv(file)
    assert (len(rows.filter(theme="Life on reefs")), len(rows.filter(exclude="Cancer research"))) == (60, 20)
