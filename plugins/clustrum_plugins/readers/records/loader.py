"""The loader of bibliographic records."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from clustrum import Dataset, FileLoader, Result, UserError, parameter
from clustrum_plugins.readers.records.screening_parameters import Screened

if TYPE_CHECKING:
    from clustrum_plugins.readers.records.corpus import Options


@dataclass(frozen=True)
class Records(Screened, FileLoader):
    """Bibliographic records, from any mix of exports and tables.

    Reads Web of Science, Scopus, PubMed, OpenAlex, Lens, Dimensions, MathSciNet and zbMATH exports, any RIS or BibTeX,
    and any CSV, Excel, JSON or Parquet table, plain or gzipped. The content decides the format. All give the same
    fields: title, authors, year, venue, keywords, index_terms, codes, abstract, references and doi. The records of one
    paper become one document.
    """

    name = "records"
    is_default = True
    holds = "documents"
    default_graph = "cooccurrence"

    columns: dict[str, str | tuple[str, ...]] = parameter(
        {}, help="Which of a file's columns or tags hold a field, as in {keywords:[Themes,Places],year:Issued}."
    )
    separator: str | None = parameter(
        None,
        help="What parts the terms in your table's cells, or the keywords of RIS and BibTeX. "
        "By default, what they show.",
    )
    merge: Literal["titles", "identifiers"] = parameter(
        "titles",
        before="identifiers",
        help="Merge duplicates by their identifiers alone, or also by title, authors, year and pages.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.separator == "":
            raise UserError("dataset.separator must not be empty.")

    @property
    def named_columns(self) -> dict[str, list[str]]:
        """`columns`, with a list for each field."""
        return {field: [names] if isinstance(names, str) else [*names] for field, names in self.columns.items()}

    def load(self) -> Dataset:
        from clustrum_plugins.readers.records.corpus import read_files

        return read_files(self.paths(), self._options(), self.files)

    def convert(self, data: Any) -> Dataset:
        from clustrum_plugins.readers.records.corpus import read_object

        return read_object(data, self._options())

    def _options(self) -> "Options":
        from clustrum_plugins.readers.records.corpus import Options

        return Options(
            self.named_columns,
            self.separator,
            self.labels,
            self.merge == "titles",
            self.filters,
            self.encoding,
        )

    def methods_text(self, run: Result) -> str:
        from clustrum_plugins.readers.records.methods_text import describe_reading, describe_screening

        reading = describe_reading(run, self.named_columns, by_title=self.merge == "titles")
        is_tidy = run.params.get("dataset.tidy", True)  # a stored run may have had its fields as they were written
        if is_tidy and run.record.counts.get("duplicates"):
            reading += (
                " A merged document took each field from the first record that had it, with Web of Science before "
                "Scopus, PubMed and other sources. It took that database's latest citation count (the highest, if an "
                "export was undated), and the fullest spelling of its authors' names."
            )
        if is_tidy:
            reading += (
                " Any stars of major topics, subheadings, and final stops other than an abbreviation's were taken off "
                "keywords and index terms."
            )
        return f"{reading} {describe_screening(run, self.filters)}"
