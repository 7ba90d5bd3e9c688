"""Names from the phrases that are both typical of a group of papers and rare outside it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from clustrum_plugins.corpus.text.phrases import find_phrases
from clustrum_plugins.corpus.text.subjects import are_subjects
from clustrum_plugins.corpus.text.words import Words

LONGEST = 5
CANDIDATES, TERMS = 150, 10
PHRASES_IN_A_NAME, NAME_LENGTH = 3, 64
LEAST_SHARE = 0.2  # of a group's papers, that must have a phrase for it to stand in the name
LEAST_LIFT = 2  # times as common in the group as outside it
LEAST_SCORE = 0.2  # of the best phrase's, for a further one in the name
SEARCH_SHARE = 0.5  # a phrase of more papers is what was searched for
SAME = 0.6  # a longer phrase stands for a shorter one if it is in this share of the same papers


@dataclass(frozen=True)
class Description:
    """`terms` are the distinctive phrases, each with the share of the group's papers that have it.

    A group with no typical phrase has no subject, and its name says that it is mixed.
    """

    name: str
    terms: list[tuple[str, float]]
    has_subject: bool


class Namer:
    """Describes groups of the papers at `rows` of `words`. A group is given by places in `rows`.

    `themes` has the theme of each, from 0 for the largest.
    """

    def __init__(self, words: Words, rows: np.ndarray, themes: np.ndarray) -> None:
        self.rows, self.themes = rows, themes
        self.phrases = phrases = find_phrases(words, LONGEST)
        self.held = phrases.counts()[rows].sign()
        self.stems, self.text = cache(phrases.stems), cache(phrases.text)
        self._stem_set = cache(lambda phrase: frozenset(phrases.stems(phrase)))
        self.fitness, self.is_subject = self._fitness(), are_subjects(phrases)

    def _fitness(self) -> np.ndarray:
        """Rate how well each phrase would serve as a name, whatever it names."""
        phrases, words = self.phrases, self.phrases.words
        starts, last, uses, is_whole = phrases.starts, phrases.ends, np.diff(phrases.bounds), phrases.stand_alone

        def count(marked: np.ndarray) -> np.ndarray:
            return np.add.reduceat(marked, phrases.bounds[:-1], dtype=np.int32)

        papers, is_long = self.held.sum(axis=0), phrases.lengths > 1
        # Many a word stands alone in some title, so where there are keywords they are the better witness.
        in_keywords = count(is_whole & (np.array(words.fields) == "keywords")[words.field[starts]])
        in_titles = count(is_whole & (np.array(words.fields) == "title")[words.field[starts]])
        has_keywords = in_keywords.sum() > len(self.rows)
        evidence = in_keywords + in_titles * np.where(is_long | (not has_keywords), 1, 0.3)
        prior = np.where(is_long, 0.2, 0.02) * count(phrases.close) / uses * (1 + 0.1 * papers)
        subject = (evidence + prior) / (papers + 2)
        is_vague = 2 * count(phrases.are_vague) > uses
        fitness = np.sqrt(np.minimum(subject, 0.3)) * np.where(is_long, 1.5, 1) * np.where(is_vague, 0.3, 1)
        # What was searched for names nothing, nor does a phrase that only adds a word to it.
        beyond = self.held[self.themes > 0]  # the largest theme may be most of the papers, and still needs a name
        is_searched = (papers > SEARCH_SHARE * len(self.rows)) & (beyond.sum(axis=0) > LEAST_SHARE * beyond.shape[0])
        searched = np.zeros(len(words.stem), np.int8)
        np.maximum.at(searched, starts[np.repeat(is_searched & is_long, uses)], 1)
        before = np.cumulative_sum(searched, dtype=np.int32, include_initial=True)
        return fitness * ~is_searched * (count(before[last] > before[starts]) == 0)

    def describe(self, groups: Sequence[np.ndarray]) -> list[Description]:
        """Describe each group against the others. No two get one name."""
        everyone = np.concatenate(groups)
        overall = np.bincount(self.held[everyone].indices, minlength=len(self.phrases))
        found, taken = list[Description](), set[str]()
        for group in groups:
            phrases, inside = np.unique(self.held[group].indices, return_counts=True)
            share = inside / len(group)
            elsewhere = (overall[phrases] - inside) / max(1, len(everyone) - len(group))
            # Of the papers with the phrase, the group must hold many; and one or two papers are no evidence.
            score = (share - elsewhere) * np.sqrt(inside / overall[phrases]) * self.fitness[phrases] * (1 - 1 / inside)
            best = np.argsort(-score * (share >= LEAST_LIFT * elsewhere), kind="stable")[:CANDIDATES]
            best = best[(score[best] > 0) & (share[best] >= LEAST_LIFT * elsewhere[best])]
            ranked = [_Candidate(int(phrases[each]), float(share[each]), float(score[each])) for each in best]
            terms = self._distinct(ranked)
            singles = phrases[(self.phrases.lengths[phrases] == 1) & (share >= LEAST_SHARE)]
            subject = self._name(terms, {self.stems(phrase)[0] for phrase in singles.tolist()})
            listed = [(self.text(term.phrase), term.share) for term in terms[:TERMS]]
            leading = ", ".join(text for text, _ in listed[:PHRASES_IN_A_NAME])
            name = subject or (f"mixed: {leading}" if leading else "mixed")
            if name in taken:
                longer = (f"{name}, {text}" for text, _ in listed if text not in name)
                name = next((each for each in longer if each not in taken), f"{name} ({len(found)})")
            taken.add(name)
            found.append(Description(name, listed, subject is not None))
        return found

    def _distinct(self, ranked: list[_Candidate]) -> list[_Candidate]:
        """Return the phrases, each in its fullest usual form, without those that say again what a better one does."""
        chosen: list[_Candidate] = []
        stems = [self._stem_set(each.phrase) for each in ranked]
        for candidate, own in zip(ranked, stems, strict=True):
            if len(chosen) == 2 * TERMS:
                break
            fuller = (each for each, its in zip(ranked, stems, strict=True) if own < its)
            fullest = next((each for each in fuller if each.share >= SAME * candidate.share), candidate)
            if not any(self._repeats(fullest.phrase, each.phrase) for each in chosen):
                chosen.append(_Candidate(fullest.phrase, fullest.share, candidate.score))
        return chosen

    def _repeats(self, one: int, other: int) -> bool:
        first, second = self._stem_set(one), self._stem_set(other)
        if first <= second or second <= first or len(first & second) > 1:
            return True
        short, long = (one, other) if len(first) == 1 else (other, one)
        return min(len(first), len(second)) == 1 and _abbreviates(self.text(short), self.text(long))

    def _name(self, terms: list[_Candidate], usual_stems: set[int]) -> str | None:
        """A phrase is typical if enough papers have it, or half as many do and each of its words is typical."""
        typical = [
            term
            for term in terms
            if term.share >= LEAST_SHARE / (2 if usual_stems.issuperset(self.stems(term.phrase)) else 1)
        ]
        # A word such as "people" or "assessed" may be typical and distinctive, but is nobody's subject.
        subjects = [term for term in typical if self.is_subject[term.phrase]]
        if not subjects and not any(term.share >= 0.6 for term in typical):
            return None
        texts, said = list[str](), set[int]()
        for term in subjects or typical:
            text, stems = self.text(term.phrase), self.stems(term.phrase)
            fits = len(texts) < PHRASES_IN_A_NAME and len(", ".join([*texts, text])) <= NAME_LENGTH
            is_new = len(said.intersection(stems)) < min(2, len(stems))
            if not texts or (fits and is_new and term.score >= LEAST_SCORE * typical[0].score):
                texts.append(text)
                said.update(stems)
        return ", ".join(texts)


@dataclass(frozen=True)
class _Candidate:
    phrase: int
    share: float
    score: float


def _abbreviates(short: str, long: str) -> bool:
    """Say whether a word is a phrase's initials, as "IoT" is, or begins with three or more of them, as "RSSI" does."""
    initials, letters = _initials(long), short.lower().removesuffix("s" if short[:-1].isupper() else "")
    return len(initials) > 1 and initials in (letters, letters[:-1] if len(initials) > 2 else letters)


@cache
def _initials(text: str) -> str:
    return "".join(word[0] for word in text.lower().replace("-", " ").split())
