"""Screening a corpus, with an account of where each record went."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

import polars as pl

from clustrum import Dataset, UserError
from clustrum.helpers import abridged, counted, listing, term_keys
from clustrum_plugins.corpus import SEARCHED, Years, as_typed, mentions, period, searchable, terms_named
from clustrum_plugins.readers.records.decisions import read_decisions, recognised
from clustrum_plugins.readers.records.fields import IDENTIFIERS
from clustrum_plugins.readers.records.filters import Filters
from clustrum_plugins.readers.records.id_list import NO_REASON, read_id_list
from clustrum_plugins.readers.records.methods_text import published
from clustrum_plugins.readers.records.standard_names import document_types, languages

_SHOWN = ("id", "title", "year", "venue", "type", "language", "doi")
_MOST_REASONS = 10  # in the flow, whose figure must fit a page
_STEPS = {"read": "Read from {}", "filtered": "Excluded: {}", "excluded": "Excluded: {}"}
_BY_PEOPLE = ("exclude_ids", "decisions")
_CAPTIONS = {
    "flow": "From the records read to the documents analysed. Each total is the rows above it, less those removed.",
    "excluded": "The documents that the screening left out, each with the first reason that applied.",
}


@dataclass(frozen=True)
class _Verdict:
    """One filter's reason for leaving out each document, or null; its name in the flow; and what it did not find."""

    reasons: pl.Series
    step: str
    warnings: tuple[str, ...] = ()
    has_own_reasons: bool = False  # the user gave them, so the flow lists them


def screened(dataset: Dataset, filters: Filters, read: Mapping[str, int], encoding: str | None = None) -> Dataset:
    """Return the documents that pass, with the tables `flow` and `excluded`. `read` counts each database's records."""
    assert dataset.documents is not None
    documents: pl.DataFrame = dataset.documents
    dataset, decided = _with_decisions(dataset, filters.decisions, encoding)
    is_kept = decided["is_read"].fill_null(False) & decided["exclude"].is_null()
    judges: dict[str, Callable[[Any], _Verdict]] = {
        "years": lambda years: _by_year(documents, years),
        "types": lambda types: _by_value(documents, "type", types),
        "languages": lambda languages: _by_value(documents, "language", languages),
        "keep": lambda values: _by_fields(dataset, values, keep=True),
        "drop": lambda values: _by_fields(dataset, values, keep=False),
        "include": lambda phrases: _unless(is_kept, _by_text(documents, phrases, include=True)),
        "exclude": lambda phrases: _unless(is_kept, _by_text(documents, phrases, include=False)),
        "exclude_retracted": lambda _: _by_retraction(documents),
        "exclude_ids": lambda file: _by_id(documents, file, encoding, dataset.tables.get("duplicates")),
        "decisions": lambda _: _Verdict(decided["exclude"], "by decisions", has_own_reasons=True),
    }
    flow = _before_screening(read, dataset.counts, len(documents))
    counts, notes, warnings = dict(dataset.counts), list(dataset.notes), list(dataset.warnings)
    facts = {**dataset.facts, "last_year": filters.last_year}
    kept, excluded = pl.repeat(True, len(documents), eager=True), []
    for name, judge in judges.items():
        if not (wanted := getattr(filters, name)):
            continue
        verdict = judge(wanted)
        out = kept & verdict.reasons.is_not_null()
        if not (kept := kept & ~out).any():
            raise UserError(f"dataset.{name} leaves none of the {counted(int(out.sum()), 'documents')} that reach it.")
        shown = documents.select(column for column in _SHOWN if column in documents.columns)
        excluded.append(shown.insert_column(1, verdict.reasons.alias("reason")).filter(out))
        kind = "excluded" if name in _BY_PEOPLE else "filtered"
        flow += [(step, count, kind) for step, count in _steps(verdict, excluded[-1]["reason"])]
        counts = {"records_read": len(documents), **counts, f"excluded_by_{name}": len(excluded[-1])}
        if name == "years":
            facts |= {"other_years": len(excluded[-1]), "undated": excluded[-1]["year"].null_count()}
            facts["later"] = int((excluded[-1]["year"] > documents["year"].filter(kept).max()).sum())
        notes.append(_note(name, wanted, int(kept.sum()), excluded[-1]))
        warnings += verdict.warnings
    if excluded:  # PRISMA 2020 counts what filters remove as removed before screening
        by_people = [count for _, count, kind in flow if kind == "excluded"]
        flow.insert(len(flow) - len(by_people), ("Documents screened", int(kept.sum()) + sum(by_people), "total"))
    flow.append(("Documents analysed", int(kept.sum()), "total"))
    facts["flow"] = flow
    worded = [(_STEPS.get(kind, "{}").format(step), count, kind) for step, count, kind in flow]
    tables = {
        "flow": pl.DataFrame(worded, ["step", "records", "kind"], orient="row").with_columns(
            pl.col("kind").replace("filtered", "excluded"),
            by=pl.col("kind").replace_strict({"filtered": "filter", "excluded": "person"}, default=None),
        )
    }
    if not kept.all():
        tables["excluded"], documents = pl.concat(excluded), documents.filter(kept)
    dataset = replace(
        dataset,
        documents=documents,
        counts=counts,
        facts=facts,
        notes=tuple(notes),
        warnings=tuple(warnings),
        tables={**tables, **dataset.tables},
        captions={**{name: _CAPTIONS[name] for name in tables}, **dataset.captions},
    )
    if not filters.thesaurus:
        return dataset
    from clustrum_plugins.corpus import carrying_thesaurus  # it loads SciPy

    return carrying_thesaurus(dataset, filters.thesaurus)


