from libc.stdint cimport int64_t

from ..data._presorted_dataset cimport PresortedDataset
from ..kernels._histogram cimport SparseBins
from ..runtime._arena cimport Arena
from ._node_histogram cimport GroupTable


# The consecutive groups that one task processes: all dense, or all sparse.
ctypedef struct FeatureBlock:
    int64_t first_group, end_group
    int64_t first_offset, end_offset  # in a histogram channel
    SparseBins sparse  # NULL pointers if dense


cdef class BinnedMatrix:
    cdef GroupTable table
    cdef FeatureBlock* blocks
    cdef int64_t block_count
    cdef int64_t threads_per_block  # each takes a part of the rows
    cdef int64_t* lane_indices  # per splittable feature
    cdef int64_t channel_stride
    cdef double row_cost_ns  # to add one row to the histograms of all features
    cdef PresortedDataset dataset
    cdef Arena arena

    cdef int append_blocks(self, list groups, int64_t count, bint is_dense) except -1
    cdef int append_group(self, list features, bint is_dense) except -1
    cdef int allocate_bin_indices(self, const FeatureBlock* block) except -1
    cdef void fill_dense_block(
        self, const FeatureBlock* block, int64_t part
    ) noexcept nogil
    cdef void fill_sparse_block(self, const FeatureBlock* block) noexcept nogil
