from libc.stdint cimport int32_t, int64_t, uint8_t

from ._sort_result cimport SortResult
from ._sorted_feature cimport SortedFeature


cdef int32_t compute_max_bin_count(
    int64_t entry_count, int32_t channel_count
) noexcept nogil
cdef void bin_categories(
    SortedFeature* feature, const SortResult* result
) noexcept nogil
cdef void bin_values(
    SortedFeature* feature, SortResult* result, int32_t channel_count
) noexcept nogil
cdef void write_bin_indices(
    const SortedFeature* feature, int64_t row_count, uint8_t* bin_indices
) noexcept nogil
