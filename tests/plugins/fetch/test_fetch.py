import gzip
import html
import json
import re
import signal
import threading
import time
from urllib.parse import quote

import psutil
import pytest

import clustrum
from clustrum_plugins.fetch import service
from clustrum_plugins.fetch.dois import find_dois
from tests.plugins.fetch.server import CITED, OpenAlex, work
from tests.support import CLUSTRUM, free_port, started, wait_for

pytestmark = pytest.mark.slow

OUT = "works.jsonl.gz"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENALEX_API_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(service, "BACKOFF", 0)
    with OpenAlex() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def fetch(call, server):
    return lambda *arguments, **options: call("fetch", *arguments, "--out", OUT, "--url", server.url, **options)


def works(folder):
    with gzip.open(folder / OUT) as lines:
        return [json.loads(line) for line in lines]


@pytest.mark.release
def test_25_000_works_arrive_once_each_through_faults_and_a_kill(server, tmp_path):
    server.size = 25_000
    server.faults = {3: "busy", 9: 500, 20: "cut", 30: "cut, with no length", 40: "overlap", 50: "hang", 240: "hang"}
    command = (CLUSTRUM, "fetch", "bluetooth", "--out", OUT, "--url", server.url, "--yes")
    memory = []
    for stop in (signal.SIGKILL, signal.SIGINT):
        with started(tmp_path, *command) as process:
            wait_for(server.held.is_set)
            memory.append(psutil.Process(process.pid).memory_info().rss)
            process.send_signal(stop)
            assert process.wait(30) != 0
        server.held.clear()
        assert [file.name for file in tmp_path.glob("[!.]*")] == ["printed"]
    assert "works so far are kept: repeat the command" in (tmp_path / "printed").read_text()
    assert memory[1] - memory[0] < 15e6, "holding the further 19,000 works would take over 100 MB"
    with started(tmp_path, *command) as process:
        assert process.wait(100) == 0
    assert [work["id"] for work in works(tmp_path)] == [f"https://openalex.org/W{number}" for number in range(25_000)]
    assert len(server.seen) < 262, "no page may be asked for twice without cause"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["printed", OUT]


def test_the_query_stays_text_and_is_kept_with_the_file(fetch, server, tmp_path):
    text = '"a b", type:book & cursor=1 #é'
    printed = fetch(text, "--years", "2015-2026", "--filter", "type:article")
    assert "OpenAlex has 250 works" in printed
    asked, _ = server.seen[0]
    assert (asked["search.title_and_abstract"], asked["filter"]) == (text, "publication_year:2015-2026,type:article")
    first = works(tmp_path)[0]
    assert (first["fetched"]["date"], first["fetched"]["count"]) == (time.strftime("%Y-%m-%d"), 250)
    assert text in first["fetched"]["query"]
    assert {each["id"] for each in first["cited_works"]} == set(first["referenced_works"])
    assert "never overwritten" in fetch("other", fails=True)


def test_a_file_of_dois(fetch, server, tmp_path):
    lines = [f"Paper {number};https://doi.org/10.5555/W{number};2020" for number in range(130)]
    (tmp_path / "list.csv").write_text("\n".join([*lines, lines[0], "see doi:10.1000/gone."]), encoding="utf-16")
    assert "1 matched no work: 10.1000/gone" in fetch("--dois", "list.csv")
    assert len(works(tmp_path)) == 130


def test_a_spent_allowance_says_when_to_go_on(fetch, server, tmp_path):
    server.faults = {2: "spent"}
    printed = fetch("bluetooth", fails=True)
    assert "allowance at OpenAlex is spent" in printed
    assert any(time.strftime("%H:%M", time.localtime(time.time() + 7260 - ago)) in printed for ago in (0, 30, 60))
    assert len(server.seen) == 2
    assert "part of another search" in fetch("other", fails=True)
    assert "Going on from 100 of 250" in fetch("bluetooth")
    assert len(works(tmp_path)) == 250


def test_a_busy_server_is_waited_for_and_a_lacking_plan_is_not(fetch, server, tmp_path):
    server.faults = {1: "plan", 3: "busy"}
    assert "refused the query (429: Plan upgrade required)" in fetch("bluetooth", fails=True)
    assert len(server.seen) == 1
    assert "Wrote 250 works" in fetch("bluetooth")


@pytest.mark.parametrize(
    "faults", [{1: "short"}, {2: "short"}, {2: "short, and counted so"}, {3: "short", 4: "short"}, {5: "short"}]
)
def test_a_short_page_is_asked_for_again(fetch, server, tmp_path, faults):
    server.faults = faults
    fetch("bluetooth")
    assert len(found := works(tmp_path)) == 250
    assert all(len(each["cited_works"]) == len(each["referenced_works"]) for each in found)


@pytest.mark.parametrize("fault", ["short", "short, and counted so"])
def test_a_list_that_stays_short_is_not_written_and_can_be_finished(fetch, server, tmp_path, fault):
    server.faults = dict.fromkeys(range(2, 50), fault)
    printed = fetch("bluetooth", fails=True)
    assert "list of 250 works after 150. Wait a few minutes. The 100 works so far are kept" in printed
    assert not (tmp_path / OUT).exists()
    server.faults = {}
    assert "Going on from 100 of 250" in fetch("bluetooth")
    assert len(works(tmp_path)) == 250


