"""Stop words and stems by language, and telling a paper's language by its stop words."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
import Stemmer
from scipy import sparse
from stop_words import get_stop_words

ENGLISH = "english"
BY_STOP_WORDS = (
    *(ENGLISH, "spanish", "portuguese", "french", "german", "italian", "dutch", "catalan", "swedish", "danish"),
    *("norwegian", "finnish", "polish", "czech", "hungarian", "romanian", "turkish", "indonesian", "russian"),
    *("ukrainian", "arabic", "persian"),
)
BY_SCRIPT = {"chinese": r"\p{Han}", "japanese": r"[\p{Hiragana}\p{Katakana}]", "korean": r"\p{Hangul}"}
LANGUAGES = (*BY_STOP_WORDS, *BY_SCRIPT)
# Snowball's English stop words with NLTK's contractions, and connectives. The package's list has content words too.
FUNCTION_WORDS = """
    a an the this that these those all any both each few more most other own same some such no nor not only
    i me my myself we our ours ourselves you your yours yourself yourselves he him his himself she her hers herself
    it its itself they them their theirs themselves what which who whom when where why how here there
    am is are was were be been being have has had having do does did doing can will should
    about above after against at before below between by down during for from in into of off on out over through to
    under until up with and as because but if or so than then while again further just now once too very
    d ll m ma o re s t ve y ain aren couldn didn doesn don hadn hasn haven isn mightn mustn needn shan shouldn wasn
    weren won wouldn aren't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't needn't shan't
    shouldn't wasn't weren't won't wouldn't it's she's should've that'll you'd you'll you're you've
    using based via toward towards among within also however
"""
LEAST_SIGNS, LEAST_SHARE = 2, 0.12  # different stop words, and their share of the words, that show a language


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return the words that only hold a sentence together."""
    return frozenset(FUNCTION_WORDS.split() if language == ENGLISH else get_stop_words(language))


@cache
def general_words() -> frozenset[str]:
    """Return English words that say little alone, though they may in a phrase: "low", "information", "using"."""
    return frozenset(get_stop_words(ENGLISH))


def stems_of(words: Sequence[str], language: str) -> list[str]:
    """Return Snowball's stems of words in lower case."""
    return Stemmer.Stemmer(language, 0).stemWords(words) if language in Stemmer.algorithms() else list(words)


def tell_languages(counts: sparse.csr_array, words: pl.Series) -> np.ndarray:
    """Return each paper's place in LANGUAGES, given how often it has each word. One with no sign has the commonest."""
    signs = [words.is_in(stop_words(language)) & (words.str.len_bytes() > 1) for language in BY_STOP_WORDS]
    signs[1:] = [sign & ~signs[0] for sign in signs[1:]]
    signs += [words.str.contains(script) for script in BY_SCRIPT.values()]
    marks = sparse.csr_array(np.column_stack(signs), dtype=np.float32)
    uses, different = (counts @ marks).toarray(), (counts.sign() @ marks).toarray()
    uses[:, LANGUAGES.index("japanese")] *= 4  # it has Chinese characters too
    uses[(different < LEAST_SIGNS) | (uses < LEAST_SHARE * counts.sum(axis=1)[:, None])] = 0
    # An English title may have two by chance, as "Vol. II" has of Polish. Those count only in a language that is there.
    is_sure = (uses > 0) & (different > LEAST_SIGNS)
    is_likely = (is_sure.sum(axis=0) >= np.count_nonzero(uses, axis=0) / 2) & (different[:, :1] == 0)
    uses[:, 1:] *= (is_sure | is_likely)[:, 1:]
    uses[:, 0] *= 0.5  # an abstract that is there in English too would still be grouped by its other half
    found, is_told = uses.argmax(axis=1), uses.any(axis=1)
    return np.where(is_told, found, np.bincount(found[is_told], minlength=1).argmax()).astype(np.int8)
