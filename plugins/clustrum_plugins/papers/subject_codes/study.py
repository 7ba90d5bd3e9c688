"""The study that repeats the subject-code paper on any corpus."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from clustrum import Findings, Job, Result, Study, Sweep, UserError, build_graph, create, load_dataset, parameter
from clustrum.helpers import varying
from clustrum_plugins.evaluation import in_fixed_order
from clustrum_plugins.papers.subject_codes.citation import CHOI_2020
from clustrum_plugins.papers.subject_codes.entropy import Entropy
from clustrum_plugins.papers.subject_codes.linkage import AverageLinkage
from clustrum_plugins.papers.subject_codes.mcl import Mcl
from clustrum_plugins.papers.subject_codes.metrics import METRICS

LINKAGES = {"jaccard": "hclust1", "matching": "hclust2"}  # the paper's names


@dataclass(frozen=True)
class SubjectCodes(Study):
    """Compare MCL, entropy clustering, two average linkages and Leiden at one number of clusters.

    The job's own clusterer runs first and fixes the number; in experiment=subject_codes that is MCL at inflation 1.5,
    and match_k=N asks for N instead. Out come the paper's five tables and three figures, and a check of each of its
    findings on this corpus. Swept values repeat the study, and the later tables and figures end in _2, _3 and so on.
    """

    name = "subject_codes"
    prose_name = "a published comparison of methods on subject codes"
    citation = CHOI_2020

    map_class: str | None = parameter(None, help="The top-level class to map, such as 62; by default the most used.")
    top: int = parameter(10, minimum=1, help="The rows in the tables of top codes and top pairs.")
    proposal: Literal["best", "random"] = parameter("best", help="The entropy search's moves; the paper's are random.")
    n_init: int = parameter(1, minimum=1, maximum=10_000, help="Entropy searches, of which the best is kept.")

    def conduct(
        self, jobs: Sequence[Job], rng: np.random.Generator
    ) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        jobs = in_fixed_order(jobs)
        keys, findings, winners = varying([job.params for job in jobs]), Findings(), []
        for number, job in enumerate(jobs, 1):
            setting = " ".join(f"{key.split('.')[-1]}={job.params[key]}" for key in keys if key in job.params)
            found = yield from self._compare(_with_measures(job), setting)
            findings |= _numbered(found, number, setting) if setting else found
            winners += [found.best] if found.best else []
        return _overall(winners) | replace(findings, best=None) if keys and winners else findings

    def _compare(self, job: Job, setting: str) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        from clustrum_plugins.papers.subject_codes.conclusions import conclusions
        from clustrum_plugins.papers.subject_codes.corpus import CodeCorpus
        from clustrum_plugins.papers.subject_codes.figures import figures

        if "incidence" not in job.graph.provides or "distance" not in job.graph.parameters():
            raise UserError(
                "study=subject_codes compares clusterings of codes. Give it records and graph=cooccurrence."
            )
        corpus = CodeCorpus(build_graph(job.graph, load_dataset(job.dataset)), job.params.get("graph.names"))
        mapped = corpus.find_class(self.map_class)

        def titled(method: str, each: Job) -> Job:
            return replace(each, title=f"{method} {setting}".strip())

        own = (
            LINKAGES[job.params["graph.distance"]] if isinstance(job.clusterer, AverageLinkage) else job.clusterer.name
        )
        (first,) = yield [titled(own, job)]
        if not first.finished:
            return Findings(warnings=[f"{own} failed, so the other methods had no number of clusters to aim at."])
        rivals = {method: each for method, each in self._rivals(job, first.clustering.n_clusters) if method != own}
        rest = yield [titled(method, each) for method, each in rivals.items()]
        results = {own: first} | {method: each for method, each in zip(rivals, rest, strict=True) if each.finished}
        concluded = conclusions(results, corpus, self.top)
        return concluded | figures(results, corpus, mapped, concluded.best)

    def _rivals(self, job: Job, k: int) -> list[tuple[str, Job]]:
        told, steered = replace(job, match_k=None), replace(job, match_k=k)
        linkage = replace(told, clusterer=AverageLinkage(k=k))
        mcl = Mcl(inflation=1.5, loops="one" if job.params.get("graph.weight") == "count" else "max")
        return [
            ("mcl", replace(steered, clusterer=mcl)),
            ("entropy", replace(told, clusterer=Entropy(k=k, proposal=self.proposal, n_init=self.n_init))),
            *((method, linkage.with_params({"graph.distance": distance})) for distance, method in LINKAGES.items()),
            ("leiden", replace(steered, clusterer=create("clusterer", "leiden"))),
        ]

    def methods_text(self, run: Sweep) -> str:
        return (
            f"The design follows {self.in_prose()}: the first method fixed the number of clusters, "
            "and the others aimed at the same number. By its rule, the method chosen is that with the highest W-ratio "
            "among those that do not put most nodes in one or two clusters."
        )


def _with_measures(job: Job) -> Job:
    """Add the paper's measures to a list of metrics that lacks them. The default list has them all."""
    if job.metrics is None:
        return job
    return replace(job, metrics=tuple(dict.fromkeys([*job.metrics, *(metric() for metric in METRICS)])))


def _overall(winners: Sequence[Result]) -> Findings:
    """Choose among the winners of several settings, if their W-ratios mean the same."""
    if len({(run.record.digests["dataset"], len(run.clustering), run.clustering.n_clusters) for run in winners}) > 1:
        note = (
            "The paper's rule cannot rank different codes or numbers of clusters, so each setting has its own winner."
        )
        return Findings(notes=[note])
    best = max(winners, key=lambda run: run.metrics["w_ratio"])
    note = f"Over all settings, the paper's rule prefers {best.record.title} (W-ratio {best.metrics['w_ratio']:.3f})."
    return Findings(notes=[note], best=best)


def _numbered(findings: Findings, number: int, setting: str) -> Findings:
    """Tell one of several repeats of the study from the others."""
    ending = f"_{number}" if number > 1 else ""
    return replace(
        findings,
        tables={name + ending: table for name, table in findings.tables.items()},
        figures={name + ending: figure for name, figure in findings.figures.items()},
        captions={name + ending: f"With {setting}: {text}" for name, text in findings.captions.items()},
        notes=[f"With {setting}: {note}" for note in findings.notes],
    )
