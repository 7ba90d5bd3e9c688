"""The terms that a graph is built from: its fields, through the thesaurus and cut to a prefix."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl
from scipy import sparse

from clustrum import Dataset, UserError
from clustrum_plugins.graphs.thesaurus import apply_rules, read_rules
from clustrum_plugins.toolkit.tables.text import named_file, read_bytes
from clustrum_plugins.toolkit.terms.codes import roll_up
from clustrum_plugins.toolkit.terms.people import abbreviated, holds_people
from clustrum_plugins.toolkit.terms.terms import (
    USUAL_FIELDS,
    Terms,
    default_field,
    field_terms,
    filled_cells,
    find_field,
)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Terms, the fields that they came from, and what the user should know about them."""

    terms: Terms
    fields: tuple[str, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def vocabulary(
    dataset: Dataset,
    field: str | tuple[str, ...] | None,
    thesaurus: str | None,
    prefix: int | None = None,
    usual: tuple[str, ...] = USUAL_FIELDS,
) -> Vocabulary:
    """Return the terms of these fields. With several fields, a term is named "field: value"."""
    notes = []
    if not field:
        field = default_field(dataset, usual)
        if field != usual[0]:
            notes.append(f"The records have no {usual[0]}, so the field '{field}' is used. graph.field sets another.")
    fields = tuple(sorted({find_field(dataset, name) for name in ([field] if isinstance(field, str) else field)}))
    rules_file = named_file("graph.thesaurus", thesaurus) if thesaurus else None

    def make() -> Vocabulary:
        parts = {name: field_terms(dataset, name) for name in fields}
        warnings = []
        if dataset.label_source in fields:
            warnings.append(
                f"The graph is built from '{dataset.label_source}', which also gives the reference labels, "
                "so agreement with them proves nothing."
            )
        if rules_file:
            parts, note, warned = apply_rules(read_rules(rules_file), parts)
            notes.append(note)
            warnings += warned
        if prefix:
            for name, terms in parts.items():
                parts[name] = terms.renamed(pl.select(roll_up(pl.lit(terms.names), prefix)).to_series())
        for name, terms in parts.items():
            notes.append(f"{terms.covered:,} of {len(dataset):,} documents have {name}: {len(terms):,} distinct.")
            if holds_people(name):
                warnings += _initials_warning(dataset, name, terms)
        if fields == ("keywords",) and 2 * parts["keywords"].covered < len(dataset):
            notes.extend(_index_terms_hint(dataset, parts["keywords"].covered))
        if not any(map(len, parts.values())):
            raise UserError("The thesaurus drops every term.")
        return Vocabulary(_joined(parts), fields, tuple(notes), tuple(warnings))

    rules = rules_file and read_bytes(rules_file)  # by content, since the file may be edited between two runs
    return dataset.memo(("vocabulary", fields, tuple(notes), rules, prefix), make)


def _index_terms_hint(dataset: Dataset, covered: int) -> list[str]:
    """Older records often lack authors' keywords but have the database's own."""
    assert dataset.documents is not None
    if "index_terms" not in dataset.documents or (indexed := filled_cells(dataset.documents["index_terms"])) <= covered:
        return []
    return [f"{indexed:,} have index_terms: try graph.field=index_terms."]


def _initials_warning(dataset: Dataset, field: str, people: Terms) -> list[str]:
    """Some exports have only initials, so a corpus from several may hold most people twice."""
    twice = abbreviated(people.names)
    count = twice["short"].n_unique()
    if 40 * count < max(len(people), 1):  # a few are usual in any export
        return []
    full, short = twice.row(0)
    assert dataset.documents is not None
    other = ", or use graph.field=short_authors" if field == "authors" and "short_authors" in dataset.documents else ""
    return [
        f"Names with only initials ({count:,} of {len(people):,}) were kept apart from fuller ones that they may "
        f"stand for, as {short!r} from {full!r}. Join them with graph.thesaurus{other}."
    ]


def _joined(parts: dict[str, Terms]) -> Terms:
    if len(parts) == 1:
        return next(iter(parts.values()))
    names = pl.concat([f"{field}: " + terms.names for field, terms in parts.items()]).alias("node")
    return Terms(names, sparse.hstack([terms.incidence for terms in parts.values()], format="csr"))
