from .clusters import Clusters
from .jobs import default_method, in_fixed_order, stands_alone
from .resampling import Original, Resample, match_names, match_terms, resamples
from .significance import LEVEL, critical_difference, datasets_needed, friedman, ranks_of, wilcoxon_holm
from .spaces import Gene, declared_genes, key_of, read_gene
from .stability import (
    GRADES,
    HENNIG_2007,
    STABLE,
    TRUSTED,
    Recurrence,
    graded,
    resamples_asked,
    stability_methods,
    stability_note,
    tally,
)

__all__ = [
    "GRADES",
    "HENNIG_2007",
    "LEVEL",
    "STABLE",
    "TRUSTED",
    "Clusters",
    "Gene",
    "Original",
    "Recurrence",
    "Resample",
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
    "ranks_of",
    "read_gene",
    "resamples",
    "resamples_asked",
    "stability_methods",
    "stability_note",
    "stands_alone",
    "tally",
    "wilcoxon_holm",
]
