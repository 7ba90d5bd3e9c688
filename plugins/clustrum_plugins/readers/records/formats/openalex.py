"""What is particular to OpenAlex's works, and to the two keys that `clustrum fetch` adds to them."""

import re
from collections.abc import Iterator
from typing import Any

from clustrum_plugins.corpus import SPOKEN, country_of_code


def abstract(index: dict) -> str:
    """Rebuild an abstract from the places of each word."""
    places = [(place, word) for word, at in index.items() if isinstance(at, list) for place in at if type(place) is int]
    return " ".join(word for _, word in sorted(places))


def places(authorships: list[dict]) -> Iterator[tuple[str, list]]:
    """Yield the institutions without the parents of an author's own, and the corresponding author's country."""
    kept, countries = [], []
    for author in authorships:
        own = [each for each in flat([author.get("institutions")]) if isinstance(each, dict)]
        parents = [above for each in own for above in flat([each.get("lineage") or []]) if above != each.get("id")]
        kept += [each for each in own if each.get("id") not in parents]
        if author.get("is_corresponding"):
            countries += [*(each.get("country_code") for each in own), *flat([author.get("countries")])]
    yield "main institutions", [each.get("display_name") for each in kept]
    # Two universities may have one name, and then their countries tell them apart.
    located = ((each.get("display_name"), country_of_code(str(each.get("country_code")))) for each in kept)
    yield "located institutions", [f"{name}, {country}" for name, country in dict.fromkeys(located) if name and country]
    yield "corresponding country", countries


def flat(values: list) -> list:
    """Return the values, with the items of each list in its place."""
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def unpacked(work: dict, searches: dict[str, int]) -> dict:
    """Return a fetched work with its references written out, and add how it was fetched to `searches`."""
    match work:
        case {
            "fetched": {"query": query, "date": date, **numbers},
            "cited_works": [*cited],
            "referenced_works": [*ids],
            **rest,
        }:
            searches[f"{query}, on {date}"] = _shortfall(numbers)
            texts = {str(each.get("id")): _reference(each) for each in cited if isinstance(each, dict)}
            return rest | {"exported": date, "referenced_works": [texts.get(str(each), each) for each in ids]}
    return work


def _shortfall(fetched: dict) -> int:
    match fetched:
        case {"matched": int(matched), "count": int(count)}:
            return max(0, matched - count)
    return 0


def _reference(work: dict) -> str:
    """Write a work as Scopus would, with OpenAlex's own number at the end, by which it is matched."""
    title, source, volume, page, year = (
        str(work.get(name) or "") for name in ("title", "source", "volume", "first_page", "publication_year")
    )
    authors = "".join(f"{_family_first(name)}, " for name in flat([work.get("authors") or []]))
    where = f"{volume}, pp. {page}" if volume.isdigit() and page.isdigit() else volume if volume.isdigit() else ""
    title = re.sub(r"\((\d{4}[a-z]?)\)", r"\1", title)  # it would pass for the year
    last = filter(None, [work.get("doi"), work.get("id")])
    return f"{authors}{title} ({year}) {source}, {where}, {', '.join(map(str, last))}"


def _family_first(name: Any) -> str:
    spoken = re.match(SPOKEN, str(name))
    return f"{spoken[2]}, {spoken[1][0].upper()}." if spoken else str(name)
