"""What a draft is written from: a review's tables, notes and components."""

from typing import Any

import polars as pl

from clustrum import Note, Result, Sweep


class Material:
    """`run` is the job on the papers. `analyses` are those of its analyses that gave a result, by name."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep, self.run, self.tables = sweep, sweep.results[0], sweep.tables
        listed = (*(self.run.job.analyses or ()), *self.run.job.extras)
        self.analyses: dict[str, Any] = {each.name: each for each in listed if each.name in self.run.record.analysed}
        self.has_themes = self.run.facts("themes").get("meaningful", False)
        self._notes = [note for chapter in sweep.chapters for note in chapter.notes]

    def notes(self, exhibit: str, shown_as: str | None = None) -> list[Note]:
        """Return the notes on an exhibit. The draft may show another in its place."""
        return [Note(note, shown_as or exhibit) for note in self._notes if note.exhibit == exhibit]

    def table(self, name: str) -> pl.DataFrame:
        """Return a table, which is empty if the review has none."""
        return self.tables.get(name, pl.DataFrame())

    def caption(self, name: str) -> str:
        """Return an exhibit's caption on the page."""
        return self.sweep.record.captions.get(name, "")

    def network(self, name: str) -> Result | None:
        """Return a network's run, if it was mapped."""
        return next((chapter.run for chapter in self.sweep.chapters if chapter.prefix == f"{name}_"), None)
