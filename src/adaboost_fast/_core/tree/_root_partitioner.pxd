from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from ..data._presorted_dataset cimport PresortedDataset
from ..histogram._node_histogram cimport NodeHistogram
from ..runtime._arena cimport Arena
from ..runtime._executor cimport ParallelExecutor
from ..samples._learner cimport LeafClassSegment, LeafPrediction
from ..split._category_sets cimport CategorySetStore
from ..split._node_context cimport NodeContext
from ..split._split_record cimport SplitRecord
from ._node_array cimport NodeArray


# Consecutive rows of one class: one task of each pass.
ctypedef struct ClassChunk:
    int64_t start, end
    int32_t label
    uint8_t listed_direction  # that of its class's smaller segment
    int64_t left_count
    uint32_t* listed_rows


cdef class RootPartitioner:
    cdef NodeArray nodes
    cdef PresortedDataset dataset
    cdef CategorySetStore category_sets
    cdef uint8_t* directions  # per row
    cdef int64_t* totals[2]  # per Direction and histogram channel
    cdef uint32_t* segment_rows
    cdef int64_t** part_totals  # per thread; zero between calls of `add_entries`
    cdef ClassChunk* chunks
    cdef int64_t chunk_count
    cdef ParallelExecutor executor
    cdef Arena arena

    cdef int split_root(self, const NodeContext* root) except -1 nogil
    cdef int64_t scan_child(
        self, const NodeContext* root, const SplitRecord* split,
        const uint8_t* bin_directions, uint8_t direction,
    ) except -1 nogil
    cdef int add_entries(
        self, const NodeHistogram* histogram, const uint32_t* entries, int64_t count,
        int64_t* totals,
    ) except -1 nogil
    cdef int list_segments(
        self, LeafPrediction left, LeafPrediction right, LeafClassSegment* segments
    ) except -1 nogil
