from libc.stdint cimport int32_t, int64_t, uint64_t

from ..histogram._build_plan cimport HistogramBuildPlan
from ..histogram._histogram_builder cimport HistogramBuilder
from ..histogram._histogram_pool cimport HistogramBuffer, HistogramPool
from ..kernels._samples cimport HistogramUpdate, SampleArrays
from ..runtime._arena cimport Arena
from ..runtime._executor cimport ParallelExecutor
from ..runtime._heap cimport Heap
from ..samples._weights cimport WeightDeltas
from ..split._node_context cimport NodeContext, SplitConstraints
from ..split._stump cimport Splitter
from ._node_array cimport NodeArray, TreeNode
from ._row_partitioner cimport RowPartitioner


ctypedef struct StoppingCriteria:
    int64_t max_depth
    int64_t max_leaf_nodes  # 0 for no limit
    int64_t min_samples_split
    double min_impurity_decrease
    double min_impurity  # a node at or below it is pure

# What one thread needs to grow a subtree.
ctypedef struct GrowerWorkspace:
    int thread
    NodeContext context  # of the node last searched
    HistogramBuffer histogram  # for a node that does not keep its own
    HistogramUpdate* updates  # the subtree's slice of TreeGrower.updates
    Heap splittable_nodes


cdef class TreeGrower:
    cdef NodeArray nodes
    cdef HistogramBuilder builder
    cdef Splitter splitter
    cdef RowPartitioner partitioner
    cdef SampleArrays samples
    cdef SplitConstraints constraints
    cdef StoppingCriteria stopping
    cdef double min_weight_leaf  # in the current tree

    cdef HistogramPool pool
    cdef HistogramBuffer root_histogram  # kept between trees
    cdef bint is_root_histogram_valid
    cdef HistogramUpdate* updates  # indexed as the rows are
    cdef uint64_t* subtrees  # row count << 32 | node index
    cdef int64_t subtree_count
    cdef GrowerWorkspace** workspaces
    cdef int workspace_count  # of the threads that grow subtrees
    cdef ParallelExecutor executor
    cdef Arena arena

    cdef int search_root(
        self, uint64_t seed, const int64_t* class_totals, const WeightDeltas* deltas
    ) except -1 nogil
    cdef const NodeContext* get_root_context(self) noexcept nogil
    cdef int grow_tree(self) except -1 nogil
    cdef int grow_subtree(
        self, int32_t root, bint defers_subtrees, GrowerWorkspace* workspace
    ) except -1 nogil
    cdef bint is_subtree_task(self, const TreeNode* node) noexcept nogil
    cdef bint is_worth_dividing(self, const TreeNode* node) noexcept nogil
    cdef int split_node(
        self, TreeNode* node, GrowerWorkspace* workspace
    ) except -1 nogil
    cdef void search_children(
        self, TreeNode* parent, GrowerWorkspace* workspace
    ) noexcept nogil
    cdef void search_by_subtraction(
        self, TreeNode* node, TreeNode* parent, const TreeNode* sibling,
        const HistogramBuffer* sibling_histogram, GrowerWorkspace* workspace,
    ) noexcept nogil
    cdef void search_from_rows(
        self, TreeNode* node, HistogramBuffer* buffer, GrowerWorkspace* workspace
    ) noexcept nogil
    cdef void find_split(
        self, TreeNode* node, const HistogramBuildPlan* plan, GrowerWorkspace* workspace
    ) noexcept nogil
    cdef bint can_split(self, const TreeNode* node) noexcept nogil
    cdef HistogramBuffer* select_histogram_buffer(
        self, TreeNode* node, GrowerWorkspace* workspace
    ) noexcept nogil
    cdef void release_histogram(self, TreeNode* node) noexcept nogil


cdef TreeGrower create_grower(
    NodeArray nodes, Splitter splitter, SampleArrays samples,
    SplitConstraints constraints, StoppingCriteria stopping,
)


cdef inline int64_t compute_max_leaf_count(
    const StoppingCriteria* stopping, int64_t row_count
) noexcept:
    return min(
        row_count, 1LL << min(stopping.max_depth, 31),
        stopping.max_leaf_nodes or row_count,
    )
