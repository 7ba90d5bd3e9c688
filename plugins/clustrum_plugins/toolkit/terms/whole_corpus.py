"""Giving a corpus one thesaurus, which then holds wherever its terms are used."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from clustrum import Dataset
from clustrum.helpers import counted, term_keys
from clustrum_plugins.toolkit.tables.text import named_file
from clustrum_plugins.toolkit.terms.terms import CITED_FIELDS, column_terms, filled_cells, written_works
from clustrum_plugins.toolkit.terms.thesaurus import RULES, chain_warning, keyed_for, listed, read_rules

_CAPTION = "The rules of dataset.thesaurus. One with no replacement drops its term."
_NO_TERMS = ("id", "title", "abstract", "references")


def with_thesaurus(dataset: Dataset, file: str) -> Dataset:
    """Return the dataset with the rules as a table, and one warning about those that match nothing in any field."""
    rules = unmatched = read_rules(named_file("dataset.thesaurus", file))
    for field, names in _vocabularies(dataset):
        found = keyed_for(field, unmatched, names)["key"].is_in(term_keys(names).implode())
        if (unmatched := unmatched.filter(~found)).is_empty():
            break
    matched = rules.join(unmatched, "key", "anti")
    dropping = matched["replacement"].null_count()
    counts = {"thesaurus_replacing": len(matched) - dropping, "thesaurus_dropping": dropping}
    note = f"dataset.thesaurus has {counted(len(rules), 'rules')}, of which {len(matched):,} match a term."
    warnings = [f"Thesaurus rules that match no term of any field: {listed(unmatched['label'])}."] * bool(
        len(unmatched)
    )
    return replace(
        dataset,
        counts={**dataset.counts, **counts},
        notes=(*dataset.notes, note),
        warnings=(*dataset.warnings, *warnings, *chain_warning(rules)),
        tables={**dataset.tables, RULES: rules.select("label", "replacement")},
        captions={**dataset.captions, RULES: _CAPTION},
    )


def _vocabularies(dataset: Dataset) -> Iterator[tuple[str, pl.Series]]:
    """Yield each field and its spellings. Matching references takes longest, so they come last."""
    assert dataset.documents is not None
    for column in dataset.documents.drop(_NO_TERMS, strict=False):
        if column.dtype == pl.List(pl.String):
            yield column.name, column.explode(empty_as_null=False).drop_nulls().unique()
        elif column.dtype == pl.String:
            yield column.name, pl.concat([column.drop_nulls().unique(), column_terms(column).names])
    if "references" in dataset.documents and filled_cells(dataset.documents["references"]):
        works = written_works(dataset)
        yield "references", pl.concat([works.terms.names, works.spellings["spelling"]])
        yield from ((field, works.table[column].drop_nulls().unique()) for field, column in CITED_FIELDS.items())
