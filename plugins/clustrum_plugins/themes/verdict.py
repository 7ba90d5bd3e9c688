"""What a reader must be told of the themes, in sentences."""

import polars as pl

from clustrum import Findings, Note
from clustrum.helpers import counted, listing
from clustrum_plugins.evaluation import GRADES, TRUSTED, stability_note

TOO_FEW, FEW = 30, 100
NO_STRUCTURE, WEAK_STRUCTURE = 0.04, 0.1
LARGEST = 4


def are_themes(papers: int, themes: int, structure: float) -> bool:
    """Say whether the clusters can be read as themes at all."""
    return bool(papers >= TOO_FEW and structure >= NO_STRUCTURE and themes > 1)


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
    if stability is not None and stability < TRUSTED:
        return [
            f"Unreliable themes: their mean stability is {stability:.3f}. Interpret only those of {TRUSTED} or more."
        ]
    if structure < WEAK_STRUCTURE:
        return [f"Weak themes: the text is rather uniform or short ({evidence}). Read each theme's papers to check it."]
    if papers < FEW:
        return [f"A corpus of {papers} papers is small for themes. Take them as an order of reading, not as findings."]
    return []


def summary(themes: pl.DataFrame, papers: pl.DataFrame, subthemes: int, tested: Findings) -> list[Note]:
    """Return how many themes there are, which lead, and how stable they are."""

    def note(text: str, about: pl.DataFrame) -> Note:
        return Note(text, "themes", papers.join(about.select("theme"), "theme", "semi", maintain_order="left")["id"])

    parts = f" and {counted(subthemes, 'sub-themes')}" if subthemes else ""
    text = f"The papers fall into {counted(len(themes), 'themes')}{parts}."
    if under := themes["parent"].count():
        parents = themes["parent"].drop_nulls().n_unique()
        text += f" Of these themes, {under:,} are grouped under {counted(parents, 'broader subjects')}."
    largest = themes.filter(pl.col("grade").ne_missing(GRADES[-1]), ~pl.col("unrelated")).head(LARGEST)
    if len(largest) > 1:
        named = [f"“{name}” ({share:.0%})" for name, share in largest.select("name", "share").iter_rows()]
        is_all = largest["theme"].equals(themes["theme"].head(len(largest)))
        doubted = "neither unstable nor unrelated" if themes["unrelated"].any() else "not unstable"
        which = "" if is_all else f" that are {doubted}"
        text += f" The largest{which} are {listing(named, None)}."
    notes = [note(text, largest)]
    if themes["grade"].count():
        notes.append(note(stability_note(tested, themes["name"], "themes"), themes.filter(grade=GRADES[-1])))
    return notes
