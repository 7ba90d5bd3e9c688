"""What is asked of OpenAlex, as requests and in words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote

from clustrum import UserError
from clustrum.helpers import counted, expand_paths
from clustrum_plugins.fetch.dois import find_dois

MOST_VALUES, MOST_BYTES = 100, 3000  # in one filter; a whole URL holds about 4 KB
_SYNTAX = re.compile(r'["()]|\b(AND|OR|NOT)\b')


@dataclass(frozen=True)
class Search:
    """The user's text has a parameter of its own, so that nothing in it can act as a filter."""

    parameter: str
    text: str
    filters: tuple[str, ...]
    dois: tuple[str, ...]

    @classmethod
    def of(
        cls, text: str, years: str | None, filters: Sequence[str], dois: str | None, full_text: bool, exact: bool
    ) -> Self:
        """Return the search that the command's arguments ask for."""
        if not (text.strip() or filters or dois):
            raise UserError('Give words to search for, --filter or --dois. Try: clustrum fetch "coral reefs" --out ...')
        parameter = ("search" if full_text else "search.title_and_abstract") + (".exact" if exact else "")
        return cls(parameter, text.strip(), (*_years(years), *filters), _dois(dois) if dois else ())

    def requests(self) -> list[dict[str, str]]:
        """Return the parameters of each list of works that makes up the answer."""
        parts = [(*self.filters, chunk) for chunk in any_of("doi", self.dois)] or [self.filters]
        both = ({self.parameter: self.text, "filter": ",".join(filters)} for filters in parts)
        return [{name: value for name, value in parameters.items() if value} for parameters in both]

    def __str__(self) -> str:
        where = "titles and abstracts" if "title" in self.parameter else "titles, abstracts and full texts"
        parts = [f"'{self.text}' in {where}{', unstemmed' * self.parameter.endswith('exact')}"] if self.text else []
        parts += [f"a list of {counted(len(self.dois), 'DOIs')}"] if self.dois else []
        return ", with ".join(parts + ([f"the filter {','.join(self.filters)}"] if self.filters else []))


def query_of(arguments: Sequence[str]) -> str:
    """Join the arguments, with the quotes that the shell took from a phrase. One argument alone is the whole query."""
    if len(arguments) == 1:
        return arguments[0]
    return " ".join(f'"{each}"' if len(each.split()) > 1 and not _SYNTAX.search(each) else each for each in arguments)


def any_of(field: str, values: Sequence[str]) -> Iterator[str]:
    """Yield filters that together match any of the values."""
    chunk: list[str] = []
    for value in values:
        if len(chunk) == MOST_VALUES or (chunk and len(quote("|".join([*chunk, value]), safe="")) > MOST_BYTES):
            yield f"{field}:{'|'.join(chunk)}"
            chunk = []
        chunk.append(value)
    if chunk:
        yield f"{field}:{'|'.join(chunk)}"


def _years(years: str | None) -> list[str]:
    if years is None:
        return []
    found = re.fullmatch(r"(\d{4})?\s*([-:\u2013]|\.\.)?\s*(\d{4})?", years.strip())
    first, dash, last = found.groups() if found else (None, None, None)
    if not (first or last) or (first and last and (not dash or first > last)):
        raise UserError(f"--years must be like 2015-2026, 2020- or 2024; got '{years}'.")
    if not dash or (first and last):
        return [f"publication_year:{'-'.join(filter(None, [first, last]))}"]
    return [f"publication_year:>{int(first) - 1}" if first else f"publication_year:<{int(str(last)) + 1}"]


def _dois(file: str) -> tuple[str, ...]:
    from clustrum_plugins.tables import read_bytes, to_utf8

    text = b"\n".join(to_utf8(read_bytes(path), path)[0] for path in expand_paths([file])).decode()
    if not (dois := tuple(find_dois(text))):
        raise UserError(f"{file} holds no DOI, such as 10.1000/182.")
    return dois
