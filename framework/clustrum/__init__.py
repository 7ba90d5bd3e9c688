"""Graph-based clustering of literature, graphs and point sets. These names are the public interface."""

from clustrum.api import load, load_sweep, run, sweep
from clustrum.arrays import Floats, Integers
from clustrum.clustering import Clustering, number_by_size
from clustrum.component import Citation, Component
from clustrum.dataset import Dataset
from clustrum.distances import Distances, MatrixDistances, SparseDistances, VectorDistances
from clustrum.drawing import cluster_colour, draw_map, new_figure
from clustrum.drawing.style import font_families, shorten
from clustrum.errors import PluginError, Undefined, UserError, unknown
from clustrum.feedback import announce, progress
from clustrum.files import expand_paths, from_home
from clustrum.findings import Findings
from clustrum.graph import Graph
from clustrum.hooks import hookimpl
from clustrum.inputs import build_graph, forget_inputs, load_dataset
from clustrum.job import Job, varying
from clustrum.kinds import (
    Analysis,
    Clusterer,
    Command,
    Comparison,
    DatasetLoader,
    FileLoader,
    Granularity,
    GraphBuilder,
    Metric,
    Study,
)
from clustrum.machine import require_memory, threads
from clustrum.matching import labels_by_node, term_keys, tidy_text
from clustrum.naming import display_names, name_clusters
from clustrum.parameters import Parameter, parameter
from clustrum.pipeline import recluster
from clustrum.registry import components, create
from clustrum.report.wording import counted, listing, views_used
from clustrum.result import Result
from clustrum.scoring import Score, scores
from clustrum.sweepfolder import Sweep, run_names

__all__ = [
    "Analysis",
    "Citation",
    "Clusterer",
    "Clustering",
    "Command",
    "Comparison",
    "Component",
    "Dataset",
    "DatasetLoader",
    "Distances",
    "FileLoader",
    "Findings",
    "Floats",
    "Granularity",
    "Graph",
    "GraphBuilder",
    "Integers",
    "Job",
    "MatrixDistances",
    "Metric",
    "Parameter",
    "PluginError",
    "Result",
    "Score",
    "SparseDistances",
    "Study",
    "Sweep",
    "Undefined",
    "UserError",
    "VectorDistances",
    "announce",
    "build_graph",
    "cluster_colour",
    "components",
    "counted",
    "create",
    "display_names",
    "draw_map",
    "expand_paths",
    "font_families",
    "forget_inputs",
    "from_home",
    "hookimpl",
    "labels_by_node",
    "listing",
    "load",
    "load_dataset",
    "load_sweep",
    "name_clusters",
    "new_figure",
    "number_by_size",
    "parameter",
    "progress",
    "recluster",
    "require_memory",
    "run",
    "run_names",
    "scores",
    "shorten",
    "sweep",
    "term_keys",
    "threads",
    "tidy_text",
    "unknown",
    "varying",
    "views_used",
]
