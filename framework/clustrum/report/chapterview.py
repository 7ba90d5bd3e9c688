"""The page of a study that hands its findings over in chapters, and the files that go with it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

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
from clustrum.report.runview import RunView, map_figure, view_run
from clustrum.report.sweepview import fitting
from clustrum.runs.chapter import Chapter, Note, notes_of
from clustrum.runs.draft import Captioned, Draft
from clustrum.runs.record import PRIVATE_TABLE
from clustrum.store.ownership import publishing
from clustrum.store.runfolder import StoredTables, save_figure
from clustrum.store.sweepfolder import Sweep
from clustrum.store.workbook import write_workbook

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
    record, chapters = sweep.record, sweep.chapters
    workbook = f"{record.params['study']}.xlsx"
    notes = [*notes_of(record), *(note for chapter in chapters for note in chapter.notes)]
    views: dict[str, RunView] = {}
    paper = _draft_of(sweep)
    drawn = {each.name for each in paper.blocks if isinstance(each, Captioned)} if paper else set()
    with publishing(sweep.folder) as draft:
        for chapter in (each for each in chapters if each.map and each.run.folder):
            share: dict[str, Any] = {"links": LINKS} if views else {"notes": notes}
            views[_folder(chapter)] = view = view_run(chapter.run, sweep.folder, in_sweep=True, chosen=False, **share)
            if view.problem is None:
                formats = ("svg", "pdf", "png") if chapter.map in drawn else ("svg", "pdf")
                save_figure(map_figure(chapter.run), draft / "figures" / str(chapter.map), formats)
                write_vosviewer(chapter.run, draft / "exports" / f"{chapter.map}.vosviewer.json")
        tables = {name: sweep.tables[name] for name in sweep.tables if name not in (PRIVATE_TABLE, INDEX)}
        write_workbook(tables, record.captions, draft / workbook)
        if paper:
            files = (folder / "figures" / f"{name}.png" for folder in (sweep.folder, draft) for name in drawn)
            write_manuscript(
                paper, {file.stem: file for file in files if file.exists()}, draft / MANUSCRIPT_FILE, scrub
            )
    runs = fitting(views.items())
    shown = [_view(chapter, sweep, runs) for chapter in chapters]
    first = next((chapter.run for chapter in chapters if chapter.map and _folder(chapter) in runs), None)
    is_own = first is not None and "decisions" in first.tables  # the study's folder has it under that name
    return runs, {
        "literature": literature_data(first, sweep.tables, next(iter(runs.values())).explorer)
        if first and is_own
        else None,
        "chapters": shown,
        "methods": methods_of_chapters(sweep),
        "workbook": workbook,
        "manuscript": paper and MANUSCRIPT_FILE,
    }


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
