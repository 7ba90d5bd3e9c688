"""A field's terms as the records have them, before any cleaning or renaming. A sample has the whole's names."""

from importlib.metadata import version

import numpy as np
import polars as pl

from clustrum import Dataset
from clustrum.helpers import reused, term_keys
from clustrum_plugins.corpus.identity.matching import Identities
from clustrum_plugins.corpus.identity.sources import same_sources
from clustrum_plugins.corpus.terms.fields import DISTINCT_FIELDS, documents_of, find_field
from clustrum_plugins.corpus.terms.terms import Terms, Works, column_terms, mentioned_terms
from clustrum_plugins.corpus.terms.thesaurus import Parting


def written_terms(dataset: Dataset, column: str, parting: Parting = ()) -> Terms:
    """Return the terms of a column, or of one of DISTINCT_FIELDS."""
    documents = documents_of(dataset)
    if column not in documents.columns:
        return distinct_names(dataset, column, parting)[0]
    return dataset.memo(("terms", column), lambda: column_terms(documents[column]))


def distinct_names(dataset: Dataset, field: str, parting: Parting = ()) -> tuple[Terms, pl.DataFrame]:
    """Return the terms, and each `spelling` with its `name`."""

    def of_sample(whole: Dataset, rows: np.ndarray) -> tuple[Terms, pl.DataFrame]:
        terms, spellings = distinct_names(whole, field, parting)
        return terms.of_rows(rows), spellings

    def find() -> tuple[Terms, pl.DataFrame]:
        mentions = _parted(identities(dataset, field).mentions, dataset.names, parting)
        return mentioned_terms(mentions, len(dataset)), mentions.select("spelling", "name").unique(maintain_order=True)

    key = "distinct", field, parting
    return dataset.memo(key, lambda: of_sample(*dataset.drawn_from) if dataset.drawn_from else find())


def _parted(mentions: pl.DataFrame, ids: pl.Series, parting: Parting) -> pl.DataFrame:
    """Rename the mentions that have a rule's spelling; in a rule's paper, also those that have its name."""
    if not parting:
        return mentions
    rules = pl.DataFrame(parting, dict.fromkeys(("key", "id", "new"), pl.String), orient="row").fill_null("")
    new = dict(zip(rules["key"] + "\0" + rules["id"], rules["new"], strict=True))
    spelling, name = term_keys(mentions["spelling"]) + "\0", term_keys(mentions["name"]) + "\0"
    paper = ids.gather(mentions["paper"])
    # Namesakes that are shown under this very spelling stay as they are.
    is_shown = term_keys(mentions["name"].str.replace(r" \(.*\)$", "")) + "\0" == spelling
    keys = (spelling + paper, name + paper, spelling.set(is_shown, None))
    names = pl.coalesce(*(key.replace_strict(new, default=None, return_dtype=pl.String) for key in keys), "name")
    return mentions.with_columns(name=names).filter(pl.col("name") != "")


def identities(dataset: Dataset, field: str) -> Identities:
    """Return who or what each mention in one of DISTINCT_FIELDS is."""

    def find() -> Identities:
        from clustrum_plugins.corpus.identity import institutions, people  # they load RapidFuzz

        documents, duplicates = documents_of(dataset), dataset.tables.get("duplicates")
        column = documents[DISTINCT_FIELDS[field]]
        if column.name == "authors" and column.dtype == pl.List(pl.String):
            return Identities(
                *reused(dataset, ("people", version("rapidfuzz")), lambda: people.find_people(documents).tables())
            )
        if column.name == "venue":  # one name, whatever commas and semicolons it has
            column = documents.select(pl.concat_list("venue")).to_series()
        spelt = column_terms(column)
        held = spelt.holdings()
        mentions = held.select(pl.col("paper").cast(pl.UInt32), spelling=spelt.names.gather(held["term"]))
        if column.name == "institutions":
            has_authors = documents.schema.get("authors") == pl.List(pl.String)
            nobody = pl.DataFrame(schema={"paper": pl.UInt32, "name": pl.String})
            signed = identities(dataset, "distinct_authors").mentions if has_authors else nobody
            return institutions.find_institutions(documents, mentions, signed, duplicates)
        uses = spelt.frequency.astype(np.int32)
        names = same_sources(spelt.names, uses, duplicates) if column.name == "venue" else spelt.names
        return Identities(mentions.with_columns(name=names.gather(held["term"])))

    return dataset.memo(("identities", field), find)


def written_works(dataset: Dataset, parting: Parting = ()) -> Works:
    """Return the cited works."""
    apart = tuple(key for key, paper, _ in parting if paper is None)

    def of_sample(whole: Dataset, rows: np.ndarray) -> Works:
        works = written_works(whole, parting)
        terms = Terms(works.terms.names, works.terms.incidence[rows])
        table = works.table.with_columns(citations=terms.frequency).filter(terms.frequency > 0)
        return Works(terms.select(terms.frequency > 0), table, works.spellings)

    def find() -> Works:
        from clustrum_plugins.corpus.identity.works import find_works, labels  # it loads RapidFuzz

        documents = documents_of(dataset)
        spelt = column_terms(documents[find_field(dataset, "references")])
        is_apart = term_keys(spelt.names).is_in(apart) if apart else None

        def match() -> list[pl.DataFrame]:
            work_of, table = find_works(spelt.names, spelt.frequency.astype(np.int32), documents, is_apart)
            return [work_of.to_frame(), table]

        [work_of], table = reused(dataset, ("works", version("rapidfuzz"), apart), match)
        numbered = spelt.renamed(work_of)  # a paper that cites a work in two spellings counts once
        table = table[numbered.names.cast(pl.UInt32)].with_columns(citations=numbered.frequency)
        names = labels(table)
        terms = numbered.renamed(names)
        node_of = work_of.cast(pl.String).replace_strict(numbered.names, names, return_dtype=pl.String)
        table = table.select(names.alias("node"), "citations", pl.exclude("citations", "family"))
        table = terms.names.to_frame().join(table, "node", "left", maintain_order="left")
        return Works(terms, table, pl.DataFrame({"spelling": spelt.names, "node": node_of}))

    key = "cited works", apart
    return dataset.memo(key, lambda: of_sample(*dataset.drawn_from) if dataset.drawn_from else find())
