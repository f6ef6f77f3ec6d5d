from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from ._sorted_feature cimport SortedFeature, TrainingMatrix


ctypedef struct SortContext:
    const TrainingMatrix* training
    const int32_t* training_rows  # per row of X: its training row, or -1
    const uint32_t* input_order  # the training rows, in the order of X
    int32_t channel_count


cdef inline int64_t get_sort_scratch_size(int64_t row_count) noexcept nogil:
    """Return the 8-byte words of `scratch` that `sort_feature` needs."""
    return 3 * (row_count + 1)


cdef void sort_feature(
    const SortContext* context, SortedFeature* feature, uint64_t* scratch
) noexcept nogil
