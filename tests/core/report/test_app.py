"""`clustrum app` as a real server, in a real browser."""

import io
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from urllib.parse import urlsplit

import docx
import polars as pl
import psutil
import pytest
import urllib3
from playwright.sync_api import expect

from clustrum.app.folder import Folder
from clustrum.app.reviews import Review
from clustrum.app.server import make_app
from tests import texts
from tests.browsing import Reader, serving
from tests.support import wait_for

pytestmark = pytest.mark.slow

RUN = 240_000  # milliseconds, with kernels to compile


@pytest.fixture
def exports(tmp_path):
    """Two exports of one name, as databases give them."""
    frame = texts.with_a_false_hit().drop("subject").with_columns(pl.col("authors", "keywords").list.join("; "))
    frame = frame.with_columns(
        type=pl.when(pl.row_index() % 50 == 7).then(pl.lit("Letter")).otherwise(pl.lit("Article"))
    )
    files = [tmp_path / part / "scopus.csv" for part in "ab"]
    for offset, file in enumerate(files):
        file.parent.mkdir()
        frame.gather_every(2, offset).write_csv(file)
    return files


@pytest.fixture
def tab(browser):
    """A tab that must throw nothing, and ask nothing of another host."""
    context, problems = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(30_000)
    context.on("weberror", lambda error: problems.append(error.error.message))
    context.on("request", lambda request: urlsplit(request.url).hostname == "127.0.0.1" or problems.append(request.url))
    yield context.new_page()
    context.close()
    assert problems == []


def add_exports(reader, files):
    with reader.page.expect_file_chooser() as chooser:
        reader.use(reader.page.locator("input[type=file]"))
    chooser.value.set_files(files)


def test_from_an_empty_folder_to_a_corrected_draft_by_keyboard_through_a_killed_server(tab, exports, tmp_path):
    reader, folder = Reader(tab, by_keys=True), tmp_path / "my review"
    with ExitStack() as servers:
        address, server = servers.enter_context(serving(folder))
        tab.goto(address)
        add_exports(reader, exports)
        expect(tab.get_by_role("heading", name="200 papers were read")).to_be_visible()
        expect(tab.get_by_role("row", name="references")).to_contain_text("missing")
        reader.use(tab.get_by_label("Letter"), "Space")
        reader.write("Leave out papers with any of", 'it\'s "absent"; a=b, [c]')
        reader.press("Run the review")
        tab.wait_for_url("**/runs/1/report.html", timeout=RUN)
        reader.decide_on_theme("tyrosine", "Reason to drop it", "Cancer research", "Drop")
        wait_for(lambda: Review(Folder(folder), 1).waiting)

        server.kill()
        server.wait()
        reader.decide_on_theme("coral", "Name", "Life on reefs", "Rename")
        expect(tab.locator(".pending")).to_contain_text("The app does not answer")
        address, _ = servers.enter_context(serving(folder))
        tab.goto(address)
        expect(tab.get_by_text("1 decision not applied")).to_be_visible()
        reader.press("Open the review", "link")
        expect(tab.get_by_role("link", name="2 decisions")).to_be_visible()
        wait_for(lambda: len(Review(Folder(folder), 1).waiting) == 2)
        with tab.context.browser.new_page() as other:  # with none of this browser's storage
            other.goto(tab.url)
            expect(other.get_by_role("link", name="2 decisions")).to_be_visible()
        reader.press("Apply")
        tab.wait_for_url("**/runs/2/report.html", timeout=RUN)
        expect(tab.locator(".pending")).to_be_hidden()
        draft = docx.Document(reader.download("the Word draft").path())
        text = " ".join(paragraph.text for paragraph in draft.paragraphs)
        assert all(words in text for words in ("Life on reefs", "20 records (Cancer research)", "removed 4 records"))
        assert "inputs/decisions.csv" in zipfile.ZipFile(reader.download("the pack for a referee").path()).namelist()

        reader.press("← Files and runs", "link")
        command = tab.locator("#runs pre").first.text_content()
        expect(tab.get_by_text("not applied")).to_have_count(0)
    program = f"{sys.executable} -m {command} report=false".replace("runs/2/review", "by_hand")
    subprocess.run(program, shell=True, cwd=folder, check=True, capture_output=True)
    by_hand, by_app = (
        pl.read_parquet(folder / place / "tables/papers.parquet") for place in ("by_hand", "runs/2/review")
    )
    assert by_hand.equals(by_app)


@pytest.mark.release
def test_no_decision_is_lost_to_a_stop_a_second_browser_or_a_co_author_s_file(tab, browser, exports, tmp_path):
    reader, folder = Reader(tab), exports[0].parent
    with serving(folder) as (address, _), browser.new_page() as other:
        tab.goto(address)
        reader.press("Run the review")
        tab.wait_for_url("**/runs/1/report.html", timeout=RUN)
        other.goto(page := tab.url)
        reader.decide_on_theme("solar", "Reason to drop it", "A slip", "Drop")
        reader.press("Apply")
        reader.press("Stop")
        expect(tab.locator("#runs .badge").first).to_have_text("stopped")
        assert not (folder / "decisions.csv").exists()
        tab.goto(page)
        reader.press("Undo")
        reader.decide_on_theme("tyrosine", "Reason to drop it", "Irrelevant", "Drop")
        Reader(other).decide_on_theme("coral", "Name", "Reefs", "Rename")
        expect(other.get_by_role("link", name="2 decisions")).to_be_visible()

        theirs = pl.read_csv(folder / "runs/1/review/tables/decisions.csv")
        theirs.with_columns(pl.col("theme").str.replace("^bird.*", "Birds")).write_csv(folder / "decisions (1).csv")
        reader.press("Apply")
        expect(tab.locator(".pending")).to_contain_text("newer decisions (1).csv")
        reader.press("← Files and runs", "link")
        reader.press("Run the review")
        tab.wait_for_url("**/runs/3/report.html", timeout=RUN)
        expect(tab.get_by_role("link", name="2 decisions")).to_be_visible()
        reader.press("Apply")
        tab.wait_for_url("**/runs/4/report.html", timeout=RUN)
    rows = pl.read_csv(folder / "decisions.csv")
    assert {"Reefs", "Birds"} < set(rows["theme"])
    assert pl.read_csv(folder / "runs/4/review/tables/flow.csv").filter(by="person").select(
        "step", "records"
    ).rows() == [("Excluded: Irrelevant", 10)]


