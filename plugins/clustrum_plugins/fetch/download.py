"""A download from start to end: the count, the works, the names of their references, and the file."""

import shlex
import sqlite3
import sys
import time
from pathlib import Path

from clustrum import UserError, announce, progress
from clustrum.helpers import counted
from clustrum_plugins.fetch.holding import Holding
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
        raise UserError(f"{str(stop) or 'Interrupted.'}{kept}") from None
    except UserError:
        held.close(keep=bool(len(held)))
        raise
    count, matched = len(held), held.state["matched"]
    if missing := sorted(set(search.dois) - held.dois()):
        announce(f"Of the DOIs, {len(missing):,} matched no work: {' '.join(missing)}")
    elif count != matched and not search.dois:
        announce(f"OpenAlex counted {matched:,} works at the start, but gave {count:,} different ones in the end.")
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
        state.update(
            asked=[service.host, requests], request=0, cursor="*", date=time.strftime("%Y-%m-%d"), matched=None
        )
    while state["request"] < len(requests):
        works, count, cursor = service.page(requests[state["request"]], FIELDS, state["cursor"])
        if state["matched"] is None:
            state["matched"] = len(search.dois) or count
            _confirm(len(search.dois) or count, search, ask)
        if cursor == state["cursor"]:
            raise Stopped(f"{service.host} gives the same page again and again. Wait a few minutes.")
        state.update(request=state["request"] + (cursor is None), cursor=cursor or "*")
        held.add(works)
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
        held.add((), service.page({"filter": chunk}, REFERENCE_FIELDS)[0])
