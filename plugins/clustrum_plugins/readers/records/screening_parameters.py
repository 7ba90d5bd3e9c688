"""The parameters that screen documents, which the loaders of documents share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from clustrum import DatasetLoader, UserError, parameter
from clustrum_plugins.corpus import YEARS_HELP, period
from clustrum_plugins.readers.records.filters import Filters

Texts = str | tuple[str, ...] | None


@dataclass(frozen=True, kw_only=True)
class Screened(DatasetLoader):
    """A loader whose documents can be screened."""

    shortcut = "decisions"

    years: str | tuple[int, ...] | None = parameter(None, help=YEARS_HELP)
    types: Texts = parameter(None, before=None, help="Keep these types of document, as in [article,review].")
    languages: Texts = parameter(None, before=None, help="Keep the documents in these languages, as in English.")
    include: Texts = parameter(
        None,
        before=None,
        help="Keep the documents whose title, abstract or keywords have any of these words or phrases. "
        "A final * stands for any ending.",
    )
    exclude: Texts = parameter(None, before=None, help="Leave out the documents that have any of these, likewise.")
    keep: dict[str, str | tuple[str, ...]] | None = parameter(
        None,
        before=None,
        help="Keep the documents with any of these values in each field, as {countries:[Peru,Chile]}.",
    )
    drop: dict[str, str | tuple[str, ...]] | None = parameter(
        None, before=None, help="Leave out the documents with any of these values, as {categories:Oncology}."
    )
    decisions: str | None = parameter(
        None, file=True, before=None, help="A person's decisions, a row a paper: `id`, and `theme`, `exclude` or both."
    )
    exclude_ids: str | None = parameter(
        None, file=True, before=None, help="A file of the ids or DOIs to leave out: one a line, or a table's column."
    )
    exclude_retracted: bool = parameter(False, before=False, help="Leave out the retracted and withdrawn papers.")
    thesaurus: str | None = parameter(
        None,
        file=True,
        before=None,
        help="Synonyms and stop terms for every field, graph and analysis: a table of `label` and `replace by`.",
    )
    last_year: int | None = parameter(
        None,
        minimum=1500,
        before=None,
        help="The last year that the export holds whole; later ones make no trend. By default the year before the "
        "export's date, or judged from the numbers of papers.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        period(self.years)
        for name in ("types", "languages", "include", "exclude"):
            if not all(getattr(self.filters, name)):
                raise UserError(f"dataset.{name} has an empty value. Remove it, or set dataset.{name}=null.")

    def shared_files(self) -> Mapping[str, Any]:
        from clustrum_plugins.readers.records.side_files import without_own_columns

        return without_own_columns(self.filters, getattr(self, "encoding", None))

    @property
    def filters(self) -> Filters:
        """The screening, as plain values."""
        types, languages, include, exclude = map(_listed, (self.types, self.languages, self.include, self.exclude))
        return Filters(
            self.years,
            types,
            languages,
            include,
            exclude,
            self.exclude_ids,
            self.thesaurus,
            self.last_year,
            self.exclude_retracted,
            self.decisions,
            *({field: _listed(values) for field, values in (each or {}).items()} for each in (self.keep, self.drop)),
        )


def _listed(texts: Texts) -> tuple[str, ...]:
    return tuple(text.strip() for text in ([texts] if isinstance(texts, str) else texts or ()))
