"""The terms that a graph is built from: its fields, through the thesaurus and cut to a prefix."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl
from scipy import sparse

from clustrum import Dataset, UserError
from clustrum.helpers import counted, term_keys
from clustrum_plugins.graphs.thesaurus import apply_rules, read_rules
from clustrum_plugins.toolkit.tables.text import named_file, read_bytes
from clustrum_plugins.toolkit.terms.codes import roll_up
from clustrum_plugins.toolkit.terms.people import abbreviated, holds_people
from clustrum_plugins.toolkit.terms.terms import (
    EXPORTING_REFERENCES,
    USUAL_FIELDS,
    Terms,
    Works,
    cited_works,
    default_field,
    field_terms,
    filled_cells,
    find_field,
)

PROSE_FIELDS = ("title", "abstract")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Terms, the fields that they came from, and what the user should know about them."""

    terms: Terms
    fields: tuple[str, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    captions: pl.DataFrame | None = None  # `node` and `caption`


def vocabulary(
    dataset: Dataset,
    field: str | tuple[str, ...] | None,
    thesaurus: str | None,
    prefix: int | None = None,
    usual: tuple[str, ...] = USUAL_FIELDS,
    match_works: bool = True,
) -> Vocabulary:
    """Return the terms of these fields. With several fields, a term is named "field: value"."""
    notes, stands_in = [], False
    if not field:
        field = default_field(dataset, usual)
        if stands_in := field != usual[0]:
            notes.append(f"The records have no {usual[0]}, so the field '{field}' is used. graph.field sets another.")
    fields = tuple(sorted({find_field(dataset, name) for name in ([field] if isinstance(field, str) else field)}))
    rules_file = named_file("graph.thesaurus", thesaurus) if thesaurus else None

    def make() -> Vocabulary:
        parts = {name: field_terms(dataset, name, match_works) for name in fields}
        works = cited_works(dataset) if match_works and "references" in fields else None
        if works:
            linked = works.table["paper"].count()
            notes.append(
                f"Matched {works.spellings['node'].count():,} spellings of references to "
                f"{counted(len(works.table), 'works')}, of which {linked:,} are among the documents."
            )
        warnings = [
            f"The field '{name}' is prose, and was cut into terms at its punctuation: these are pieces of sentences, "
            "not keywords."
            for name in fields
            if name.casefold() in PROSE_FIELDS and dataset.documents is not None
            if dataset.documents.schema[name] == pl.String
        ]
        if stands_in and usual[0] == "references":
            warnings.append(
                f"This is not bibliographic coupling: the records have no references, so shared {field} link them. "
                f"{EXPORTING_REFERENCES}"
            )
        if dataset.label_source in fields:
            warnings.append(
                f"The graph is built from '{dataset.label_source}', which also gives the reference labels, "
                "so agreement with them proves nothing."
            )
        if rules_file:
            parts, note, warned = apply_rules(_by_labels(read_rules(rules_file), works), parts)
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
        node = ("references: " if len(fields) > 1 else "") + pl.col("node")
        labelled = works.table.filter(pl.col("node") != pl.col("reference")) if works else None
        captions = None if labelled is None else labelled.select(node=node, caption="reference")
        return Vocabulary(_joined(parts), fields, tuple(notes), tuple(warnings), captions)

    rules = rules_file and read_bytes(rules_file)  # by content, since the file may be edited between two runs
    return dataset.memo(("vocabulary", fields, tuple(notes), rules, prefix, match_works), make)


def _by_labels(rules: pl.DataFrame, works: Works | None) -> pl.DataFrame:
    """Let a rule name a work by any spelling of its reference, as well as by its label."""
    if works is None:
        return rules
    known = works.spellings.drop_nulls()
    spelling, node = term_keys(known["spelling"]), known["node"]
    return rules.with_columns(
        key=pl.col("key").replace(spelling, term_keys(node)),
        target=pl.col("target").replace(spelling, term_keys(node)),
        replacement=pl.col("target").replace_strict(spelling, node, default=pl.col("replacement")),
    )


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
