from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

from ..histogram._histogram_pool cimport HistogramBuffer
from ..kernels._histogram cimport Quantizer
from ..kernels._samples cimport SampleArrays
from ..kernels._split cimport Criterion
from ..runtime._arena cimport Arena
from ..runtime._executor cimport ParallelExecutor
from ..split._split_record cimport SplitRecord


# How a node's rows are rounded to integers. Children inherit it if it is fine enough.
ctypedef struct Quantization:
    double step  # the weight or residual of 1; 0 for the unscaled weights themselves
    double center, target_std  # in regression: of the node that it was computed for

# A node of the tree being grown.
ctypedef struct TreeNode:
    uint32_t start, end, out_of_bag_start, out_of_bag_end  # in RowPartitioner.rows
    int32_t left  # the right child is left + 1; 0 in a leaf
    int32_t depth
    int32_t class_count  # of the classes that it has rows of
    int64_t sample_count  # counts a row as often as it was drawn
    int64_t parent_row_count  # INT64_MAX at the root
    uint64_t seed
    double weight, impurity
    double priority  # nodes of higher priority are split first
    Quantization quantization
    HistogramBuffer* histogram  # kept for its children, or NULL
    int64_t value_offset  # in NodeArray's `values` and `classes`
    SplitRecord split


cdef class NodeArray:
    cdef TreeNode* nodes  # the root is first
    cdef int32_t count
    cdef Criterion criterion
    cdef int32_t value_count  # per node: the class count, or 1 in regression
    cdef double* values  # per node: each class's unscaled weight, or the mean target
    cdef uint16_t* classes  # per node: the labels of `values`, ascending
    cdef double* class_scales  # from unscaled weights to weights
    cdef int64_t used_value_count
    cdef Arena arena

    cdef TreeNode* initialize_root(self) noexcept nogil
    cdef TreeNode* add_children(
        self, TreeNode* parent, int64_t left_count
    ) noexcept nogil
    cdef void remove_children(self) noexcept nogil
    cdef double* get_values(self, const TreeNode* node) noexcept nogil
    cdef uint16_t* get_classes(self, const TreeNode* node) noexcept nogil
    cdef void set_class_totals(
        self, TreeNode* node, const int64_t* totals
    ) noexcept nogil
    cdef void compute_statistics(
        self, TreeNode* node, const SampleArrays* samples, const uint32_t* rows,
        ParallelExecutor executor,
    ) noexcept nogil
    cdef void compute_impurity(self, TreeNode* node) noexcept nogil
    cdef bint update_quantization(self, TreeNode* node) noexcept nogil
    cdef void configure_quantizer(
        self, const TreeNode* node, Quantizer* quantizer
    ) noexcept nogil


cdef inline int64_t get_row_count(const TreeNode* node) noexcept nogil:
    """Return the number of distinct in-bag rows."""
    return node.end - node.start


cdef inline bint has_split(const TreeNode* node) noexcept nogil:
    return node.split.feature >= 0
