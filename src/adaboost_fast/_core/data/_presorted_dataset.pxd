from libc.stdint cimport int32_t, int64_t

from ..runtime._arena cimport Arena
from ..runtime._executor cimport ParallelExecutor
from ._matrix_view cimport MatrixView
from ._sorted_feature cimport SortedFeature, TrainingMatrix
from ._sorting cimport SortContext


cdef class PresortedDataset:
    cdef SortedFeature* features
    cdef int64_t feature_count
    cdef TrainingMatrix training
    cdef MatrixView view
    cdef Arena arena

    cdef int sort_features(
        self, SortContext context, int64_t entry_count, ParallelExecutor executor
    ) except -1
    cdef int64_t allocate_features(
        self, const int32_t* category_counts, int32_t channel_count
    ) except -1
    cdef int cast_features(
        self, const int64_t* rows, ParallelExecutor executor
    ) except -1
