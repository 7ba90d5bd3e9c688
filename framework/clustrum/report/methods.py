"""A methods paragraph and its bibliography. Each component says what it did; the rest is common to all runs."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from clustrum.base.feedback import log
from clustrum.base.words import counted, listing
from clustrum.plugin.citation import Citation
from clustrum.plugin.component import Component
from clustrum.plugin.methods_text import (
    default_methods_text,
    default_prose_name,
    settings_in_prose,
    value_in_prose,
    with_remarks,
)
from clustrum.plugin.registry import components
from clustrum.report.bibtex import bibtex
from clustrum.report.labels import as_recorded, recorded_values
from clustrum.runs.job import STAGES, shortcuts, varying
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.store.sweepfolder import Sweep

_MOST_LISTED = 6
_SETTINGS = {"seed": "the random seed", "match_k": "the number of clusters aimed at"}


@dataclass(frozen=True)
class Methods:
    """Text to adapt for a paper, and the works that it cites."""

    paragraph: str
    citations: list[Citation]
    bibtex: str


@dataclass(frozen=True)
class _Step:
    """A component of a run. Where it is no longer installed, its name and its values are all that is known."""

    kind: str
    name: str
    values: Mapping[str, Any]
    component: Any

    def in_prose(self, values: Mapping[str, Any]) -> str:
        if self.component is None:
            return with_remarks(default_prose_name(self.kind, self.name), settings_in_prose(values))
        return str(self.component.in_prose(settings_in_prose(values)))

    def changed(self) -> dict[str, Any]:
        """Return the values that are not the defaults."""
        if self.component is None:
            return dict(self.values)
        values = self.component.values()
        return {name: value for name, value in values.items() if value != self.component.declared(name).default}

    def text(self, run: Result | Sweep) -> str:
        if self.component is not None:
            try:
                return str(self.component.methods_text(run) or "")
            except Exception as error:  # a plugin's sentence is not worth the whole report
                log.warning(f"The {self.kind} {self.name} could not describe itself. {type(error).__name__}: {error}")
        return default_methods_text(self.kind, self.in_prose(self.values))


def methods(run: Result, sweep: Sweep | None = None) -> Methods:
    """Describe a run, and the sweep that it stands for."""
    dataset, graph, clusterer = (_step(stage, run.params[stage], run) for stage in STAGES)
    metrics, analyses = _metrics(run), _analyses(run, clusterer)
    steps = [dataset, graph, _wrapped(clusterer, run), *metrics, *analyses]
    sentences = [
        dataset.text(run),
        graph.text(run),
        _size(run.record),
        _wrapped(clusterer, run).text(run),
        *_outcome(run, clusterer),
        *_scoring(run, metrics),
        *(step.text(run) for step in (*metrics, *analyses)),
    ]
    if sweep is not None:
        compared, judges = _compared(sweep), _judges(sweep)
        steps += [step for step, _ in compared] + judges
        which = "chosen run" if sweep.best and sweep.best.record.id == run.record.id else "run shown here"
        story = [_design(sweep, compared), *(step.text(sweep) for step in judges), f"The {which} was made as follows."]
        keys = varying([result.params for result in sweep.results])
        place = 0 if any(key.startswith("dataset") for key in keys) else 1  # data that all runs share come first
        sentences[place:place] = story

    return _with_works([sentences], steps, run.record)


def methods_of_chapters(sweep: Sweep) -> Methods:
    """Describe the data, and then each chapter in a paragraph. A run's clustering is described where its map is."""
    first = sweep.chapters[0].run
    dataset, study = _step("dataset", first.params["dataset"], first), _judges(sweep)[0]
    paragraphs, steps = [[dataset.text(first), study.text(sweep)]], [dataset, study]
    said_for: dict[str, str] = {}
    for chapter in sweep.chapters:
        run, sentences, names = chapter.run, list[str](), list(chapter.analyses)
        if chapter.map:
            told = {name for each in sweep.chapters if each.run is run for name in each.analyses}
            names = [name for name in run.record.analysed if name in names or name not in told]
            graph, clusterer = (_step(stage, run.params[stage], run) for stage in STAGES[1:])
            steps += [graph, whole := _wrapped(clusterer, run)]
            first_use = said_for.setdefault(how := whole.text(run), chapter.title)
            how = how if first_use == chapter.title else f"It was clustered as described under {first_use}."
            sentences += [graph.text(run), _size(run.record), how, *_outcome(run, clusterer)]
        steps += (analyses := [_step("analysis", name, run) for name in names if name in run.record.found])
        if said := [*filter(None, (*sentences, *(step.text(run) for step in analyses)))]:
            paragraphs.append([f"{chapter.title}.", *said])
    return _with_works([*paragraphs, []], steps, first.record)


