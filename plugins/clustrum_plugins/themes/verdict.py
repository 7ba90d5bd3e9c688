"""What a reader must be told of the themes, in sentences."""

import polars as pl

from clustrum.helpers import counted
from clustrum_plugins.toolkit.partitions.stability import DISSOLVED, GRADES
from clustrum_plugins.toolkit.wording import abridged

TOO_FEW, FEW = 30, 100
NO_STRUCTURE, WEAK_STRUCTURE = 0.04, 0.1
NAMED = 3


def doubts(papers: int, themes: int, structure: float, stability: float | None) -> list[str]:
    """Return the strongest reason, if any, not to take the clusters for themes."""
    evidence = f"text_structure {structure:.2f}; shuffled words give 0, and distinct subjects over {WEAK_STRUCTURE}"
    if papers < TOO_FEW:
        return [f"Too small for themes: {counted(papers, 'papers')}. Read them, or widen the search."]
    if structure < NO_STRUCTURE:
        return [
            f"No themes: the text is too uniform or too short for them ({evidence}). Do not interpret these clusters."
        ]
    if themes == 1:
        return ["No themes: the clusterer put all papers together. Try another, or match_k=10."]
    if stability is not None and stability < DISSOLVED:
        return [f"No reliable themes: their mean stability is {stability:.2f}. Interpret only those above {DISSOLVED}."]
    if structure < WEAK_STRUCTURE:
        return [f"Weak themes: the text is rather uniform or short ({evidence}). Read each theme's papers to check it."]
    if papers < FEW:
        return [f"A corpus of {papers} papers is small for themes. Take them as an order of reading, not as findings."]
    return []


def summary(themes: pl.DataFrame, subthemes: int, resamples: int) -> list[str]:
    """Return how many themes there are, how stable they are, and where to read on."""
    parts = f", with {counted(subthemes, 'sub-themes')} in tables/subthemes.csv" if subthemes else ""
    notes = [f"{counted(len(themes), 'themes')}{parts}. tables/papers.csv gives each paper's theme."]
    if themes["grade"].count():
        stable, doubtful, unstable = (themes.filter(grade=grade)["name"] for grade in GRADES)
        counts = f"{len(stable)} stable, {len(doubtful)} doubtful and {len(unstable)} unstable"
        notes.append(f"Over {counted(resamples, 'resamples')} of the papers: {counts}.")
        if len(unstable):
            notes[-1] += f" Too unstable to interpret: {abridged([f'“{name}”' for name in unstable], NAMED)}."
    return notes