def test_dropped_files_are_read_and_a_run_can_be_stopped_or_fail(tab, exports, tmp_path):
    reader = Reader(tab)
    with serving(tmp_path / "review") as (address, _):
        tab.goto(address)
        carry = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'a.csv')); return data }"
        tab.locator("h1").dispatch_event("drop", {"dataTransfer": tab.evaluate_handle(carry, exports[0].read_text())})
        reader.press("Run the review")
        reader.press("Stop")
        expect(tab.locator("#runs .badge")).to_have_text("stopped")
        stopped = Review(Folder(tmp_path / "review"), 1)
        stopped.file("log.txt").write_text("Traceback of a library that was stopped halfway")
        assert stopped.status == "stopped"
        reader.write("Keep only papers with any of", "zebra")
        reader.press("Run the review")
        expect(tab.locator("#runs")).to_contain_text("no title, abstract or keyword has 'zebra'")
        add_exports(reader, [{"name": "notes.txt", "mimeType": "text/plain", "buffer": b"\x00\x01 no records"}])
        expect(tab.locator("#files")).to_contain_text("notes.txt")
        reader.press("Set aside notes.txt")
        expect(tab.get_by_role("heading", name="100 papers were read")).to_be_visible()
    assert (tmp_path / "review/earlier/notes.txt").exists()


def test_it_listens_on_this_machine_alone_and_wants_its_token_host_and_origin(tmp_path):
    with serving(tmp_path) as (address, server):
        listening = [each.laddr.ip for each in psutil.Process(server.pid).net_connections() if each.status == "LISTEN"]
        assert set(listening) == {"127.0.0.1"}
        own = urlsplit(address)

        def status(url, method="GET", **headers):
            return urllib3.request(method, url, headers=headers, redirect=False, retries=False, timeout=60).status

        assert status(address) == 200
        assert status(f"http://{own.netloc}/") == status(f"http://{own.netloc}/{'0' * 32}/") == 403
        assert status(address, Host=f"example.org:{own.port}") == 403
        assert status(f"{address}files", "POST", Origin=f"http://{own.netloc}") == 303
        assert status(f"{address}files", "POST", Origin="http://example.org") == 403
        assert status(f"{address}files", "POST", Origin="null") == 403


@pytest.fixture
def client(exports, monkeypatch):
    monkeypatch.setattr("clustrum.app.server.LARGEST_UPLOAD", 100_000)
    client = make_app(Folder(exports[0].parent), "token").test_client()
    return lambda path, **given: client.open(
        f"/token/{path}", method="POST" if given else "GET", headers={"Host": "127.0.0.1:80"}, **given
    )


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"clusterer": "program"}, "no field clusterer"),
        ({"first_year": "2020 out=x"}, "four digits"),
        ({"first_year": "2020", "last_year": "2010"}, "after the last"),
        ({"include": "${oc.env:HOME}"}, "cannot take"),
        ({"type": "Nothing"}, "Tick at least one type"),
    ],
)
def test_it_takes_only_the_settings_of_its_form(client, exports, form, message):
    answer = client("run", data={"type": "Article"} | form)
    assert answer.status_code == 400 and message in answer.text
    assert not (exports[0].parent / "runs").exists()


def test_it_stays_inside_its_folder_and_limits_uploads(client, exports, tmp_path):
    folder, outside = exports[0].parent, exports[1]

    def upload(name, content=b"id,title\n"):
        return client("files", data={"files": (io.BytesIO(content), name)})

    assert upload("../../up.csv").status_code == 303 and (folder / "up.csv").exists()
    assert upload("numpy.py").status_code == upload("screening.json").status_code == 400
    assert upload("big.csv", b"x" * 200_000).status_code == 413
    assert client("remove", data={"name": "../b/scopus.csv"}).status_code == 400 and outside.exists()
    (folder / "linked.csv").symlink_to(outside)
    assert "linked.csv" not in client("").text
    assert client("runs/1/log.txt").status_code == 404
    (folder / "earlier").symlink_to(outside.parent)
    assert "is a link" in client("remove", data={"name": "up.csv"}).text
    assert sorted(file.name for file in tmp_path.rglob("*.csv")) == ["linked.csv", "scopus.csv", "scopus.csv", "up.csv"]


def test_new_decisions_replace_the_last_which_are_kept(client, exports):
    for name, text in (("decisions.csv", b"first"), ("decisions (1).csv", b"second")):
        client("files", data={"files": (io.BytesIO(text), name)})
    folder = Folder(exports[0].parent)
    assert folder.own_tables()["decisions"].read_bytes() == b"second"
    assert (folder.path / "earlier/decisions.csv").read_bytes() == b"first"
