from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from ..data._presorted_dataset cimport PresortedDataset
from ..histogram._histogram_builder cimport HistogramBuilder
from ..kernels._split cimport BoundarySplits, SplitCandidate
from ..runtime._arena cimport Arena
from ._membership cimport NodeMembership

cdef enum:
    # In a node of this many rows, a feature's bins are scanned one at a time, in
    # SCAN_PART_COUNT tasks. Neither depends on the thread count, so results do not.
    LARGE_NODE_ROW_COUNT = 1 << 17
    SCAN_PART_COUNT = 16

ctypedef struct GroupSummary:
    double best_gain  # of its boundary splits
    double gain_bound  # on all of its splits

# The intermediate results of one node's search, which its threads share.
ctypedef struct SplitSearchState:
    double* best_gain  # found so far; any thread may increase it
    double boundary_gain  # the best at any bin boundary
    double* bin_bounds  # per histogram offset: on the splits inside that bin
    BoundarySplits* boundary_splits  # per group
    GroupSummary* summaries  # per group
    SplitCandidate* candidates  # per lane index
    SplitCandidate* part_candidates  # in a large node: per task of the scan
    int64_t* candidate_lanes  # the lane indices that may hold the best split
    int32_t* feature_permutation  # NULL unless features are sampled
    double* squared_weights  # per active channel: see compute_squared_weights
    NodeMembership membership

# The scratch buffers of one thread.
ctypedef struct ThreadWorkspace:
    void* kernel_scratch
    uint32_t* entries
    uint64_t* keys
    int64_t* left_sums  # per active channel


cdef int allocate_state(
    SplitSearchState* state, HistogramBuilder builder, int64_t max_features, Arena arena
) except -1
cdef int allocate_workspace(
    ThreadWorkspace* workspace, HistogramBuilder builder, int64_t capacity, Arena arena
) except -1
cdef int64_t compute_workspace_capacity(PresortedDataset dataset) noexcept
