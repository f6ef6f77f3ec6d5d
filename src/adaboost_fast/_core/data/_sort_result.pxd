from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..kernels._data cimport CAN_SPLIT_BEFORE, IS_NEW_VALUE, ROW_MASK


# A sorted feature before binning. A run is a range of entries that no threshold can
# separate. The rows of the most frequent value may be omitted; one sentinel entry,
# whose row is ROW_MASK, then represents them.
ctypedef struct SortResult:
    uint32_t* entries
    const uint64_t* keys  # the entries with their values, until the scratch is reused
    int64_t count, missing_count, run_count, omitted_count
    double default_value


cdef inline int64_t find_run_start(
    const SortResult* result, int64_t index
) noexcept nogil:
    while not result.entries[index] & CAN_SPLIT_BEFORE:
        index -= 1
    return index


cdef inline int64_t find_run_end(
    const SortResult* result, int64_t index
) noexcept nogil:
    index += 1
    while index + 16 <= result.count:
        if merge_flags(result.entries + index, 16) & CAN_SPLIT_BEFORE:
            break
        index += 16
    while index < result.count and not result.entries[index] & CAN_SPLIT_BEFORE:
        index += 1
    return index


cdef inline uint32_t merge_flags(const uint32_t* entries, int64_t count) noexcept nogil:
    cdef uint32_t flags = 0
    cdef int64_t index
    for index in range(count):
        flags |= entries[index]
    return flags


cdef inline bint has_distinct_values(
    const SortResult* result, int64_t start, int64_t end
) noexcept nogil:
    return end - start > 1 and (
        result.entries[start + 1] & IS_NEW_VALUE != 0
        or merge_flags(result.entries + start + 1, end - start - 1) & IS_NEW_VALUE != 0
    )


cdef inline int64_t find_sentinel(
    const SortResult* result, int64_t start, int64_t end
) noexcept nogil:
    """Return the sentinel's index, or `end` if it is not in the range."""
    while start < end and result.entries[start] & ROW_MASK != ROW_MASK:
        start += 1
    return start
