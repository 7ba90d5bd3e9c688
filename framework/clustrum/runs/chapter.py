"""Notes that point to their evidence, and the chapters in which a study hands over what its runs found."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from clustrum.runs.record import Record
from clustrum.runs.result import Result

_BESIDE_CLUSTERS = ("cluster_", "node_", "part_")  # such tables are shown as part of the map


class Note(str):
    """A sentence of `Findings.notes`, which a page links to a table or figure and to documents, given by their ids."""

    exhibit: str
    documents: list[str]

    def __new__(cls, text: str, exhibit: str = "", documents: Iterable[str] = ()) -> Note:
        note = super().__new__(cls, text)
        note.exhibit, note.documents = exhibit, list(documents)
        return note


def notes_of(record: Record) -> list[Note]:
    """Return a record's notes, each with the evidence that it was given."""
    return [Note(text, **record.evidence.get(text, {})) for text in record.notes]


@dataclass(frozen=True)
class Chapter:
    """What some `analyses` of one run found, as a part of a study's page.

    Their tables and figures go into the study's folder, with `prefix` before their names.
    map: a name under which the run's map is shown, saved and exported.
    filed: tables that are handed over, but are too long to read on a page.
    """

    title: str
    run: Result
    analyses: Sequence[str]
    prefix: str = ""
    map: str | None = None
    filed: Sequence[str] = ()

    @property
    def notes(self) -> list[Note]:
        """The analyses' conclusions."""
        known = {str(note): note for note in notes_of(self.run.record)}
        return [
            Note(note, note.exhibit and self.prefix + note.exhibit, note.documents)
            for note in map(known.__getitem__, self._found("notes"))
        ]

    @property
    def warnings(self) -> list[str]:
        """What to check, and why an analysis found nothing."""
        missing = self.run.record.missing
        return [*self._found("warnings"), *(f"No {name}: {missing[name]}" for name in self.analyses if name in missing)]

    @property
    def exhibits(self) -> list[str]:
        """The names of the analyses' figures and tables in the run."""
        return [name for name in dict.fromkeys(self._found("exhibits")) if not name.startswith(_BESIDE_CLUSTERS)]

    def _found(self, kind: str) -> list[str]:
        return [each for name in self.analyses for each in self.run.record.found.get(name, {}).get(kind, ())]
