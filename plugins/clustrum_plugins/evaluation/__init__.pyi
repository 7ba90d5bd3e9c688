from .clusters import Clusters
from .jobs import default_method, in_fixed_order, stands_alone
from .ranks import Ranks
from .resampling import Original, Resample, match_names, match_terms, resamples
from .search import HELD_OUT, LABEL_SPLIT, TRAINING, Objective, Search, together
from .significance import LEVEL, critical_difference, datasets_needed, friedman, wilcoxon_holm
from .spaces import Gene, declared_genes, key_of, read_gene
from .stability import (
    GRADES,
    HENNIG_2007,
    STABLE,
    TRUSTED,
    Recurrence,
    adjusted_overlap,
    graded,
    resamples_asked,
    resampling_shortcut,
    stability_methods,
    stability_note,
    tally,
)

__all__ = [
    "GRADES",
    "HELD_OUT",
    "HENNIG_2007",
    "LABEL_SPLIT",
    "LEVEL",
    "STABLE",
    "TRAINING",
    "TRUSTED",
    "Clusters",
    "Gene",
    "Objective",
    "Original",
    "Ranks",
    "Recurrence",
    "Resample",
    "Search",
    "adjusted_overlap",
    "critical_difference",
    "datasets_needed",
    "declared_genes",
    "default_method",
    "friedman",
    "graded",
    "in_fixed_order",
    "key_of",
    "match_names",
    "match_terms",
    "read_gene",
    "resamples",
    "resamples_asked",
    "resampling_shortcut",
    "stability_methods",
    "stability_note",
    "stands_alone",
    "tally",
    "together",
    "wilcoxon_holm",
]
