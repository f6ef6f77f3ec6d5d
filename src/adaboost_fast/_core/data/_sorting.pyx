"""Sorts one feature, at the precision that it needs."""
from libc.math cimport NAN, isnan

from ..kernels._data cimport (
    CAN_SPLIT_BEFORE, CAST_HAS_INFINITY, CAST_OVERFLOWS, CAST_ROUNDS, CAST_UNDERFLOWS,
    IS_NEW_VALUE, ROW_MASK, Matrix, get_index, get_value, make_sort_key,
)
from ..runtime._dispatch cimport get_kernels
from ..runtime._sort cimport argsort_values, sort_keys
from ._binning cimport bin_categories, bin_values
from ._counting_sort cimport sort_by_counting
from ._precision cimport are_distinct, requires_float64
from ._sort_result cimport SortResult, find_run_end, find_run_start, find_sentinel
from ._sorted_feature cimport get_feature_value

cdef enum:
    MAJORITY_SAMPLE_SIZE = 64

# The scratch as three arrays, each with an item per row and one for the sentinel.
ctypedef struct ValueBuffers:
    double* values
    uint32_t* rows
    int64_t* ranking


cdef void sort_feature(
    const SortContext* context, SortedFeature* feature, uint64_t* scratch
) noexcept nogil:
    """Sort and bin `feature`, except for its `bin_indices`. If X is dense,
    `feature.entries` holds its float32 values on entry, in the order of X."""
    cdef const TrainingMatrix* training = context.training
    cdef SortResult result
    result.entries = feature.entries
    if training.matrix.is_sparse:
        sort_sparse(context, feature, &result, scratch)
    else:
        sort_dense(context, feature, &result, scratch)
    if feature.cast_flags & CAST_HAS_INFINITY:
        return
    if feature.category_count:
        bin_categories(feature, &result)
    else:
        if feature.cast_flags & CAST_OVERFLOWS or requires_float64(
            training, feature, &result, <double*>scratch
        ):
            sort_as_float64(context, feature, &result, scratch)
        elif is_sentinel_in_longer_run(&result):
            # A node's rows may divide that run, and a split there needs omitted rows.
            if feature.capacity == training.row_count:
                sort_without_omission(training, feature, &result, scratch)
            else:
                sort_as_float64(context, feature, &result, scratch)
        bin_values(feature, &result, context.channel_count)
    feature.is_splittable = result.run_count + (result.missing_count > 0) > 1


cdef void sort_dense(
    const SortContext* context, SortedFeature* feature, SortResult* result,
    uint64_t* keys,
) noexcept nogil:
    cdef const float* values = <const float*>feature.entries
    cdef int64_t row_count = context.training.row_count
    cdef double default = NAN
    if not feature.category_count:
        default = find_majority_value(values, row_count)
    # Omitted rows are never read again, so they must be equal before the cast too.
    if feature.cast_flags & (CAST_UNDERFLOWS if default == 0 else CAST_ROUNDS):
        default = NAN
    result.default_value = default
    result.count = get_kernels().data.pack_keys(
        values, context.input_order, row_count, <float>default, keys
    )
    sort_packed_keys(keys, row_count, result)


