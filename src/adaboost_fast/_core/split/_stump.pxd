from libc.stdint cimport int64_t

from ..histogram._build_plan cimport HistogramBuildPlan
from ..histogram._histogram_builder cimport BuildRequest, HistogramBuilder
from ..runtime._arena cimport Arena
from ..runtime._executor cimport ParallelExecutor
from ._category_sets cimport CategorySetStore
from ._node_context cimport NodeContext
from ._split_record cimport SplitRecord
from ._workspace cimport SplitSearchState, ThreadWorkspace


# The arguments of one search's tasks.
ctypedef struct SplitSearch:
    const NodeContext* node
    SplitSearchState* state
    ThreadWorkspace** workspaces
    int calling_thread


cdef class Splitter:
    cdef HistogramBuilder builder
    cdef CategorySetStore category_sets
    cdef int64_t feature_count, max_features
    cdef SplitSearchState** states  # per thread, as each may search its own node
    cdef ThreadWorkspace** workspaces  # per thread
    cdef ParallelExecutor executor
    cdef Arena arena

    cdef SplitRecord find_node_split(
        self, NodeContext* node, const HistogramBuildPlan* plan, int thread
    ) noexcept nogil
    cdef SplitRecord find_sampled_split(
        self, SplitSearch* search, BuildRequest* request
    ) noexcept nogil
    cdef SplitRecord find_best_candidate(
        self, SplitSearch* search, int64_t lane_count
    ) noexcept nogil
