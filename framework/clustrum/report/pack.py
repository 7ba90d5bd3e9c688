"""A zip file for a referee: what a run or a sweep found and what it takes to repeat it, without the data."""

import json
import re
import shlex
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from clustrum.base.errors import UserError
from clustrum.base.feedback import log
from clustrum.base.files import RUN_FILE, SWEEP_FILE, digest_of, replacing
from clustrum.base.words import listing
from clustrum.report.pages import REPORT_FILE
from clustrum.report.privacy import folder_remover
from clustrum.runs.inputs import fingerprint
from clustrum.runs.job import commands_of, files_of
from clustrum.runs.provenance import input_digests
from clustrum.runs.record import PRIVATE_TABLE, Record
from clustrum.runs.result import Result
from clustrum.store.mlflow.artifacts import artifacts
from clustrum.store.opening import open_folder
from clustrum.store.ownership import find_own
from clustrum.store.runfolder import StoredResult, save_table
from clustrum.store.spreadsheet import write_csv
from clustrum.store.sweepfolder import Sweep

INPUTS = "inputs"
LARGEST = 4e9  # bytes, unpacked
_PAPER_COLUMNS = ("id", "doi", "year", "title")
_README = """\
# Results of Clustrum, packed for checking

{contents}

The data themselves are left out.

They were made by:

    {command}

with these versions:

{versions}

To repeat them, install those versions and run:

    {replay}

It says whether data, versions and clusters are the same, and which numbers differ.{needs}
"""
_CONTENTS = {
    REPORT_FILE: "shows the results in any browser",
    "tables/": "has the results in full",
    f"{INPUTS}/": "has the authors' own files, such as their decisions, thesaurus or groups",
    "papers.csv": "lists the papers that were analysed",
    RUN_FILE: "has the parameters and scores",
    SWEEP_FILE: "lists the jobs, each of which has a folder with its parameters, scores and clusters",
}


def write_pack(stored: Result | Sweep, file: Path) -> None:
    """Write the pack of a run's or a sweep's folder."""
    assert stored.folder is not None
    runs: list[Any] = stored.results if isinstance(stored, Sweep) else [stored]
    if not any(run.finished for run in runs):
        raise UserError(f"{stored.folder} holds no finished run, so there is nothing to pack.")
    of_runs = folder_remover([run.record for run in runs], stored.folder)
    of_whole = folder_remover([stored.record], stored.folder)  # a study may have files of its own

    def scrub(text: str) -> str:
        return of_whole(of_runs(text))

    with TemporaryDirectory() as temporary:
        root, inputs = Path(temporary), dict[str, str]()
        if isinstance(stored, Sweep):
            _copy(stored.folder, stored.record, root, SWEEP_FILE, scrub)
        for run in runs:
            record = _with_packed_inputs(run, root, inputs) if run.finished else run.record
            _copy(run.folder, record, root / run.folder.name if run is not stored else root, RUN_FILE, scrub)
        if isinstance(stored, StoredResult):  # a review's job has handed its tables over
            for name in set(stored.tables) - {PRIVATE_TABLE}:
                _copy_table(stored.tables.file(name), root / "tables" / name, scrub)
        if (page := find_own(stored.folder, REPORT_FILE)) and page.name in artifacts(stored.folder, stored.record):
            (root / REPORT_FILE).write_bytes(page.read_bytes())
        else:
            log.warning(f"The pack has no page. To have one, first run: clustrum report {stored.folder}")
        _list_papers(runs, root / "papers.csv")
        (root / "README.md").write_text(_readme(stored.record, runs, root, file, scrub), "utf-8")
        with replacing(file) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for each in sorted(filter(Path.is_file, root.rglob("*"))):
                archive.write(each, each.relative_to(root).as_posix())


@contextmanager
def unpacked(file: Path) -> Iterator[Result | Sweep]:
    """Yield what a pack holds, from a temporary folder."""
    with TemporaryDirectory() as temporary:
        try:
            with zipfile.ZipFile(file) as archive:
                if not {RUN_FILE, SWEEP_FILE} & set(archive.namelist()):
                    raise UserError(f"{file} is no pack. Make one with: clustrum pack DIR --out FILE.zip")
                if sum(each.file_size for each in archive.infolist()) > LARGEST:
                    raise UserError(f"{file} holds over {LARGEST / 1e9:g} GB. Unzip it, and give its folder.")
                archive.extractall(temporary)
        except (zipfile.BadZipFile, EOFError) as error:
            raise UserError(f"{file} is damaged, or no zip file: {error}") from None
        yield open_folder(temporary)


