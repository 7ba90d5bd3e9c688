"""The terms that a graph is built from: its fields, cleaned, through the thesaurus and cut to a prefix."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset, UserError
from clustrum.helpers import counted, listing
from clustrum_plugins.corpus.cleaning import named_terms, search_table, with_shares
from clustrum_plugins.corpus.identity.author_names import abbreviated, holds_people
from clustrum_plugins.corpus.model import NO_VARIANTS, PROSE_FIELDS, Corpus, Field
from clustrum_plugins.corpus.terms.codes import roll_up
from clustrum_plugins.corpus.terms.fields import (
    EXPORTING_REFERENCES,
    USUAL_FIELDS,
    default_field,
    filled_cells,
    find_field,
    holds_keywords,
)
from clustrum_plugins.corpus.terms.terms import Terms
from clustrum_plugins.corpus.terms.thesaurus import matched, read_rules
from clustrum_plugins.tables import named_file, read_bytes


@dataclass(frozen=True)
class Choice:
    """The builders' parameters that decide which terms there are. `usual` has the fields to try if none is named."""

    field: str | tuple[str, ...] | None
    thesaurus: str | None
    clean: bool
    search_terms: tuple[str, ...] | None
    prefix: int | None = None
    usual: tuple[str, ...] = USUAL_FIELDS


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Terms, the fields that they came from, and what the user should know about them.

    searched: a mask of the search terms. merges: the variants that cleaning merged, as a thesaurus.
    in_words: all terms are keywords or phrases, and none is a code, a name or a reference.
    """

    terms: Terms
    fields: tuple[str, ...]
    facts: dict[str, Any]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    captions: pl.DataFrame | None  # `node` and `caption`
    searched: np.ndarray
    merges: pl.DataFrame
    in_words: bool


def vocabulary_of(dataset: Dataset, choice: Choice) -> Vocabulary:
    """Return the terms of the chosen fields. With several fields, a term is named "field: value"."""
    field = choice.field or default_field(dataset, choice.usual)
    fields = tuple(sorted({find_field(dataset, name) for name in ([field] if isinstance(field, str) else field)}))
    is_learnt = _prose(dataset, fields) or choice.search_terms or (choice.clean and any(map(holds_keywords, fields)))
    if dataset.drawn_from and is_learnt:  # a sample keeps the whole's terms, so that the two can be compared
        whole, rows = dataset.drawn_from
        return dataset.memo(words := vocabulary_of(whole, choice), lambda: _of_rows(words, rows))
    rules_file = named_file("graph.thesaurus", choice.thesaurus) if choice.thesaurus else None
    content = rules_file and read_bytes(rules_file)  # since the file may be edited between two runs
    return dataset.memo(("vocabulary", choice, content), lambda: _make(dataset, fields, choice, rules_file))


def _of_rows(words: Vocabulary, rows: np.ndarray) -> Vocabulary:
    terms = Terms(words.terms.names, words.terms.incidence[rows])
    if not (held := terms.frequency > 0).any():
        raise UserError(f"No document of the sample has {listing(words.fields)}.")
    return replace(words, terms=terms.select(held), searched=words.searched[held])


def _prose(dataset: Dataset, fields: tuple[str, ...]) -> tuple[str, ...]:
    """Return the fields whose terms are the phrases of their text."""
    schema = Corpus(dataset).documents.schema
    return tuple(name for name in fields if name.casefold() in PROSE_FIELDS and schema[name] == pl.String)


def _make(dataset: Dataset, fields: tuple[str, ...], choice: Choice, rules_file: Path | None) -> Vocabulary:
    corpus, (facts, notes, warnings) = Corpus(dataset), _on_the_fields(dataset, fields, choice)
    prose = _prose(dataset, fields)
    sources: dict[str, Field] = {name: name for name in fields if name not in prose}
    if prose:
        sources[f"phrases in their {listing(prose)}" if len(prose) == len(fields) else "phrases"] = prose
    if "references" in fields:
        works = corpus.cited_works()
        facts |= {"spellings": works.spellings["node"].count(), "works": len(works.table)}
        notes.append(
            f"Matched {facts['spellings']:,} spellings of references to {counted(len(works.table), 'works')}, of "
            f"which {works.table['paper'].count():,} are among the documents."
        )
    if rules_file:
        rules = read_rules(rules_file)
        spellings = [(name, corpus.spellings(each)) for name, each in sources.items()]
        replaced, dropped, warned = matched(rules, spellings, "")
        corpus, warnings = corpus.with_thesaurus(rules), warnings + warned
        facts |= {"replaced": replaced, "dropped": dropped}
        notes.append(f"Of the thesaurus's {len(rules):,} rules, {replaced:,} replace a term, {dropped:,} drop one.")
    parts = {name: corpus.field_terms(each, clean=choice.clean) for name, each in sources.items()}
    merges = pl.concat([NO_VARIANTS, *(corpus.variants(each) for each in sources.values() if choice.clean)])
    if len(merges := merges.unique("label", keep="first", maintain_order=True)):
        facts["variants"] = len(merges)
        notes.append(f"Merged {counted(len(merges), 'variants')} in spelling, number or acronym (graph.clean).")
    if choice.prefix:
        for name, terms in parts.items():
            parts[name] = terms.renamed(pl.select(roll_up(pl.lit(terms.names), choice.prefix)).to_series())
    facts["fields"] = {name: {"documents": terms.covered, "terms": len(terms)} for name, terms in parts.items()}
    for name, terms in parts.items():
        notes.append(f"{terms.covered:,} of {len(dataset):,} documents have {name}: {len(terms):,} distinct.")
        if holds_people(name) and name != "distinct_authors" and not dataset.drawn_from:
            warnings += _initials_warning(name, terms)
    if fields == ("keywords",) and 2 * parts["keywords"].covered < len(dataset):
        notes.extend(_index_terms_hint(dataset, parts["keywords"].covered))
    if not any(map(len, parts.values())):
        raise UserError("The thesaurus drops every term.")

    terms, in_words = _joined(parts), [each == prose or holds_keywords(name) for name, each in sources.items()]
    facts["cleaned"] = choice.clean and all(in_words)
    if choice.search_terms is None:
        is_free = np.repeat(in_words, list(map(len, parts.values())))
        searched = np.concatenate([part.is_searched for part in parts.values()]) & is_free & choice.clean
    else:
        searched = named_terms(terms, choice.search_terms, merges)
    if shares := dict(search_table(terms, searched).select("node", "share").rows()):
        facts["search_terms"] = shares
        notes.append(f"Search terms, which link nothing: {with_shares(shares)}.")
    captions = None
    if "references" in fields:
        node = ("references: " if len(parts) > 1 else "") + pl.col("node")
        labelled = corpus.cited_works().table.filter(pl.col("node") != pl.col("reference"))
        captions = labelled.select(node=node, caption="reference")
    return Vocabulary(terms, fields, facts, tuple(notes), tuple(warnings), captions, searched, merges, all(in_words))


def _on_the_fields(dataset: Dataset, fields: tuple[str, ...], choice: Choice) -> tuple[dict, list[str], list[str]]:
    """Return facts, notes and warnings on fields that are not what the user may take them for."""
    facts, notes, warnings, wanted = {}, [], [], choice.usual[0]
    if not choice.field and fields != (wanted,):
        facts = {"wanted": wanted, "stand_in": fields[0]}
        notes.append(f"The records have no {wanted}, so the field '{fields[0]}' is used. graph.field sets another.")
        if wanted == "references":
            warnings.append(
                f"This is not bibliographic coupling: the records have no references, so shared {fields[0]} link them. "
                f"{EXPORTING_REFERENCES}"
            )
    if dataset.label_source in fields:
        warnings.append(
            f"The graph is built from '{dataset.label_source}', which also gives the reference labels, "
            "so agreement with them proves nothing."
        )
    return facts, notes, warnings


def _index_terms_hint(dataset: Dataset, covered: int) -> list[str]:
    """Older records often lack authors' keywords but have the database's own."""
    assert dataset.documents is not None
    if "index_terms" not in dataset.documents or (indexed := filled_cells(dataset.documents["index_terms"])) <= covered:
        return []
    return [f"{indexed:,} have index_terms: try graph.field=index_terms."]


def _initials_warning(field: str, people: Terms) -> list[str]:
    """Some exports have only initials, so a corpus from several may hold most people twice."""
    twice = abbreviated(people.names)
    count = twice["short"].n_unique()
    if 40 * count < max(len(people), 1):  # a few are usual in any export
        return []
    full, short = twice.row(0)
    other = ", or use graph.field=distinct_authors" if field == "authors" else ""
    return [
        f"Names with only initials ({count:,} of {len(people):,}) were kept apart from fuller ones that they may "
        f"stand for, as {short!r} from {full!r}. Join them with graph.thesaurus{other}."
    ]


def _joined(parts: dict[str, Terms]) -> Terms:
    if len(parts) == 1:
        return next(iter(parts.values()))
    names = pl.concat([f"{field}: " + terms.names for field, terms in parts.items()]).alias("node")
    return Terms(names, sparse.hstack([terms.incidence for terms in parts.values()], format="csr"))
