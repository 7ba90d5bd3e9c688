"""The app's folder: the exports, the user's own tables, and what was replaced or removed."""

import itertools
import re
import shutil
from pathlib import Path
from typing import IO

from clustrum.base.errors import UserError
from clustrum.base.words import listing

MOST_FILES = 1000
EARLIER = "earlier"
SETTINGS_FILE = "screening.json"
# The user's own tables, by how their names start, and the setting that takes each.
OWN_TABLES = {"decisions": "decisions", "thesaurus": "dataset.thesaurus", "groups": "groups"}
SUFFIXES = (
    *(".txt", ".csv", ".tsv", ".xls", ".xlsx", ".bib", ".ris", ".ciw", ".enw", ".nbib", ".medline", ".isi"),
    *(".xml", ".json", ".jsonl", ".parquet", ".gz"),
)


class Folder:
    """Nothing in it is deleted or overwritten: it moves to `earlier/`. A link that leads out of it is not followed."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    def inside(self, *parts: str) -> Path:
        """Return a place in the folder, or refuse one that a link leads away from."""
        if (place := self.path.joinpath(*parts)).resolve() != place:
            raise UserError(f"{'/'.join(parts)} is a link, and the app follows none. Put a copy in its place.")
        return place

    def files(self) -> list[Path]:
        """Return the exports and the user's own tables."""
        found = (file for file in self.path.iterdir() if file.is_file() and not file.is_symlink())
        return sorted(file for file in found if _is_taken(file.name) and file.name != SETTINGS_FILE)

    def exports(self) -> list[Path]:
        """Return the files of records."""
        return [file for file in self.files() if not _own_table(file.name)]

    def own_tables(self) -> dict[str, Path]:
        """Return the latest decisions, thesaurus and groups, where there are any."""
        by_age = sorted(self.files(), key=lambda file: file.stat().st_mtime_ns)
        return {kind: file for file in by_age if (kind := _own_table(file.name))}

    def add(self, name: str, content: IO[bytes]) -> None:
        """Keep a file. Exports often have one name, so they are numbered; a table of the user's replaces the last."""
        name = re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", name)[-1]).lstrip(" .-")[-120:]
        if not _is_taken(name) or name.casefold() == SETTINGS_FILE:
            raise UserError(f"{name} is no export. Its name should end in {listing(SUFFIXES[:7], None)}, or the like.")
        if len(self.files()) >= MOST_FILES:
            raise UserError(f"The folder has {MOST_FILES:,} files already. Export more records at a time.")
        with (draft := self.inside(".upload.partial")).open("wb") as copy:
            shutil.copyfileobj(content, copy)
        if (kind := _own_table(name)) and kind in self.own_tables():
            self.set_aside(self.own_tables()[kind].name)
        draft.replace(_free(self.path / name))

    def set_aside(self, name: str) -> None:
        """Take a file out of use."""
        if name not in [file.name for file in self.files()]:
            raise UserError(f"The folder has no file {name}.")
        (earlier := self.inside(EARLIER)).mkdir(exist_ok=True)
        (self.path / name).replace(_free(earlier / name))


def _is_taken(name: str) -> bool:
    """A command would read ${...} as a variable, and the like of * as a pattern."""
    return name.lower().endswith(SUFFIXES) and not name.startswith((".", "~")) and not re.search(r"[$*?\[]", name)


def _own_table(name: str) -> str | None:
    return next((kind for kind in OWN_TABLES if name.lower().startswith(kind)), None)


def _free(file: Path) -> Path:
    stem, _, suffixes = file.name.partition(".")
    numbered = (file.with_name(f"{stem} ({number}).{suffixes}") for number in itertools.count(2))
    return next(each for each in itertools.chain([file], numbered) if not (each.exists() or each.is_symlink()))
