"""Naming the fields that came out as no real field would."""

import polars as pl

from clustrum.helpers import counted
from clustrum_plugins.corpus import holds_people

_JUDGED_RECORDS, _ENOUGH_RECORDS = 300, 12
_LISTED = r"(?:[,;|/\u00b7\u2022][^,;|/\u00b7\u2022]+){3}"
# What a value looks like that is itself a list.
_WHOLE_LISTS = {
    "authors": rf"{_LISTED}|(?:\p{{Ll}}{{2}}\p{{Lu}}\p{{Ll}}+ .*){{2}}|(?:\S+ ){{8}}",
    "keywords": rf"{_LISTED}|(?: - .+){{2}}",
    "index_terms": _LISTED,
    "references": r"(?:\b(?:19|20)\d\d\b[^;|\n]*[;|\n].*){3}",
}
_READ_AS = {"year": "a year", "citations": "citations", "exported": "a date written as 2024-03-08"}
_NO_NAME = r"(?i)^\P{L}*$|^[\p{Latin}\P{L}&&\S]+$|unknown|anonym|\bet al\b|available|\bauthors?\b|\bn/a\b"


def unread_cells(cells: pl.Series, values: pl.Series, file: str) -> list[str]:
    """Return a warning if some filled cells of a column gave no value."""
    if cells.dtype != pl.String or not len(unread := cells.filter(values.is_null()).drop_nulls()):
        return []
    examples = ", ".join(f"'{cell[:30]}'" for cell in unread.unique(maintain_order=True)[:3])
    return [
        f"{file}: the column '{cells.name}' has {counted(len(unread), 'cells')} that could not be read as "
        f"{_READ_AS[values.name]}, such as {examples}. They count as missing."
    ]


def doubts(records: pl.DataFrame, file: str) -> list[str]:
    """Return a warning for each implausible field of a file's records."""
    found = []
    for field, pattern in _WHOLE_LISTS.items():
        if field not in records.columns or records[field].dtype != pl.List:
            continue
        lists = records[field].gather_every(1 + len(records) // _JUDGED_RECORDS).drop_nulls()
        firsts = lists.list.first().drop_nulls()
        if len(whole := firsts.filter(firsts.str.head(1000).str.contains(pattern))) > max(1, len(firsts) / 5):
            found.append(
                f"{file}: in {len(whole) / len(firsts):.0%} of the records, one of the {field} looks like a whole "
                f"list, such as '{whole[0][:70]}'. Name what parts them with dataset.separator, and their column with "
                f"dataset.columns.{field}."
            )
        elif holds_people(field) and len(firsts) >= _ENOUGH_RECORDS:
            counts = lists.list.unique().explode().drop_nulls().alias("name").value_counts()
            name, count = counts.sort("count", "name").row(-1)
            if 3 * count >= len(lists) and pl.Series([name]).str.contains(_NO_NAME).item():
                found.append(
                    f"{file}: '{name}' is among the {field} of {count / len(lists):.0%} of the records, and looks "
                    "like no one's name. A thesaurus can drop it."
                )
    return found
