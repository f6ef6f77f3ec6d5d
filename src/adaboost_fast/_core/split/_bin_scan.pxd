from libc.stdint cimport int32_t, int64_t, uint32_t

from ..data._sorted_feature cimport SortedFeature
from ..histogram._node_histogram cimport FeatureHistogram
from ..kernels._split cimport SplitCandidate
from ._membership cimport NodeMembership
from ._node_context cimport NodeContext
from ._workspace cimport (
    LARGE_NODE_ROW_COUNT, SCAN_PART_COUNT, SplitSearchState, ThreadWorkspace,
)


# A node's rows in one bin, as flagged entries in sorted order.
ctypedef struct BinEntries:
    int32_t bin  # of the SortedFeature
    uint32_t count
    const uint32_t* entries


cdef inline int32_t count_scan_parts(const NodeContext* node) noexcept nogil:
    """Parts filter one bin at a time, which is as fast unless the node has a small
    fraction of the rows."""
    cdef int64_t row_count = node.training.row_count
    if row_count < LARGE_NODE_ROW_COUNT:
        return 1
    if node.row_count < min(row_count // 32, <int64_t>LARGE_NODE_ROW_COUNT):
        return 1
    return SCAN_PART_COUNT


cdef void scan_bin_interiors(
    const NodeContext* node, SplitSearchState* state, const FeatureHistogram* histogram,
    int32_t part, double best_gain, SplitCandidate* best, ThreadWorkspace* workspace,
) noexcept nogil
cdef void select_node_entries(
    const NodeContext* node, NodeMembership* membership,
    const SortedFeature* feature, BinEntries* bins, int32_t bin_count,
    ThreadWorkspace* workspace,
) noexcept nogil
