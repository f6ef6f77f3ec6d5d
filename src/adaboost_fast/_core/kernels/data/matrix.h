/* A description of X, which is read without a copy. */
#ifndef ADABOOST_FAST_MATRIX_H
#define ADABOOST_FAST_MATRIX_H

#include <stddef.h>
#include <stdint.h>

#define FOR_EACH_TYPE(DO) \
    DO(FLOAT64, double)   \
    DO(FLOAT32, float)    \
    DO(INT64, int64_t)    \
    DO(INT32, int32_t)    \
    DO(INT16, int16_t)    \
    DO(INT8, int8_t)      \
    DO(UINT64, uint64_t) DO(UINT32, uint32_t) DO(UINT16, uint16_t) DO(UINT8, uint8_t)

#define NAME_TYPE(name, type) name,
typedef enum { FOR_EACH_TYPE(NAME_TYPE) } ElementType;

typedef struct {
    const char *data;
    int64_t stride; /* in bytes */
    ElementType type;
} StridedArray;

/* A 2-D array, a list of columns, or a sparse matrix (CSC to fit, CSR to predict). */
typedef struct {
    int64_t row_count, feature_count;
    StridedArray values; /* the array's first column, or the stored values */
    int64_t feature_stride;
    const StridedArray *columns;
    int32_t is_sparse;
    StridedArray indptr, indices;
} Matrix;

static inline double get_value(StridedArray array, int64_t index)
{
    const char *address = array.data + index * array.stride;
    switch (array.type) {
#define READ_TYPE(name, type) \
    case name: return (double)*(const type *)address;
        FOR_EACH_TYPE(READ_TYPE)
    }
    return 0;
}

static inline int64_t get_element_size(ElementType type)
{
#define SIZE_TYPE(name, type) sizeof(type),
    return (const int64_t[]) { FOR_EACH_TYPE(SIZE_TYPE) }
    [type];
}

static inline int64_t get_index(StridedArray array, int64_t index)
{
    const char *address = array.data + index * array.stride;
    return array.type == INT32 ? *(const int32_t *)address : *(const int64_t *)address;
}

static inline StridedArray get_dense_column(const Matrix *matrix, int64_t feature)
{
    if (matrix->columns)
        return matrix->columns[feature];
    StridedArray column = matrix->values;
    column.data += feature * matrix->feature_stride;
    return column;
}

/* Reads a dense matrix, or a CSC matrix with sorted indices. */
static inline double get_element(const Matrix *matrix, int64_t row, int64_t feature)
{
    if (!matrix->is_sparse)
        return get_value(get_dense_column(matrix, feature), row);
    int64_t low = get_index(matrix->indptr, feature);
    int64_t count = get_index(matrix->indptr, feature + 1) - low;
    if (count == 0)
        return 0;
    for (; count > 1; count -= count / 2)
        low += get_index(matrix->indices, low + count / 2) <= row ? count / 2 : 0;
    return get_index(matrix->indices, low) == row ? get_value(matrix->values, low) : 0;
}

#endif
