"""The methods, measures and study of Choi et al. (2020) on subject codes."""

import clustrum
from clustrum_plugins.papers.subject_codes.entropy import Entropy
from clustrum_plugins.papers.subject_codes.linkage import AverageLinkage
from clustrum_plugins.papers.subject_codes.mcl import Mcl
from clustrum_plugins.papers.subject_codes.metrics import METRICS
from clustrum_plugins.papers.subject_codes.study import SubjectCodes


@clustrum.hookimpl
def clustrum_clusterers() -> list[type[clustrum.Clusterer]]:
    return [Mcl, Entropy, AverageLinkage]


@clustrum.hookimpl
def clustrum_metrics() -> list[type[clustrum.Metric]]:
    return list(METRICS)


@clustrum.hookimpl
def clustrum_studies() -> list[type[clustrum.Study]]:
    return [SubjectCodes]
