"""Graph-based clustering of literature, graphs and point sets. These names are the public interface."""

from clustrum.api import as_estimator, load, load_sweep, run, sweep
from clustrum.base.errors import PluginError, Undefined, UserError
from clustrum.base.feedback import announce, progress
from clustrum.base.machine import threads
from clustrum.drawing.static import draw_map
from clustrum.plugin.citation import Citation
from clustrum.plugin.component import Component
from clustrum.plugin.hooks import hookimpl
from clustrum.plugin.kinds import Clusterer, Command, DatasetLoader, FileLoader, Granularity, GraphBuilder, Metric
from clustrum.plugin.parameters import Parameter, Span, parameter
from clustrum.plugin.registry import components, create
from clustrum.plugin.scoring import Score, scores
from clustrum.runs.analysis import Analysis, Comparison, Study
from clustrum.runs.chapter import Chapter, Note
from clustrum.runs.draft import Draft
from clustrum.runs.findings import Findings
from clustrum.runs.inputs import build_graph, forget_inputs, load_dataset
from clustrum.runs.job import Job
from clustrum.runs.naming import name_clusters
from clustrum.runs.pipeline import recluster
from clustrum.runs.result import Result
from clustrum.store.sweepfolder import Sweep
from clustrum.values.clustering import Clustering, number_by_size
from clustrum.values.dataset import Dataset
from clustrum.values.distances import Distances, MatrixDistances, SparseDistances, VectorDistances
from clustrum.values.graph import Graph

__all__ = [
    "Analysis",
    "Chapter",
    "Citation",
    "Clusterer",
    "Clustering",
    "Command",
    "Comparison",
    "Component",
    "Dataset",
    "DatasetLoader",
    "Distances",
    "Draft",
    "FileLoader",
    "Findings",
    "Granularity",
    "Graph",
    "GraphBuilder",
    "Job",
    "MatrixDistances",
    "Metric",
    "Note",
    "Parameter",
    "PluginError",
    "Result",
    "Score",
    "Span",
    "SparseDistances",
    "Study",
    "Sweep",
    "Undefined",
    "UserError",
    "VectorDistances",
    "announce",
    "as_estimator",
    "build_graph",
    "components",
    "create",
    "draw_map",
    "forget_inputs",
    "hookimpl",
    "load",
    "load_dataset",
    "load_sweep",
    "name_clusters",
    "number_by_size",
    "parameter",
    "progress",
    "recluster",
    "run",
    "scores",
    "sweep",
    "threads",
]
