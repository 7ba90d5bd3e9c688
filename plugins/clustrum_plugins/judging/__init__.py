"""Which clustering to trust: scores by chance, held-out scores, the bootstrap, and the comparison of runs."""

import clustrum
from clustrum_plugins.judging.bootstrap import Bootstrap, QuickBootstrap
from clustrum_plugins.judging.chance import Chance
from clustrum_plugins.judging.cloud import Cloud
from clustrum_plugins.judging.comparison import Leaderboard
from clustrum_plugins.judging.holdout import Holdout
from clustrum_plugins.judging.label_split import LabelSplit
from clustrum_plugins.judging.study import Compare


@clustrum.hookimpl
def clustrum_analyses() -> list[type[clustrum.Analysis | clustrum.Comparison]]:
    return [Chance, Cloud, Holdout, LabelSplit, Bootstrap, QuickBootstrap, Leaderboard]


@clustrum.hookimpl
def clustrum_studies() -> list[type[clustrum.Study]]:
    return [Compare]
