"""The words of papers, in the order in which they stand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset, UserError, progress
from clustrum.helpers import listing
from clustrum_plugins.corpus.identity.spelling import unaccented
from clustrum_plugins.corpus.terms.fields import documents_of
from clustrum_plugins.corpus.terms.thesaurus import rules_of
from clustrum_plugins.corpus.text.boilerplate import without_boilerplate, without_markup, without_retraction
from clustrum_plugins.corpus.text.languages import (
    ENGLISH,
    LANGUAGES,
    general_words,
    stems_of,
    stop_words,
    tell_languages,
)
from clustrum_plugins.corpus.text.rewording import reworded

FIELDS = ("title", "keywords", "abstract")
BREAK, LINK = -1, -2  # in place of a stem: what ends a phrase, and what may stand inside one
LINKS = ("of", "de")
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_TOKEN = (
    rf"\p{{Han}}+|{UNSPACED}|(?:\b-|\b\p{{L}}-)?[\w--{UNSPACED}]+(?:\.\d+)*|[.,;:!?()\[\]/\u2013\u2014\u3002\uff0c]"
)
_PAPERS_AT_ONCE = 4000


@dataclass(frozen=True)
class Words:
    """Every word and punctuation mark of some papers. Each field of a paper is one stretch, and ends in a BREAK.

    For each word: its `paper` (a row), its `field` (a place in `fields`), its `form` as written (a place in `forms`)
    and its `stem` (a place in `stems`, which are sorted; or BREAK or LINK for stop words and punctuation).
    A form starts with a hyphen if one joins it to the word before.
    `languages` has each paper's language, such as "english".
    """

    paper: np.ndarray
    field: np.ndarray
    form: np.ndarray
    stem: np.ndarray
    fields: tuple[str, ...]
    forms: pl.Series
    stems: pl.Series
    languages: pl.Series

    @property
    def n_papers(self) -> int:
        return len(self.languages)

    @property
    def main_language(self) -> str:
        """The commonest language, in which all words are stemmed."""
        return _commonest(self.languages)

    def is_general(self) -> np.ndarray:
        """Mark each use of a word that says little alone."""
        return self.forms.str.to_lowercase().str.strip_prefix("-").is_in(general_words()).to_numpy()[self.form]

    @cached_property
    def shows_case(self) -> np.ndarray:
        """Which words stand inside a sentence, where a capital marks a name."""
        has_capital = (self.forms != self.forms.str.to_lowercase()).to_numpy()[self.form]
        is_word = self.stem != BREAK
        stretch = self.paper.astype(np.int64) * len(self.fields) + self.field
        # Titles and keywords, and whole exports, may have capitals throughout.
        is_prose = np.bincount(stretch, has_capital & is_word) < 0.5 * np.bincount(stretch, is_word)
        follows = np.roll(self.forms.str.contains(r"^[^.:?!]").to_numpy()[self.form], 1)
        return is_prose[stretch] & follows & is_word

    @cached_property
    def capitals(self) -> dict[str, str]:
        """The words that sentences mostly write with capitals, such as "RSSI" and "China", by their lower case."""
        forms = self.forms.str.strip_prefix("-")
        lower = forms.str.to_lowercase()
        uses = np.bincount(self.form[self.shows_case], minlength=len(self.forms))
        table = pl.DataFrame({"form": forms, "lower": lower, "uses": uses}).filter(pl.col("uses") > 0)
        plain = pl.col("uses").filter(pl.col("form") == pl.col("lower")).sum() / pl.col("uses").sum()
        usual = (
            table.sort("uses", "form").group_by("lower").agg(pl.col("form").last(), pl.col("uses").sum(), plain=plain)
        )
        is_evident = (pl.col("uses") > 2) | pl.col("form").str.contains(r".\p{Lu}")
        return dict(usual.filter(pl.col("plain") < 0.25, is_evident).select("lower", "form").iter_rows())


def field_texts(documents: pl.DataFrame, fields: Sequence[str], rules: pl.DataFrame | None = None) -> pl.DataFrame:
    """Return those of the fields that the documents have, each as one plain text, under a thesaurus's `rules`."""
    texts = []
    for name in (name for name in fields if name in documents.columns):
        text = pl.col(name)
        text = text.cast(pl.List(pl.String)).list.join("; ") if documents.schema[name] == pl.List else text
        text = without_markup(text.cast(pl.String).fill_null("")).str.normalize("NFKC")
        plain = documents.select(text).to_series()
        plain = without_retraction(plain) if name == "title" else plain
        texts.append(without_boilerplate(plain) if name == "abstract" else plain)
    return pl.DataFrame(texts) if rules is None else reworded(pl.DataFrame(texts), rules)


