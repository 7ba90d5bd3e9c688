"""Applying a graph's own thesaurus to its fields."""

import polars as pl

from clustrum.helpers import term_keys
from clustrum_plugins.toolkit.terms.people import holds_people
from clustrum_plugins.toolkit.terms.terms import Terms, merge_people
from clustrum_plugins.toolkit.terms.thesaurus import chain_warning, keyed_for, listed, new_names


def apply_rules(rules: pl.DataFrame, fields: dict[str, Terms]) -> tuple[dict[str, Terms], int, int, list[str]]:
    """Return the fields with each rule applied once, how many rules replaced and dropped a term, and warnings."""
    people = [field for field in fields if holds_people(field)]
    for field in fields:
        if field in people or field.startswith("distinct_"):  # whose spellings have been joined
            rules = keyed_for(field, rules, fields[field].names)
    renamed = {field: terms.renamed(new_names(rules, terms.names)) for field, terms in fields.items()}
    renamed |= {field: merge_people(renamed[field]) for field in people}

    matched = rules["key"].is_in(pl.concat(term_keys(terms.names) for terms in fields.values()).implode())
    dropped = rules.filter(matched)["replacement"].null_count()
    unmatched = rules.filter(~matched)["label"]
    warnings = [f"Thesaurus rules that match no term: {listed(unmatched)}."] if len(unmatched) else []
    return renamed, int(matched.sum()) - dropped, dropped, warnings + chain_warning(rules)