def _with_works(paragraphs: list[list[str]], steps: Sequence[_Step], record: Record) -> Methods:
    ours = program(record)
    paragraphs[-1].append(f"The analysis was run with Clustrum {ours.version} ({ours.in_text}).")
    paragraph = "\n\n".join(" ".join(filter(None, sentences)) for sentences in paragraphs)
    works = dict.fromkeys(part.citation for step in steps if step.component for part in step.component.parts())
    cited = [work for work in (*works, ours) if work and work.in_text in paragraph]
    cited.sort(key=lambda work: str(work).casefold())
    return Methods(paragraph, cited, bibtex(cited))


def program(record: Record) -> Citation:
    """Cite the version that made the run, under the year of the run."""
    title = "Clustrum: graph-based clustering of literature, graphs and point sets"
    year, version = time.gmtime(record.started).tm_year, record.versions.get("clustrum", "")
    return Citation(("Clustrum developers",), year, title, type="software", version=version)


def _step(kind: str, name: str, run: Result | Sweep) -> _Step:
    record = run.record
    matched = {_steered(key): value for key, value in record.metrics.items()}
    params = record.params | {key: matched[key] for key in record.params if key.startswith(kind) and key in matched}
    values = recorded_values(kind, name, params)
    component = as_recorded(kind, name, params)
    if component is None and (job := vars(run).get("job")):  # an object given in Python, which no plugin registers
        given: Iterable[Component] = (each for each in job.components() if (each.kind, each.name) == (kind, name))
        if component := next(iter(given), None):
            component = component.with_values(**{key: values[key] for key in values if f"{kind}.{key}" in matched})
    return _Step(kind, name, values, component)


def _wrapped(step: _Step, run: Result) -> _Step:
    """Return the clusterer inside the wrappers that shortcuts turned on, which speak for it."""
    for name, wrapper in sorted(shortcuts().items()):
        if wrapper.kind == "clusterer" and run.params.get(name) and step.component:
            step = replace(step, component=wrapper(**{wrapper.shortcut: run.params[name]}).around(step.component))
    return step


def _steered(metric: str) -> str:
    """Return the key of the parameter whose value `match_k` recorded under this name."""
    return metric.replace("matched_", "clusterer.", 1).replace("-", ".")


def _metrics(run: Result) -> list[_Step]:
    """Return the scores that judge the partition, without the numbers that only describe it."""
    names = run.params.get("metrics") or [metric.name for metric in components("metric")]
    steps = [_step("metric", name, run) for name in run.metrics if name in names]
    return [step for step in steps if step.component is None or step.component.better]


def _analyses(run: Result, clusterer: _Step) -> list[_Step]:
    names = run.record.analysed
    if not names:  # earlier versions recorded only what was asked for
        asked = run.params.get("analyses")
        names = [*(getattr(clusterer.component, "described_by", ()) if asked is None else asked)]
        names += [each.name for each in components("analysis") if run.params.get(each.name)]
    return [_step("analysis", name, run) for name in dict.fromkeys(names) if name not in run.record.missing]


def _size(record: Record) -> str:
    edges = f" and {counted(record.counts['edges'], 'edges')}" if "edges" in record.counts else ""
    return f"The graph had {counted(record.counts['nodes'], 'nodes')}{edges}."


def _outcome(run: Result, clusterer: _Step) -> Iterator[str]:
    if aim := run.params.get("match_k"):
        granularity = getattr(clusterer.component, "granularity", None)
        if granularity and granularity.coarsest is not None:
            yield f"The {granularity.parameter.replace('_', ' ')} was tuned to aim at {counted(aim, 'clusters')}."
        else:
            yield f"The method was asked for {counted(aim, 'clusters')}."
    sizes = run.facts("clusterer").get("sizes") or run.clustering.sizes.tolist()  # before an analysis revised them
    seed = f"With random seed {run.params['seed']}, this" if getattr(clusterer.component, "seeded", True) else "This"
    noise = run.record.counts.get("noise", 0)
    sizes = sizes[: len(sizes) - noise]
    alone = sizes.count(1)
    single = f", {alone:,} of them with a single node" if alone and len(sizes) > 1 else ""
    yield f"{seed} gave {counted(len(sizes), 'clusters')}{single}."
    if noise:
        yield f"The {counted(noise, 'nodes')} of noise counted as clusters of one node in the scores."


