"""A download from start to end: the count, the works, the names of their references, and the file."""

import shlex
import sqlite3
import sys
import time
from pathlib import Path

from clustrum import UserError, announce, progress
from clustrum.helpers import counted
from clustrum_plugins.fetch.checkpoint import Holding
from clustrum_plugins.fetch.search import Search, any_of
from clustrum_plugins.fetch.service import Service, Stopped

LARGE = 10_000  # about a day's allowance with no key
MOST_WORKS = 500_000
REFERENCE_FIELDS = "id,doi,title,publication_year,authorships,primary_location,biblio"
FIELDS = (
    f"{REFERENCE_FIELDS},ids,type,language,abstract_inverted_index,keywords,topics,cited_by_count,is_retracted,"
    "referenced_works"
)


def download(search: Search, service: Service, out: Path, references: int, *, ask: bool) -> None:
    """Fetch the works into a new file, going on from where the same search stopped."""
    if out.exists():
        raise UserError(f"{out} exists, and is never overwritten. Choose another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    held = Holding(out)
    try:
        _get_works(search, service, held, ask)
        _name_references(service, held, references)
    except (Stopped, KeyboardInterrupt, sqlite3.OperationalError) as stop:
        have = len(held)
        kept = f" The {counted(have, 'works')} so far are kept: repeat the command to go on." if have else ""
        held.close(keep=bool(have))
        if isinstance(stop, KeyboardInterrupt):
            announce(f"Interrupted.{kept}")
            raise
        raise UserError(f"{stop}{kept}") from None
    except UserError:
        held.close(keep=bool(len(held)))
        raise
    count = len(held)
    matched = max(held.state["matched"], count)  # a work may have left the list after it was fetched
    if missing := sorted(set(search.dois) - held.dois()):
        announce(f"Of the DOIs, {len(missing):,} matched no work: {' '.join(missing)}")
    elif count != matched and not search.dois:
        announce(f"OpenAlex counted {matched:,} works, but gave only {count:,} different ones.")
    progress(f"Writing {out}")
    held.finish({"query": str(search), "date": held.state["date"], "matched": matched, "count": count})
    print(f"Wrote {counted(count, 'works')}. Next: clustrum {shlex.quote(str(out))} experiment=review")


def _get_works(search: Search, service: Service, held: Holding, ask: bool) -> None:
    requests, state = search.requests(), held.state
    if len(held) and state["asked"] != [service.host, requests]:
        raise UserError(f"{held.file} holds part of another search. Repeat that one, delete the file, or change --out.")
    if len(held):
        announce(f"Going on from {len(held):,} of {state['matched']:,} works.")
    else:
        state.update(asked=[service.host, requests], date=time.strftime("%Y-%m-%d"), matched=None)
        state.update(request=0, cursor="*", given=0, counts=[])
    while state["request"] < len(requests):
        given, counts = state.get("given", len(held)), state.get("counts", [])  # a stored download may lack both
        # Works may join behind the cursor or leave ahead of it, so the lower of the first and latest count is due.
        page = service.page(requests[state["request"]], FIELDS, state["cursor"], given, min(counts, default=0))
        if state["matched"] is None:
            _confirm(len(search.dois) or page.total, search, ask)
        if page.cursor == state["cursor"]:
            raise Stopped(f"{service.host} gives the same page again and again. Wait a few minutes.")
        state["matched"] = len(search.dois) or page.total
        if page.cursor:
            state.update(cursor=page.cursor, given=given + len(page.works), counts=[*counts[:1], page.total])
        else:
            state.update(request=state["request"] + 1, cursor="*", given=0, counts=[])
        held.add(page.works)
        progress(f"Fetched {len(held):,} of {state['matched']:,} works")
    if not len(held):
        raise UserError(f"No work matches {search}. Nothing was written.")


def _confirm(count: int, search: Search, ask: bool) -> None:
    if count:
        announce(f"Looking up {search}." if search.dois else f"OpenAlex has {counted(count, 'works')} for {search}.")
    if count > MOST_WORKS:
        raise UserError(f"The limit is {MOST_WORKS:,} works. Narrow the search, or use OpenAlex's snapshot.")
    if count > LARGE and ask:
        if not sys.stdin.isatty():
            raise UserError(f"Add --yes to download over {LARGE:,} works, or narrow the search.")
        if not input(f"That takes about {-(-count // 100):,} requests. Go on? [y/N] ").lower().startswith("y"):
            raise UserError("Nothing was downloaded.")


def _name_references(service: Service, held: Holding, most: int) -> None:
    chunks = list(any_of("openalex", [each.rpartition("/")[2] for each in held.unnamed(most)]))
    for number, chunk in enumerate(chunks, 1):
        progress(f"Naming the most cited references: request {number} of {len(chunks)}")
        held.add((), service.page({"filter": chunk}, REFERENCE_FIELDS).works)