def _with_decisions(dataset: Dataset, file: str | None, encoding: str | None) -> tuple[Dataset, pl.DataFrame]:
    """Return the dataset with the table of decisions, and each document's row of it, which may be empty."""
    documents, duplicates = dataset.documents, dataset.tables.get("duplicates")
    assert documents is not None
    if not file:
        return dataset, documents.select("id", exclude=pl.lit(None, pl.String), is_read=False)
    read = read_decisions(file, encoding)
    rows, warnings = recognised(read, documents, lambda listed: _listed_documents(listed, documents, duplicates))
    dataset = replace(
        dataset,
        counts={**dataset.counts, "decisions_unmatched": int((~rows["is_read"]).sum())},
        warnings=(*dataset.warnings, *warnings),
        tables={**dataset.tables, "decisions_read": rows},
        captions={**dataset.captions, "decisions_read": "The rows of decisions=FILE, and whether a record fits each."},
    )
    return dataset, documents.select("id").join(rows.filter("is_read"), "id", "left", maintain_order="left")


def _unless(is_kept: pl.Series, verdict: _Verdict) -> _Verdict:
    """A person who has kept a paper knows better than a word does."""
    warnings = verdict.warnings
    if spared := int((is_kept & verdict.reasons.is_not_null()).sum()):
        warnings += (f"decisions keeps {counted(spared, 'papers')} that a word would leave out ({verdict.step}).",)
    return replace(verdict, reasons=verdict.reasons.set(is_kept, None), warnings=warnings)


def _by_fields(dataset: Dataset, wanted: Mapping[str, tuple[str, ...]], keep: bool) -> _Verdict:
    """A value is a whole term of its field, in any case."""
    from clustrum_plugins.corpus import Corpus  # it loads SciPy

    key, reasons, steps, warnings = "dataset.keep" if keep else "dataset.drop", [], [], []
    for field, values in wanted.items():
        terms = Corpus(dataset).field_terms(field)
        named = terms_named(terms, values)
        if absent := [repr(value) for value, names in named.items() if names.is_empty()]:
            commonest = terms.names.gather(terms.frequency.argsort()[::-1][:8]).to_list()
            warnings.append(
                f"{key}: no record has the {field} {' or '.join(absent)}. The commonest: {listing(commonest, None)}."
            )
        has_one = pl.Series(terms.holders(pl.concat([terms.names[:0], *named.values()])))
        if keep and not has_one.any():
            raise UserError(warnings[-1] if absent else f"{key} has no value for {field}.")
        steps.append(f"{field} {'not ' if keep else ''}{' or '.join(values)}")
        reasons.append(pl.when(has_one != keep).then(pl.lit(steps[-1])))
    return _Verdict(pl.select(pl.coalesce(reasons)).to_series(), ", or ".join(steps), tuple(warnings))


def _steps(verdict: _Verdict, reasons: pl.Series) -> list[tuple[str, int]]:
    if not verdict.has_own_reasons or reasons.is_empty():
        return [(verdict.step, len(reasons))]
    counts = reasons.to_frame().group_by(key=term_keys(reasons)).agg(pl.col("reason").max(), pl.len())
    steps = counts.sort("len", "key", descending=[True, False]).select("reason", "len").rows()
    if len(steps) <= _MOST_REASONS:
        return steps
    return [*steps[: _MOST_REASONS - 1], ("other reasons", sum(count for _, count in steps[_MOST_REASONS - 1 :]))]


