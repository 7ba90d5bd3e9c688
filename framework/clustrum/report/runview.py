"""What a page shows of one finished run, whether on its own or as one of a sweep's."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from clustrum.base.background import Background, Work
from clustrum.base.errors import UserError
from clustrum.drawing.scene import Scene, build_scene
from clustrum.plugin.registry import components
from clustrum.plugin.scoring import leading_scores, scores
from clustrum.report import exports
from clustrum.report.annotations import Annotation, annotations_of
from clustrum.report.exhibits import Exhibit, exhibits
from clustrum.report.explorer import MAX_LINKS, explorer_data
from clustrum.report.labels import headline, node_noun
from clustrum.report.overlays import regions
from clustrum.report.tables import FIRST_ROWS, Table, tabulate
from clustrum.runs.chapter import Note
from clustrum.runs.naming import name_clusters
from clustrum.runs.record import Record
from clustrum.runs.result import Result
from clustrum.store.figures import USUAL_FORMATS, save_figure
from clustrum.store.graphs import GraphFiles
from clustrum.store.ownership import publishing
from clustrum.store.steps import reused_array
from clustrum.values.graph import Graph
from clustrum.values.nodes import display_names


@dataclass(frozen=True)
class ScoreRow:
    """A score, its value for random partitions of the same sizes, and how to read it."""

    name: str
    value: float
    by_chance: float | None
    better: str | None
    meaning: str


@dataclass(frozen=True)
class RunView:
    """`problem` says why the run's data could not be read again, and `files` what each file beside the page is for."""

    record: Record
    heading: str
    problem: str | None
    explorer: dict[str, Any]
    scores: list[ScoreRow]
    clusters: Table
    rules: list[str]  # how to read what analyses say of each cluster
    exhibits: Callable[[], list[Exhibit]]  # a page shows those of one run at most
    files: dict[str, str]


def view_run(
    result: Result,
    folder: Path,
    *,
    in_sweep: bool,
    export: bool = False,
    chosen: bool = True,
    notes: Sequence[Note] = (),
    links: int | None = None,
) -> RunView:
    """Gather what the page shows. Save a `chosen` run's map and exports in `folder`, which is the page's.

    The map can show the papers behind each of the `notes`, and lists about so many `links`.
    """
    assert result.folder is not None
    heading = _heading(result)
    try:
        graph, problem = result.graph, None
    except UserError as error:
        graph, problem = _graph_without_edges(result), str(error)
    scene, clusters = _scene(result, graph), name_clusters(result, members=10 if graph.captions is None else 4)
    if problem is None:
        GraphFiles(result.folder, result.record).keep(result, scene.positions if scene.laid_out else None)

    prefix = "" if not in_sweep else "best/" if chosen and (folder / "best").is_dir() else f"{result.folder.name}/"
    files = {f"{prefix}clusters.csv": "Every node and its cluster"}
    map_name = "best_map" if in_sweep else "map" if "map" not in result.record.figures else "main_map"
    with ExitStack() as saving:
        if chosen and problem is None:
            draft = saving.enter_context(publishing(folder))
            saving.enter_context(Background()).start(map_saver(result, draft / "figures" / map_name, USUAL_FORMATS))
            if export or scene.laid_out:  # the edges between points cost a search, which the run may not have needed
                exports.write_exports(result, draft, is_asked=export)
        explorer = explorer_data(result, graph, scene, clusters, notes, links or MAX_LINKS, with_papers=problem is None)
    beside = {f"figures/{map_name}.svg": "The map, for a paper; also as PNG", **exports.FILES}
    files |= {name: purpose for name, purpose in beside.items() if chosen and (folder / name).exists()}

    declared = scores()
    annotations = annotations_of(clusters, result, "cluster")
    folded = ["cluster_name", "part_name", *(each.table for each in annotations)]
    table = _cluster_table(clusters, annotations, result.clustering.n_found, f"{prefix}clusters.csv")
    return RunView(
        record=result.record,
        heading=heading,
        problem=problem,
        explorer=explorer,
        scores=_score_rows(result.record),
        clusters=replace(table, palette=scene.palette),
        rules=[each.rule for each in annotations],
        exhibits=partial(exhibits, result.record, result.tables, result.folder, declared, skip=folded, shown_as=prefix),
        files=files,
    )


