"""An unfinished download: a hidden SQLite file beside the one to be. A page is in it whole or not at all."""

import gzip
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from clustrum import UserError

_TABLES = """
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS state (json);
    CREATE TABLE IF NOT EXISTS works (id PRIMARY KEY, doi, packed);
    CREATE TABLE IF NOT EXISTS named (id PRIMARY KEY, json) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS cited (id PRIMARY KEY, times) WITHOUT ROWID;
    COMMIT;
"""


class Holding:
    """The works so far, each once; how often each reference is cited; and `state`, which is saved with every page."""

    def __init__(self, out: Path) -> None:
        self.out, self.file = out, out.with_name(f".{out.name}.unfinished")
        try:
            self._store = sqlite3.connect(self.file, timeout=1)
            self._store.executescript(_TABLES)
        except sqlite3.Error as error:
            mend = "Another command may be fetching it; if not, check the folder, or delete that file."
            raise UserError(f"Cannot use {self.file} for the download ({error}). {mend}") from None
        self.state: dict[str, Any] = next(map(json.loads, self._column("SELECT json FROM state")), {})

    def __len__(self) -> int:
        return next(self._column("SELECT count(*) FROM works"))

    def add(self, works: Sequence[dict], references: Iterable[dict] = ()) -> None:
        """Keep some works, and the names of some cited ones."""
        run = self._store.execute
        with self._store:
            for work in works:
                row = work["id"], work.get("doi"), zlib.compress(json.dumps(work).encode(), 1)
                if run("INSERT OR IGNORE INTO works VALUES (?, ?, ?)", row).rowcount:
                    cited = [(each,) for each in set(work.get("referenced_works") or ())]
                    self._store.executemany(
                        "INSERT INTO cited VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1", cited
                    )
            for work in (*works, *references):
                run("INSERT OR IGNORE INTO named VALUES (?, ?)", (work["id"], json.dumps(_as_reference(work))))
            run("DELETE FROM state")
            run("INSERT INTO state VALUES (?)", [json.dumps(self.state)])

    def dois(self) -> set[str]:
        """Return the works' DOIs."""
        return {doi.lower().partition("doi.org/")[2] for doi in self._column("SELECT doi FROM works") if doi}

    def unnamed(self, most: int) -> list[str]:
        """Return those of the most cited references that have no name yet. One citation links nothing."""
        leading = "SELECT id FROM cited WHERE times > 1 ORDER BY times DESC, id LIMIT ?"
        return list(self._column(f"SELECT id FROM ({leading}) WHERE id NOT IN (SELECT id FROM named)", most))

    def finish(self, fetched: dict[str, Any]) -> None:
        """Write the file, a work a line, each with its named references and with how it was `fetched`."""
        draft = self.file.with_suffix(".writing")
        named = "SELECT json FROM named WHERE id IN (SELECT value FROM json_each(?))"
        with gzip.open(draft, "wt", 4) if self.out.suffix == ".gz" else draft.open("w") as lines:
            for packed in self._column("SELECT packed FROM works ORDER BY rowid"):
                work = json.loads(zlib.decompress(packed))
                cited = ",".join(self._column(named, json.dumps(work.get("referenced_works") or [])))
                print(json.dumps(work | {"cited_works": json.loads(f"[{cited}]"), "fetched": fetched}), file=lines)
        if self.out.exists():
            raise UserError(f"{self.out} has appeared meanwhile, and is never overwritten. Move it, and repeat this.")
        draft.rename(self.out)
        self.close(keep=False)

    def close(self, *, keep: bool) -> None:
        """Let go of the file, and delete it unless it is to be kept."""
        self._store.close()
        if not keep:
            self.file.unlink(missing_ok=True)

    def _column(self, query: str, *values: Any) -> Iterator[Any]:
        return (value for (value,) in self._store.execute(query, values))


def _as_reference(work: dict) -> dict:
    biblio, source = work.get("biblio") or {}, (work.get("primary_location") or {}).get("source") or {}
    authors = [(each.get("author") or {}).get("display_name") for each in (work.get("authorships") or [])[:3]]
    facts = {name: work.get(name) for name in ("id", "doi", "title", "publication_year")}
    facts |= {"authors": list(filter(None, authors)), "source": source.get("display_name")}
    return facts | {name: biblio.get(name) for name in ("volume", "first_page")}
