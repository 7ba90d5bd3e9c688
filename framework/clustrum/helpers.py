"""What Clustrum's own messages, tables and figures are made with, for plugins that want to match them."""

from clustrum.base.errors import unknown
from clustrum.base.files import digest_files, expand_paths, from_home
from clustrum.base.machine import release_freed_memory, require_memory
from clustrum.base.words import abridged, counted, letters, listing
from clustrum.drawing.settings import figure_width
from clustrum.drawing.style import (
    PALETTE,
    cluster_colour,
    font_families,
    legend_for,
    method_colours,
    new_figure,
    shorten,
    style_axes,
    text_width,
    verbatim,
    wrapped,
)
from clustrum.plugin.adapter import Adapter, is_plain
from clustrum.plugin.estimator import Estimator
from clustrum.plugin.parameters import Tuning
from clustrum.report.labels import views_used
from clustrum.runs.flags import flags
from clustrum.runs.job import varying
from clustrum.store.spreadsheet import write_csv
from clustrum.store.steps import reused, reused_array
from clustrum.store.sweepfolder import run_names
from clustrum.values.arrays import Floats, Integers
from clustrum.values.matching import labels_by_node, term_keys, tidy_text
from clustrum.values.nodes import display_names, ranks_within, without_markup

__all__ = [
    "PALETTE",
    "Adapter",
    "Estimator",
    "Floats",
    "Integers",
    "Tuning",
    "abridged",
    "cluster_colour",
    "counted",
    "digest_files",
    "display_names",
    "expand_paths",
    "figure_width",
    "flags",
    "font_families",
    "from_home",
    "is_plain",
    "labels_by_node",
    "legend_for",
    "letters",
    "listing",
    "method_colours",
    "new_figure",
    "ranks_within",
    "release_freed_memory",
    "require_memory",
    "reused",
    "reused_array",
    "run_names",
    "shorten",
    "style_axes",
    "term_keys",
    "text_width",
    "tidy_text",
    "unknown",
    "varying",
    "verbatim",
    "views_used",
    "without_markup",
    "wrapped",
    "write_csv",
]
