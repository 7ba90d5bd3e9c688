"""The page of a study that hands its findings over in chapters, and the files that go with it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from clustrum.base.background import Background
from clustrum.base.errors import UserError
from clustrum.base.feedback import log
from clustrum.plugin.contract import calling
from clustrum.plugin.scoring import scores
from clustrum.report.exhibits import Exhibit, exhibits
from clustrum.report.exports import write_vosviewer
from clustrum.report.labels import as_recorded
from clustrum.report.literature import INDEX, literature_data
from clustrum.report.manuscript import MANUSCRIPT_FILE, write_manuscript
from clustrum.report.methods import methods_of_chapters, program
from clustrum.report.runview import RunView, map_saver, view_run
from clustrum.report.sweepview import fitting
from clustrum.runs.chapter import Chapter, Note, notes_of
from clustrum.runs.draft import Captioned, Draft
from clustrum.runs.naming import graph_if_available
from clustrum.runs.record import PRIVATE_TABLE
from clustrum.store.figures import USUAL_FORMATS
from clustrum.store.ownership import publishing
from clustrum.store.runfolder import StoredTables
from clustrum.store.sweepfolder import Sweep
from clustrum.store.workbook import sheets_of, write_workbook

ROWS = 50  # of each table on the page
LINKS = 12_000  # of each map but the first


@dataclass(frozen=True)
class ChapterView:
    """`filed` are the tables that it only names. `run` is the folder of the run, if its `map` fits the page."""

    title: str
    notes: list[Note]
    warnings: list[str]
    exhibits: list[Exhibit]
    filed: list[Exhibit]
    map: str | None
    run: str | None


def view_chapters(sweep: Sweep, scrub: Callable[[str], str]) -> tuple[dict[str, RunView], dict[str, Any]]:
    """Save the maps, their VOSviewer files, the workbook and any draft, and return all that the page shows."""
    record, chapters, paper = sweep.record, sweep.chapters, _draft_of(sweep)
    workbook = f"{record.params['study']}.xlsx"
    drawn = {each.name for each in paper.blocks if isinstance(each, Captioned)} if paper else set()
    with publishing(sweep.folder) as draft, Background() as background:
        tables = {name: sweep.tables[name] for name in sweep.tables if name not in (PRIVATE_TABLE, INDEX)}
        background.start(partial(write_workbook, sheets_of(tables, record.captions), draft / workbook))
        runs = fitting(_maps(sweep, draft, background, drawn).items())
        content = {
            "literature": _literature(sweep, runs),
            "chapters": [_view(chapter, sweep, runs) for chapter in chapters],
            "methods": methods_of_chapters(sweep),
            "workbook": workbook,
            "manuscript": paper and MANUSCRIPT_FILE,
        }
        background.wait()
        if paper:
            files = (folder / "figures" / f"{name}.png" for folder in (sweep.folder, draft) for name in drawn)
            images = {file.stem: file for file in files if file.exists()}
            write_manuscript(paper, images, draft / MANUSCRIPT_FILE, scrub)
    return runs, content


def _maps(sweep: Sweep, draft: Path, background: Background, drawn: set[str]) -> dict[str, RunView]:
    """Return each map by its run's folder, and save its files. Those `drawn` in the manuscript need a PNG too."""
    notes = [*notes_of(sweep.record), *(note for chapter in sweep.chapters for note in chapter.notes)]
    mapped = [each for each in sweep.chapters if each.map and each.run.folder]
    background.share(
        [
            map_saver(each.run, draft / "figures" / str(each.map), USUAL_FORMATS if each.map in drawn else ["svg"])
            for each in mapped
            if graph_if_available(each.run) is not None
        ]
    )
    views: dict[str, RunView] = {}
    for chapter in mapped:
        share: dict[str, Any] = {"links": LINKS} if views else {"notes": notes}
        views[_folder(chapter)] = view = view_run(chapter.run, sweep.folder, in_sweep=True, chosen=False, **share)
        if view.problem is None:
            write_vosviewer(chapter.run, draft / "exports" / f"{chapter.map}.vosviewer.json")
    return views


def _literature(sweep: Sweep, runs: dict[str, RunView]) -> dict[str, Any] | None:
    first = next((chapter.run for chapter in sweep.chapters if chapter.map and _folder(chapter) in runs), None)
    if first is None or "decisions" not in first.tables:  # the study's folder has it under that name
        return None
    return literature_data(first, sweep.tables, next(iter(runs.values())).explorer)


def _draft_of(sweep: Sweep) -> Draft | None:
    """Runs of format 1 lack the facts that a draft is written from."""
    study = as_recorded("study", sweep.record.params["study"], sweep.record.params)
    if study is None or sweep.record.format == 1:
        return None
    try:
        with calling(study):
            paper = study.manuscript(sweep)
    except UserError as error:  # such as a plugin of the run that is no longer installed
        log.warning(f"No {MANUSCRIPT_FILE}. {error}")
        return None
    if paper:
        cited = program(sweep.chapters[0].run.record)
        paper.citations.append(cited)
        paper.heading("Software")
        named = f"Clustrum {cited.version} ({cited.in_text})"
        paper.paragraph(f"The analysis was run, and this text drafted from its results, by {named}.")
    return paper


def _view(chapter: Chapter, sweep: Sweep, runs: dict[str, RunView]) -> ChapterView:
    names = [chapter.prefix + name for name in chapter.exhibits]
    record = replace(
        sweep.record,
        figures=[name for name in names if name in sweep.record.figures],
        tables=[name for name in names if name in sweep.record.tables],
    )
    found = exhibits(record, StoredTables(sweep.folder, record.tables), sweep.folder, scores(), rows=ROWS)
    found.sort(key=lambda exhibit: names.index(exhibit.name))
    filed = [exhibit for exhibit in found if exhibit.name.removeprefix(chapter.prefix) in chapter.filed]
    return ChapterView(
        chapter.title,
        chapter.notes,
        [*(chapter.run.record.flags.values() if chapter.map else ()), *chapter.warnings],
        [exhibit for exhibit in found if exhibit not in filed],
        filed,
        chapter.map,
        _folder(chapter) if chapter.map and _folder(chapter) in runs else None,
    )


def _folder(chapter: Chapter) -> str:
    assert chapter.run.folder is not None
    return chapter.run.folder.name
