/* Conversions from the layout of X to those that the other kernels read. */

/* Loads VECTOR_WIDTH adjacent features of a row-major matrix, by square blocks. */
static void load_transposed(StridedArray first, const int64_t *rows, int64_t first_row,
                            int64_t row_count, double *restrict tile, int64_t stride)
{
    for (int64_t start = 0; start < row_count; start += VECTOR_WIDTH) {
        const int64_t offset =
            start + VECTOR_WIDTH <= row_count ? start : row_count - VECTOR_WIDTH;
        const char *row_pointers[VECTOR_WIDTH];
        Float64Vector block[VECTOR_WIDTH];
        for (int i = 0; i < VECTOR_WIDTH; i++) {
            const int64_t row = first_row + offset + i;
            row_pointers[i] = first.data + (rows ? rows[row] : row) * first.stride;
            __builtin_prefetch((void *)((uintptr_t)row_pointers[i] + row_count * first.stride),
                               0, 2);
        }
        switch (first.type) {
#define LOAD_BLOCK(name, type)                                                         \
    case name:                                                                         \
        for (int i = 0; i < VECTOR_WIDTH; i++) {                                       \
            type __attribute__((vector_size(VECTOR_WIDTH * sizeof(type)))) row_values; \
            memcpy(&row_values, row_pointers[i], sizeof row_values);                   \
            block[i] = __builtin_convertvector(row_values, Float64Vector);             \
        }                                                                              \
        break;
            FOR_EACH_TYPE(LOAD_BLOCK)
        default: __builtin_unreachable();
        }
        transpose(block);
        for (int i = 0; i < VECTOR_WIDTH; i++)
            VECTOR_AT(tile, i * stride + offset) = block[i];
    }
}

/* Copies values of a dense matrix into tile[feature][row]. `features` is ascending. The
 * rows are rows[first_row:], or consecutive from first_row if `rows` is NULL. */
static void load_tile(const Matrix *matrix, const int64_t *rows, int64_t first_row,
                      int64_t row_count, const int32_t *features, int64_t feature_count,
                      double *tile, int64_t stride)
{
    const int can_transpose = !matrix->columns && row_count >= VECTOR_WIDTH &&
                              feature_count >= VECTOR_WIDTH &&
                              matrix->feature_stride == get_element_size(matrix->values.type);
    for (int64_t tile_column = 0; tile_column < feature_count; tile_column++) {
        const int64_t first_column = tile_column + VECTOR_WIDTH <= feature_count
                                         ? tile_column
                                         : feature_count - VECTOR_WIDTH;
        if (can_transpose &&
            features[first_column + VECTOR_WIDTH - 1] - features[first_column] ==
                VECTOR_WIDTH - 1) {
            load_transposed(get_dense_column(matrix, features[first_column]), rows, first_row,
                            row_count, tile + first_column * stride, stride);
            tile_column += VECTOR_WIDTH - 1;
            continue;
        }
        const StridedArray column = get_dense_column(matrix, features[tile_column]);
        const char *const first = column.data + first_row * column.stride;
        double *restrict out = tile + tile_column * stride;
        switch (column.type) {
#define LOAD_TYPE(name, type)                                                                \
    case name:                                                                               \
        if (rows)                                                                            \
            for (int64_t i = 0; i < row_count; i++)                                          \
                out[i] = *(const type *)(column.data + rows[first_row + i] * column.stride); \
        else if (column.stride == sizeof(type))                                              \
            for (int64_t i = 0; i < row_count; i++)                                          \
                out[i] = ((const type *)first)[i];                                           \
        else                                                                                 \
            for (int64_t i = 0; i < row_count; i++)                                          \
                out[i] = *(const type *)(first + i * column.stride);                         \
        break;
            FOR_EACH_TYPE(LOAD_TYPE)
        }
    }
}

