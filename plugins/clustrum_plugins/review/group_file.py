"""A user's own groups of papers: reading their file, and finding their members."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from clustrum import UserError
from clustrum.helpers import abridged, listing, term_keys
from clustrum_plugins.corpus import (
    PROSE_FIELDS,
    SEARCHED,
    Corpus,
    country_of_code,
    find_field,
    mentions,
    period,
    terms_named,
)
from clustrum_plugins.review.fields import ACTORS
from clustrum_plugins.tables import find_heading, named_file, plain, read_table, unguarded

HEADINGS = ("group", "field", "value")
MOST_GROUPS = 500
WORDS = "words"
_ALSO_CALLED = {
    WORDS: ("word", "text", "phrase", "topic"),
    "countries": ("country",),
    "authors": ("author",),
    "institutions": ("institution",),
    "venue": ("source", "sources", "journal", "journals"),
    "keywords": ("keyword",),
    "categories": ("category",),
    "year": ("years",),
}
_JOINED = {"venue": ACTORS["sources"], "authors": ACTORS["authors"], "institutions": ACTORS["institutions"]}


@dataclass(frozen=True)
class Group:
    """`members` marks its papers. `fields` are those that its rows look in, and `rule` is its rows in words."""

    name: str
    members: np.ndarray
    fields: tuple[str, ...]
    rule: str


def read_groups(file: str) -> pl.DataFrame:
    """Return the `group`, `field` and `value` of each row. An empty group or field is that of the row above."""
    path = named_file("groups", file)
    table = read_table(path, known=lambda heading: plain(heading) in HEADINGS, ragged=True)
    headings = {name: find_heading(table.cells.columns, [name, f"{name}s"]) for name in HEADINGS}
    if None in headings.values() or table.cells.is_empty():
        raise UserError(
            f"groups: {path} needs the columns group, field and value, and rows such as 'Peru,countries,Peru'. It has "
            f"{listing(table.cells.columns)}."
        )
    table.refuse_long_rows()
    rows = pl.DataFrame({name: table.cells[str(heading)] for name, heading in headings.items()})
    rows = unguarded(rows).with_columns(pl.col("group", "field").forward_fill())
    for name in HEADINGS:
        for row in rows[name].is_null().arg_true():
            raise UserError(f"groups: {table.where(row)} has no {name}.")
    rows = rows.with_columns(pl.col("group").first().over(term_keys(rows["group"])), pl.col("value").str.split(";"))
    if rows["group"].n_unique() > MOST_GROUPS:
        raise UserError(f"groups: {path} has {rows['group'].n_unique():,} groups, and the limit is {MOST_GROUPS}.")
    rows = rows.explode("value", empty_as_null=True).with_columns(pl.col("value").str.strip_chars(' "“”'))
    return rows.filter(pl.col("value") != "")


def find_groups(corpus: Corpus, rows: pl.DataFrame) -> tuple[list[Group], list[str]]:
    """Return the groups in the order of the file, and warnings about values that no paper has."""
    rows = rows.with_columns(pl.col("field").replace({name: _field(corpus, name) for name in set(rows["field"])}))
    found, warnings = {}, []
    for field, values in (
        rows.group_by("field", maintain_order=True).agg(pl.col("value").unique(maintain_order=True)).rows()
    ):
        found[field] = _holders(corpus, field, values)
        if absent := [repr(value) for value, holders in found[field].items() if not holders.any()]:
            warnings.append(f"groups: no paper has the {field} {abridged(absent, 8)}.{_commonest(corpus, field)}")
    groups = []
    for (name,), own in rows.partition_by("group", as_dict=True).items():
        members = np.any([found[field][value] for _, field, value in own.rows()], axis=0)
        by_field = own.group_by("field", maintain_order=True).agg("value").rows()
        rule = ", or ".join(f"{field.replace('_', ' ')}: {' or '.join(values)}" for field, values in by_field)
        fields = {each for field, _ in by_field for each in (_searched(corpus) if field == WORDS else [field])}
        groups.append(Group(str(name), members, tuple(sorted(fields)), rule))
    return groups, warnings


def _field(corpus: Corpus, written: str) -> str:
    if written in corpus.documents.columns:
        return written
    field = next((name for name, others in _ALSO_CALLED.items() if plain(written) in (name, *others)), written)
    try:
        return field if field == WORDS else find_field(corpus.dataset, field.replace(" ", "_"))
    except UserError as error:
        raise UserError(f"groups: {error} The field '{WORDS}' looks in titles, abstracts and keywords.") from None


def _searched(corpus: Corpus) -> list[str]:
    if not (fields := list(filter(corpus.has, SEARCHED))):
        raise UserError("groups: words are sought in titles, abstracts and keywords, and no record has any.")
    return fields


def _commonest(corpus: Corpus, field: str) -> str:
    if field in (WORDS, "year", *PROSE_FIELDS):
        return ""
    return f" The commonest are {listing(corpus.terms(field)['name'].head(5), None)}."


def _holders(corpus: Corpus, field: str, values: Sequence[str]) -> dict[str, np.ndarray]:
    if field in (WORDS, *PROSE_FIELDS):
        columns = [corpus.documents[name] for name in (_searched(corpus) if field == WORDS else [field])]
        return {value: held.to_numpy() for value, held in mentions(columns, values).items()}
    if field == "year":
        spans = {value: period(value, "groups: a year") or (0, 0) for value in values}
        return {value: corpus.years().is_between(*span).fill_null(False).to_numpy() for value, span in spans.items()}
    found = {value: np.zeros(len(corpus), bool) for value in values}
    # A name may be copied from a record, or from a table in which its spellings are joined or renamed.
    spellings = [corpus.field_terms(field), corpus.field_terms(field, clean=False)]
    spellings += [corpus.field_terms(_JOINED[field])] if field in _JOINED else []
    for terms in spellings:
        for value, names in terms_named(terms, values).items():
            if names.is_empty() and field == "countries":
                names = pl.Series([country_of_code(value)], dtype=pl.String)
            found[value] |= terms.holders(names)
    return found
