"""Which keywords are one: by hyphens, plurals, British and American spellings, and the corpus's own acronyms.

The rules only make keys. Two keywords merge if their keys agree, so a rule has an effect only where both forms stand
in the corpus, and no node gets a spelling that no author used.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from clustrum.helpers import term_keys
from clustrum_plugins.corpus.terms.acronyms import defined_in_text, sole_meanings, without_definition

if TYPE_CHECKING:  # it loads SciPy, which reading does not need
    from clustrum_plugins.corpus.terms.terms import Terms

_PUNCTUATION = (
    (r"[\u0300-\u036f'\u2019\u2018\"\u201c\u201d\u00ae*]|\.+$", ""),
    (r"&", " and "),
    (r"(.)\s*[_\p{Pd}]+\s*(\w)", "$1 $2"),  # a sign at either end is no hyphen: "HER2-"
    (r"(.)[_\p{Pd}](\w)", "$1 $2"),  # again, for single letters between two
)
_PLURALS = (
    (r"(ly|the|gno|o)ses\b", "${1}sis"),
    (r"(matr|vert|ind)ices\b", "${1}ix"),
    (r"(vert|ind)ex(?:es)?\b", "${1}ix"),
    (r"(\w\w)(?:ies|ie)\b", "${1}y"),
    (r"(ss|sh|ch|x|us|ias)es?\b", "$1"),
    (r"(\w{3}[^\Wsu\d]| \w\w[^\Wsu\d])s\b", "$1"),  # a short word alone may be no plural: "news", "AIDS"
)
_SPELLINGS = (
    (r"(\w{3}[iy])s(e|ed|er|ing|ation|ational|able)\b", "${1}z$2"),
    (r"(\w{3})our", "${1}or"),
    (r"(\w\w[bt])re(d?)\b", "${1}er$2"),
    (r"entered\b", "enterd"),
    (r"(\w{2}[ae])ll(ing|ed|er|or)\b", "${1}l$2"),
    (r"(log|gram)(?:ue|me)\b", "$1"),
    (r"(def|off|lic)ence", "${1}ense"),
    (r"(\b|[hpncmkz])[ao]e([dmst]|col)", "${1}e$2"),
    (r"ageing", "aging"),
    (r"sulph", "sulf"),
    (r"\bgrey\b", "gray"),
    (r"artefact", "artifact"),
    (r"aluminium", "aluminum"),
)


def find_merges(terms: Terms, texts: pl.Series) -> pl.DataFrame:
    """Return a thesaurus: each `label` that is a variant, the commonest form to `replace by`, and its `documents`.

    texts: titles and abstracts, in which acronyms may be defined too.
    """
    names = terms.names.to_list()
    plain, in_keywords = names.copy(), []
    for place in terms.names.str.contains(r"[(\[:]|\s[-\u2013]").arg_true():
        plain[place], definition = without_definition(names[place])
        in_keywords += [definition] * int(terms.frequency[place]) if definition else []
    keys = word_keys(pl.Series(plain, dtype=pl.String))
    table = pl.DataFrame({"label": terms.names, "wording": keys, "documents": terms.frequency})
    table = table.with_columns(key=_joined(_in_full(terms.names, keys, in_keywords, texts)), wording=_joined(keys))
    # "WiFi" and "Wi-Fi" count together against "wireless fidelity".
    order = -pl.col("documents").sum().over("wording"), -pl.col("documents"), pl.col("label").str.len_chars(), "label"
    table = table.filter(pl.col("key") != "").sort(order)
    table = table.select("label", pl.col("label").first().over("key").alias("replace by"), "documents")
    merges = table.filter(pl.col("label") != pl.col("replace by"))
    return merges.sort(-pl.col("documents").sum().over("replace by"), "replace by", maintain_order=True)


def word_keys(names: pl.Series) -> pl.Series:
    """Return each name as lower-case words with single spaces, in the singular and in one spelling."""
    keys = pl.col("key")
    for pattern, replacement in (*_PUNCTUATION, (r"\s+", " "), (r"^ | $", ""), *_PLURALS, *_SPELLINGS):
        keys = keys.str.replace_all(pattern, replacement)
    singular = names.str.replace_all(r"(\p{Lu}\p{Lu}|\p{Lu}\p{Ll}\p{Lu})s\b|^(\p{L}\p{Ll}[^\Wasuiw\p{Lu}\d])s$", "$1$2")
    return term_keys(singular).str.normalize("NFD").to_frame("key").select(keys).to_series()


def variant_keys(names: pl.Series) -> pl.Series:
    """Return a key that a name shares with its plural and its other spellings."""
    return _joined(word_keys(names))


def _joined(keys: pl.Series) -> pl.Series:
    """Make "smart phone" and "smartphone" one, but not "802.1 1" and "802.11"."""
    return keys.str.replace_all(r"(\d) (\d)", "$1-$2").str.replace_all(" ", "", literal=True)


def _in_full(names: pl.Series, keys: pl.Series, in_keywords: list[tuple[str, str]], texts: pl.Series) -> pl.Series:
    """Return the keys with each acronym spelt out that the keywords or the texts give one meaning."""
    words = pl.concat([names, names.str.extract_all(r"\w+").explode().drop_nulls()]).str.to_lowercase().unique()
    if not (written := [*in_keywords, *defined_in_text(texts, words)]):
        return keys
    shorts, longs = (word_keys(pl.Series(column)) for column in zip(*written, strict=True))
    shorts = _joined(shorts)
    # Two letters stand for many things, so one abstract is too little evidence.
    evident = (
        (shorts.str.len_chars() > 2)
        | shorts.is_duplicated()
        | (pl.int_range(len(shorts), eager=True) < len(in_keywords))
    )
    shorts, longs = shorts.filter(evident), longs.filter(evident)
    longs = _replaced(longs, sole_meanings(zip(shorts, longs, strict=True)))  # "industrial IoT (IIoT)"
    meanings = sole_meanings(zip(shorts, longs, strict=True))

    # "PET" says nothing about the keyword "pets", if that is a word which the texts use.
    in_capitals = {short.removesuffix("s").lower() for short, _ in written if short != short.lower()}
    doubtful = "|".join(sorted(short for short in meanings if short in in_capitals and short.isalpha()))
    used = texts.str.extract_all(rf" (?:{doubtful})s?[ .,]").explode().drop_nulls().str.strip_chars(" .,")
    counts = used.alias("word").value_counts().filter(pl.col("count") > 1)
    ordinary = {form for word in counts["word"] for form in (word, word.removesuffix("s"))}
    no_words = {short: wordings for short, wordings in meanings.items() if short not in ordinary}
    return _replaced(keys, meanings).zip_with(names.str.contains(r"\p{Lu}\w*\p{Lu}"), _replaced(keys, no_words))


def _replaced(keys: pl.Series, meanings: dict[str, list[str]]) -> pl.Series:
    """Put the first wording of each meaning for its acronym, and for its other wordings."""
    if not meanings:
        return keys
    in_full = {short: wordings[0] for short, wordings in meanings.items()}
    reworded = {other: wordings[0] for wordings in meanings.values() for other in wordings[1:]}
    by_word = keys.str.split(" ").list.eval(pl.element().replace(in_full)).list.join(" ").replace(reworded)
    return _joined(keys).replace_strict(in_full, default=by_word)  # "NB-IoT" is two words
