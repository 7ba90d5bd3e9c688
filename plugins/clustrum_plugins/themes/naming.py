"""Names from the phrases that are both typical of a group of papers and rare outside it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from clustrum_plugins.toolkit.text.phrases import find_phrases
from clustrum_plugins.toolkit.text.words import Words

LONGEST = 4
CANDIDATES, TERMS, PHRASES_IN_A_NAME = 80, 10, 3
LEAST_SHARE = 0.2  # of a group's papers, that must have a phrase of its name


@dataclass(frozen=True)
class Description:
    name: str
    terms: list[str]


class Namer:
    """Describes groups of the papers at `rows` of `words`, which are given by their places in `rows`."""

    def __init__(self, words: Words, rows: np.ndarray) -> None:
        self.rows = rows
        self.phrases = find_phrases(words, LONGEST)
        self.held = self.phrases.counts()[rows].sign()

    def describe(self, groups: list[np.ndarray]) -> list[Description]:
        """Describe each group against the others."""
        everyone = np.concatenate(groups)
        overall = self.held[everyone].sum(axis=0)
        found = []
        for group in groups:
            inside = self.held[group].sum(axis=0)
            share, elsewhere = inside / len(group), (overall - inside) / max(1, len(everyone) - len(group))
            score = (share - elsewhere) * inside / np.maximum(overall, 1) * self.phrases.lengths**0.5
            chosen: list[int] = []
            for phrase in np.argsort(-score, kind="stable")[:CANDIDATES].tolist():
                if len(chosen) < TERMS and not any(
                    set(self.phrases.stems(phrase)) & set(self.phrases.stems(each)) for each in chosen
                ):
                    chosen.append(phrase)
            terms = [self.phrases.text(each) for each in chosen]
            found.append(Description(", ".join(terms[:PHRASES_IN_A_NAME]), terms))
        return found