@pytest.mark.parametrize(("size", "unlisted"), [(247, 0), (253, 0), (250, 3)])
def test_a_count_that_moves_a_little_is_recorded_as_it_ended(fetch, server, tmp_path, size, unlisted):
    server.faults, server.unlisted = {3: ("size", size)}, unlisted
    printed = fetch("bluetooth")
    fetched = works(tmp_path)[0]["fetched"]
    assert (fetched["matched"], fetched["count"], len(works(tmp_path))) == (size + unlisted, size, size)
    assert ("counted 253 works, but gave only 250" in printed) == bool(unlisted)


@pytest.mark.parametrize(
    ("arguments", "query"),
    [
        (["a", "b c"], 'a "b c"'),
        (["a b", "OR", "c d"], '"a b" OR "c d"'),
        (["a b"], "a b"),
        (["(a OR b)", '"c d" e'], '(a OR b) "c d" e'),
    ],
)
def test_a_phrase_among_other_arguments_keeps_its_quotes(fetch, server, arguments, query):
    fetch(*arguments)
    assert server.seen[0][0]["search.title_and_abstract"] == query


@pytest.mark.parametrize(
    "doi",
    [
        "10.5555/inv.1",
        "10.1016/s0140-6736(20)30183-5",
        "10.5555/(sici)1097-4636(199823)43:3<281::aid-inv8>3.0.co;2-z",
        "10.5555/1097-0142(195009)3:5<901::aid-inv17>3.0.co;2-#",
        "10.5555/0012-9658(2006)87[1465:attfhf]2.0.co;2",
        "10.5555/s1532inv3801&2_1",
        "10.5555/inv.12(3)",
    ],
)
def test_a_doi_is_found_whole_and_alone_in_any_prose(doi):
    places = [
        "Smith (2020). Title (doi:DOI).",
        "[x](https://doi.org/DOI), [DOI](https://doi.org/DOI)",
        "<https://doi.org/DOI>",
        "https://library.example/doi/DOI?casa_token=abc https://library.example/DOI/full#top ?id=DOI&type=pdf",
        '<a href="https://doi.org/DOI">DOI</a> DOI<br>',
        "Title;DOI;2020;DOI;DOI",
        "doi = {DOI}, \u201cDOI\u201d **DOI** `DOI` \u89c1DOI\u3002 DOI(see below)",
    ]
    for place in places:
        assert find_dois(place.replace("DOI", doi.upper())) == [doi], place
    assert find_dois(f"https://doi.org/{quote(doi)} {html.escape(doi)}") == [doi]


def test_a_key_is_sent_and_never_shown(fetch, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", "s3cret-key\n")
    printed = fetch("bluetooth", fails=True)
    assert "refused the key in OPENALEX_API_KEY" in printed
    server.key, server.faults = "s3cret-key", {3: "spent"}
    printed += fetch("bluetooth", fails=True)
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    printed += fetch("bluetooth")
    assert b"s3cret" not in stored + (printed + str(works(tmp_path))).encode()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing"], "No work matches 'nothing' in titles and abstracts"),
        (["--filter", "autor:x"], "refused the query (400: Unknown filter field: autor.)"),
        (["a", "--years", "2020-2015"], "--years must be like"),
        ([], "Give words to search for"),
        (["many"], "Add --yes"),
    ],
)
def test_a_mistake_gets_its_cause_and_leaves_nothing(fetch, server, tmp_path, arguments, message):
    server.size = 10_001
    assert message in fetch(*arguments, fails=True)
    assert list(tmp_path.iterdir()) == []


def test_a_server_that_fails_or_is_gone(fetch, call, server):
    server.faults = dict.fromkeys(range(2, 20), 500)
    assert "kept failing (500: No). Wait a few minutes. The 100 works so far are kept" in fetch("a", fails=True)
    gone = f"http://127.0.0.1:{free_port()}"
    assert "connection to 127.0.0.1 failed" in call("fetch", "a", "--out", "b.jsonl", "--url", gone, fails=True)


@pytest.mark.release
def test_what_was_fetched_gives_a_review_with_countries_and_readable_cited_works(fetch, call, tmp_path):
    fetch("bluetooth", "--years", "2015-2024")
    call(OUT, "experiment=review", "study.networks=[cocitation]", "consensus=3", "tracking=none", "out=review")
    tables = clustrum.load_sweep(tmp_path / "review").tables
    assert set(tables["countries"]["name"]) == {"United States", "United Kingdom", "China"}
    cited = work(CITED)
    label = f"{cited['authorships'][0]['author']['display_name'].split()[1]} {cited['publication_year']}"
    members = tables["cocitation_members"]
    assert members["node"].str.contains(r"^[A-Z][a-z]+ 199\d[a-z]?$").all()
    assert members.filter(members["caption"].str.contains(cited["title"]))["node"].item().startswith(label)
    date = works(tmp_path)[0]["fetched"]["date"]
    assert "bluetooth" in tables["flow"]["step"][0]
    assert date in tables["flow"]["step"][0]
    assert re.search(f"The query was [^<]*bluetooth[^<]*{date}", (tmp_path / "review/report.html").read_text("utf-8"))
