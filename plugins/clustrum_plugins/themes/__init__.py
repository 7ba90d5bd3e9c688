"""The themes of a body of papers: named, in two levels, and tested for stability."""

import clustrum
from clustrum_plugins.themes.analysis import Themes


@clustrum.hookimpl
def clustrum_analyses() -> list[type[clustrum.Analysis]]:
    return [Themes]
