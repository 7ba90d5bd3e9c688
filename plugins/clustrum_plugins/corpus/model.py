"""The Corpus: documents, and the terms, people, places, works and words in them, under one thesaurus."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Literal, TypeVar

import numpy as np
import polars as pl

from clustrum import Dataset, UserError, create, load_dataset
from clustrum.helpers import abridged, counted, term_keys, unknown
from clustrum_plugins.corpus.identity.author_names import holds_people
from clustrum_plugins.corpus.rankings import ranking
from clustrum_plugins.corpus.terms import thesaurus
from clustrum_plugins.corpus.terms.fields import (
    CITED_FIELDS,
    DISTINCT_FIELDS,
    documents_of,
    filled_fields,
    find_field,
    holds_keywords,
    is_filled,
    whole_of,
)
from clustrum_plugins.corpus.terms.terms import Terms, Works, column_terms, merge_people
from clustrum_plugins.corpus.terms.variants import find_merges
from clustrum_plugins.corpus.terms.written import distinct_names, identities, written_terms, written_works
from clustrum_plugins.corpus.text.rewording import labels_in
from clustrum_plugins.corpus.years import known_years
from clustrum_plugins.tables import named_file

T = TypeVar("T")
PROSE_FIELDS = ("title", "abstract")
File = str | PathLike[str]
Field = str | tuple[str, ...]  # a field, or fields of prose, whose phrases are then the terms
NO_VARIANTS = pl.DataFrame(schema={"label": pl.String, "replace by": pl.String, "documents": pl.Int64})


class Corpus:
    """A dataset of documents, with all that can be drawn from them. It is as cheap to make as to keep.

    dataset: what `clustrum.run` takes. documents: its frame, a row a paper. ids: the papers' ids.
    thesaurus: the `label`, `replacement` and any `paper` of each rule, or None. It holds for every field and sample.
    """

    def __init__(self, dataset: Dataset) -> None:
        if not isinstance(dataset, Dataset):
            raise UserError("A Corpus is made of a Dataset. To read files, call Corpus.read(FILE).")
        self.dataset, self.documents, self.ids = dataset, documents_of(dataset), dataset.names
        self._whole = whole_of(dataset)
        self.thesaurus = thesaurus.rules_of(dataset)

    @classmethod
    def read(cls, *files: File | Sequence[File], **parameters: Any) -> Corpus:
        """Read exports, with any parameters of `dataset=records`, such as `years="2015-"` or `thesaurus=FILE`."""
        paths = [path for each in files for path in ([each] if isinstance(each, str | PathLike) else each)]
        return cls(load_dataset(create("dataset", "records", files=paths, **parameters)))

    def __len__(self) -> int:
        return len(self.documents)

    def __repr__(self) -> str:
        return f"Corpus({counted(len(self), 'documents')})"

    @property
    def facts(self) -> Mapping[str, Any]:
        """What reading and screening did, as values."""
        return self.dataset.facts

    def filter(self, *conditions: Any, **values: Any) -> Corpus:
        """Return the documents that pass, as `polars.DataFrame.filter` chooses them, under the same thesaurus."""
        if (kept := self.documents.filter(*conditions, **values)).is_empty():
            raise UserError("No document passes the filter.")
        tables = {} if self.thesaurus is None else {thesaurus.RULES: thesaurus.stored(self.thesaurus)}
        facts = {"last_year": self.facts.get("last_year")}
        return Corpus(Dataset(kept, labels=self.dataset.labels, tables=tables, facts=facts))

    def with_thesaurus(self, rules: pl.DataFrame) -> Corpus:
        """Return the corpus under further rules, a `label` and a `replacement` each, which follow its own."""
        corpus, rules = Corpus(self.dataset), thesaurus.keyed(rules)
        corpus.thesaurus = rules if self.thesaurus is None else thesaurus.chained(self.thesaurus, rules)
        return corpus

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, calling it once for this dataset and thesaurus. Do not change the result."""
        return self.dataset.memo((key, None if self.thesaurus is None else self.thesaurus.write_csv()), compute)

    def has(self, field: str) -> bool:
        """Say whether any document has a value in a column."""
        return field in self.documents.columns and bool(self.filled(field).any())

    def filled(self, field: str) -> np.ndarray:
        """Return a mask of the documents that have a value in a column."""
        return is_filled(self.documents[field]).to_numpy() if field in self.documents else np.zeros(len(self), bool)

    def years(self) -> pl.Series:
        """Return each document's year, or null where it has none or a stray one."""
        return self.dataset.memo("years", lambda: known_years(self.documents))

    def citations(self) -> pl.Series:
        """Return each document's citations, or null where its database does not count them."""
        if not self.has("citations"):
            return pl.repeat(None, len(self), dtype=pl.Int64, eager=True).alias("citations")
        count = pl.col("citations").cast(pl.Int64, strict=False)
        if "database" in self.documents.columns:  # Scopus leaves the cell of an uncited paper empty
            is_scopus = pl.col("database") == "Scopus"
            count = count.fill_null(pl.when(is_scopus, count.filter(is_scopus).count() > 0).then(0))
        return self.documents.select(count).to_series()

    def against_year(self) -> pl.Series:
        """Return each document's citations over the mean of the corpus's documents of its year, or null."""
        papers, cited = pl.DataFrame([self.years(), self.citations()]), pl.col("citations")
        ratio = pl.when(pl.col("year").is_not_null()).then(cited / cited.mean().over("year"))
        return papers.select(against_year=ratio.fill_nan(None)).to_series()

    def terms(self, field: str | Sequence[str] = "keywords") -> pl.DataFrame:
        """Return a row for each term of a field, with its papers, citations and years, the commonest first."""
        if not isinstance(field, str):
            field = tuple(field)
        elif field in PROSE_FIELDS:
            field = (field,)
        return ranking(self.field_terms(field), self.citations(), self.years(), field == "countries")

    def people(self) -> pl.DataFrame:
        """Return the same for the authors, with the spellings of one person joined."""
        return self.terms("distinct_authors")

    def places(self, kind: Literal["countries", "institutions"] = "countries") -> pl.DataFrame:
        """Return the same for the countries or the institutions."""
        fields = {"countries": "countries", "institutions": "distinct_institutions"}
        if kind not in fields:
            raise unknown("kind of place", kind, fields)
        return self.terms(fields[kind])

    def sources(self) -> pl.DataFrame:
        """Return the same for the journals, proceedings and books."""
        return self.terms("distinct_sources")

    def works(self) -> pl.DataFrame:
        """Return a row for each cited `work`, with its `citing_papers` and its details, the most cited first."""
        table = self.cited_works().table.sort("citations", "node", descending=[True, False])
        return table.rename({"node": "work", "citations": "citing_papers"})

    def local_citations(self) -> pl.DataFrame:
        """Return the ids of each `citing` document and each other document of the corpus that it has `cited`."""
        works = self.cited_works()
        held = works.terms.incidence.tocoo()
        pairs = pl.DataFrame({"citing": self.ids.gather(held.row), "cited": works.table["paper"].gather(held.col)})
        return pairs.filter(pl.col("cited").is_in(self.ids.implode()), pl.col("citing") != pl.col("cited"))

    def field_terms(self, field: Field, *, clean: bool = True) -> Terms:
        """Return a field's terms, and which documents hold them. A missing or empty field is a UserError.

        Those of `("title", "abstract")` are their phrases. With `clean`, the variants of keywords and phrases merge.
        """
        column = find_field(self.dataset, field) if isinstance(field, str) else field

        def find() -> Terms:
            terms = self._written(column)
            if not len(terms):
                raise UserError(f"No document has a value in the field '{column}'. {filled_fields(self.documents)}")
            if clean and len(merges := self.variants(column)):
                keys, labels = term_keys(terms.names), term_keys(merges["label"])
                terms = terms.renamed(keys.replace_strict(labels, merges["replace by"], default=terms.names))
            if self.thesaurus is None or column == "references":
                return terms
            if clean and _has_variants(column):
                return terms.renamed(thesaurus.new_names(self._rules_with_variants(column), terms.names))
            terms = terms.renamed(self.renamed(str(column), terms.names))
            return merge_people(terms) if holds_people(str(column)) else terms

        return self.memo(("field", column, clean), find)

    def variants(self, field: Field) -> pl.DataFrame:
        """Return the spellings that cleaning merges, as `label`, `replace by` and `documents`.

        They differ in hyphens, number, British or American spelling, or by an acronym that the corpus defines.
        """
        if not _has_variants(field):
            return NO_VARIANTS
        whole = Corpus(self.dataset.drawn_from[0]) if self.dataset.drawn_from else self

        def find() -> pl.DataFrame:
            prose = [whole.documents[name] for name in PROSE_FIELDS if whole.documents.schema.get(name) == pl.String]
            return find_merges(whole._written(field), pl.concat([pl.Series([""]), *prose]))

        merges = whole.dataset.memo(("variants", field), find)
        return merges if self.thesaurus is None else thesaurus.under_rules(merges, self._rules_with_variants(field))

    def doubtful(self, field: str) -> pl.DataFrame:
        """Return each `name` and `other` name that may be one, with the `reason` why they were left apart.

        The field is `distinct_authors`, `distinct_institutions` or `references`. The thesaurus may have settled some.
        """
        if (field := find_field(self.dataset, field)) not in ("references", *DISTINCT_FIELDS):
            raise unknown("field with doubtful names", field, ("references", *DISTINCT_FIELDS))
        if field == "references":
            from clustrum_plugins.corpus.identity.editions import doubtful_works

            pairs = doubtful_works(self.cited_works().table)
        else:
            pairs = identities(self._whole, field).doubtful
            pairs = pairs.with_columns(self.renamed(field, pairs[end]).alias(end) for end in ("name", "other"))
        apart = [key for key, paper, _ in thesaurus.parting(self.thesaurus) if paper is None]
        is_parted = term_keys(pairs["name"]).is_in(apart) | term_keys(pairs["other"]).is_in(apart)
        return pairs.filter(pl.col("name") != pl.col("other"), ~is_parted)

    def renamed(self, field: str, names: pl.Series) -> pl.Series:
        """Return what the thesaurus makes of some names in a field: null for those that it drops."""
        if self.thesaurus is None:
            return names
        is_made = field in DISTINCT_FIELDS and field not in self.documents
        known = distinct_names(self.dataset, field, thesaurus.parting(self.thesaurus))[1] if is_made else [names]
        return thesaurus.new_names(thesaurus.keyed_for(field, self.thesaurus, *known), names)

    def spellings(self, field: Field) -> pl.Series:
        """Return the names by which a thesaurus may know the terms of a field."""
        names = self._written(field).names
        if field == "references":
            return pl.concat([names, self.cited_works().spellings["spelling"]])
        if field in DISTINCT_FIELDS and field not in self.documents:
            return pl.concat([names, distinct_names(self.dataset, str(field))[1]["spelling"]])
        return names

    def cited_works(self) -> Works:
        """Return the works that the documents cite, matched across spellings and databases."""
        works = written_works(self.dataset, thesaurus.parting(self.thesaurus))
        if (rules := self.thesaurus) is None:
            return works

        def apply() -> Works:
            names = thesaurus.new_names(thesaurus.by_labels(rules, works.spellings), works.terms.names)
            terms, keys = works.terms.renamed(names), term_keys(names)
            # Of the works that became one, that which kept its name describes it; else the most cited.
            table = works.table.with_columns(key=keys, stays=keys == term_keys(works.terms.names))
            table = table.sort("stays", "citations", descending=True, maintain_order=True)
            details = table.group_by("key").agg(pl.exclude("node", "citations", "stays").first(ignore_nulls=True))
            nodes = pl.DataFrame({"node": terms.names, "citations": terms.frequency, "key": term_keys(terms.names)})
            spellings = works.spellings.with_columns(pl.col("node").replace(works.terms.names, names))
            return Works(terms, nodes.join(details, "key", "left", maintain_order="left").drop("key"), spellings)

        return self.memo("works", apply)

    def _written(self, field: Field) -> Terms:
        if not isinstance(field, str):
            from clustrum_plugins.corpus.text.subjects import phrase_terms  # it loads the stop words

            return self.dataset.memo(("phrases", field), lambda: phrase_terms(self.dataset, field))
        if field == "references":
            return self.cited_works().terms
        if field in CITED_FIELDS and field not in self.documents:
            return self.memo(("cited", field), lambda: self._cited(field))
        return written_terms(self.dataset, field, thesaurus.parting(self.thesaurus))

    def _cited(self, field: str) -> Terms:
        """Return the authors or the sources of the cited works. A sample has the whole's names."""
        if self.dataset.drawn_from:
            whole, rows = Corpus(self.dataset.drawn_from[0]), self.dataset.drawn_from[1]
            whole.thesaurus = self.thesaurus
            return whole._written(field).of_rows(rows)
        terms = self.cited_works().terms.renamed(self.cited_works().table[CITED_FIELDS[field]])
        return merge_people(terms) if holds_people(field) else terms

    def _rules_with_variants(self, field: Field) -> pl.DataFrame:
        rules = self.thesaurus
        assert rules is not None
        names = Corpus(self._whole)._written(field).names
        return self._whole.memo(("rules", field, rules.write_csv()), lambda: thesaurus.with_variants(rules, names))