cdef double find_majority_value(const float* values, int64_t count) noexcept nogil:
    """Return the value of over half of a small sample, or NaN."""
    cdef float sample[MAJORITY_SAMPLE_SIZE]
    cdef float candidate = 0
    cdef int index, margin = 0, frequency = 0
    cdef int size = <int>min(count, <int64_t>MAJORITY_SAMPLE_SIZE)
    for index in range(size):
        sample[index] = values[index * count // size]
        candidate = candidate if margin else sample[index]
        margin += 1 if sample[index] == candidate else -1
    for index in range(size):
        frequency += sample[index] == candidate
    return candidate if 2 * frequency > size else NAN


cdef void sort_sparse(
    const SortContext* context, SortedFeature* feature, SortResult* result,
    uint64_t* scratch,
) noexcept nogil:
    cdef ValueBuffers buffers = divide_scratch(scratch, context.training.row_count)
    cdef float* values = <float*>feature.entries
    result.default_value = 0
    result.count = load_values(context, feature, &buffers)
    feature.cast_flags = get_kernels().data.cast_to_float32(
        buffers.values, result.count, values
    )
    get_kernels().data.pack_keys(values, buffers.rows, result.count, NAN, scratch)
    sort_packed_keys(scratch, context.training.row_count, result)


cdef void sort_without_omission(
    const TrainingMatrix* training, const SortedFeature* feature, SortResult* result,
    uint64_t* keys,
) noexcept nogil:
    cdef int64_t row
    for row in range(training.row_count):
        keys[row] = make_sort_key(<float>get_feature_value(training, feature, row), row)
    result.count = training.row_count
    sort_packed_keys(keys, training.row_count, result)


cdef void sort_packed_keys(
    uint64_t* keys, int64_t row_count, SortResult* result
) noexcept nogil:
    """Complete `result` from its `count` keys, which begin the scratch."""
    result.omitted_count = row_count - result.count
    if result.omitted_count:
        keys[result.count] = make_sort_key(<float>result.default_value, ROW_MASK)
        result.count += 1
    # The three sorts order equal values differently. No result may depend on that.
    cdef uint64_t* out = keys + row_count + 1
    if (
        sort_by_counting(keys, result.count, out)
        or get_kernels().data.sort_by_radix(keys, result.count, out)
    ):
        keys = out
    else:
        sort_keys(keys, result.count)
    result.keys = keys
    cdef int64_t index = 0
    while index < result.count and keys[index] >> 32 == 0:
        result.entries[index] = <uint32_t>keys[index]
        index += 1
    result.missing_count = index
    result.run_count = get_kernels().data.unpack_keys(
        keys + index, result.count - index, result.entries + index
    )


cdef inline ValueBuffers divide_scratch(
    uint64_t* scratch, int64_t row_count
) noexcept nogil:
    return ValueBuffers(
        <double*>scratch, <uint32_t*>(scratch + row_count + 1),
        <int64_t*>(scratch + 2 * (row_count + 1)),
    )


cdef int64_t load_values(
    const SortContext* context, const SortedFeature* feature,
    const ValueBuffers* buffers,
) noexcept nogil:
    """Write the float64 values, except a sparse matrix's zeros, and their rows. Return
    their count."""
    cdef const TrainingMatrix* training = context.training
    cdef const Matrix* matrix = training.matrix
    cdef double* values = buffers.values
    cdef uint32_t* rows = buffers.rows
    cdef int64_t index, row, count = 0
    if not matrix.is_sparse:
        get_kernels().data.load_tile(
            matrix, training.rows, 0, training.row_count, &feature.index, 1, values, 0
        )
        for row in range(training.row_count):
            rows[row] = row
        return training.row_count
    for index in range(
        get_index(matrix.indptr, feature.index),
        get_index(matrix.indptr, feature.index + 1),
    ):
        row = context.training_rows[get_index(matrix.indices, index)]
        values[count], rows[count] = get_value(matrix.values, index), row
        count += row >= 0 and values[count] != 0
    return count


cdef void sort_as_float64(
    const SortContext* context, SortedFeature* feature, SortResult* result,
    uint64_t* scratch,
) noexcept nogil:
    cdef ValueBuffers buffers = divide_scratch(scratch, context.training.row_count)
    cdef double* values = buffers.values
    cdef uint32_t* rows = buffers.rows
    cdef int64_t* ranking = buffers.ranking
    cdef int64_t index, present_count = 0
    cdef uint32_t flags = IS_NEW_VALUE | CAN_SPLIT_BEFORE

    feature.use_float64 = True
    result.count = load_values(context, feature, &buffers)
    result.omitted_count = context.training.row_count - result.count
    if result.omitted_count:
        values[result.count], rows[result.count] = 0, ROW_MASK
        result.count += 1
    for index in range(result.count):
        if isnan(values[index]):
            result.entries[index - present_count] = rows[index]
        else:
            values[present_count], rows[present_count] = values[index], rows[index]
            present_count += 1
    result.missing_count = result.count - present_count
    result.run_count = 0
    argsort_values(values, ranking, present_count)
    for index in range(present_count):
        if index:
            flags = (IS_NEW_VALUE | CAN_SPLIT_BEFORE) * are_distinct(
                values[ranking[index - 1]], values[ranking[index]], 0
            )
        result.entries[result.missing_count + index] = rows[ranking[index]] | flags
        result.run_count += flags != 0


cdef bint is_sentinel_in_longer_run(const SortResult* result) noexcept nogil:
    if not result.omitted_count:
        return False
    cdef int64_t index = find_sentinel(result, result.missing_count, result.count)
    return find_run_end(result, index) - find_run_start(result, index) > 1
