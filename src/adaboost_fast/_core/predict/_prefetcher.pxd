from libc.stdint cimport int64_t

from ..kernels._common cimport prefetch_for_later
from ..kernels._data cimport Matrix, StridedArray, get_dense_column
from ..runtime._integers cimport divide_up


# Prefetches the next tile's rows of X in steps, so that reading memory overlaps with
# evaluating this tile. They are one span of memory, or one per feature.
ctypedef struct Prefetcher:
    const Matrix* matrix
    int64_t first_row, row_count
    int64_t next_span, span_count
    const char* position
    const char* end  # of the current span
    int64_t lines_per_step


cdef inline Prefetcher create_prefetcher(
    const Matrix* matrix, int64_t first_row, int64_t row_count, int64_t step_count
) noexcept nogil:
    cdef Prefetcher prefetcher = Prefetcher(
        matrix, first_row, row_count, 0, 0, NULL, NULL, 0
    )
    if matrix.is_sparse or not (row_count and step_count):
        return prefetcher
    cdef bint is_by_feature = (
        matrix.columns or matrix.values.stride < matrix.feature_stride
    )
    prefetcher.span_count = matrix.feature_count if is_by_feature else 1
    cdef int64_t span_size = row_count * get_dense_column(matrix, 0).stride
    # More lines at once would wait for each other.
    prefetcher.lines_per_step = min(32, divide_up(
        prefetcher.span_count * divide_up(span_size, 64), step_count
    ))
    return prefetcher


cdef inline void prefetch_step(Prefetcher* prefetcher) noexcept nogil:
    cdef StridedArray column
    cdef int64_t _
    for _ in range(prefetcher.lines_per_step):
        if prefetcher.position >= prefetcher.end:
            if prefetcher.next_span == prefetcher.span_count:
                return
            column = get_dense_column(prefetcher.matrix, prefetcher.next_span)
            prefetcher.position = column.data + prefetcher.first_row * column.stride
            prefetcher.end = prefetcher.position + prefetcher.row_count * column.stride
            prefetcher.next_span += 1
        prefetch_for_later(prefetcher.position)
        prefetcher.position += 64
