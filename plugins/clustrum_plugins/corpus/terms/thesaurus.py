"""Synonyms and stop terms, in VOSviewer's format: a table with the columns `label` and `replace by`.

A rule that replaces a label by itself parts it from what it was joined to. One with a `paper` holds only there.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from clustrum import Dataset, UserError
from clustrum.helpers import abridged, term_keys
from clustrum_plugins.corpus.identity.author_names import holds_people, name_keys
from clustrum_plugins.corpus.identity.institution_names import institution_keys
from clustrum_plugins.corpus.identity.sources import source_keys
from clustrum_plugins.corpus.terms.fields import DISTINCT_FIELDS, holds_keywords, whole_of
from clustrum_plugins.corpus.terms.variants import variant_keys
from clustrum_plugins.tables import named_file, read_table, table_text, unguarded

RULES = "thesaurus_rules"  # the table in which a dataset carries its thesaurus
_LABEL = re.compile(r"label|term", re.IGNORECASE)
_REPLACEMENT = re.compile(r"replace[\s_-]*(by|with)|replacement", re.IGNORECASE)
_HEADER = b"label\treplace by\n"
_LISTED = 50
Parting = tuple[tuple[str, str | None, str | None], ...]  # each rule's key, paper and replacement
_KEYS = {"institutions": institution_keys, "sources": source_keys, "venue": source_keys}


def read_rules(path: Path) -> pl.DataFrame:
    """Return a row a rule, with the columns of `keyed`. The `replacement` of a stop term is null."""
    content = table_text(path)
    table = read_table(path, known=_is_heading, titles=False, ragged=True, content=content)
    added_lines = 0
    if not any(map(is_replacement, table.header or ())):
        if b"\t" not in content and not (table.cells.width == 1 and _LABEL.fullmatch(table.cells.columns[0])):
            raise UserError(f"{path} is no thesaurus. Its first line must name two columns, 'label' and 'replace by'.")
        # Tabs never occur in a term, so with them the header can be spared.
        added_lines = 1
        table = read_table(path, known=_is_heading, ragged=True, content=_HEADER + content)
    cells = unguarded(table.cells)
    replacement = next(name for name in cells.columns if is_replacement(name))
    others = [name for name in cells.columns if name != replacement]
    if not others:
        raise UserError(f"{path} has no column 'label' beside '{replacement}'.")
    label = next((name for name in others if _LABEL.fullmatch(name)), others[0])
    paper = [cells[name].alias("paper") for name in others if name.casefold() == "paper" and name != label]
    rules = keyed(pl.DataFrame([cells[label].alias("label"), cells[replacement].alias("replacement"), *paper[:1]]))
    rules = rules.with_columns(line=table.lines - added_lines)

    for spilled in cells[:, len(table.header or ()) :]:
        if spilled.count():
            line = rules["line"].filter(spilled.is_not_null())[0]
            mark = table.layout.separator
            raise UserError(f"{path}, line {line}: too many cells. Put quotes around a term with {mark!r}.")
    if len(unlabelled := rules.filter(pl.col("label").is_null(), pl.col("replacement").is_not_null())):
        raise UserError(f"{path}, line {unlabelled['line'][0]}: this rule has a replacement but no label.")
    rules = rules.drop_nulls("label").unique(["key", "target"], keep="first", maintain_order=True)
    if len(clashing := rules.filter(pl.col("key").is_duplicated())):
        first, second = clashing.filter(key=clashing["key"][0])["line"][:2]
        raise UserError(f"{path}, lines {first} and {second}: two rules for '{clashing['label'][0]}'. Keep one.")
    return rules


def shared_thesaurus(file: str | None) -> dict[str, pl.DataFrame]:
    """Return `shared_files` for a component's parameter `thesaurus`."""
    if not file:
        return {}
    rules = read_rules(named_file("thesaurus", file))
    return {"thesaurus": rules.select("label", pl.col("replacement").alias("replace by"), "paper")}


