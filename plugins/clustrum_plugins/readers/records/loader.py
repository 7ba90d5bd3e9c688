"""The loader of bibliographic records."""

from dataclasses import dataclass
from typing import Any

from clustrum import Dataset, FileLoader, Result, UserError, parameter
from clustrum_plugins.readers.records.years import YEARS_HELP, period


@dataclass(frozen=True)
class Records(FileLoader):
    """Bibliographic records, from any mix of exports and tables.

    Reads Web of Science, Scopus, PubMed, OpenAlex, Lens, Dimensions, MathSciNet and zbMATH exports, any RIS or BibTeX,
    and any CSV, Excel, JSON or Parquet table, plain or gzipped. The content decides the format. All give the same
    fields: title, authors, year, venue, keywords, index_terms, codes, abstract, references and doi. Records that share
    an identifier become one document.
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
    years: str | tuple[int, ...] | None = parameter(None, help=YEARS_HELP)

    def __post_init__(self) -> None:
        super().__post_init__()
        period(self.years)
        if self.separator == "":
            raise UserError("dataset.separator must not be empty.")

    @property
    def named_columns(self) -> dict[str, list[str]]:
        """`columns`, with a list for each field."""
        return {field: [names] if isinstance(names, str) else [*names] for field, names in self.columns.items()}

    def load(self) -> Dataset:
        from clustrum_plugins.readers.records.corpus import read_files

        return read_files(self)

    def convert(self, data: Any) -> Dataset:
        from clustrum_plugins.readers.records.corpus import read_object

        return read_object(self, data)

    def methods_text(self, run: Result) -> str:
        from clustrum_plugins.readers.records.prose import describe_reading, describe_screening

        return f"{describe_reading(run, self.named_columns)} {describe_screening(run, self.years)}"
