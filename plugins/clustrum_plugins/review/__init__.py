"""A bibliometric review: the description of a corpus, its themes' profiles, and how it changes in time."""

import clustrum
from clustrum_plugins.review import analyses


@clustrum.hookimpl
def clustrum_analyses() -> list[type[clustrum.Analysis]]:
    return [analyses.Screening, analyses.Description, analyses.Trends]
