"""A thesaurus in running text: its labels are replaced or dropped wherever they stand as whole words."""

import polars as pl

from clustrum_plugins.corpus.terms.thesaurus import changing

_EDGE = "\x1f"  # marks where a word starts or ends, for a search that knows no words


def reworded(texts: pl.DataFrame, rules: pl.DataFrame) -> pl.DataFrame:
    """Apply each rule once, to its label and that label's plural, in any case. The longest label prevails."""
    spellings = _spellings(rules)
    replacements = spellings["replacement"].fill_null(",")  # so that the words round a dropped one make no phrase
    replaced = _marked(pl.all()).str.replace_many(
        spellings["spelling"].to_list(), replacements.to_list(), ascii_case_insensitive=True, leftmost=True
    )
    return texts.select(replaced.str.replace_all(_EDGE, "", literal=True)) if len(spellings) else texts


def labels_in(texts: pl.DataFrame, rules: pl.DataFrame) -> pl.Series:
    """Return the labels of the rules that would change these texts."""
    spellings = _spellings(rules)
    if spellings.is_empty() or not texts.width:
        return spellings["label"].clear()
    found = _marked(pl.concat_str(pl.all(), separator=". ", ignore_nulls=True)).str.extract_many(
        spellings["spelling"].to_list(), ascii_case_insensitive=True, overlapping=True
    )
    held = texts.select(found.explode(empty_as_null=False).unique().str.to_lowercase()).to_series()
    return spellings.filter(pl.col("spelling").str.to_lowercase().is_in(held.implode()))["label"]


def _spellings(rules: pl.DataFrame) -> pl.DataFrame:
    """Return each `spelling` to look for, with its rule's `label` and `replacement`, the longest first."""
    label = pl.col("label").str.normalize("NFKC")
    # The search folds the case of ASCII letters alone.
    cases = [label, label.str.to_lowercase(), label.str.to_titlecase(), label.str.to_uppercase()]
    spelt = [changing(rules).with_columns(spelling=_marked(each + ending)) for ending in ("", "s") for each in cases]
    spellings = pl.concat(spelt).unique("spelling", keep="first", maintain_order=True)
    return spellings.sort(pl.col("spelling").str.len_bytes(), descending=True, maintain_order=True)


def _marked(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"\b", _EDGE)