def _before_screening(read: Mapping[str, int], counts: Mapping[str, int], documents: int) -> list[tuple[str, int, str]]:
    total, duplicates = sum(read.values()), counts.get("duplicates", 0)
    flow = [(database, count, "read") for database, count in sorted(read.items())]
    if len(read) > 1:
        flow.append(("Records read", total, "total"))
    if missing := counts.get("not_downloaded", 0):
        flow.append(("Not downloaded", missing, "removed"))
    if joined := total - missing - duplicates - documents:
        flow.append(("Further rows of one record", joined, "removed"))
    return [*flow, ("Duplicates removed", duplicates, "removed")]


def _note(name: str, wanted: Any, kept: int, excluded: pl.DataFrame) -> str:
    if name != "years":
        by = "The decisions" if name == "decisions" else f"The filter dataset.{name}"
        return f"{by} excluded {counted(len(excluded), 'documents')}, which leaves {kept:,}."
    undated = f", {count:,} of them for having no year" if (count := excluded["year"].null_count()) else ""
    years = period(wanted)
    assert years is not None
    return f"Kept the {counted(kept, 'documents')} {published(*years)}, and left out {len(excluded):,}{undated}."


def _column(documents: pl.DataFrame, field: str) -> pl.Series:
    if field not in documents.columns or not documents[field].count():
        raise UserError(
            f"dataset.{field}s needs {field}s, and no record has one. Try dataset.columns={{{field}:COLUMN}}."
        )
    return documents[field]


def _reasons(passes: pl.Series, values: pl.Series) -> pl.Series:
    reason = (f"{values.name}: " + values.cast(pl.String)).fill_null(f"no {values.name}")
    return reason.set(passes.fill_null(False), None)


def _by_year(documents: pl.DataFrame, years: Years) -> _Verdict:
    year, limits = _column(documents, "year"), period(years)
    assert limits is not None
    if not (inside := year.is_between(*limits)).any():
        raise UserError(f"No record is from {as_typed(years)}: their years run from {year.min()!r} to {year.max()!r}.")
    return _Verdict(_reasons(inside, year), f"not {published(*limits)}")


def _by_retraction(documents: pl.DataFrame) -> _Verdict:
    retracted = documents.get_column("retracted", default=pl.repeat(False, len(documents), eager=True))
    return _Verdict(pl.select(pl.when(retracted).then(pl.lit("retracted"))).to_series(), "retracted")


def _by_value(documents: pl.DataFrame, field: str, wanted: tuple[str, ...]) -> _Verdict:
    """A cell may hold several values, as "Article; Early Access" does, and any of them lets it pass."""
    cells = _column(documents, field)
    cells = cells.list.join("; ") if cells.dtype == pl.List else cells.cast(pl.String)
    values = cells.to_frame("value").with_row_index().select("index", pl.col("value").str.split(";"))
    values = values.explode("value", empty_as_null=True).drop_nulls().with_columns(pl.col("value").str.strip_chars())
    # Both go by their uniform names, so that "en" finds English and "Proceedings Paper" a conference paper.
    keys, asked = (
        searchable(document_types([texts]) if field == "type" else languages(texts))
        for texts in (values["value"], pl.Series(wanted))
    )
    passes = pl.int_range(len(cells), eager=True).is_in(values["index"].filter(keys.is_in(asked.implode())).implode())
    warnings = []
    if absent := [repr(text) for text, key in zip(wanted, asked, strict=True) if key not in keys]:
        held = values["value"].value_counts().sort("count", "value", descending=[True, False])
        listed = abridged([f"{value} ({count:,})" for value, count in held.rows()], 30)
        warnings.append(f"dataset.{field}s: no record has the {field} {' or '.join(absent)}. They have: {listed}.")
    if not passes.any():
        raise UserError(warnings[0])
    if cells.null_count():
        warnings.append(f"dataset.{field}s leaves out records with no {field} ({cells.null_count():,}).")
    return _Verdict(_reasons(passes, cells), f"{field} not {' or '.join(wanted)}", tuple(warnings))


