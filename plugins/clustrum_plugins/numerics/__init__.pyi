from .fixed_k import FixedK
from .kernels.jit import free_threads, in_threads, kernel
from .kernels.lanes import (
    aligned_zeros,
    as_bits,
    call_llvm,
    in_every_lane,
    intrinsic,
    lowest_lane,
    prefetch,
    row_address,
)
from .neighbours.links import neighbour_links
from .neighbours.nearest import BLOCK_CELLS, FEW_POINTS, nearest, nearest_among, search_tree
from .neighbours.similar import most_similar
from .neighbours.tree import KdTree
from .node_order import distinct_rows, natural_order, places_of, row_names
from .pairs import (
    FEWER_PAIRS,
    count_pairs,
    document_shares,
    document_weights,
    keep_entries,
    set_distances,
    strongest_pairs,
    weigh,
)
from .partitions.absorbing import absorb_small
from .partitions.agreement import ami, ari, nmi, purity, share_together
from .partitions.parts import largest_in_row, largest_part, membership, parts
from .partitions.sets import Sets

__all__ = [
    "BLOCK_CELLS",
    "FEWER_PAIRS",
    "FEW_POINTS",
    "FixedK",
    "KdTree",
    "Sets",
    "absorb_small",
    "aligned_zeros",
    "ami",
    "ari",
    "as_bits",
    "call_llvm",
    "count_pairs",
    "distinct_rows",
    "document_shares",
    "document_weights",
    "free_threads",
    "in_every_lane",
    "in_threads",
    "intrinsic",
    "keep_entries",
    "kernel",
    "largest_in_row",
    "largest_part",
    "lowest_lane",
    "membership",
    "most_similar",
    "natural_order",
    "nearest",
    "nearest_among",
    "neighbour_links",
    "nmi",
    "parts",
    "places_of",
    "prefetch",
    "purity",
    "row_address",
    "row_names",
    "search_tree",
    "set_distances",
    "share_together",
    "strongest_pairs",
    "weigh",
]
