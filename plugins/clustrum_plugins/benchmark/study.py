"""experiment=benchmark: every method on every dataset of a suite."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Generator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from clustrum import (
    Findings,
    Graph,
    Job,
    Result,
    Study,
    Sweep,
    UserError,
    build_graph,
    components,
    create,
    load_dataset,
    parameter,
    scores,
)
from clustrum.helpers import from_home, listing, unknown
from clustrum_plugins.benchmark.design import Entry, entries_of
from clustrum_plugins.benchmark.generated import real_mixing
from clustrum_plugins.evaluation import stands_alone

SEEDS = 3


@dataclass(frozen=True)
class Benchmark(Study):
    """Run methods on a suite of labelled datasets, and write a paper's table, tests and figures.

    The suite is the files that you give, each with the labels beside it or inside it; or those that suite=FILE lists;
    or a generator's swept values; or else a built-in generated one. Without a list in clusterer=, every installed
    method runs where it applies and is not too slow. The values of seed and dataset.seed are replicates.
    """

    name = "benchmark"
    compared = False
    shown = "mean_ranks"
    shortcut = "suite"

    suite: str | None = parameter(None, file=True, help="A YAML file of named datasets; also typed as suite=FILE.")
    each_file: bool | None = parameter(None, help="Each file is a dataset. By default, unless all hold records.")
    records_graph: str = parameter("text", help="The graph of a file of records, whose labels are its documents'.")
    rank_by: str | None = parameter(
        None, help="The score; also typed as rank_by. By default ami; onmi if labels overlap."
    )
    against: str | None = parameter(None, help="The method that the others are tested against; by default the best.")
    seeds: int | None = parameter(
        None, minimum=1, maximum=1000, help="Runs on each draw of a dataset: 3, or 1 if there are several draws."
    )
    true_k: bool = parameter(False, help="Aim every method that can be aimed at the number of reference classes.")
    references: Literal["first", "each", "best"] = parameter(
        "first", before="first", help="Of several files of labels: the first, each as a dataset, or each run's best."
    )
    names: dict[str, str] = parameter({}, before={}, help="Short names for methods, as {program.mcl:MCL}.")
    _left_out: dict[str, None] = field(default_factory=dict, compare=False, repr=False)  # what `spread` has to report

    def spread(self, params: dict[str, Any], typed: Collection[str]) -> Sequence[dict[str, Any]]:
        methods = [params["clusterer"]] if params.get("clusterer") else _every_method()
        own = {key: value for key, value in params.items() if key in typed and key != "dataset.files"}
        jobs = [params | data | own | {"clusterer": method} for data in self._datasets(params) for method in methods]
        return [each for job in jobs for each in self._with_given_labels(job)]

    def _with_given_labels(self, params: dict[str, Any]) -> list[dict[str, Any]]:
        """Of a folder of labels that were computed elsewhere, take the dataset's file. Without one, nothing runs."""
        from clustrum_plugins.benchmark.suites import result_for

        folder = from_home(params.get("clusterer.file") or "")
        if params["clusterer"] != "labels" or not params.get("clusterer.file") or not folder.is_dir():
            return [params]
        dataset, method = params.get("dataset.alias") or params.get("dataset"), folder.resolve().name
        if (file := result_for(str(dataset), folder)) is None:
            self._left_out[f"{method} did not run on {dataset}: no file in it has that name."] = None
            return []
        return [params | {"clusterer.file": str(file), "clusterer.alias": params.get("clusterer.alias") or method}]

    def _datasets(self, params: dict[str, Any]) -> list[dict[str, Any]]:
        from clustrum_plugins.benchmark import suites

        files = params.get("dataset.files")
        if self.suite and (files or params.get("dataset")):
            raise UserError("Name the data once: by suite=FILE, by files or by dataset=NAME.")
        if not (files or params.get("dataset")):
            return [self._completed(each, params) for each in suites.read_suite(self.suite or suites.BUILT_IN)]
        if not files or params.get("dataset.alias"):
            return [self._completed({}, params)]
        found, forms = [], set()
        for each in suites.each_file(files, params.get("dataset.labels"), every_reference=self.references != "first"):
            try:
                forms.add(_reading(params | each).dataset.holds)
                found.append(self._completed(each, params))
            except UserError as error:
                self._left_out[f"Left out {each['dataset.alias']}: {error}"] = None
        if self.each_file is False or (self.each_file is None and forms == {"documents"}):
            self._left_out.clear()
            return [self._completed({}, params)]
        if not found:
            raise UserError(f"No dataset could be read. {' '.join(self._left_out)}")
        return found

    def _completed(self, data: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
        """Add the labels inside a dataset's files, and for records the graph whose nodes they label."""
        from clustrum_plugins.benchmark.suites import labels_inside

        whole = params | data
        if not whole.get("dataset.files"):
            return data
        job = _reading(whole)
        if not whole.get("dataset.labels") and (inside := labels_inside(job)):
            data = data | {"dataset.labels": inside}
        is_labelled = (whole | data).get("dataset.labels")
        if job.dataset.holds == "documents" and is_labelled and not whole.get("graph"):
            data = data | {"graph": self.records_graph}
        return data

    def conduct(
        self, jobs: Sequence[Job], rng: np.random.Generator
    ) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        from clustrum_plugins.benchmark.exhibits import exhibits

        entries, score, warnings = self._entries(jobs)
        entries = self._replicated(entries, split=scores()[score].split is not None)
        results = yield [entry.job for entry in entries]
        setting = "Methods ran with their defaults, apart from any settings named"
        return Findings(warnings=warnings) | exhibits(
            entries, results, score, self.against, self._told(setting, entries)
        )

    def _told(self, setting: str, entries: Sequence[Entry]) -> str:
        """Say which methods were told a number of clusters, and which labels counted."""
        aimed = dict.fromkeys(str(entry.method) for entry in entries if entry.job.match_k)
        free = dict.fromkeys(str(entry.method) for entry in entries if not entry.job.match_k)
        aims = sorted({entry.job.match_k or 0 for entry in entries} - {0})
        aim = "told the number of classes" if self.true_k else f"aimed at {listing(map(str, aims), None)} clusters"
        text = f"{setting}; none was given the number of classes."
        if aimed:
            text = f"{setting}; those that can be aimed were {aim}: {listing(aimed, None)}."
            text += f" Not aimed: {listing(free, None)}." if free else ""
        if noise := {str(label) for entry in entries if (label := entry.job.params.get("dataset.noise_label"))}:
            text += f" Objects with the reference label {listing(sorted(noise))} were not scored."
        return text + (
            " Where there are several references, each run's best counts." if self.references == "best" else ""
        )

    def _entries(self, jobs: Sequence[Job]) -> tuple[list[Entry], str, list[str]]:
        """Return the entries that are to run, the score, and what was left out."""
        metrics = {metric.name: metric() for metric in components("metric")}
        ranking = [name for name, score in scores().items() if score.better and score.ranks]
        if self.rank_by and self.rank_by not in ranking:
            raise unknown("score for rank_by:", self.rank_by, ranking)
        needs_labels = not self.rank_by or scores()[self.rank_by].evidence == "labels"
        entries, unlabelled, slow, overlap = [], {}, defaultdict(dict), False  # type: ignore[var-annotated]
        for entry in entries_of(jobs, self.names, pools_references=self.references == "best"):
            job, graph = entry.job, graph_of(entry.job)
            if needs_labels and not graph.has("reference"):
                unlabelled[str(entry.dataset)] = None
                continue
            overlap |= graph.overlaps is not None
            if self.true_k and job.clusterer.granularity and graph.reference is not None:
                job = replace(job, match_k=_classes(graph))
            if "clusterer" not in job.typed and not job.clusterer.is_affordable(graph, job.match_k):
                slow[str(entry.method)][str(entry.dataset)] = None
                continue
            against_labels = [each for each in metrics.values() if "reference" in each.needs and graph.has("reference")]
            usual = (metrics["n_clusters"], *(each for each in against_labels if each.by_default(graph)))
            job = replace(job, metrics=usual if job.metrics is None else job.metrics, analyses=job.analyses or ())
            entries.append(replace(entry, job=job))
        warnings = list(self._left_out)
        if unlabelled:
            mend = "Name them with dataset.labels or in a suite, or rank by a score such as rank_by=modularity."
            warnings.append(f"Left out, for want of reference labels: {listing(unlabelled)}. {mend}")
        warnings += [f"{name} is too slow for {listing(on)}, unless clusterer= lists it." for name, on in slow.items()]
        unsteered = dict.fromkeys(str(each.method) for each in entries if not each.job.clusterer.granularity)
        if self.true_k and unsteered:
            warnings.append(f"study.true_k cannot aim {listing(unsteered, None)}: no parameter is known to steer by.")
        if not entries:
            raise UserError(f"There is nothing to run. {' '.join(warnings)}")
        if self.against and self.against not in (methods := {str(entry.method) for entry in entries}):
            raise unknown("method for study.against:", self.against, methods)
        score = self.rank_by or ("onmi" if overlap else "ami")
        if score in metrics:
            entries = [replace(entry, job=_scored_by(entry.job, score)) for entry in entries]
        return entries, score, warnings

    def _replicated(self, entries: Sequence[Entry], *, split: bool) -> list[Entry]:
        """Give several seeds to each job that they could change, unless the user has listed the seeds."""
        are_listed = len({entry.job.seed for entry in entries}) > 1
        draws = defaultdict(set)
        for entry in entries:
            draws[entry.dataset].add(entry.job.params.get("dataset.seed"))
        replicated = []
        for entry in entries:
            job, wanted = entry.job, self.seeds or (SEEDS if len(draws[entry.dataset]) == 1 else 1)
            is_repeated = not are_listed and (split or job.wrapped(job.clusterer).seeded)
            draw = f" draw={job.params['dataset.seed']}" if len(draws[entry.dataset]) > 1 else ""
            labels = job.params.get("dataset.labels")
            reference = f" labels={Path(labels).name}" if labels and self.references == "best" else ""
            for seed in range(job.seed, job.seed + (wanted if is_repeated else 1)):
                title = f"{entry.method} on {entry.dataset}{draw}{reference} seed={seed}"
                replicated.append(replace(entry, job=replace(job, seed=seed, title=title)))
        return replicated

    def methods_text(self, run: Sweep) -> str:
        told = [run.record.captions.get(name, "") for name in ("results", "critical_difference", "tests")]
        datasets = listing(run.tables["results"]["dataset"].unique(maintain_order=True), None)
        told[0] = f"The datasets were {datasets}. The table gives {told[0][:1].lower()}{told[0][1:]}"
        told.append(_real_mixings(run.results))
        if limit := run.record.params.get("time_limit"):
            told.append(f"Any clustering that took over {limit:g} seconds was stopped.")
        return " ".join(filter(None, told))


def _real_mixings(results: Sequence[Result]) -> str:
    """Say how mixed the LFR graphs were, since the datasets are named by what was asked for."""
    real = defaultdict(list)
    for result in results:
        if (mixing := real_mixing(result)) is not None:
            real[result.params["dataset.mixing"]].append(mixing)
    parts = []
    for nominal, found in sorted(real.items()):
        span = " to ".join(dict.fromkeys([f"{min(found):.2f}", f"{max(found):.2f}"]))
        parts.append(f"{span} for a nominal {nominal:g}")
    return (
        f"In the LFR graphs, the real share of edges between communities was {listing(parts, None)}." if parts else ""
    )


def graph_of(job: Job) -> Graph:
    """Return the graph that a job will cluster."""
    return build_graph(job.graph, load_dataset(job.dataset))


def _every_method() -> list[str]:
    return [method.name for method in components("clusterer") if stands_alone(method())]


def _reading(params: dict[str, Any]) -> Job:
    """Return a job that reads these files, with those of the parameters that their loader has."""
    job = Job.from_params({key: params.get(key) for key in ("dataset", "dataset.files")})
    return job.with_params(
        {key: params[key] for key in params.keys() & job.params.keys() if key.startswith("dataset.")}
    )


def _classes(graph: Graph) -> int:
    assert graph.reference is not None
    return len({*graph.reference.drop_nulls().unique(), *(() if graph.overlaps is None else graph.overlaps["label"])})


def _scored_by(job: Job, score: str) -> Job:
    metrics = job.metrics or ()
    return (
        job
        if any(each.name == score for each in metrics)
        else replace(job, metrics=(*metrics, create("metric", score)))
    )