static int contains_infinity(StridedArray array, int64_t first, int64_t count)
{
    const char *const data = array.data + first * array.stride;
    int is_infinite = 0;
#define SCAN_VALUES(type, absolute, value) \
    for (int64_t i = 0; i < count; i++)    \
        is_infinite |= absolute(value) == (type)INFINITY;
    if (array.type == FLOAT64 && array.stride == sizeof(double))
        SCAN_VALUES(double, fabs, ((const double *)data)[i])
    else if (array.type == FLOAT32 && array.stride == sizeof(float))
        SCAN_VALUES(float, fabsf, ((const float *)data)[i])
    else if (array.type == FLOAT64 || array.type == FLOAT32)
        SCAN_VALUES(double, fabs, get_value(array, first + i))
    return is_infinite;
}

/* Scans rows of a dense or CSR matrix, in memory order. */
static int has_infinity(const Matrix *matrix, int64_t first_row, int64_t row_count)
{
    if (matrix->is_sparse) {
        const int64_t first = get_index(matrix->indptr, first_row);
        return contains_infinity(matrix->values, first,
                                 get_index(matrix->indptr, first_row + row_count) - first);
    }
    int is_infinite = 0;
    const int64_t row_stride = matrix->values.stride, feature_count = matrix->feature_count;
    if (matrix->columns || llabs(row_stride) < llabs(matrix->feature_stride)) {
        for (int64_t feature = 0; feature < feature_count; feature++)
            is_infinite |=
                contains_infinity(get_dense_column(matrix, feature), first_row, row_count);
        return is_infinite;
    }
    StridedArray row = {matrix->values.data + first_row * row_stride, matrix->feature_stride,
                        matrix->values.type};
    if (row_stride == feature_count * matrix->feature_stride)
        return contains_infinity(row, 0, row_count * feature_count);
    for (int64_t i = 0; i < row_count; i++, row.data += row_stride)
        is_infinite |= contains_infinity(row, 0, feature_count);
    return is_infinite;
}

/* Returns the CAST_ flags. `values` must be readable up to a multiple of LANES. */
static int cast_to_float32(const double *restrict values, int64_t count, float *restrict out)
{
    /* The maxima ignore NaN. */
    Float64Vector max_error = ZERO, max_underflowed = ZERO, max_value = ZERO;
    for (int64_t i = 0; i < count; i += VECTOR_WIDTH) {
        Float64Vector value = VECTOR_AT(values, i);
        const HalfFloat32Vector rounded =
            __builtin_convertvector(value, HalfFloat32Vector) + 0.0f; /* -0 becomes 0 */
        if (i + VECTOR_WIDTH <= count) {
            memcpy(out + i, &rounded, sizeof rounded);
        } else {
            memcpy(out + i, &rounded, (count - i) * sizeof *out);
            value =
                vector_select(mask_from_bits((1 << (count - i)) - 1), value, broadcast(NAN));
        }
        max_error = vector_max(vector_abs(value - widen_float32(rounded)), max_error);
        max_underflowed = vector_max(
            vector_select(vector_equal(widen_float32(rounded), ZERO), vector_abs(value), ZERO),
            max_underflowed);
        max_value = vector_max(vector_abs(value), max_value);
    }
    return !!mask_to_bits(vector_equal(max_value, broadcast(INFINITY))) * CAST_HAS_INFINITY |
           !!mask_to_bits(vector_less_equal(broadcast(0x1.ffffffp127), max_value)) *
               CAST_OVERFLOWS |
           !!mask_to_bits(vector_greater(max_error, ZERO)) * CAST_ROUNDS |
           !!mask_to_bits(vector_greater(max_underflowed, ZERO)) * CAST_UNDERFLOWS;
}

/* Transposes LANES columns of bin indices into LANES bytes per row. */
static void interleave_bins(const uint8_t *const *columns, int64_t first_row, int64_t row_count,
                            uint8_t *bin_indices, int64_t row_stride)
{
    enum { BATCH_SIZE = 256 };
    uint8_t batch[BATCH_SIZE][LANES];
    for (int64_t start = first_row, end = first_row + row_count; start < end;
         start += BATCH_SIZE) {
        const int64_t size = end - start < BATCH_SIZE ? end - start : BATCH_SIZE;
        for (int64_t i = 0; i < size; i++)
            for (int lane = 0; lane < LANES; lane++)
                batch[i][lane] = columns[lane][start + i];
        for (int64_t i = 0; i < size; i++)
            memcpy(bin_indices + (start + i) * row_stride, batch[i], LANES);
    }
}
