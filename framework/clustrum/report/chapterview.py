"""The page of a study that hands its findings over in chapters, and the files that go with it."""

from dataclasses import dataclass, replace
from typing import Any

from clustrum.plugin.scoring import scores
from clustrum.report.exhibits import Exhibit, exhibits
from clustrum.report.exports import write_vosviewer
from clustrum.report.methods import methods_of_chapters
from clustrum.report.runview import RunView, map_figure, view_run
from clustrum.report.sweepview import fitting
from clustrum.runs.chapter import Chapter, Note, notes_of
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


def view_chapters(sweep: Sweep) -> tuple[dict[str, RunView], dict[str, Any]]:
    """Save the maps, their VOSviewer files and the workbook, and return the runs and all else that the page shows."""
    record, chapters = sweep.record, sweep.chapters
    workbook = f"{record.params['study']}.xlsx"
    notes = [*notes_of(record), *(note for chapter in chapters for note in chapter.notes)]
    views: dict[str, RunView] = {}
    with publishing(sweep.folder) as draft:
        for chapter in (each for each in chapters if each.map and each.run.folder):
            share: dict[str, Any] = {"links": LINKS} if views else {"notes": notes}
            views[_folder(chapter)] = view = view_run(chapter.run, sweep.folder, in_sweep=True, chosen=False, **share)
            if view.problem is None:
                save_figure(map_figure(chapter.run), draft / "figures" / str(chapter.map), ("svg", "pdf"))
                write_vosviewer(chapter.run, draft / "exports" / f"{chapter.map}.vosviewer.json")
        tables = {name: sweep.tables[name] for name in sweep.tables if name != PRIVATE_TABLE}
        write_workbook(tables, record.captions, draft / workbook)
    runs = fitting(views.items())
    shown = [_view(chapter, sweep, runs) for chapter in chapters]
    return runs, {"chapters": shown, "methods": methods_of_chapters(sweep), "workbook": workbook}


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
