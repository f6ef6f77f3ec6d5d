from libc.stdint cimport int64_t, uint8_t, uint32_t

from ..data._presorted_dataset cimport PresortedDataset
from ..runtime._arena cimport Arena
from ..runtime._executor cimport ParallelExecutor
from ..split._category_sets cimport CategorySetStore
from ..split._split_record cimport SplitRecord


cdef class RowPartitioner:
    # The in-bag rows, then the others. A node has an ascending slice of each.
    cdef uint32_t* rows

    cdef bint is_identity  # whether rows[i] == i
    # Concurrent calls share these two, indexed by their disjoint slices.
    cdef uint32_t* buffer
    cdef uint32_t* left_counts
    cdef uint8_t** sparse_bin_indices  # per thread; NULL without sparse features
    cdef PresortedDataset dataset
    cdef CategorySetStore category_sets
    cdef ParallelExecutor executor
    cdef Arena arena

    cdef int64_t reset(self, const uint32_t* sample_counts) except -1 nogil
    cdef int64_t partition(
        self, const SplitRecord* split, int64_t start, int64_t end, int thread
    ) except -1 nogil
