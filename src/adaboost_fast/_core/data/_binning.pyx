"""Divides a sorted feature into bins."""
from libc.math cimport M_PI, cbrt, cos, sqrt
from libc.stdint cimport uint32_t
from libc.string cimport memmove, memset

from ..kernels._common cimport MAX_BIN_COUNT
from ..kernels._data cimport ROW_MASK, make_sort_key
from ._sort_result cimport (
    find_run_end, find_run_start, find_sentinel, has_distinct_values,
)


cdef int32_t compute_max_bin_count(
    int64_t entry_count, int32_t channel_count
) noexcept nogil:
    """More bins mean more boundaries to evaluate and fewer rows to scan; the optimum
    grows as the square root of `entry_count`. The histogram must also stay smaller than
    the data."""
    cdef double count = min(3 * sqrt(entry_count), 0.5 * entry_count / channel_count)
    return <int32_t>min(max(count, 8.0), <double>MAX_BIN_COUNT)


cdef void bin_categories(
    SortedFeature* feature, const SortResult* result
) noexcept nogil:
    cdef int64_t category, bin, index = result.missing_count
    cdef uint32_t* starts = feature.bin_starts
    feature.bin_count = feature.category_count
    starts[0] = 0
    for category in range(feature.category_count):
        starts[category + 1] = index
        if index < result.count:
            if result.keys[index] <= make_sort_key(category, ROW_MASK):
                index = find_run_end(result, index)
    starts[feature.bin_count + 1] = result.count
    memset(feature.has_interior_splits, False, feature.bin_count + 1)
    if feature.bin_indices_uint16:
        for bin in range(feature.bin_count + 1):
            for index in range(<int64_t>starts[bin], starts[bin + 1]):
                feature.bin_indices_uint16[feature.entries[index] & ROW_MASK] = bin


cdef void bin_values(
    SortedFeature* feature, SortResult* result, int32_t channel_count
) noexcept nogil:
    """Also replace the sentinel in `result`, if any, by an empty default bin."""
    cdef int32_t bin, max_bin_count = compute_max_bin_count(result.count, channel_count)
    cdef int64_t sentinel, start = result.missing_count
    cdef double bins_per_row = 0
    # If each run cannot have its own bin, fewer bins are faster, unless they have few
    # channels to evaluate.
    if result.run_count > max_bin_count:
        bins_per_row = max(
            5.0, 1.5 * sqrt(result.count), 1.1 * cbrt(result.count) ** 2 / channel_count
        )
        bins_per_row = min(bins_per_row, max_bin_count - 3.0)
        bins_per_row /= result.count - start

    feature.bin_starts[0] = 0
    if result.omitted_count:
        sentinel = find_sentinel(result, start, result.count)
        append_bins(feature, result, start, sentinel, bins_per_row)
        feature.bin_count += 1
        feature.default_bin = feature.bin_count
        feature.default_value = result.default_value
        feature.bin_starts[feature.default_bin] = start = sentinel
        result.count -= 1
        memmove(
            result.entries + sentinel, result.entries + sentinel + 1,
            (result.count - sentinel) * sizeof(uint32_t),
        )
    append_bins(feature, result, start, result.count, bins_per_row)
    feature.bin_starts[feature.bin_count + 1] = result.count
    feature.has_interior_splits[0] = False
    for bin in range(1, feature.bin_count + 1):
        feature.has_interior_splits[bin] = has_distinct_values(
            result, feature.bin_starts[bin], feature.bin_starts[bin + 1]
        )


cdef void append_bins(
    SortedFeature* feature, const SortResult* result, int64_t start, int64_t end,
    double bins_per_row,
) noexcept nogil:
    """Divide entries[start:end] between runs. If `bins_per_row` is 0, each run is a
    bin. Otherwise bins are smaller near the ends, where the gain bounds are loose."""
    cdef double fraction
    cdef int64_t target, boundary = start
    cdef int64_t step = 0, step_count = 1 + <int64_t>(bins_per_row * (end - start))
    while boundary < end:
        feature.bin_count += 1
        feature.bin_starts[feature.bin_count] = boundary
        target = boundary
        while bins_per_row and target <= boundary:
            step += 1
            if step == step_count:
                return
            fraction = (1 - cos(M_PI * step / step_count)) / 2
            target = start + <int64_t>((end - start) * fraction)
        # A run that spans two targets gets its own bin.
        target = find_run_start(result, target)
        boundary = target if target > boundary else find_run_end(result, boundary)


cdef void write_bin_indices(
    const SortedFeature* feature, int64_t row_count, uint8_t* bin_indices
) noexcept nogil:
    cdef const uint32_t* entries = feature.entries
    cdef const uint32_t* starts = feature.bin_starts
    cdef int64_t bin, index
    if feature.default_bin:
        memset(bin_indices, feature.default_bin, row_count)
    for bin in range(feature.bin_count + 1):
        for index in range(<int64_t>starts[bin], starts[bin + 1]):
            bin_indices[entries[index] & ROW_MASK] = <uint8_t>bin
