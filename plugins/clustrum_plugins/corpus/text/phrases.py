"""The words and phrases that several papers share, counted by paper."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from clustrum_plugins.corpus.text.words import BREAK, LINK, UNSPACED, Words


@dataclass(frozen=True)
class Phrases:
    """Runs of words with no stop word or punctuation inside, but for a LINK. Those with the same stems are one.

    Phrase j has `lengths[j]` words, and starts at the places `starts[bounds[j]:bounds[j + 1]]` of `words`.
    Shorter phrases come first, and their order does not depend on the order of the papers.
    """

    words: Words
    lengths: np.ndarray
    starts: np.ndarray
    bounds: np.ndarray

    def __len__(self) -> int:
        return len(self.lengths)

    def counts(self, weights: Mapping[str, float] | None = None) -> sparse.csr_array:
        """Return how often each paper has each phrase. A use counts as `weights` has its field, or not at all."""
        by_field = np.array([1 if weights is None else weights.get(name, 0) for name in self.words.fields], np.float32)
        uses = by_field[self.words.field[self.starts]], self.words.paper[self.starts], self.bounds
        counts = sparse.csc_array(uses, (self.words.n_papers, len(self))).tocsr()
        counts.sum_duplicates()
        counts.eliminate_zeros()
        return counts

    @property
    def ends(self) -> np.ndarray:
        """The place of the last word of each use."""
        return self.starts + np.repeat(self.lengths, np.diff(self.bounds)) - 1

    @cached_property
    def close(self) -> np.ndarray:
        """Which uses are followed by a stop word or punctuation."""
        following = self.ends + 1
        return (self.words.stem[following] < 0) & ~self._is_joined[following]

    @cached_property
    def stand_alone(self) -> np.ndarray:
        """Which uses also come after one, and so are no part of a longer phrase."""
        return self.close & (self.words.stem[self.starts - 1] < 0) & ~self._is_joined[self.starts]

    @cached_property
    def are_vague(self) -> np.ndarray:
        """Which uses start and end with a word of any subject, as "novel approach" does."""
        is_general = self.words.is_general()
        return is_general[self.starts] & is_general[self.ends]

    @cached_property
    def _is_joined(self) -> np.ndarray:
        return self.words.forms.str.starts_with("-").to_numpy()[self.words.form]

    def uses(self, phrase: int) -> np.ndarray:
        """Return the places in `words` where a phrase starts."""
        return self.starts[self.bounds[phrase] : self.bounds[phrase + 1]]

    def stems(self, phrase: int) -> tuple[int, ...]:
        """Return a phrase's stems."""
        start = self.starts[self.bounds[phrase]]
        return tuple(int(stem) for stem in self.words.stem[start : start + self.lengths[phrase]] if stem >= 0)

    def text(self, phrase: int) -> str:
        """Return a phrase as it is most often written, with capitals only where it nearly always has them."""
        uses = self.words.form[self.uses(phrase)[:, None] + np.arange(self.lengths[phrase])]
        written = _spellings(uses, self._spelt)
        text = min(written, key=lambda spelling: (-written[spelling], spelling))
        if self.lengths[phrase] > 1:
            text = self._as_a_name(text, uses[self.words.shows_case[self.uses(phrase)]])
        return text if text.isascii() else pl.Series([text]).str.replace_all(rf"({UNSPACED}) ", "$1")[0]

    def _as_a_name(self, text: str, uses: np.ndarray) -> str:
        """Return the capitals that nearly all these uses have: "south" has none by itself, but "South Africa" has."""
        spelt = _spellings(uses, self._written)
        written = Counter({spelling: count for spelling, count in spelt.items() if spelling.lower() == text.lower()})
        name, count = max(written.items(), key=lambda each: each[1], default=(text, 0))
        return name if count >= max(3, 0.8 * written.total()) and name != name.lower() else text

    @cached_property
    def _written(self) -> list[str]:
        return self.words.forms.str.replace("^([^-])", " $1").to_list()

    @cached_property
    def _spelt(self) -> list[str]:
        """Each form in its usual case, after the space or the hyphen that joins it to the word before."""
        forms = self.words.forms
        plain = forms.str.to_lowercase().str.strip_prefix("-").replace(self.words.capitals)
        return (forms.str.extract("^(-)").fill_null(" ") + plain).to_list()


def _spellings(uses: np.ndarray, spelt: list[str]) -> Counter[str]:
    """Count the texts of rows of forms, where `spelt` has each form after its space or hyphen."""
    written = Counter[str]()
    for forms, count in Counter(map(tuple, uses.tolist())).items():
        written["".join(spelt[form] for form in forms)[1:]] += count
    return written


def find_phrases(words: Words, longest: int = 2, min_papers: int = 2) -> Phrases:
    """Return the phrases of up to `longest` words that at least `min_papers` papers have."""
    may_start = np.append(words.stems.str.contains(r"\p{L}").to_numpy(), [False, False])  # a number may only follow
    starts = np.flatnonzero(may_start[words.stem]).astype(np.int32)
    keys = words.stem[starts].astype(np.int64)
    found = []
    for length in range(1, longest + 1):
        starts, sizes = _shared(starts, keys, words.paper, min_papers)
        is_whole = words.stem[starts[np.cumsum(sizes) - sizes] + length - 1] != LINK
        found.append((np.full(is_whole.sum(), length, np.int8), starts[np.repeat(is_whole, sizes)], sizes[is_whole]))
        if length < longest:  # a phrase is shared only if its beginning is
            following = words.stem[starts + length]
            keys = np.repeat(np.arange(len(sizes)), sizes) * (len(words.stems) - LINK) + (following - LINK)
            starts, keys = starts[following != BREAK], keys[following != BREAK]
    lengths, starts, sizes = map(np.concatenate, zip(*found, strict=True))
    return Phrases(words, lengths, starts, np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32))


def _shared(starts: np.ndarray, keys: np.ndarray, paper: np.ndarray, least: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts of the keys that enough papers have, by key and then by paper, and how many each key has."""
    if not len(keys):
        return starts, np.zeros(0, np.int64)
    papers = paper[starts]
    order = np.argsort(keys * (int(papers.max()) + 1) + papers)
    keys, papers = keys[order], papers[order]
    is_first = np.concatenate([[True], keys[1:] != keys[:-1]])
    firsts = np.flatnonzero(is_first)
    holders = np.add.reduceat(is_first | np.concatenate([[True], papers[1:] != papers[:-1]]), firsts, dtype=np.int32)
    sizes = np.diff(firsts, append=len(keys))
    return starts[order[np.repeat(holders >= least, sizes)]], sizes[holders >= least]