def keyed(rules: pl.DataFrame) -> pl.DataFrame:
    """Add the `key` of each `label`, and as `target` that of its `replacement`.

    The key of a rule for one `paper` has that too, so that it fits no term as a whole.
    """
    paper = pl.col("paper") if "paper" in rules.columns else pl.lit(None, pl.String)
    key = term_keys(rules["label"]) + ("\0" + paper).fill_null("")
    return rules.select("label", "replacement", paper=paper, key=key, target=term_keys(rules["replacement"]))


def rules_of(dataset: Dataset) -> pl.DataFrame | None:
    """Return the rules that a dataset carries, or the one that it was drawn from."""
    tables = whole_of(dataset).tables
    return keyed(tables[RULES]) if RULES in tables else None


def stored(rules: pl.DataFrame) -> pl.DataFrame:
    """Return the columns that a user wrote."""
    return rules.select("label", "replacement", *(["paper"] if rules["paper"].count() else []))


def by_document_ids(rules: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Let a rule name its paper by a DOI, also as a link, or by a database's identifier."""
    if not rules["paper"].count():
        return rules
    identifiers = pl.selectors.matches("^(?:id|doi|pmid|.+_id)$") & pl.selectors.string()
    known = documents.select(identifiers, own="id").unpivot(index="own").drop_nulls()
    known = known.select("own", pl.col("value").str.to_lowercase()).unique("value", keep="first")
    bare = pl.col("paper").str.to_lowercase().str.replace(r"^https?://(?:dx\.)?doi\.org/", "")
    return keyed(rules.with_columns(paper=bare.replace_strict(known["value"], known["own"], default=pl.col("paper"))))


def parting(rules: pl.DataFrame | None) -> Parting:
    """Return the rules that take a spelling, everywhere or in one paper, out of what it was joined to."""
    if rules is None:
        return ()
    rules = rules.filter((pl.col("key") == pl.col("target")) | pl.col("paper").is_not_null())
    return tuple(zip(term_keys(rules["label"]), rules["paper"], rules["replacement"], strict=True))


def changing(rules: pl.DataFrame) -> pl.DataFrame:
    """Return the other rules: those that replace or drop a term in every paper."""
    return rules.filter(pl.col("key").ne_missing(pl.col("target")), pl.col("paper").is_null())


def with_variants(rules: pl.DataFrame, names: pl.Series) -> pl.DataFrame:
    """Add a rule for each of the names that is a plural or another spelling of a rule's label, and has none."""
    general = changing(rules)
    general = general.select("replacement", loose=variant_keys(general["label"])).unique()
    variants = pl.DataFrame({"label": names, "loose": variant_keys(names)})
    added = keyed(variants.join(general.filter(pl.col("loose").is_unique()), "loose", maintain_order="left"))
    return pl.concat([rules, added.join(rules, "key", "anti", maintain_order="left")])


def chained(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    """Return the rules that do what one thesaurus and then another would."""
    followed = first.with_columns(replacement=new_names(second, first["replacement"]))
    return keyed(pl.concat([followed, keyed(second).join(first, "key", "anti", maintain_order="left")]))


def matched(
    rules: pl.DataFrame, vocabularies: Iterable[tuple[str, pl.Series]], among: str
) -> tuple[int, int, list[str]]:
    """Return how many rules replace and drop a term of these fields, and warnings. `among` says which they are."""
    rules = idle = rules.with_columns(key=term_keys(rules["label"]), row=pl.row_index())
    for field, names in vocabularies:
        is_known = keyed_for(field, idle, names)["key"].is_in(term_keys(names).implode())
        if holds_keywords(field):
            is_known |= variant_keys(idle["label"]).is_in(variant_keys(names).implode())
        if (idle := idle.filter(~is_known | (idle["paper"].is_not_null() & (field not in DISTINCT_FIELDS)))).is_empty():
            break
    replacements = rules.join(idle, "row", "anti")["replacement"]
    warnings = [f"Thesaurus rules that match no term{among}: {_listed(idle['label'])}."] if len(idle) else []
    warnings += _chain_warning(changing(rules))
    return replacements.count(), replacements.null_count(), warnings


def new_names(rules: pl.DataFrame, names: pl.Series) -> pl.Series:
    """Return the names with each rule applied once, and null for those that are dropped."""
    # A term that others are merged into takes the thesaurus's spelling too.
    targets = rules.drop_nulls("target").select("replacement", key="target").sort("replacement")
    renames = pl.concat([rules.select("replacement", "key"), targets]).unique("key", keep="first")
    return term_keys(names).replace_strict(renames["key"], renames["replacement"], default=names)


def keyed_for(field: str, rules: pl.DataFrame, names: pl.Series, nodes: pl.Series | None = None) -> pl.DataFrame:
    """Point a rule for `Ito K.` at the name `Ito, K`, or at that name's node; likewise institutions and sources."""
    keys_of = name_keys if holds_people(field) else _KEYS.get(field.removeprefix("distinct_"))
    if keys_of is None or rules.is_empty() or names.is_empty():
        return rules
    keys = term_keys(names if nodes is None else nodes)
    known = pl.DataFrame({"loose": keys_of(names), "key": keys}).unique("loose", keep="first")

    # A rule that parts a spelling must have it exactly, or it would rename all that the spelling was joined to.
    is_parting = rules["paper"].is_not_null() | rules["key"].eq_missing(rules["target"])

    def pointed(written: str, key: str) -> pl.Series:
        found = keys_of(rules[written]).replace_strict(known["loose"], known["key"], default=rules[key])
        return rules[key].zip_with(rules[key].is_in(keys.implode()) | is_parting, found)

    # Where spellings were joined into nodes, a replacement too may be any of them.
    target = "target" if nodes is None else pointed("replacement", "target")
    return rules.with_columns(key=pointed("label", "key"), target=target)


def by_labels(rules: pl.DataFrame, spellings: pl.DataFrame) -> pl.DataFrame:
    """Let a rule name a work by any `spelling` of its reference, as well as by its `node`."""
    known = spellings.drop_nulls()
    spelling, node = term_keys(known["spelling"]), known["node"]
    return rules.with_columns(
        key=pl.col("key").replace(spelling, term_keys(node)),
        target=pl.col("target").replace(spelling, term_keys(node)),
        replacement=pl.col("target").replace_strict(spelling, node, default=pl.col("replacement")),
    )


def under_rules(merges: pl.DataFrame, rules: pl.DataFrame | None) -> pl.DataFrame:
    """Return the merges that a thesaurus leaves: a spelling with a rule of its own follows that rule.

    A rule for a term's commonest form reaches its acronyms too. A rule that replaces something by a variant makes
    that variant the term's name.
    """
    if rules is None or merges.is_empty():
        return merges
    ruled, targets = rules["key"].implode(), rules.filter(pl.col("key") != pl.col("target"))["target"].implode()
    table = merges.with_columns(key=term_keys(merges["label"]), head=term_keys(merges["replace by"]))
    preferred = table.filter(pl.col("key").is_in(targets), ~pl.col("key").is_in(ruled)).unique("head", keep="first")
    preferred = preferred.filter(~pl.col("head").is_in(ruled), ~pl.col("head").is_in(targets))
    heads = preferred.select(label="replace by")
    table = pl.concat([table.filter(~pl.col("key").is_in(ruled)), heads], how="diagonal_relaxed")
    name = pl.coalesce("replace by", "label").replace(preferred["replace by"], preferred["label"])
    table = table.select("label", name.alias("replace by"), "documents")
    return table.filter(pl.col("label") != pl.col("replace by"))


def _chain_warning(rules: pl.DataFrame) -> list[str]:
    """Warn of replacements that have rules of their own."""
    if (twice := rules.filter(pl.col("target").is_in(rules["key"].implode()))).is_empty():
        return []
    return [
        "The thesaurus is applied once, so these replacements are not replaced again by their own rules: "
        f"{_listed(twice['replacement'].unique(maintain_order=True))}."
    ]


def is_replacement(name: str) -> bool:
    """Say whether a heading is that of a thesaurus's second column."""
    return bool(_REPLACEMENT.fullmatch(name))


def _is_heading(name: str) -> bool:
    return bool(_LABEL.fullmatch(name)) or is_replacement(name)


def _listed(labels: pl.Series) -> str:
    """Name some rules, for a message."""
    return abridged([f"'{label}'" for label in labels], _LISTED)