def text_fields(dataset: Dataset, fields: Sequence[str] = FIELDS) -> tuple[str, ...]:
    """Return those of the fields that the records have, or refuse if there is none."""
    if not (present := tuple(name for name in dict.fromkeys(fields) if name in documents_of(dataset).columns)):
        mend = "Export them with their text, or name the columns that hold it, as in graph.fields=[NAME]."
        raise UserError(f"These records have none of the fields {listing(list(fields))}. {mend}")
    return present


def words_of(dataset: Dataset, fields: Sequence[str] = FIELDS) -> Words:
    """Return the words of a dataset's documents, which are read once for all who need them."""
    present = text_fields(dataset, fields)

    def read() -> Words:
        progress("Reading the papers' text")
        return read_words(documents_of(dataset), present, rules_of(dataset))

    return dataset.memo(("words", present), read)


def read_words(documents: pl.DataFrame, fields: Sequence[str] = FIELDS, rules: pl.DataFrame | None = None) -> Words:
    """Split the fields of documents into words, and stem them. At least one of the fields must be there."""
    texts = field_texts(documents, fields, rules)
    paper, field, form, forms = _tokens(pl.DataFrame([_with_spaces(column) for column in texts]))
    lower = forms.str.to_lowercase().str.strip_prefix("-")
    counts = sparse.csr_array((np.ones(len(form), np.float32), (paper, form)), (len(texts), len(forms)))
    spoken = tell_languages(counts, forms.str.to_lowercase())
    languages = pl.Series("language", LANGUAGES).gather(spoken)
    main = _commonest(languages)

    stemmed = unaccented(pl.Series(stems_of(lower.to_list(), main), dtype=pl.String))
    is_word = lower.str.contains(rf"\w\w|\d|{UNSPACED}") & ~lower.is_in(stop_words(ENGLISH) | stop_words(main))
    stems = stemmed.filter(is_word).unique().sort()
    stem_of_form = np.where(is_word, stems.search_sorted(stemmed).to_numpy().astype(np.int32), np.int32(BREAK))
    stem_of_form[((lower.is_in(LINKS) | forms.str.starts_with("-")) & ~is_word).to_numpy()] = LINK
    stem = stem_of_form[form]
    for other in set(languages.unique()) - {main, ENGLISH}:
        stem[(spoken == LANGUAGES.index(other))[paper] & lower.is_in(stop_words(other)).to_numpy()[form]] = BREAK
    return Words(paper, field, form, stem, tuple(texts.columns), forms, stems, languages)


def _commonest(languages: pl.Series) -> str:
    return str(languages.mode().min() or ENGLISH)


def _with_spaces(texts: pl.Series) -> pl.Series:
    """Put spaces between Chinese words, as the dictionary of jieba has them."""
    if not len(rows := texts.str.contains(r"\p{Han}{2}").arg_true()):
        return texts
    from rjieba import cut

    spaced = [re.sub("[\u3400-\u9fff]+", lambda run: " ".join(cut(run[0])), text) for text in texts[rows]]
    return texts.clone().scatter(rows, spaced)


def _tokens(texts: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray, pl.Series]:
    """Return each token's paper, field and form, and the forms. Only some papers' tokens are held as text at once."""
    forms = pl.Series("form", [], pl.String)
    papers, fields, numbers = [], [], []
    for start in range(0, max(1, len(texts)), _PAPERS_AT_ONCE):
        lists = texts.slice(start, _PAPERS_AT_ONCE).select((pl.all() + " .").str.extract_all(_TOKEN))
        for place, column in enumerate(lists):
            tokens = column.explode().drop_nulls().alias("form")
            new = tokens.unique(maintain_order=True)
            forms = pl.concat([forms, new.filter(~new.is_in(forms.implode()))], rechunk=True)
            numbers.append(tokens.cast(pl.Enum(forms)).to_physical().to_numpy().astype(np.int32))
            papers.append(np.repeat(np.arange(start, start + len(lists), dtype=np.int32), column.list.len()))
            fields.append(np.full(len(tokens), place, np.int8))
    return np.concatenate(papers), np.concatenate(fields), np.concatenate(numbers), forms