def _by_text(documents: pl.DataFrame, phrases: tuple[str, ...], include: bool) -> _Verdict:
    key = "dataset.include" if include else "dataset.exclude"
    columns = [documents[name] for name in SEARCHED if name in documents.columns]
    if not columns:
        raise UserError(f"{key} looks in titles, abstracts and keywords, and no record has any.")
    found = mentions(columns, phrases)
    first = pl.select(pl.coalesce(pl.when(held).then(pl.lit(phrase)) for phrase, held in found.items())).to_series()
    warnings = []
    if absent := [repr(phrase) for phrase, held in found.items() if not held.any()]:
        warnings.append(f"{key}: no title, abstract or keyword has {' or '.join(absent)}.{_commonest(documents)}")
    if not include:
        return _Verdict("mentions: " + first, f"mentions {' or '.join(phrases)}", tuple(warnings))
    if not first.count():
        raise UserError(warnings[0])
    step = f"no mention of {' or '.join(phrases)}"
    return _Verdict(pl.select(pl.when(first.is_null()).then(pl.lit(step))).to_series(), step, tuple(warnings))


def _commonest(documents: pl.DataFrame) -> str:
    if documents.schema.get("keywords") != pl.List(pl.String):
        return ""
    held = documents["keywords"].explode(empty_as_null=False).drop_nulls().str.to_lowercase().value_counts()
    words = held.sort("count", "keywords", descending=[True, False])["keywords"][:8]
    return f" The commonest keywords are: {', '.join(words)}."


def _by_id(documents: pl.DataFrame, file: str, encoding: str | None, duplicates: pl.DataFrame | None) -> _Verdict:
    listed, name = read_id_list(file, encoding), PurePath(file).name
    found = _listed_documents(listed.with_row_index("row"), documents, duplicates)
    given = found.group_by("id").agg(pl.col("reason").first(ignore_nulls=True).fill_null(NO_REASON))
    reasons = documents.select("id").join(given, "id", "left", maintain_order="left")["reason"]
    warnings = []
    names = listed["id"].fill_null(listed["title"])
    if len(absent := names.filter(~pl.int_range(len(names), eager=True).is_in(found["row"].implode()))):
        warnings.append(
            f"dataset.exclude_ids: no record has {len(absent):,} of the {len(names):,} in {name}: "
            f"{abridged(absent.to_list(), 5)}. The documents have ids such as {', '.join(documents['id'][:3])}."
        )
    return _Verdict(reasons, NO_REASON, tuple(warnings), has_own_reasons=True)


def _listed_documents(listed: pl.DataFrame, documents: pl.DataFrame, duplicates: pl.DataFrame | None) -> pl.DataFrame:
    """Return the `row` and `reason` of a list with the `id` of each document that it names."""
    known = [documents.select("id", key=name) for name in ("id", *IDENTIFIERS) if name in documents.columns]
    if duplicates is not None:  # a document also answers to the ids of the records that were merged into it
        known.append(duplicates.filter(decision="merged").select("id", key="other_id"))
    aliases = pl.concat(known).drop_nulls()
    aliases = aliases.with_columns(key=_id_keys(aliases["key"]))
    links = [unquote(each) if each and each.startswith("http") else each for each in listed["id"]]
    listed = listed.with_columns(key=_id_keys(pl.Series(links, dtype=pl.String)))
    # A number that is one document's id may be another's PMID, so an id comes first.
    is_id = pl.col("id").is_in(documents["id"].implode())
    found = [listed.filter(is_id), listed.filter(~is_id).drop("id").join(aliases, "key", maintain_order="left")]
    if len(unnamed := listed.filter(pl.col("id").is_null())) and "title" in documents.columns:
        titles = documents.select("id", key=_title_keys(documents["title"]))
        titles = titles.filter(pl.col("key").is_unique())  # "Editorial" names no one paper
        found.append(unnamed.drop("id").with_columns(key=_title_keys(unnamed["title"])).join(titles, "key"))
    return pl.concat(each.select("row", "id", "reason") for each in found).sort("row")


def _title_keys(titles: pl.Series) -> pl.Series:
    return searchable(titles).str.replace_all(r"\W", "")


def _id_keys(ids: pl.Series) -> pl.Series:
    """Drop what people and spreadsheets put around an identifier: a link's host, `doi:`, `PMID:` or an apostrophe."""
    return term_keys(ids).str.replace(r"^(?:https?://[^/]+/|doi\.org/|(?:doi|pmid):? ?|')", "").str.strip_suffix("/")