def _heading(result: Result) -> str:
    """Say how many of the clusters are single nodes, since "695 clusters" would pass for 695 themes."""
    alone = int(np.count_nonzero(result.clustering.sizes[: result.clustering.n_found] == 1))
    if not alone:
        return headline(result)
    noun = node_noun(result.params)
    singles = f"cluster is a single {noun.removesuffix('s')}" if alone == 1 else f"clusters are single {noun}"
    return f"{headline(result)} ({alone:,} {singles})"


def _cluster_table(clusters: pl.DataFrame, annotations: list[Annotation], found: int, file: str) -> Table:
    measures = [each.values for each in annotations]
    grades = [each.grades.alias(f"{each.values.name}_grade") for each in annotations if each.grades is not None]
    frame = clusters.select("cluster", "name", "size", *measures, *grades, leading_members="leading").head(found)
    groups = frame.filter(pl.col("size") > 1)
    if groups.is_empty() or len(frame) - len(groups) <= FIRST_ROWS:
        return tabulate(frame, scores(), file)
    table = tabulate(groups, scores(), file)
    table.note += f" The other {len(frame) - len(groups):,} clusters have one member each; {file} lists them."
    return table


def _graph_without_edges(result: Result) -> Graph:
    nodes = result.partition
    frequency = nodes["frequency"].to_numpy() if "frequency" in nodes.columns else None
    return Graph(nodes["node"], sparse.csr_array((len(nodes), len(nodes))), frequency=frequency)


def _scene(result: Result, graph: Graph) -> Scene:
    def build() -> Scene:
        assert result.folder is not None
        layout = GraphFiles(result.folder, result.record).read("layout")
        places = None if layout is None else layout.to_numpy()
        keep = partial(reused_array, result, ("layout",))
        return build_scene(graph, result.clustering, palette=result.palette, layout=places, keep=keep)

    return graph.memo(("scene", result.record.id), build)


def map_saver(result: Result, stem: Path, formats: Sequence[str]) -> Work:
    """Return the work of saving the map that a run's page shows, as a figure."""
    from clustrum.drawing.painting import paint

    scene, clusters = _scene(result, result.graph), name_clusters(result, members=1)
    if result.graph.node_kind == "documents" and "cluster_name" in result.tables:
        scene = replace(scene, labelled=False)  # the themes' names say more than some cut titles
    if scene.labelled:
        labels = display_names(result.graph).gather(scene.nodes).to_list()
    else:
        names = {place: text for place, text, depth in regions(result, result.graph, scene, clusters) if not depth}
        labels = list(map(names.get, range(len(scene.nodes))))
    named = clusters.filter(pl.col("size") > 1).select("cluster", "size", "name")
    grades = [each.grades for each in annotations_of(named, result, "cluster") if each.grades is not None]
    legend = {
        cluster: f"{cluster} ({', '.join(filter(None, [f'{size:,}', *graded]))}): {text}"
        for cluster, size, text, *graded in named.with_columns(grades[:1]).iter_rows()
    }
    return lambda: save_figure(paint(scene, labels, legend=legend), stem, formats)


def _score_rows(record: Record) -> list[ScoreRow]:
    """Return the scores that rank runs, the most telling first, and then the numbers that only describe one."""
    declared, values = scores(), record.metrics
    owners = {name: analysis for analysis in components("analysis") for name in analysis.scores}
    owners |= {metric.name: metric for metric in components("metric")}
    rows = [
        ScoreRow(
            name,
            value,
            values.get(f"{name}_random"),
            declared[name].better if name in declared else None,
            owners[name].help().partition("\n")[0] if name in owners else "",
        )
        for name, value in values.items()
        if not (name.endswith("_random") and name.removesuffix("_random") in values)
    ]
    place = {name: number for number, name in enumerate(leading_scores())}
    return sorted(rows, key=lambda row: (row.better is None, place.get(row.name, len(place))))