def _scoring(run: Result, metrics: Sequence[_Step]) -> Iterator[str]:
    against_labels = [step for step in metrics if step.component and "reference" in step.component.needs]
    if internal := [step for step in metrics if step not in against_labels]:
        yield f"The partition was scored by {_named(internal)}."
    if baselined := [step for step in internal if f"{step.name}_random" in run.metrics]:
        which = "Each score was" if len(internal) > 1 else "The score was"
        which = which if baselined == internal else f"For {_named(baselined, cite=False)}, the score was"
        yield f"{which} set against its mean over random partitions with the same cluster sizes."
    if against_labels:
        labels = run.params.get("dataset.labels")
        origin = f" from '{value_in_prose(labels)}'" if labels else ""
        measured = f"Agreement with the reference labels{origin} was measured"
        labelled = run.record.counts.get("labelled_nodes", 0)
        if labelled == run.record.counts["nodes"]:
            yield f"{measured} on the {counted(labelled, 'labelled nodes')} by {_named(against_labels)}."
        else:  # the others may have several labels, which some scores count
            yield f"{measured} by {_named(against_labels)}; {counted(labelled, 'nodes')} had exactly one label."


def _named(steps: Sequence[_Step], cite: bool = True) -> str:
    """List scores, each with its own citation, so that none seems to belong to its neighbour."""
    names = [step.in_prose(step.changed()) for step in steps]
    return listing(names if cite else [name.partition(" (")[0] for name in names], None)


def _compared(sweep: Sweep) -> list[tuple[_Step, dict[str, Any]]]:
    """Return each clusterer of a sweep, with the values that all its runs share and that are not defaults."""
    runs: dict[str, list[Result]] = {}
    for result in sweep.results:
        runs.setdefault(result.params["clusterer"], []).append(result)
    compared = []
    for name, own in runs.items():
        step, swept = _step("clusterer", name, own[0]), varying([result.params for result in own])
        steered = {_steered(key) for result in own for key in result.metrics}
        shared = {key: value for key, value in step.changed().items() if f"clusterer.{key}" not in {*swept, *steered}}
        compared.append((step, shared))
    return compared


def _judges(sweep: Sweep) -> list[_Step]:
    """Return the study, and the comparisons that left a table or a figure under their name."""
    found = {*sweep.record.tables, *sweep.record.figures}
    comparisons = [_step("comparison", each.name, sweep) for each in components("comparison") if each.name in found]
    return [_step("study", sweep.record.params["study"], sweep), *comparisons]


def _design(sweep: Sweep, compared: Sequence[tuple[_Step, dict[str, Any]]]) -> str:
    params = [result.params for result in sweep.results]
    keys = [key for key in varying(params) if key != "clusterer" and key.split(".")[0] in (*STAGES, *_SETTINGS)]
    factors = [factor for key in keys if (factor := _factor(key, params))]
    factors = factors if len(factors) <= _MOST_LISTED else [counted(len(factors), "parameters")]
    varied = f", varying {listing(factors, None)}" if factors else ""
    failed = sum(not result.finished for result in sweep.results)
    failures = f" Of these, {failed:,} failed and gave no result." if failed else ""
    named = listing((step.in_prose(shared) for step, shared in compared), None)
    return f"We made {counted(len(params), 'runs')} of {named}{varied}.{failures}"


def _factor(key: str, params: Sequence[Mapping[str, Any]]) -> str:
    """Name a swept parameter with its values, or return "" if it only tells methods with an aim from those without."""
    values = list({repr(each[key]): each[key] for each in params if key in each}.values())
    if key == "match_k" and len(values := [value for value in values if value]) < 2:
        return ""
    numbers = all(type(value) in (int, float) for value in values)
    words = [value_in_prose(value) for value in (sorted(values) if numbers else values)]
    if len(words) > _MOST_LISTED and numbers:
        words = [f"{len(words):,} values from {words[0]} to {words[-1]}"]
    stage, _, name = key.partition(".")
    called = _SETTINGS.get(key) or (f"the {stage}'s {name.replace('_', ' ')}" if name else f"the {stage}")
    return f"{called} ({listing(words, _MOST_LISTED)})"