def _has_variants(field: Field) -> bool:
    return not isinstance(field, str) or holds_keywords(field)


def carrying_thesaurus(dataset: Dataset, file: str) -> Dataset:
    """Return a loader's dataset with the thesaurus in a file, and a warning about its rules that match nothing."""
    rules = thesaurus.read_rules(named_file("dataset.thesaurus", file))
    rules = thesaurus.by_document_ids(rules, documents_of(dataset))
    replacing, dropping, warnings = thesaurus.matched(rules, _vocabularies(Corpus(dataset), rules), " of any field")
    if lacking := rules.filter(~pl.col("paper").is_in(dataset.names.implode()))["paper"].to_list():
        warnings.append(f"Thesaurus rules name papers that the corpus lacks: {abridged(lacking, 8)}.")
    note = f"dataset.thesaurus has {counted(len(rules), 'rules')}, of which {replacing + dropping:,} match a term."
    caption = "The rules of dataset.thesaurus. One with no replacement drops its term."
    return replace(
        dataset,
        counts={**dataset.counts, "thesaurus_replacing": replacing, "thesaurus_dropping": dropping},
        notes=(*dataset.notes, note),
        warnings=(*dataset.warnings, *warnings),
        tables={**dataset.tables, thesaurus.RULES: thesaurus.stored(rules)},
        captions={**dataset.captions, thesaurus.RULES: caption},
    )


def _vocabularies(corpus: Corpus, rules: pl.DataFrame) -> Iterator[tuple[str, pl.Series]]:
    """Yield each field and its spellings. Those that must be matched first take longest, so they come last."""
    for column in corpus.documents.drop("id", "references", "addresses", *PROSE_FIELDS, strict=False):
        if column.dtype == pl.List(pl.String):
            yield column.name, column.explode(empty_as_null=False).drop_nulls().unique()
        elif column.dtype == pl.String:
            yield column.name, pl.concat([column.drop_nulls().unique(), column_terms(column).names])
    yield "text", labels_in(corpus.documents.select(pl.selectors.by_name(PROSE_FIELDS, require_all=False)), rules)
    made = (field for field, source in DISTINCT_FIELDS.items() if corpus.has(source))
    yield from ((field, corpus.spellings(field)) for field in made)
    if corpus.has("references"):
        yield from ((field, corpus.spellings(field)) for field in ("references", *CITED_FIELDS))
