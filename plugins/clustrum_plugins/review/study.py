"""The study that makes a whole bibliometric review."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustrum import (
    Chapter,
    Dataset,
    Draft,
    Findings,
    Graph,
    Job,
    Note,
    Result,
    Study,
    Sweep,
    UserError,
    build_graph,
    load_dataset,
    parameter,
)
from clustrum.helpers import listing, release_freed_memory, require_memory, unknown
from clustrum_plugins.review.networks import NETWORKS, Network

LEAST_NODES, LEAST_EDGES = 10, 10
NETWORK_SEEDS = 10
BYTES_A_PAPER, COPIES_OF_RECORDS = 16_000, 2  # what a review adds to its records, once they are read
MANY_PAPERS = 20_000
# The chapters of the papers' own run: the analyses of each, and how many notes of each analysis lead the page.
CORPUS_CHAPTERS = {
    "Screening": {"screening": 1},
    "Description": {"description": 2, "index": 0},
    "Output": {"production": 0, "world": 0, "bradford": 0, "lotka": 0},
    "Themes": {"themes": 2, "profiles": 0},
    "Your groups": {"groups": 2},
    "Time": {"trends": 3, "bursts": 2, "periods": 0},
    "Words": {"words": 0, "three_fields": 0},
    "Cited years": {"reference_years": 0},
}
MOST_LEADING = 12
_TO_DECIDE = ("unrelated", "new_themes")  # their notes come before all others
LONG_TABLES = (
    *("corpus", "papers", "decisions", "decisions_read", "theme_years", "theme_leaders", "group_years"),
    *("source_years", "author_years", "institution_years", "country_years", "joint_papers", "words", "field_links"),
    *("reference_years", "index"),
)


@dataclass(frozen=True)
class Review(Study):
    """Screen and describe a corpus, find its themes and their course in time, and map its networks.

    The job on the command line finds the themes. Each network is one more job, with the same data, clusterer and seed.
    A part that the export cannot support is left out, with a line on what to export. Start it with experiment=review.
    """

    name = "review"
    compared = False
    in_chapters = True

    networks: tuple[str, ...] = parameter(tuple(NETWORKS), help="Which networks to map.")
    resamples: int = parameter(10, minimum=1, maximum=1000, help="Bootstrap samples that test each network's clusters.")
    top: int | None = parameter(
        None, minimum=LEAST_NODES, help="The most nodes in a map of cited works, people or places; else 100 to 300."
    )

    def conduct(
        self, jobs: Sequence[Job], rng: np.random.Generator
    ) -> Generator[Sequence[Job], Sequence[Result], Findings]:
        main = self._checked(jobs)
        dataset = load_dataset(main.dataset)
        _make_room(dataset)
        graphs = [build_graph(main.graph, dataset)]  # held, so that the jobs and the page need not build them again
        planned: dict[str, Job] = {}
        left_out: dict[str, list[str]] = {}
        for name in dict.fromkeys(self.networks):
            network = NETWORKS[name]
            try:
                job = self._job(main, network)
                graphs.append(_worth_mapping(network.graph_of(job, dataset)))
                planned[name] = job
            except UserError as reason:
                left_out.setdefault(str(reason), []).append(network.title[0].lower() + network.title[1:])

        corpus, *runs = yield [replace(main, title="Themes"), *planned.values()]
        chapters = _corpus_chapters(corpus) if corpus.finished else []
        leading = _leading_notes(corpus)
        for name, run in zip(planned, runs, strict=True):
            if not run.finished:
                continue
            network = NETWORKS[name]
            told = [each for each in network.analyses if each != "bootstrap"]  # `structure` speaks for it
            chapters.append(chapter := Chapter(network.title, run, told, f"{name}_", f"{name}_map", network.filed))
            telling = [note for note in chapter.notes if note.exhibit == f"{name}_{network.leading}"]
            leading += [_under(network.title, note) for note in telling[:1]]
        for chapter in chapters:
            _ = chapter.run.graph  # the run now holds it, for the page
        warnings = [f"{run.record.title} failed: {run.record.error}" for run in (corpus, *runs) if not run.finished]
        if not corpus.finished:
            warnings.append("Screening, description and time are missing with it.")
        warnings += [*corpus.record.flags.values(), *dataset.warnings, *Chapter("", corpus, ["themes"]).warnings]
        warnings += [f"No map of {listing(titles, None)}. {reason}" for reason, titles in left_out.items()]
        return Findings(notes=leading[:MOST_LEADING], warnings=warnings, chapters=chapters)

    def manuscript(self, sweep: Sweep) -> Draft | None:
        from clustrum_plugins.review.manuscript import draft_review

        return draft_review(sweep)

    def methods_text(self, run: Sweep) -> str:
        return "Each of the following steps used all of these documents, unless it says otherwise."

    def _checked(self, jobs: Sequence[Job]) -> Job:
        if len(jobs) > 1:
            raise UserError(
                "A review takes one value for each setting. Write several files as a list, or give a folder."
            )
        if jobs[0].dataset.holds != "documents":
            raise UserError(f"A review needs bibliographic records, and these data are {jobs[0].dataset.holds}.")
        if jobs[0].analyses is None:
            raise UserError("Start a review with experiment=review, which chooses its analyses.")
        for name in set(self.networks) - NETWORKS.keys():
            raise unknown("network", name, NETWORKS)
        return jobs[0]

    def _job(self, main: Job, network: Network) -> Job:
        """The number of themes, and clusters given in a file, say nothing about another network."""
        if main.clusterer.draws_on():
            main = replace(main, clusterer=Job.from_params({}).clusterer)
        job = replace(main, title=network.title, match_k=None, extras=(), metrics=()).with_params(
            {
                **network.settings,
                "analyses": list(network.analyses),
                "analysis.bootstrap.resamples": self.resamples,
                **({} if "consensus" in main.typed else {"consensus": NETWORK_SEEDS}),
            }
        )
        if self.top and "graph.top" in network.settings:
            job = job.with_params({"graph.top": self.top})
        if reason := job.mismatch():
            raise UserError(reason)
        return job


def _make_room(dataset: Dataset) -> None:
    """Refuse at once a review that would run out of memory minutes later."""
    assert dataset.documents is not None
    needed = BYTES_A_PAPER * len(dataset) + COPIES_OF_RECORDS * int(dataset.documents.estimated_size())
    mend = "Screen the records, as with dataset.years or dataset.types, or use a machine with more memory."
    require_memory(needed, f"A review of {len(dataset):,} papers", mend)
    if len(dataset) >= MANY_PAPERS:
        release_freed_memory()


def _worth_mapping(graph: Graph) -> Graph:
    if len(graph) < LEAST_NODES or graph.weights.nnz < 2 * LEAST_EDGES:
        raise UserError("The records give too few links for a map.")
    return graph


def _corpus_chapters(run: Result) -> list[Chapter]:
    """Analyses that the user added stand in a chapter of their own."""
    placed = {name for analyses in CORPUS_CHAPTERS.values() for name in analyses}
    ran = [*run.record.analysed, *run.record.missing]
    parts = {title: [name for name in analyses if name in ran] for title, analyses in CORPUS_CHAPTERS.items()}
    parts["Further analyses"] = [name for name in run.record.analysed if name not in placed]
    return [
        Chapter(title, run, analyses, map="themes_map" if "themes" in analyses else None, filed=LONG_TABLES)
        for title, analyses in parts.items()
        if analyses
    ]


def _leading_notes(run: Result) -> list[Note]:
    counts = {name: count for analyses in CORPUS_CHAPTERS.values() for name, count in analyses.items()}
    notes = {name: Chapter("", run, [name]).notes for name in counts}
    first = [note for note in notes["themes"] if note.exhibit in _TO_DECIDE]
    notes["themes"] = [note for note in notes["themes"] if note not in first]
    return first + [note for name, count in counts.items() for note in notes[name][:count]]


def _under(title: str, note: Note) -> Note:
    return Note(f"{title}: {note[0].lower()}{note[1:]}", note.exhibit, note.documents)
