"""Synonyms and stop terms, in VOSviewer's format: a table with the columns `label` and `replace by`."""

from __future__ import annotations

import re
from pathlib import Path

import polars as pl

from clustrum import UserError
from clustrum.helpers import term_keys
from clustrum_plugins.toolkit.tables.delimited import read_table, table_text
from clustrum_plugins.toolkit.terms.people import holds_people, name_keys
from clustrum_plugins.toolkit.terms.terms import Terms, merge_people
from clustrum_plugins.toolkit.wording import abridged

_LABEL = re.compile(r"label|term", re.IGNORECASE)
_REPLACEMENT = re.compile(r"replace[\s_-]*(by|with)|replacement", re.IGNORECASE)
_HEADER = b"label\treplace by\n"
_LISTED = 50


def read_rules(path: Path) -> pl.DataFrame:
    """Return a row a rule: its `label`, the label's `key`, and its `replacement`, which is null for a stop term."""
    content = table_text(path)
    table = read_table(path, known=_is_heading, titles=False, ragged=True, content=content)
    added_lines = 0
    if not any(map(_is_replacement, table.header or ())):
        if b"\t" not in content and not (table.cells.width == 1 and _LABEL.fullmatch(table.cells.columns[0])):
            raise UserError(f"{path} is no thesaurus. Its first line must name two columns, 'label' and 'replace by'.")
        # Tabs never occur in a term, so with them the header can be spared.
        added_lines = 1
        table = read_table(path, known=_is_heading, ragged=True, content=_HEADER + content)
    cells = table.cells
    replacement = next(name for name in cells.columns if _is_replacement(name))
    others = [name for name in cells.columns if name != replacement]
    if not others:
        raise UserError(f"{path} has no column 'label' beside '{replacement}'.")
    label = next((name for name in others if _LABEL.fullmatch(name)), others[0])
    rules = pl.DataFrame(
        {"label": cells[label], "replacement": cells[replacement], "line": table.lines - added_lines}
    ).with_columns(key=term_keys(cells[label]), target=term_keys(cells[replacement]))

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


def apply_rules(rules: pl.DataFrame, fields: dict[str, Terms]) -> tuple[dict[str, Terms], str, list[str]]:
    """Return the fields with each rule applied once, a note on what changed, and warnings."""
    people = [field for field in fields if holds_people(field)]
    for field in people:
        rules = _keyed_as_written(rules, fields[field].names)
    # A term that others are merged into takes the thesaurus's spelling too.
    targets = rules.drop_nulls("target").select("replacement", key="target")
    renames = pl.concat([rules.select("replacement", "key"), targets.sort("replacement")]).unique("key", keep="first")
    keys = {field: term_keys(terms.names) for field, terms in fields.items()}
    renamed = {
        field: terms.renamed(keys[field].replace_strict(renames["key"], renames["replacement"], default=terms.names))
        for field, terms in fields.items()
    }
    renamed |= {field: merge_people(renamed[field]) for field in people}

    matched = rules["key"].is_in(pl.concat(keys.values()).implode())
    dropped = rules.filter(matched)["replacement"].null_count()
    note = f"Of the thesaurus's {len(rules):,} rules, {matched.sum() - dropped:,} replace a term, {dropped:,} drop one."
    warnings = []
    if not matched.all():
        warnings.append(f"Thesaurus rules that match no term: {_listed(rules.filter(~matched)['label'])}.")
    changing = rules.filter(pl.col("key").ne_missing(pl.col("target")))
    if len(chained := changing.filter(pl.col("target").is_in(changing["key"].implode()))):
        warnings.append(
            "The thesaurus is applied once, so these replacements are not replaced again by their own rules: "
            f"{_listed(chained['replacement'].unique(maintain_order=True))}."
        )
    return renamed, note, warnings


def _keyed_as_written(rules: pl.DataFrame, names: pl.Series) -> pl.DataFrame:
    """Point a rule for `Ito K.` at the node `Ito, K`, into which that spelling has been merged."""
    keys = term_keys(names)
    known = pl.DataFrame({"person": name_keys(names), "key": keys}).unique("person", keep="first")
    found = name_keys(rules["label"]).replace_strict(known["person"], known["key"], default=rules["key"])
    return rules.with_columns(key=rules["key"].zip_with(rules["key"].is_in(keys.implode()), found))


def _is_replacement(name: str) -> bool:
    return bool(_REPLACEMENT.fullmatch(name))


def _is_heading(name: str) -> bool:
    return bool(_LABEL.fullmatch(name)) or _is_replacement(name)


def _listed(labels: pl.Series) -> str:
    return abridged([f"'{label}'" for label in labels], _LISTED)
