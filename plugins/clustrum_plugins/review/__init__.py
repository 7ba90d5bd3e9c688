"""A bibliometric review: the description of a corpus, its themes' profiles, and how it changes in time."""

import clustrum
from clustrum_plugins.review import analyses, exhibits
from clustrum_plugins.review.index import Index
from clustrum_plugins.review.main_path import MainPath
from clustrum_plugins.review.structure import Structure, Subjects
from clustrum_plugins.review.study import Review


@clustrum.hookimpl
def clustrum_analyses() -> list[type[clustrum.Analysis]]:
    return [
        analyses.Screening,
        analyses.Description,
        analyses.Profiles,
        analyses.Trends,
        analyses.Bursts,
        analyses.Periods,
        exhibits.Production,
        exhibits.Words,
        exhibits.Bradford,
        exhibits.Lotka,
        exhibits.World,
        exhibits.ThreeFields,
        exhibits.ReferenceYears,
        exhibits.Groups,
        Index,
        Subjects,
        Structure,
        MainPath,
    ]


@clustrum.hookimpl
def clustrum_studies() -> list[type[clustrum.Study]]:
    return [Review]
