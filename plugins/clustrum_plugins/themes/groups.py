"""Themes and sub-themes with their papers and their names."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from clustrum import Clustering
from clustrum.helpers import letters
from clustrum_plugins.corpus import Description, Namer
from clustrum_plugins.themes import tables
from clustrum_plugins.themes.decided import Decided
from clustrum_plugins.themes.levels import flattened
from clustrum_plugins.themes.renaming import Known, new_names

SHORT = 32  # letters of a name that fits on a map
FOREIGN_SHARE = 1 / 3  # of a theme's papers, from which it is said to be of their language


@dataclass(frozen=True)
class Group:
    """A theme or a sub-theme. `foreign` is the language of many of its papers, if that is not the corpus's."""

    papers: np.ndarray
    description: Description
    foreign: str | None
    given: str | None = None

    @property
    def name(self) -> str:
        return self.given or (f"[{self.foreign}] " if self.foreign else "") + self.description.name

    @property
    def short_name(self) -> str:
        """A person's name whole, or the first phrase of one that was found, now or by an earlier run."""
        phrases, terms = self.name.split(", "), {text for text, _ in self.description.terms}
        lists_terms = len(self.name) > SHORT and terms.issuperset(phrases[:2])
        return phrases[0] if self.given in (None, self.description.name) or lists_terms else self.name


@dataclass(frozen=True)
class Groups:
    """The `themes` by number ("3"), and the `subthemes` ("3a"). `within` has each paper's part of its theme, or -1."""

    clustering: Clustering
    within: np.ndarray
    themes: dict[str, Group]
    subthemes: dict[str, Group]

    @classmethod
    def described(cls, chosen: Decided, clustering: Clustering, within: np.ndarray, namer: Namer) -> "Groups":
        """Describe each against its siblings."""
        themes = _described({str(theme): papers for theme, papers in enumerate(clustering.members())}, namer)
        subthemes: dict[str, Group] = {}
        for number, theme in themes.items():
            themes[number] = replace(theme, given=chosen.names.get(chosen.labels[theme.papers[0]]))
            parts = within[theme.papers]
            # Letters, since a spreadsheet would take sub-theme 3.10 for 3.1.
            members = {number + letters(part): theme.papers[parts == part] for part in range(parts.max() + 1)}
            subthemes |= _described(members, namer)
        return cls(clustering, within, themes, subthemes)

    @property
    def all(self) -> dict[str, Group]:
        return self.themes | self.subthemes

    @property
    def subtheme_of(self) -> pl.Series:
        """Each paper's sub-theme, or null."""
        pairs = zip(self.clustering.labels, self.within, strict=True)
        return pl.Series([f"{theme}{letters(part)}" if part >= 0 else None for theme, part in pairs], dtype=pl.String)

    def named_in(self, file: str, papers: pl.DataFrame) -> tuple[list[Group], list[Group]]:
        """Return the themes and the sub-themes that a file of names gives a name."""
        titles = papers.select(tables.listed_title()).to_series()
        known = {
            number: Known(each.name, [text for text, _ in each.description.terms], titles[each.papers].to_list())
            for number, each in self.all.items()
        }
        given = new_names(known, file)

        def named(groups: dict[str, Group]) -> list[Group]:
            return [replace(groups[number], given=name) for number, name in given.items() if number in groups]

        return named(self.themes), named(self.subthemes)

    def parts_in(self, merged: Clustering) -> np.ndarray:
        """Return `within` after mergers, which keep the parts. A theme that had none becomes one."""
        labels = self.clustering.labels
        within, parts = self.within.copy(), flattened(labels, self.within)
        has_part = (within >= 0) | ~np.isin(labels, labels[within >= 0])
        for papers in merged.members():
            if np.ptp(labels[papers]):
                kept = papers[has_part[papers]]
                within[kept] = Clustering(parts[kept]).labels
        return within

    def with_names_of(self, parts: list[Group]) -> "Groups":
        """Give each part's name to the sub-theme with its papers. A merger numbers them anew."""
        numbers = self.subtheme_of
        named = {numbers[int(part.papers[0])]: part.given for part in parts}
        subthemes = {number: replace(each, given=named.get(number)) for number, each in self.subthemes.items()}
        return replace(self, subthemes=subthemes)


def _described(members: dict[str, np.ndarray], namer: Namer) -> dict[str, Group]:
    words = namer.phrases.words
    main = words.main_language

    def foreign(papers: np.ndarray) -> str | None:
        spoken = words.languages.gather(namer.rows[papers])
        others = spoken.filter(spoken != main)
        return str(others.mode().min()).title() if len(others) >= FOREIGN_SHARE * len(papers) else None

    descriptions = namer.describe(list(members.values())) if members else []
    return {
        number: Group(papers, description, foreign(papers))
        for (number, papers), description in zip(members.items(), descriptions, strict=True)
    }