def _with_packed_inputs(run: StoredResult, root: Path, inputs: dict[str, str]) -> Record:
    """Write the user's own small files, and return a record that names those copies. `inputs` has them by content."""
    record, job = run.record, run.job
    with run.where_it_ran():
        shared = [(each, name, table) for each in job.components() for name, table in each.shared_files().items()]
        if not shared:
            return record
        if record.digests.get("files") not in (None, digest_of([run.fingerprint(each) for each in job.components()])):
            changed = "The data, or a file such as the decisions, have changed"
            raise UserError(f"{changed} since the run in {run.folder}. Restore them, or run it anew.")
        names = {}
        for component, name, table in shared:
            stem = component.name if name == "file" else name
            if (content := table.write_csv()) not in inputs:
                earlier = sum(each.startswith(f"{INPUTS}/{stem}") for each in inputs.values())
                inputs[content] = f"{INPUTS}/{stem}{f'-{earlier + 1}' if earlier else ''}.csv"
                (root / INPUTS).mkdir(exist_ok=True)
                write_csv(table, root / inputs[content])
            names[f"{component.key_prefix()}.{name}"] = inputs[content]
        packed = job.with_params({key: str(root / name) for key, name in names.items()})
        digests = input_digests(packed) | {"dataset": fingerprint(packed.dataset)}
    params = {key: value for key, value in job.with_params(names).params.items() if value in names.values()}
    return replace(record, params=record.params | params, digests=record.digests | digests)


def _copy(folder: Path, record: Record, target: Path, name: str, scrub: Callable[[str], str]) -> None:
    """Copy a record and its tables, without the user's folders and machine."""
    target.mkdir(exist_ok=True)
    kept = replace(record, place={}, command=_command(record), working_folder="", figures=[])
    kept.tables = [table for table in record.tables if table != PRIVATE_TABLE]
    (target / name).write_text(json.dumps(_scrubbed(vars(kept), scrub), indent=2), "utf-8")
    for stem in ("clusters", "levels", "memberships", "representatives"):
        _copy_table(folder / f"{stem}.parquet", target / stem, scrub)
    for table in kept.tables:
        _copy_table(folder / "tables" / f"{table}.parquet", target / "tables" / table, scrub)


def _copy_table(file: Path, stem: Path, scrub: Callable[[str], str]) -> None:
    if not file.exists():
        return
    table = pl.read_parquet(file, glob=False)
    for column in table.select(pl.selectors.string()):
        paths = column.filter(column.str.contains(r"[/\\]")).unique()
        table = table.with_columns(column.replace({text: scrub(text) for text in paths}))
    stem.parent.mkdir(exist_ok=True)
    save_table(table, stem)


def _scrubbed(value: Any, scrub: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {_scrubbed(key, scrub): _scrubbed(item, scrub) for key, item in value.items()}
    if isinstance(value, list):
        return [_scrubbed(item, scrub) for item in value]
    return scrub(value) if isinstance(value, str) and not value.startswith(f"{INPUTS}/") else value


def _command(record: Record) -> str | None:
    """Where the results went says nothing about them."""
    if not record.command:
        return None
    return shlex.join(word for word in shlex.split(record.command) if not re.match(r"(?:out|tracking[\w.]*)=", word))


def _list_papers(runs: list[StoredResult], file: Path) -> None:
    by_data = {run.record.digests["dataset"]: run for run in runs if run.finished and "documents" in run.record.counts}
    shown = pl.selectors.by_name(_PAPER_COLUMNS, require_all=False)
    if tables := [run.papers.select(shown) for run in by_data.values() if run.papers is not None]:
        write_csv(pl.concat(tables, how="diagonal_relaxed").unique("id", maintain_order=True), file)


def _readme(record: Record, runs: list[StoredResult], root: Path, file: Path, scrub: Callable[[str], str]) -> str:
    versions = {name: version for run in runs for name, version in (run.record.imported | run.record.versions).items()}
    data = dict.fromkeys(scrub(name) for run in runs for name in files_of(run.params))
    plugins = sorted(name for name in versions if name.endswith(".py") and not name.startswith("program "))
    commands = dict.fromkeys(scrub(command) for run in runs for command in commands_of(run.params).values())
    replay = ["clustrum", "replay", file.name, *(["FILE", "..."] if data else [])]
    replay += [*(f"--plugin={name}" for name in plugins), *(f"clusterer.command={each}" for each in commands)]
    needs = []
    if data:
        needs.append(f"FILE is your own copy of the data and any labels. The data were called: {', '.join(data)}.")
    if plugins:
        needs.append(f"The pack holds no code, so ask the authors for {listing(plugins, None)}.")
    if commands:
        needs.append("Each clusterer.command runs a program on your computer. Read it first, and install the program.")
    return _README.format(
        contents="\n".join(f"- `{name}` {what}." for name, what in _CONTENTS.items() if (root / name).exists()),
        command=scrub(_command(record) or "a call in Python, whose parameters are in the .json files"),
        versions="\n".join(f"    {name} {version}" for name, version in sorted(versions.items())),
        replay=shlex.join(replay),
        needs="".join(f"\n{sentence}" for sentence in needs),
    )
