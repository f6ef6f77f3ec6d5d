"""Detects features whose information scikit-learn's cast to float32 would lose."""
from libc.stdint cimport int64_t, uint32_t

from ..kernels._data cimport CAST_ROUNDS, ROW_MASK
from ..runtime._sort cimport sort_values
from ._sort_result cimport (
    find_run_end, find_run_start, find_sentinel, has_distinct_values,
)
from ._sorted_feature cimport get_exact_value


cdef bint requires_float64(
    const TrainingMatrix* training, const SortedFeature* feature,
    const SortResult* result, double* scratch,
) noexcept nogil:
    """Whether the cast makes the feature constant, or merges a run in which over 1% of
    all rows differ from the run's most frequent value."""
    if result.run_count == 0 or result.run_count == result.count - result.missing_count:
        return False
    cdef int64_t max_merged = 0 if result.run_count == 1 else training.row_count // 100
    cdef double tolerance = 1e-12 * fabs(
        get_entry_value(training, feature, result, result.count - 1)
        - get_entry_value(training, feature, result, result.missing_count)
    )
    # Any run of over `max_merged` entries contains one of these probes.
    cdef int64_t start, end, probe = result.missing_count
    while probe < result.count:
        start, end = find_run_start(result, probe), find_run_end(result, probe)
        if end - start > max_merged and (
            feature.cast_flags & CAST_ROUNDS or has_distinct_values(result, start, end)
        ):
            if estimate_merged_count(
                training, feature, result, start, end, 1 + max_merged // 20, tolerance,
                scratch,
            ) > max_merged:
                return True
        probe = max(end, probe + max_merged)
    return False


cdef double estimate_merged_count(
    const TrainingMatrix* training, const SortedFeature* feature,
    const SortResult* result, int64_t start, int64_t end, int64_t sampling_interval,
    double tolerance, double* sample,
) noexcept nogil:
    """Estimate how many rows of a run differ from its most frequent value."""
    cdef int64_t index, size = 0
    cdef uint32_t max_hash = 0xffffffffU // sampling_interval
    for index in range(start, end):
        # Sampled by row index, since the order of equal values is unspecified.
        if <uint32_t>((result.entries[index] & ROW_MASK) * 0x9e3779b9U) <= max_hash:
            sample[size] = get_entry_value(training, feature, result, index)
            size += 1
    if not size:
        return estimate_merged_count(
            training, feature, result, start, end, 1, tolerance, sample
        )
    cdef double count = 0, max_count = 0, total = end - start, weight = total / size
    sort_values(sample, size)
    for index in range(size):
        if index and are_distinct(sample[index - 1], sample[index], tolerance):
            count = 0
        count += weight
        max_count = max(max_count, count)
    if result.omitted_count and find_sentinel(result, start, end) < end:
        count = result.omitted_count - 1
        total += count
        for index in range(size):
            count += weight * (fabs(sample[index] - result.default_value) <= tolerance)
        max_count = max(max_count, count)
    return total - max_count


cdef inline double get_entry_value(
    const TrainingMatrix* training, const SortedFeature* feature,
    const SortResult* result, int64_t index,
) noexcept nogil:
    if result.entries[index] & ROW_MASK == ROW_MASK:
        return result.default_value
    return get_exact_value(training, feature, result.entries[index])
